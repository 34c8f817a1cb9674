"""A day's clearing file of real cheques, on a joint account of two CEDAR writers."""

import paraph
from paraph import Outcome
from paraph.vault import MandateChange, SignatureFile, Vault, read_batch


def test_only_what_the_mandate_allows_is_paid(real_data, require, tmp_path):
    day = real_data.parent / "cases/cheque/day.x937"
    require(day.is_file(), "there is no folder of cases beside PARAPH_DATA")
    writers = paraph.read_corpus(real_data / "offline/cedar-test.zip").writers
    holders = [writer for writer in writers if writer.name in ("024", "029")]
    with Vault.create(tmp_path, "ada", "a long password")[0] as vault:
        for writer in holders:
            files = [SignatureFile(file.name, file.read_bytes()) for file in writer.genuine[:5]]
            vault.specimens.enrol(writer.name, files)
        vault.accounts.change(MandateChange("5520", ["024", "029"], ["any 1 up to 5000", "any 2"]))
        single, joint, lacking, forged, unsigned, misread = (done.result for done in vault.batch(read_batch(day)))
    assert Outcome.REJECT not in (single.outcome, joint.outcome)
    assert [one.writer for one in single.signatures] == ["024"]
    assert {one.writer for one in joint.signatures} == {"024", "029"}
    assert Outcome.ACCEPT not in (lacking.outcome, forged.outcome)
    assert unsigned.outcome == misread.outcome == Outcome.REVIEW
    assert not unsigned.signatures
