import cv2
import numpy as np
import pytest

from paraph.scans.canvas import to_canvas
from paraph.scans.ink import find_ink
from paraph.signatures import Scan
from paraph_desktop.models.overlay import FRAME, HEAT, QUERY_INK, overlay_and_heat_map, placement

from .branch import PAPER


def with_long_descender(scan):
    height, width = scan.grey.shape
    grey = np.pad(scan.grey, ((0, height), (0, 0)), constant_values=int(np.median(scan.grey)))
    down = np.arange(height // 2, 2 * height - 20)
    cv2.polylines(grey, [np.c_[width / 2 + 20 * np.sin(down / 40), down].astype(np.int32)], False, 40, 2, cv2.LINE_AA)
    return Scan(grey, scan.dpi)


def box_of(picture, colour, within):
    return cv2.boundingRect((np.abs(picture - np.array(colour)).max(2) <= within).astype(np.uint8))


@pytest.mark.parametrize("degrees", [0, 12])
@pytest.mark.parametrize("scan", [PAPER.genuine_scan(0), with_long_descender(PAPER.genuine_scan(0))])
def test_ink_is_placed_as_the_engine_places_it(scan, degrees):
    canvas, ink = to_canvas(scan, degrees), find_ink(scan)

    placed = cv2.warpAffine(ink, placement(ink, degrees)[:2], canvas.shape[::-1])

    assert np.corrcoef(placed.ravel(), canvas.ravel())[0, 1] > 0.97


@pytest.mark.parametrize("grid", [(15, 24), (8, 10)])
def test_ink_beyond_the_canvas_is_shown_whole_and_only_the_canvas_is_shaded(grid):
    query = with_long_descender(PAPER.genuine_scan(0))
    *_, across, down = cv2.boundingRect((find_ink(query) > 0.5).astype(np.uint8))

    overlay, heat_map = overlay_and_heat_map(query, PAPER.genuine_scan(1), 0, np.ones(grid))

    frame = box_of(overlay, FRAME, 0)
    for picture in (overlay, heat_map):
        _, top, width, height = box_of(picture, QUERY_INK, 60)
        assert width / height == pytest.approx(across / down, rel=0.02)
        assert top + height > frame[1] + frame[3] + 10
    assert box_of(heat_map, 0.2 * 255 + 0.8 * np.array(HEAT), 3) == pytest.approx(frame, abs=12)
