import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from paraph.errors import FileError
from paraph.pages import Box, crop
from paraph.scans.ink import find_ink
from paraph.signatures import Scan
from paraph.synthetic import SyntheticWriter

SIGNATURE = SyntheticWriter(1).genuine_scan(7)


def ink(grey):
    return np.count_nonzero(grey < 150)


def lifted(scan):
    return find_ink(scan).sum()


def test_strokes_that_leave_the_box_are_kept_whole(paper):
    page = paper(1600, 900)
    box = page.sign(SIGNATURE, 300, 250)
    cut = crop(page.scan, Box(box.x + 25, box.y + 20, box.width - 50, box.height - 40)).grey
    assert ink(cut) == ink(cut[5:-5, 5:-5]) == ink(page.grey)


def test_print_that_the_box_grazes_is_shown_but_not_lifted(paper):
    page = paper(1600, 900)
    box = page.sign(SIGNATURE, 300, 250)
    page.print("Executive director of accounts", box.x, box.y + box.height + 45, 1.2)
    cut = crop(page.scan, Box(box.x, box.y, box.width, box.height + 25))
    assert ink(cut.grey) > 1.1 * ink(SIGNATURE.grey)
    assert lifted(cut) == pytest.approx(lifted(SIGNATURE), rel=0.05)


def test_a_neighbours_signature_is_painted_out(paper):
    page = paper(1600, 900)
    box = page.sign(SIGNATURE, 300, 250)
    written = ink(page.grey)
    page.sign(SyntheticWriter(2).genuine_scan(0), 300, box.y + box.height - 15)
    assert ink(crop(page.scan, box).grey) == pytest.approx(written, rel=0.02)


def test_a_crop_keeps_its_colours(paper):
    page = paper(1600, 900)
    box = page.sign(SIGNATURE, 300, 250)
    cut = crop(Scan(page.grey, colour=np.dstack([page.grey, page.grey, np.full_like(page.grey, 250)])), box)
    assert np.array_equal(cut.colour[..., 0], cut.grey) and (cut.colour[..., 2] == 250).all()


def test_a_signing_line_across_the_page_does_not_widen_the_crop(paper):
    page = paper(2400, 900)
    box = page.sign(SIGNATURE, 700, 250)
    unruled = crop(page.scan, box).grey.shape
    cv2.line(page.grey, (0, box.y + box.height // 2), (2400, box.y + box.height // 2), 30, 2)
    assert crop(page.scan, box).grey.shape == pytest.approx(unruled, abs=10)


def test_a_crop_keeps_the_name_and_dpi_of_its_page():
    cut = crop(Scan(SIGNATURE.grey, 200, "card.png"), Box(50, 50, 200, 100))
    assert (cut.name, cut.dpi) == ("card.png", 200)


@given(st.integers(-300, 1000), st.integers(-300, 500), st.integers(0, 900), st.integers(0, 400))
def test_any_box_gives_at_least_the_part_of_the_page_that_it_holds(x, y, width, height):
    held = SIGNATURE.grey[max(y, 0) : max(y + height, 0), max(x, 0) : max(x + width, 0)]
    if held.size:
        assert np.greater_equal(crop(SIGNATURE, Box(x, y, width, height)).grey.shape, held.shape).all()
    else:
        with pytest.raises(FileError, match="no part of the page"):
            crop(SIGNATURE, Box(x, y, width, height))
