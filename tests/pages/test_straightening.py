"""Pages as they come: on the scanner's glass, turned, and photographed."""

import cv2
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from paraph.pages import Box, find_signatures
from paraph.pages.boxes import overlap
from paraph.pages.straightening import Straightened, straighten
from paraph.scans.canvas import to_canvas
from paraph.signatures import Scan
from paraph.synthetic import SyntheticWriter

SIGNATURE = SyntheticWriter(1).genuine_scan(7)
GLASS = (2480, 3508)


def laid(page, box, matrix, size, ground):
    """The page under a perspective map, and the edges around its box there."""
    grey = cv2.warpPerspective(page.grey, matrix, size, borderValue=ground)
    corners = cv2.perspectiveTransform(box.edges[[[0, 1], [2, 1], [2, 3], [0, 3]]][None], matrix)[0]
    return Scan(grey), np.r_[corners.min(0), corners.max(0)]


def on_glass(page, box, degrees):
    middle = np.array([1190, 545])
    turn = cv2.getRotationMatrix2D(middle.tolist(), degrees, 1)
    turn[:, 2] += np.array(GLASS) / 2 - middle
    return laid(page, box, np.r_[turn, [[0, 0, 1]]], GLASS, 252)


def similarity(scan):
    return np.corrcoef([cv2.GaussianBlur(to_canvas(one), (0, 0), 3).ravel() for one in (scan, SIGNATURE)])[0, 1]


@pytest.mark.parametrize("degrees", [0, 7, 90, 176, 180, 265])
def test_a_cheque_may_lie_any_way_on_the_glass(paper, degrees):
    cheque = paper.cheque()
    scan, edges = on_glass(cheque, cheque.sign(SIGNATURE, 1450, 600), degrees)
    [found] = find_signatures([scan])
    assert overlap(found.box.edges, edges) > 0.6
    assert similarity(found.scan) > 0.9


def test_a_cheque_that_was_photographed_at_a_slant_is_laid_flat(paper):
    cheque = paper.cheque()
    corners, seen = [[0, 0], [2380, 0], [2380, 1090], [0, 1090]], [[520, 420], [2500, 640], [2720, 1700], [260, 1500]]
    slant = cv2.getPerspectiveTransform(np.float32(corners), np.float32(seen))
    scan, edges = laid(cheque, cheque.sign(SIGNATURE, 1450, 600), slant, (3000, 2250), 90)
    [found] = find_signatures([scan])
    assert overlap(found.box.edges, edges) > 0.6
    assert similarity(found.scan) > 0.9


@pytest.mark.parametrize("printed", [False, True])
def test_a_writers_own_slope_is_left_as_it_is(paper, printed):
    page = paper.letter() if printed else paper()
    turn = cv2.getRotationMatrix2D((400, 400), 14, 1)
    sloping = cv2.warpAffine(np.pad(SIGNATURE.grey, 250, mode="edge"), turn, (1100, 700), borderValue=250)
    for y in [2000] if printed else range(200, 2800, 600):
        page.sign(Scan(sloping), 900, y)
    assert np.array_equal(straighten(page.scan).back[:, :2], np.eye(3)[:, :2])


def test_a_white_box_on_a_tinted_form_is_not_taken_for_the_sheet(paper):
    page = paper.letter()
    page.grey = (0.8 * page.grey).astype(np.uint8)
    page.grey[2700:3300, 300:2200] = 250
    assert straighten(page.scan).scan.grey.shape[0] > 2000


@settings(max_examples=12)
@given(st.integers(0, 3), st.integers(0, 30), st.integers(0, 20))
def test_a_box_on_a_turned_page_leads_back_to_the_same_pixels(quarters, x, y):
    page = Scan(np.full((40, 60), 255, np.uint8))
    page.grey[y : y + 9, x : x + 20] = 0
    turned = Straightened.as_it_is(page).turned(quarters)
    assert turned.on_page(Box(*cv2.boundingRect(~turned.scan.grey)), page) == Box(x, y, 20, 9)
