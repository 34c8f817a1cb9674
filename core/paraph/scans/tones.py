"""The grey levels of paper and pen, and how much ink each level stands for."""

import math

import cv2
import numpy as np
from numpy.typing import NDArray

Grey = NDArray[np.uint8]
Ink = NDArray[np.float32]

LEAST_CONTRAST = 16  # grey levels between paper and pen; below it Otsu only splits the paper's grain


def paper_and_darkest(grey: Grey) -> tuple[int, int]:
    """The median level, and the darkest that more than a speck reaches."""
    counts = _histogram(grey)
    return _median_level(counts), int(np.searchsorted(counts.cumsum(), min(math.sqrt(grey.size) / 8, grey.size / 2)))


def to_ink(grey: Grey) -> Ink | None:
    """How much ink covers each pixel, from 0 to 1, or None where the image has a single tone.

    The tones of paper and pen are divided out. They flatter benchmarks, whose forgers used other pens,
    and would refuse a customer who does the same.
    """
    threshold = int(cv2.threshold(grey, 0, 255, cv2.THRESH_OTSU)[0])
    dark, light = np.split(_histogram(grey), [threshold + 1])
    pen, paper = _median_level(dark), threshold + 1 + _median_level(light)
    if not dark.any() or not light.any() or paper - pen < LEAST_CONTRAST:
        return None
    cover = np.clip(2 * (paper - np.arange(256)) / (paper - pen) - 0.5, 0, 1).astype(np.float32)
    return np.asarray(cv2.LUT(grey, cover), np.float32)


def _histogram(grey: Grey) -> NDArray[np.intp]:
    return cv2.calcHist([grey], [0], None, [256], [0, 256]).ravel().astype(np.intp)


def _median_level(counts: NDArray[np.intp]) -> int:
    return int(np.searchsorted(counts.cumsum(), counts.sum() / 2))
