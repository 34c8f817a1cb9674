"""Placing ink on the fixed canvas that the network sees."""

import cv2
import numpy as np
from numpy.typing import ArrayLike, NDArray

from paraph.scans.ink import Ink, find_ink
from paraph.signatures import Floats, Scan

Canvas = NDArray[np.uint8]  # (HEIGHT, WIDTH), from 0 on bare paper to 255 on ink

HEIGHT, WIDTH = 240, 384
DEVIATIONS = np.array([4.6, 5.2])  # the canvas's width and height, in standard deviations of the ink
MOST_STRETCH = 1.5  # of one axis beyond the mean of both, so that a flat signature stays flat


def to_canvas(scan: Scan, degrees: float = 0) -> Canvas:
    """The scan's ink, turned anticlockwise by `degrees`."""
    return place(trim(find_ink(scan)), degrees)


def trim(ink: Ink) -> Ink:
    """With just enough paper around it to be blurred."""
    left, top, width, height = cv2.boundingRect((ink > 0).view(np.uint8))
    return np.pad(ink[top : top + height, left : left + width], 4)


def place(ink: Ink, degrees: float = 0) -> Canvas:
    (placement,) = placements(ink, [degrees])
    scale = np.hypot(*placement[:2, :2])
    sigma_x, sigma_y = np.where(scale < 1, 0.45 / scale, 0.01)  # blur before shrinking, or thin strokes break up
    smooth = cv2.GaussianBlur(ink, (0, 0), sigmaX=sigma_x, sigmaY=sigma_y) if scale.min() < 1 else ink
    return np.asarray(cv2.convertScaleAbs(cv2.warpAffine(smooth, placement[:2], (WIDTH, HEIGHT)), alpha=255), np.uint8)


def placements(ink: Ink, degrees: ArrayLike, size: tuple[int, int] = (WIDTH, HEIGHT)) -> Floats:
    """(angles, 3, 3): from a pixel's x, y and 1 to its place on the canvas, or beyond it.

    The ink is turned, centred on its centroid, and scaled by its spread on each axis.
    """
    return placements_by(moments_of(ink), degrees, size)


def moments_of(ink: Ink) -> Floats:
    """(3, 2): the centroid's x and y, and below them the covariance."""
    m = cv2.moments(ink)
    return np.array([[m["m10"], m["m01"]], [m["mu20"], m["mu11"]], [m["mu11"], m["mu02"]]]) / m["m00"]


def placements_by(moments: Floats, degrees: ArrayLike, size: tuple[int, int] = (WIDTH, HEIGHT)) -> Floats:
    centre, covariance = moments[0], moments[1:]
    cos, sin = np.cos(np.radians(degrees)), np.sin(np.radians(degrees))
    turns = np.stack([cos, sin, -sin, cos], 1).reshape(-1, 2, 2)
    scales = size / DEVIATIONS / np.sqrt((turns @ covariance * turns).sum(2))
    linear = np.minimum(scales, MOST_STRETCH * np.sqrt(scales.prod(1, keepdims=True)))[..., None] * turns
    matrices = np.tile(np.eye(3), (len(turns), 1, 1))
    matrices[:, :2, :2], matrices[:, :2, 2] = linear, np.divide(size, 2) - linear @ centre
    return matrices
