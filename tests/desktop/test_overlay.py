import cv2
import numpy as np
import pytest

from paraph.scans.canvas import placements, to_canvas
from paraph.scans.ink import find_ink
from paraph.signatures import Scan
from paraph_desktop.models.verifying.overlay import QUERY_INK, UNUSUAL, coloured, overlay
from paraph_desktop.models.verifying.zoom import Zoom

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

    placed = cv2.warpAffine(ink, placements(ink, [degrees])[0, :2], canvas.shape[::-1])

    assert np.corrcoef(placed.ravel(), canvas.ravel())[0, 1] > 0.97


def test_ink_beyond_the_canvas_is_shown_whole_and_only_ink_is_coloured(verifier):
    query, references = with_long_descender(PAPER.genuine_scan(5)), [PAPER.genuine_scan(n) for n in range(3)]
    explanation = verifier.explain(verifier.build_template(references), query)
    ink, strokes = find_ink(query), explanation.strokes
    *_, across, down = cv2.boundingRect((ink > 0.5).astype(np.uint8))

    *_, width, height = box_of(overlay(strokes, find_ink(references[explanation.nearest])), QUERY_INK, 60)
    picture = coloured(strokes.ink, strokes.points, strokes.unusual, UNUSUAL)

    assert width / height == pytest.approx(across / down, rel=0.02)
    assert (picture[ink == 0] == 255).all()
    added = slice(len(ink) * 2 // 3, None)
    assert (np.ptp(picture[added], axis=2) > 0)[ink[added] > 0.5].mean() > 0.8


def test_what_is_under_the_pointer_stays_there_and_a_drag_carries_it_along():
    zoom, pointer = Zoom(), 0.7 + 0.2j

    def under(place):
        return zoom.anchor + (place - zoom.anchor) / zoom.factor

    zoom.enlarge(2, 0.4 + 0.4j)
    seen = under(pointer)
    zoom.enlarge(2, pointer)
    zoom.drag(0.1j)

    assert under(pointer + 0.1j) == pytest.approx(seen)
