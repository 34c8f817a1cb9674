"""A stamp in a handwritten style passes the cleaner, but is the same every time."""

import cv2
import numpy as np
import pytest

from paraph import Template
from paraph.scans.ink import find_ink
from paraph.scans.shared_ink import find_shared_ink, without_shared_ink
from paraph.signatures import Scan
from paraph.synthetic import SyntheticWriter
from paraph.vault import Vault
from paraph.vault.writers.enrolment import SHARED_PRINT
from paraph.verdicts.reasons import Code
from paraph_desktop.models.intake.signature_files import as_file

WRITER, STAMP = SyntheticWriter(1), SyntheticWriter(4).genuine_scan(0).grey


def stamped(scan, number):
    """Under the signature, and pressed a little differently each time."""
    rng, sheet = np.random.default_rng(number), np.full((640, 1100), 255, np.uint8)
    if scan:
        sheet[20 : 20 + scan.grey.shape[0], 20 : 20 + scan.grey.shape[1]] = np.minimum(scan.grey / 240, 1) * 255
    move = cv2.getRotationMatrix2D((0, 0), rng.uniform(-3, 3), 1)
    move[:, 2] = rng.uniform([40, 290], [90, 310])
    stamp = cv2.warpAffine(np.minimum(STAMP / 240, 1), move, (1100, 640), borderValue=1)
    return Scan((sheet * stamp).astype(np.uint8), name=f"stamped-{number}")


SPECIMENS = [stamped(WRITER.genuine_scan(number), number) for number in range(5)]


def test_the_stamp_is_taken_off_and_the_signature_stays():
    left = without_shared_ink(stamped(WRITER.genuine_scan(7), 7), find_shared_ink(SPECIMENS))
    assert find_ink(left).sum() == pytest.approx(find_ink(WRITER.genuine_scan(7)).sum(), rel=0.1)


@pytest.mark.parametrize("seed", range(6))
def test_a_writers_own_signatures_share_nothing(seed):
    assert find_shared_ink([SyntheticWriter(seed).genuine_scan(number) for number in range(3)]) is None


def test_the_stamp_is_no_evidence_for_a_forger_nor_against_the_writer(verifier):
    template = Template.from_bytes(verifier.build_template(SPECIMENS).to_bytes())
    plain = verifier.build_template([WRITER.genuine_scan(number) for number in range(5)])
    for query in (WRITER.genuine_scan(7), WRITER.forged_scan(0)):
        expected = verifier.verify(plain, query)
        for verdict in (verifier.verify(template, query), verifier.verify(template, stamped(query, 9))):
            assert verdict.score == pytest.approx(expected.score, abs=2.5)
            assert verdict.has(Code.SHARED_PRINT)
    assert find_ink(alone := stamped(None, 8)).any()
    assert verifier.verify(template, alone).outcome == "reject"


def test_enrolment_says_so(tmp_path):
    with Vault.create(tmp_path / "vault.db", "ada", "correct horse")[0] as vault:
        enrolment = vault.specimens.enrol("C-1", [as_file(scan, scan.name) for scan in SPECIMENS])
    assert SHARED_PRINT in enrolment.check.warnings
