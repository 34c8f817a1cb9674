"""Placing ink on the fixed canvas that the network sees."""

import cv2
import numpy as np

from paraph.scans.ink import Ink, find_ink
from paraph.signatures import Scan

HEIGHT, WIDTH = 240, 384
DEVIATIONS = np.array([4.6, 5.2])  # the canvas's width and height, in standard deviations of the ink
MOST_STRETCH = 1.5  # of one axis beyond the mean of both, so that a flat signature stays flat


def to_canvas(scan: Scan) -> Ink:
    """The scan's ink as (HEIGHT, WIDTH), centred on its centroid and scaled by its spread on each axis."""
    ink = find_ink(scan)
    moments = cv2.moments(ink)
    centre = np.array([moments["m10"], moments["m01"]]) / moments["m00"]
    deviation = np.sqrt(np.array([moments["mu20"], moments["mu02"]]) / moments["m00"])
    size = np.array([WIDTH, HEIGHT])
    scale = size / DEVIATIONS / deviation
    scale = np.minimum(scale, MOST_STRETCH * np.sqrt(scale.prod()))
    if scale.min() < 1:  # blur before shrinking, or thin strokes break up
        sigma = np.where(scale < 1, 0.45 / scale, 0.01)
        ink = np.asarray(cv2.GaussianBlur(ink, (0, 0), sigmaX=sigma[0], sigmaY=sigma[1]), np.float32)
    placement = np.c_[np.diag(scale), size / 2 - scale * centre]
    return np.asarray(cv2.warpAffine(ink, placement, (WIDTH, HEIGHT)), np.float32)
