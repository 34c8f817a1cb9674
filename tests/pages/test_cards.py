import pytest

from paraph import read_signatures
from paraph.errors import FileError
from paraph.reading.images.raster import encode_png
from paraph.synthetic import SyntheticWriter
from paraph.vault import SignatureFile, Vault, split_card

WRITER = SyntheticWriter(1)


@pytest.fixture
def card(paper, tmp_path):
    sheet, _ = paper.card([WRITER.genuine_scan(number) for number in range(6)])
    (tmp_path / "card.png").write_bytes(encode_png(sheet.scan))
    return tmp_path / "card.png"


def test_a_card_is_enrolled_in_one_go_but_never_guessed_among(card, run_paraph, save, tmp_path, monkeypatch):
    Vault.create(tmp_path / "vault.db", "ada", "correct horse")[0].close()
    for name, value in {"VAULT": tmp_path / "vault.db", "OPERATOR": "ada", "PASSWORD": "correct horse"}.items():
        monkeypatch.setenv(f"PARAPH_{name}", str(value))

    assert "no specimen 7 to skip" in run_paraph("enroll", "C-1", card, "--skip", 7).err
    assert run_paraph("enroll", "C-1", card, "--skip", 2, "--json").records[0]["specimens"] == {"scan": 5}
    assert "card (crop 2)" not in (listed := run_paraph("amend", "C-1").out) and "card (crop 6)" in listed
    query = save(WRITER.genuine_scan(7), tmp_path)
    assert run_paraph("verify", "C-1", query).status == 0
    for refused in (run_paraph("verify", "C-1", card), run_paraph("compare", query, "--references", card)):
        assert refused.status == 2 and "several signatures were found (6)" in refused.err


def test_python_gets_all_of_them(card):
    assert [found.page for found in read_signatures(card)] == [1] * 6


def test_more_than_twelve_are_refused(card, monkeypatch):
    monkeypatch.setattr("paraph.vault.writers.cards.MOST_ON_CARD", 5)
    with pytest.raises(FileError, match="holds 6 signatures"):
        split_card(SignatureFile.read(card))


def test_a_stored_page_that_would_now_be_refused_can_still_be_looked_at(card, tmp_path, monkeypatch):
    with Vault.create(tmp_path / "vault.db", "ada", "correct horse")[0] as vault:
        with monkeypatch.context() as earlier:
            earlier.setattr(
                "paraph.reading.signature_file.decode_signature", lambda _, name: WRITER.genuine_scan(int(name))
            )
            *specimens, query = (SignatureFile(str(number), card.read_bytes()) for number in range(4))
            vault.specimens.enrol("C-1", specimens)
            verified = vault.verifications.verify("C-1", query)

        evidence = vault.verifications.evidence(verified.verification.id)
        shown = [evidence.query, *evidence.references, *(scan for _, scan in vault.specimens.view("C-1"))]
        assert [scan.grey.shape for scan in shown] == [(3508, 2480)] * 7
