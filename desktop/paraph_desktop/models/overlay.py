"""A scan over its closest specimen, and over its differences: whole, and in its own proportions."""

import cv2
import numpy as np
from numpy.typing import NDArray

from paraph.scans.canvas import DEVIATIONS, HEIGHT, MOST_STRETCH, WIDTH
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
    our_place, their_place = placement(ours, degrees), placement(theirs)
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


def placement(ink: Ink, degrees: float = 0) -> Floats:
    """(3, 3): from a pixel's x, y and 1 to where `to_canvas` puts it, on the canvas or beyond."""
    moments, turn = cv2.moments(ink), np.asarray(cv2.getRotationMatrix2D((0, 0), degrees, 1), float)[:, :2]
    centre = np.array([moments["m10"], moments["m01"]]) / moments["m00"]
    covariance = np.array([[moments["mu20"], moments["mu11"]], [moments["mu11"], moments["mu02"]]]) / moments["m00"]
    size = np.array([WIDTH, HEIGHT])
    scale = size / DEVIATIONS / np.sqrt(np.diag(turn @ covariance @ turn.T))
    linear = np.minimum(scale, MOST_STRETCH * np.sqrt(scale.prod()))[:, None] * turn
    return np.vstack([np.c_[linear, size / 2 - linear @ centre], [0, 0, 1]])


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
