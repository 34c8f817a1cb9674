from dataclasses import replace

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import paraph
from paraph.scans.canvas import to_canvas
from paraph.synthetic import SyntheticWriter

SCAN = SyntheticWriter(0).genuine_scan(0)


def paper(level=255):
    return np.full((200, 500), level, np.uint8)


def similarity(grey):
    return np.corrcoef(to_canvas(replace(SCAN, grey=grey)).ravel(), to_canvas(SCAN).ravel())[0, 1]


@given(st.integers(0, 100), st.integers(170, 255))
def test_the_tones_of_pen_and_paper_do_not_matter(pen, page):
    assert similarity((pen + SCAN.grey / 255 * (page - pen)).round().astype(np.uint8)) > 0.99


@given(st.lists(st.integers(0, 200), min_size=4, max_size=4))
def test_margins_do_not_matter(margins):
    assert similarity(np.pad(SCAN.grey, np.reshape(margins, (2, 2)), constant_values=np.median(SCAN.grey))) > 0.99


def test_specks_are_dropped():
    grey = SCAN.grey.copy()
    grey[2:4, 2:4] = 0
    assert similarity(grey) > 0.999


@pytest.mark.parametrize(
    ("grey", "cause"),
    [
        (paper(), "blank"),
        (paper(0), "black"),
        (np.random.default_rng(0).normal(235, 4, (200, 500)).astype(np.uint8), "blank"),
        (np.random.default_rng(0).integers(0, 256, (200, 500), np.uint8), "dark"),
        (cv2.circle(paper(), (250, 100), 6, 0, -1), "dot"),
        (cv2.line(paper(), (20, 100), (480, 100), 0, 1), "straight line"),
        (cv2.line(paper(), (20, 20), (480, 180), 0, 5, cv2.LINE_AA), "straight line"),
    ],
)
def test_a_mark_that_is_no_signature_is_refused(grey, cause):
    with pytest.raises(paraph.ParaphError, match=rf"^mark\.png: .*{cause}"):
        to_canvas(paraph.Scan(grey, name="mark.png"))
