"""A scan over its closest specimen, and over its differences: whole, and in its own proportions."""

import cv2
import numpy as np
from numpy.typing import NDArray

from paraph.scans.canvas import HEIGHT, WIDTH, placements
from paraph.scans.ink import Ink, find_ink
from paraph.signatures import Floats, Scan

Picture = NDArray[np.uint8]  # (height, width, 3)

QUERY_INK, REFERENCE_INK, HEAT, FRAME = (22, 48, 107), (240, 170, 90), (232, 72, 44), (176, 176, 176)
LARGEST = np.array([1000, 640])  # pixels across and down
MARGIN = 8
BAND = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (7, 7))  # widens the specimen, so that colour is not the only cue


def overlay_and_heat_map(query: Scan, reference: Scan, degrees: float, heat: Floats) -> tuple[Picture, Picture]:
    """`heat`, from 0 to 1, is a grid over the query's canvas. A frame marks that canvas; ink may lie beyond it."""
    ours, theirs = find_ink(query), find_ink(reference)
    our_place, their_place = placements(ours, [degrees])[0], placements(theirs, [0])[0]
    corners = np.array([[0, 0, 1], [WIDTH, HEIGHT, 1]])
    on_canvas = np.vstack([corners, _inked(ours) @ our_place.T, _inked(theirs) @ their_place.T])[:, :2]
    low, span = on_canvas.min(0), np.ptp(on_canvas, axis=0)
    stretch = np.hypot(*our_place[:2, :2].T)  # the canvas scales each axis by its own amount
    zoom = (LARGEST * stretch / span).min() / stretch
    view, size = np.c_[np.diag(zoom), MARGIN - zoom * low], np.rint(zoom * span + 2 * MARGIN).astype(int).tolist()

    def shown(cover: cv2.typing.MatLike, place: Floats) -> Floats:
        return np.asarray(cv2.warpAffine(cover, view @ place, size, flags=cv2.INTER_CUBIC), np.float32).clip(0, 1)

    ink, band = shown(ours, our_place), np.asarray(cv2.dilate(shown(theirs, their_place), BAND), np.float32)
    shade = shown(cv2.resize(heat.astype(np.float32), (WIDTH, HEIGHT), interpolation=cv2.INTER_CUBIC), np.eye(3))
    frame, (top_left, bottom_right) = np.zeros_like(ink), np.rint(corners @ view.T).astype(int).tolist()
    cv2.rectangle(frame, top_left, bottom_right, (1,), 2)
    return (
        _printed((frame, FRAME), (band, REFERENCE_INK), (ink, QUERY_INK)),
        _printed((frame, FRAME), (0.8 * shade, HEAT), (ink, QUERY_INK)),
    )


def _inked(ink: Ink) -> Floats:
    """(n, 3): the x, y and 1 of each pixel with ink."""
    rows, columns = np.nonzero(ink)
    return np.c_[columns, rows, np.ones(len(rows))]


def _printed(*layers: tuple[Floats, tuple[int, int, int]]) -> Picture:
    """Each layer's cover, from 0 to 1, in its colour over the ones before, on white."""
    picture = np.full((*layers[0][0].shape, 3), 255, np.float32)
    for cover, colour in layers:
        covered = np.nonzero(cover)
        picture[covered] += cover[covered][:, None] * (np.array(colour, np.float32) - picture[covered])
    return picture.astype(np.uint8)
