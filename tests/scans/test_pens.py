import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from paraph.scans.canvas import to_canvas
from paraph.scans.pens import Pen, in_another_pen, random_pen, redraw
from paraph.synthetic import SyntheticWriter

SCAN = SyntheticWriter(1).genuine_scan(0)
seeds = st.integers(0, 999)


def line(width):
    ink = np.zeros((60, 200), np.float32)
    ink[30 - width // 2 :][:width, 20:180] = 1
    return ink


@given(st.integers(2, 9), st.floats(3, 9), st.booleans(), seeds)
def test_a_line_takes_the_new_pens_width_and_stays_in_place(before, after, even, seed):
    grey = redraw(line(before), Pen(after, one_bit=True, even=even), np.random.default_rng(seed))
    (rows,) = np.nonzero(grey[:, 100] == 0)
    assert len(rows) == pytest.approx(after, rel=0.3, abs=3)
    assert rows.mean() == pytest.approx(30, abs=1)


@given(seeds)
def test_no_pen_wipes_out_a_hairline(seed):
    rng = np.random.default_rng(seed)
    grey = redraw(line(1), random_pen(rng), rng)
    assert (grey < 200).any(0).mean() > 0.4


@pytest.mark.parametrize("seed", range(4))
def test_another_pen_keeps_the_shape_and_the_true_size(seed):
    def inches(scan):
        return np.ptp(np.flatnonzero((scan.grey < 160).any(0))) / scan.dpi

    redrawn = in_another_pen(SCAN, np.random.default_rng(seed))
    blurred = [cv2.GaussianBlur(to_canvas(scan), (0, 0), 6).ravel() for scan in (SCAN, redrawn)]
    assert np.corrcoef(*blurred)[0, 1] > 0.9
    assert inches(redrawn) == pytest.approx(inches(SCAN), rel=0.08)
