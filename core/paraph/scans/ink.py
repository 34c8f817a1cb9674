"""Telling ink from paper, and a signature from other marks."""

import cv2
import numpy as np
from numpy.typing import NDArray

from paraph.errors import NotASignatureError
from paraph.signatures import LEAST_BREADTH, Scan

Ink = NDArray[np.float32]

LEAST_CONTRAST = 16  # grey levels between paper and pen; below it Otsu only splits the paper's grain
SPECK_AREA = 12  # pixels at 300 dpi
MOST_COVER = 0.45  # of the whole image
MOST_SOLIDITY = 0.75  # ink over the area of its ellipse of inertia: near 1 for a blot or a bar


def find_ink(scan: Scan) -> Ink:
    """How much ink covers each pixel, from 0 to 1, with specks dropped.

    The tones of paper and pen are divided out. They flatter benchmarks, whose forgers used other pens,
    and would refuse a customer who does the same.
    """
    grey = scan.grey
    threshold = int(cv2.threshold(grey, 0, 255, cv2.THRESH_OTSU)[0])
    counts = np.bincount(grey.ravel(), minlength=256)
    dark, light = counts[: threshold + 1], counts[threshold + 1 :]
    pen, paper = _median_level(dark), threshold + 1 + _median_level(light)
    if not dark.any() or not light.any() or paper - pen < LEAST_CONTRAST:
        raise NotASignatureError(scan.name, "the image is blank" if grey.mean() > 64 else "the image is black")
    ink = np.clip(2 * (paper - np.arange(256)) / (paper - pen) - 0.5, 0, 1).astype(np.float32)[grey]

    reach = max(1, round(scan.dpi / 150))
    count, marks = cv2.connectedComponents(cv2.dilate((ink > 0).view(np.uint8), np.ones((reach, reach), np.uint8)))
    inked = ink > 0
    mark_of = marks[inked].astype(np.intp)
    ink[inked] *= (np.bincount(mark_of, ink[inked], count) >= SPECK_AREA * (scan.dpi / 300) ** 2)[mark_of]
    _require_signature(ink, scan.name)
    return ink


def _median_level(counts: NDArray[np.intp]) -> int:
    return int(np.searchsorted(counts.cumsum(), counts.sum() / 2))


def _require_signature(ink: Ink, name: str) -> None:
    moments = cv2.moments(ink)
    area = moments["m00"]
    if not area:
        raise NotASignatureError(name, "the image is blank but for specks")
    if area > MOST_COVER * ink.size:
        raise NotASignatureError(name, "the image is too dark to be a signature on paper")
    covariance = np.array([[moments["mu20"], moments["mu11"]], [moments["mu11"], moments["mu02"]]]) / area
    breadth, length = np.sqrt(np.linalg.eigvalsh(covariance).clip(0))
    solid = area > MOST_SOLIDITY * 4 * np.pi * breadth * length
    if solid and length <= 3 * breadth:
        raise NotASignatureError(name, "the image shows only a dot, not a signature")
    if solid or breadth < LEAST_BREADTH * length:
        raise NotASignatureError(name, "the image shows only a straight line, not a signature")
