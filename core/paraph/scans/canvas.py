"""Placing ink on the fixed canvas that the network sees."""

from collections.abc import Iterable, Iterator

import cv2
import numpy as np

from paraph.scans.ink import Ink, find_ink
from paraph.signatures import Scan

HEIGHT, WIDTH = 240, 384
DEVIATIONS = np.array([4.6, 5.2])  # the canvas's width and height, in standard deviations of the ink
MOST_STRETCH = 1.5  # of one axis beyond the mean of both, so that a flat signature stays flat


def to_canvas(scan: Scan, degrees: float = 0) -> Ink:
    """The scan's ink as (HEIGHT, WIDTH), turned anticlockwise by `degrees`."""
    return next(place(find_ink(scan), [degrees]))


def place(ink: Ink, angles: Iterable[float], size: tuple[int, int] = (WIDTH, HEIGHT)) -> Iterator[Ink]:
    """A canvas for each angle, centred on the ink's centroid and scaled by its spread on each axis."""
    left, top, width, height = cv2.boundingRect((ink > 0).view(np.uint8))
    ink = np.pad(ink[top : top + height, left : left + width], 4)
    moments = cv2.moments(ink)
    centre = np.array([moments["m10"], moments["m01"]]) / moments["m00"]
    covariance = np.array([[moments["mu20"], moments["mu11"]], [moments["mu11"], moments["mu02"]]]) / moments["m00"]
    for angle in np.radians(list(angles)):
        turn = np.array([[np.cos(angle), np.sin(angle)], [-np.sin(angle), np.cos(angle)]])
        scale = size / DEVIATIONS / np.sqrt(np.diag(turn @ covariance @ turn.T))
        linear = np.minimum(scale, MOST_STRETCH * np.sqrt(scale.prod()))[:, None] * turn
        placement = np.column_stack([linear, np.divide(size, 2) - linear @ centre])
        yield np.asarray(cv2.warpAffine(_smoothed(ink, np.hypot(*linear)), placement, size), np.float32)


def _smoothed(ink: Ink, scale: np.ndarray) -> cv2.typing.MatLike:
    """Blur before shrinking, or thin strokes break up."""
    if scale.min() >= 1:
        return ink
    sigma = np.where(scale < 1, 0.45 / scale, 0.01)
    return cv2.GaussianBlur(ink, (0, 0), sigmaX=sigma[0], sigmaY=sigma[1])
