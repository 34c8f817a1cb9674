"""The middle of the ink's strokes, to a fraction of a pixel, by Steger's method. A thicker pen leaves it in place."""

import cv2
import numpy as np

from paraph.signatures import Floats

BLUR = 0.4  # of the strokes' width
LEAST_INK, LEAST_CURVATURE = 0.15, 0.03  # of the darkest ink; the curvature is for a blur of one pixel


def centre_line(ink: Floats) -> Floats:
    """(points, 3): x, y and the angle of the normal, for each pixel that the line runs through."""
    edges = cv2.norm(cv2.magnitude(*_derivatives(ink, (1, 0), (0, 1))), cv2.NORM_L1)
    sigma = max(1.0, BLUR * 2 * float(ink.sum()) / edges)
    smooth = np.asarray(cv2.GaussianBlur(ink, (0, 0), sigma), np.float32)
    darkest = smooth.max()
    inked = np.flatnonzero(smooth > LEAST_INK * darkest)
    dx, dy, dxx, dxy, dyy = (d.take(inked) for d in _derivatives(smooth, (1, 0), (0, 1), (2, 0), (1, 1), (0, 2)))
    curvature = np.hypot((dxx - dyy) / 2, dxy) - (dxx + dyy) / 2
    angle = np.arctan2(-2 * dxy, dyy - dxx) / 2
    cos, sin, least = np.cos(angle), np.sin(angle), LEAST_CURVATURE * darkest / sigma**2
    to_crest = (dx * cos + dy * sin) / np.maximum(curvature, least)
    on_line = (curvature > least) & (np.abs(to_crest) * np.maximum(np.abs(cos), np.abs(sin)) < 0.5)
    on_line &= np.hypot(dx, dy) < 2 * sigma * curvature  # the outer flank of a bend curves too, but it slopes
    y, x = np.divmod(inked, ink.shape[1])
    return np.column_stack([x + to_crest * cos, y + to_crest * sin, angle])[on_line].astype(np.float32)


def _derivatives(image: Floats, *orders: tuple[int, int]) -> list[Floats]:
    return [np.asarray(cv2.Sobel(image, cv2.CV_32F, x, y, scale=2 ** (x + y - 4)), np.float32) for x, y in orders]
