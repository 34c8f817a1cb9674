from pathlib import Path

import cv2
import numpy as np
import pytest

from paraph import Scan, read_corpus, read_signature
from paraph.pages import find_signature, find_signatures, locate
from paraph.pages.boxes import overlap
from paraph.reading.files import decode_pages
from paraph.training.materials.real_pages import is_held_out, read_pages

CHEQUE_BOXES = Path(__file__).parents[2] / "benchmarks" / "cheque_boxes.json"


@pytest.fixture(scope="module")
def cheques(real_data):
    """Of the layout that neither network saw."""
    return [page for page in read_pages(real_data / "pages/cheques-dev.zip", CHEQUE_BOXES) if page.scan.name > "3"]


@pytest.fixture
def cases(real_data):
    return real_data.parent / "cases"


def test_the_signature_is_among_the_first_three_boxes_on_held_out_letters(real_data):
    pages = [page for page in read_pages(real_data / "pages/tobacco800-dev.zip") if is_held_out(page.scan.name)]
    pages = [page for page in pages if len(page.edges)]
    hits = [any(overlap(page.edges, box.edges).max() >= 0.5 for box in locate(page.scan)[:3]) for page in pages]
    assert sum(hits) >= 0.9 * len(pages) > 0


@pytest.mark.parametrize("one_bit", [False, True])
def test_a_cheque_is_cropped_to_its_signature_and_has_none_once_that_is_painted_out(cheques, one_bit):
    def found(scan):
        return find_signatures([Scan(cv2.threshold(scan.grey, 0, 255, cv2.THRESH_OTSU)[1]) if one_bit else scan])

    pages = cheques[::2]
    assert [[overlap(one.box.edges, page.edges[0]) > 0.5 for one in found(page.scan)] for page in pages] == [
        [True]
    ] * 18
    assert [found(page.unsigned()) for page in pages] == [[]] * 18


def test_a_signer_enrolled_from_whole_cheques_is_not_rejected_and_no_stranger_is_accepted(cheques, verifier):
    strangers, own = [page.scan for page in cheques[:-14]], [page.scan for page in cheques[-14:]]
    template = verifier.build_template(own[::3])
    assert [verifier.verify(template, scan).outcome for scan in own].count("reject") <= 1
    assert "accept" not in [verifier.verify(template, scan).outcome for scan in strangers[::2]]


def test_every_signature_of_a_held_out_specimen_sheet_is_boxed(real_data):
    sheets = [page for page in read_pages(real_data / "pages/specimen-sheets-dev.zip") if is_held_out(page.scan.name)]
    for sheet in sheets[::2]:
        hits = [overlap(sheet.edges, found.box.edges) >= 0.5 for found in find_signatures([sheet.scan])]
        assert np.any(hits, 0).all(), sheet.scan.name


def test_a_seal_on_every_specimen_lets_neither_a_forgery_nor_itself_pass(cases, run_paraph):
    queries = sorted(cases.glob("seal/*.png"))
    *forgeries, alone = run_paraph("compare", *queries, "-r", cases / "seal/specimens", "--json").records
    assert [record["verdict"] == "accept" for record in forgeries] == [False, False]
    assert "no signature" in alone["error"]


def test_a_bold_cheque_is_judged_by_its_signature_alone(cases, real_data, run_paraph, verifier):
    cheque = real_data / "formats/x9-cheque.tiff"
    [unsigned] = run_paraph("compare", cases / "cheque/unsigned.tiff", "-r", cheque, "--json").records
    assert "no signature" in unsigned["error"]
    template = verifier.build_template([read_signature(cheque)])
    verdict = verifier.verify(template, read_signature(cases / "cheque/its-signature.png"))
    assert verdict.outcome == "review" and verdict.is_copy


def test_a_form_field_and_bold_white_ink_are_read(cases, run_paraph):
    names = ["genuine.jpg", "form-field.pdf", "bold-white-on-black.png"]
    queries = [cases / "scan" / name for name in names]
    plain, field, bold = run_paraph("compare", *queries, "-r", cases / "scan/specimens", "--json").records
    assert field["verdict"] == plain["verdict"]
    assert "verdict" in bold


@pytest.mark.parametrize("corpus", ["cedar-test", "utsig-dev", "bhsig-hindi-dev", "sigcomp2009-train"])
def test_real_crops_come_back_untouched(real_data, corpus):
    for writer in read_corpus(real_data / f"offline/{corpus}.zip").writers:
        pages = decode_pages(writer.genuine[0].read_bytes(), writer.name)
        assert find_signature(pages) is pages[0]
