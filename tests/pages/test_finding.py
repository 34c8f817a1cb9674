import subprocess
import sys
from contextlib import nullcontext
from dataclasses import replace

import cv2
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from paraph.errors import FileError
from paraph.pages import Box, NoSignatureFoundError, SeveralSignaturesError, find_signature, locate
from paraph.pages.boxes import overlap
from paraph.signatures import Scan
from paraph.synthetic import SyntheticWriter

WRITER = SyntheticWriter(1)
SIGNATURE = WRITER.genuine_scan(7)
PLACES = {"letter": (280, 2100), "cheque": (1450, 600)}


def ink(scan):
    return np.count_nonzero(scan.grey < 150)


@pytest.mark.parametrize("kind", PLACES)
def test_the_signature_is_the_likeliest_box(paper, kind):
    page = getattr(paper, kind)()
    signed = page.sign(SIGNATURE, *PLACES[kind])
    boxes = locate(page.scan)
    assert overlap(boxes[0].edges, signed.edges) > 0.6
    assert boxes == sorted(boxes, key=lambda box: -box.confidence)


@pytest.mark.parametrize("kind", PLACES)
def test_a_signed_page_gets_the_verdict_of_the_bare_signature(paper, verifier, kind):
    page = getattr(paper, kind)()
    page.sign(SIGNATURE, *PLACES[kind])
    template = verifier.build_template([WRITER.genuine_scan(number) for number in range(5)])
    bare, found = (verifier.verify(template, scan) for scan in (SIGNATURE, find_signature([page.scan])))
    assert found.outcome == bare.outcome
    assert found.score == pytest.approx(bare.score, abs=1.5)


def test_a_photo_of_a_sheet_on_a_table_is_cropped_to_its_signature(paper):
    sheet = paper(2000, 2800)
    sheet.sign(SIGNATURE, 700, 1200)
    photo = np.pad(sheet.grey, 300, constant_values=70) * np.linspace(0.8, 1, 2600)
    found = find_signature([Scan(photo.astype(np.uint8))])
    assert found.grey.size < 2 * SIGNATURE.grey.size
    assert ink(found) == pytest.approx(ink(SIGNATURE), rel=0.25)


@pytest.mark.parametrize("scale", [0.5, 1, 2, 4])
@pytest.mark.parametrize("dpi", [100, 1200])
def test_a_bare_signature_comes_back_untouched_whatever_its_size_and_dpi(scale, dpi):
    scan = Scan(cv2.resize(SIGNATURE.grey, None, fx=scale, fy=scale), dpi)
    assert find_signature([scan]) is scan


def test_a_signature_in_a_captioned_box_under_a_shadow_comes_back_untouched(paper):
    card = paper(1100, 520).print("Customer's signature", 60, 490, 1)
    cv2.rectangle(card.grey, (30, 30), (1070, 440), 40, 2)
    card.sign(SIGNATURE, 100, 80)
    scan = Scan((card.grey * np.linspace(0.5, 1, 1100)).astype(np.uint8))
    assert find_signature([scan]) is scan


def test_a_bare_signature_does_not_import_torch():
    program = """
import sys
from paraph.pages import find_signature
from paraph.synthetic import SyntheticWriter
find_signature([SyntheticWriter(1).genuine_scan(0)])
sys.exit("torch" in sys.modules)
"""
    assert subprocess.run([sys.executable, "-c", program]).returncode == 0


@pytest.mark.parametrize("kind", PLACES)
def test_an_unsigned_page_is_refused(paper, kind):
    with pytest.raises(NoSignatureFoundError, match=r"page: no signature was found.*crop"):
        find_signature([getattr(paper, kind)().scan])


def test_a_page_with_two_signatures_is_refused(paper):
    page = paper.letter()
    page.sign(SIGNATURE, 280, 2100)
    page.sign(SyntheticWriter(2).genuine_scan(0), 1400, 2100)
    with pytest.raises(SeveralSignaturesError, match=r"several signatures were found \(2\).*crop"):
        find_signature([page.scan])


@pytest.mark.parametrize(("best", "is_refused"), [(0.82, True), (0.97, False)])
def test_a_doubtful_mark_stops_a_crop_unless_the_signature_is_far_likelier(paper, monkeypatch, best, is_refused):
    page = paper.letter()
    signed = replace(page.sign(SIGNATURE, 280, 2100), confidence=best)
    monkeypatch.setattr("paraph.pages.detection.detect", lambda _: [signed, Box(280, 200, 600, 150, 0.55)])
    with pytest.raises(SeveralSignaturesError) if is_refused else nullcontext():
        assert ink(find_signature([page.scan])) == pytest.approx(ink(SIGNATURE), rel=0.05)


def test_blank_and_unsigned_pages_of_a_file_are_passed_over(paper):
    signed, specked = paper.letter(), paper(600, 300)
    signed.sign(SIGNATURE, 280, 2100)
    specked.grey[100:102, 200:202] = 0
    found = find_signature([paper.letter().scan, signed.scan, paper().scan])
    assert ink(found) == pytest.approx(ink(SIGNATURE), rel=0.05)
    assert find_signature([specked.scan, SIGNATURE]) is SIGNATURE


def test_a_file_with_a_signature_on_each_page_is_refused():
    with pytest.raises(SeveralSignaturesError):
        find_signature([SIGNATURE, replace(SIGNATURE)])


@pytest.mark.parametrize("tone", [0, 255])
def test_a_blank_or_black_image_is_left_for_the_engine_to_refuse(tone):
    scan = Scan(np.full((2000, 1500), tone, np.uint8))
    assert find_signature([scan]) is scan
    assert locate(scan) == []


@settings(max_examples=12)
@given(*[st.sampled_from([1, 2, 30, 700, 9000])] * 2, st.floats(0.001, 0.9))
def test_noise_of_any_shape_gives_boxes_on_the_page_and_only_clean_errors(height, width, cover):
    width = min(width, 1_000_000 // height)
    scan = Scan(np.where(np.random.default_rng(0).random((height, width)) < cover, 0, 255).astype(np.uint8))
    for box in locate(scan):
        assert 0 <= box.x < box.x + box.width <= width and 0 <= box.y < box.y + box.height <= height
    try:
        assert find_signature([scan]) is scan
    except FileError as error:
        assert isinstance(error, NoSignatureFoundError)
