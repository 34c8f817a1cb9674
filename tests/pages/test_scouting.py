from decimal import Decimal

import pytest

from paraph.pages import detection, find_signatures
from paraph.pages.boxes import overlap
from paraph.reading.files import decode_pages
from paraph.reading.images.raster import encode_png
from paraph.scans.cleaning import inference
from paraph.scans.ink import find_ink
from paraph.synthetic import SyntheticWriter
from paraph.synthetic.cheques import SyntheticCheque


def cheque(*seeds):
    signatures = [SyntheticWriter(seed).genuine_scan(0) for seed in seeds]
    return decode_pages(SyntheticCheque("5520", "317", Decimal(40), signatures).clearing_image(), "cheque")[0]


def test_the_scout_boxes_plain_cheques_as_the_detector_does():
    pages = [cheque(seed) for seed in range(4)]
    scouted = {page: found for page in pages if (found := detection._scout(page))}
    assert len(scouted) >= 3
    for page, found in scouted.items():
        assert overlap(found.boxes[0].edges, detection._search(page).boxes[0].edges) > 0.5


@pytest.mark.parametrize("seeds", [(), (1, 2), (3, 4)])
def test_the_scout_leaves_an_unsigned_or_twice_signed_cheque_to_the_detector(seeds):
    assert detection._scout(cheque(*seeds)) is None


def test_the_scout_leaves_a_cheque_that_is_upside_down_to_the_detector():
    assert detection._scout(cheque(1).mapped(lambda pixels: pixels[::-1, ::-1].copy())) is None


def test_a_signature_is_not_cleaned_again_once_it_is_cut_from_its_page(monkeypatch):
    [found] = find_signatures([cheque(1)])
    [stored] = decode_pages(encode_png(found.scan), "crop")
    afresh = find_ink(stored)
    monkeypatch.setattr(inference, "load_cleaner", None)
    monkeypatch.setattr("paraph.scans.ink._inks", {})
    assert abs(find_ink(found.scan) - afresh).sum() < 0.05 * afresh.sum()
