import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from paraph.errors import NotASignatureError, ParaphError
from paraph.signatures import Trace
from paraph.traces.drawing import MARGIN_MM, USUAL_SIZE_MM, draw

TEN_PER_MM = 254  # dpi


def trace_of(rows, unit="mm"):
    """A trace from rows of x, y and pressure."""
    rows = np.array(rows, float).reshape(-1, 3)
    return Trace(rows[:, :2], np.arange(len(rows)) / 100, rows[:, 2], "sample.txt", {"unit": unit})


def darkness(scan, x, y):
    return 255 - int(scan.grey[round((y + MARGIN_MM) * 10), round((x + MARGIN_MM) * 10)])


def size_mm(scan):
    return np.array(scan.grey.shape[::-1]) * 25.4 / scan.dpi - 2 * MARGIN_MM


@pytest.mark.parametrize("dpi", [72, 300, 1200])
def test_millimetres_keep_their_size(dpi):
    scan = draw(trace_of([(100, 50, 1), (130, 60, 1)]), dpi)

    assert (scan.name, scan.dpi) == ("sample.txt", dpi)
    assert size_mm(scan) == pytest.approx([30, 10], abs=25.4 / dpi)


@pytest.mark.parametrize(("unit", "scale"), [("px", 0.001), ("px", 9000), ("mm", 1e9)])
def test_other_units_and_impossible_sizes_are_drawn_at_a_usual_size(unit, scale):
    scan = draw(trace_of([(0, 0, 1), (2 * scale, -scale, 1)], unit))

    assert size_mm(scan) == pytest.approx([USUAL_SIZE_MM, USUAL_SIZE_MM / 2], abs=0.1)


def test_y_points_down_and_a_lifted_pen_leaves_no_ink():
    top, hover, bottom = [(0, 0, 1), (10, 0, 1)], [(15, 5, 0), (99, 99, 0)], [(20, 10, 1), (30, 10, 1)]

    scan = draw(trace_of(top + hover + bottom), TEN_PER_MM)

    assert darkness(scan, 5, 0) == darkness(scan, 25, 10) == 225
    assert darkness(scan, 15, 5) == darkness(scan, 5, 10) == 0
    assert size_mm(scan) == pytest.approx([30, 10], abs=0.11)


@pytest.mark.parametrize("pen_width", [0.3, 0.5, 1.0])
def test_a_line_is_as_wide_as_the_pen(pen_width):
    scan = draw(trace_of([(0, 0, 0.3), (20, 0, 0.3)]), TEN_PER_MM, pen_width=pen_width, ink=0)

    assert (1 - scan.grey[:, 100] / 255).sum() / 10 == pytest.approx(pen_width, abs=0.03)


def test_a_firmer_touch_makes_a_wider_line():
    scan = draw(trace_of([(x, 0, 0.1 + x / 40) for x in range(31)]), TEN_PER_MM, pen_width=0.6)

    light, usual, firm = (scan.grey[:, [60, 190, 320]] < 200).sum(axis=0)
    assert light < usual < firm


def test_edges_are_smooth():
    scan = draw(trace_of([(0, 0, 1), (30, 7, 1)]), ink=20, paper=240)

    assert (scan.grey.min(), scan.grey.max()) == (20, 240)
    assert len(np.unique(scan.grey)) > 8


def test_a_single_touch_is_a_dot():
    assert darkness(draw(trace_of([(3, 3, 0.5)], "px"), TEN_PER_MM), 0, 0) > 200


@pytest.mark.parametrize("rows", [[], [(0, 0, 0), (5, 5, 0)]])
def test_a_trace_without_ink_is_refused(rows):
    with pytest.raises(NotASignatureError, match=r"sample\.txt: the pen never touches"):
        draw(trace_of(rows))


@pytest.mark.parametrize("dpi", [0, -300, 1e6, float("nan")])
def test_an_absurd_resolution_is_refused(dpi):
    with pytest.raises(ParaphError, match="25 to 1200 dpi"):
        draw(trace_of([(0, 0, 1), (5, 5, 1)]), dpi)


coordinates = st.floats(-40, 40)


@given(st.lists(st.tuples(coordinates, coordinates, st.floats(0, 1)), max_size=30), st.sampled_from(["mm", "px"]))
def test_any_scribble_leaves_ink_and_a_clean_margin(rows, unit):
    grey = draw(trace_of([(0, 0, 0.5), *rows], unit), TEN_PER_MM).grey

    assert grey.min() < 255
    assert (grey < 255).sum() == (grey[30:-30, 30:-30] < 255).sum()
