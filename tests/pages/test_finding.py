from contextlib import nullcontext
from dataclasses import replace

import cv2
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from paraph.errors import FileError, NotASignatureError
from paraph.pages import NoSignatureFoundError, SeveralSignaturesError, find_signature, find_signatures, locate
from paraph.pages.boxes import overlap
from paraph.pages.detection import Detection
from paraph.pages.framing import MOST_MARKS, is_bare
from paraph.pages.straightening import Straightened
from paraph.scans.ink import find_ink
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


def test_a_signature_in_a_captioned_box_under_a_shadow_keeps_all_its_ink(paper):
    card = paper(1100, 520).print("Customer's signature", 60, 490, 1)
    cv2.rectangle(card.grey, (30, 30), (1070, 440), 40, 2)
    card.sign(SIGNATURE, 100, 80)
    scan = Scan((card.grey * np.linspace(0.5, 1, 1100)).astype(np.uint8))
    assert find_ink(find_signature([scan])).sum() == pytest.approx(find_ink(SIGNATURE).sum(), rel=0.03)


@pytest.mark.parametrize("kind", PLACES)
def test_an_unsigned_page_is_refused(paper, kind):
    with pytest.raises(NoSignatureFoundError, match=r"page: no signature was found.*crop"):
        find_signature([getattr(paper, kind)().scan])


@pytest.mark.parametrize("width", [480, 700, 1200])
def test_a_small_bold_unsigned_cheque_is_never_judged_whole(paper, verifier, width):
    cheque = paper.cheque()
    bold = cv2.erode(np.where(cheque.grey < 150, 0, 255).astype(np.uint8), np.ones((7, 7), np.uint8))
    page = Scan(cv2.resize(bold, (width, width * 1090 // 2380), interpolation=cv2.INTER_AREA))
    with pytest.raises(NotASignatureError):
        verifier.build_template([page])
    with pytest.raises(NotASignatureError):
        verifier.verify(verifier.build_template([SIGNATURE]), page)


def test_a_program_may_hand_the_verifier_a_whole_page(paper, verifier):
    page = paper.cheque()
    page.sign(SIGNATURE, *PLACES["cheque"])
    template = verifier.build_template([WRITER.genuine_scan(number) for number in range(5)])
    assert verifier.verify(template, page.scan) == verifier.verify(template, find_signature([page.scan]))


def test_every_signature_of_a_file_is_found_with_its_page_and_box_in_reading_order(paper):
    letter, (card, on_card) = paper.letter(), paper.card([WRITER.genuine_scan(number) for number in range(12)])
    signed = [letter.sign(SIGNATURE, 280, 2100), *on_card]
    found = find_signatures([paper.letter().scan, letter.scan, card.scan])
    assert [one.page for one in found] == [2] + [3] * 12
    assert min(overlap(one.box.edges, box.edges) for one, box in zip(found, signed, strict=True)) > 0.5


def test_a_few_signatures_close_together_on_plain_paper_are_not_one(paper):
    sheet = paper(1000, 1250)
    for number in range(3):
        sheet.sign(WRITER.genuine_scan(number), 60, 10 + 390 * number)
    assert len(find_signatures([sheet.scan])) == 3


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
    note = replace(page.sign(SyntheticWriter(2).genuine_scan(0), 1400, 100), confidence=0.5)
    monkeypatch.setattr("paraph.pages.finding.straighten", Straightened.as_it_is)
    monkeypatch.setattr("paraph.pages.detection.detect", lambda _: Detection([signed, note]))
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


def test_a_fine_pen_whose_strokes_come_and_go_is_not_taken_for_print():
    grey, rng = np.full((900, 1000), 235, np.uint8), np.random.default_rng(0)
    path = WRITER.genuine_trace(0).xy
    path = ((path - path.min(0)) / np.ptp(path, axis=0) * [900, 300] + [50, 280]).astype(np.int32)
    cv2.polylines(grey, [path], False, [0], 2)
    tones = cv2.resize(rng.uniform(50, 170, (220, 250)), grey.shape[::-1])
    image = Scan(np.where(grey == 0, tones, grey).astype(np.uint8), 300)
    assert cv2.connectedComponents((image.grey < 117).view(np.uint8))[0] > MOST_MARKS
    assert is_bare(image)
