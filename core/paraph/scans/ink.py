"""Telling ink from paper and print, and a signature from other marks."""

import math

import cv2
import numpy as np

from paraph.errors import NotASignatureError
from paraph.scans.caption_erasing import remove_captions
from paraph.scans.patterns import remove_pattern
from paraph.scans.rule_erasing import remove_rules
from paraph.scans.shadows import remove_shadows
from paraph.scans.specks import remove_specks
from paraph.scans.tones import LEAST_CONTRAST, Grey, Ink, paper_and_darkest, to_ink
from paraph.signatures import LEAST_BREADTH, Scan

__all__ = ["LEAST_CONTRAST", "Ink", "find_ink"]

MOST_PIXELS = 2_000_000  # many times what the canvas can show
LEAST_WRITTEN = 0.04  # of all the marks on a form; any less is what erasing the print left behind
MOST_COVER = 0.45  # of the whole image
MOST_SOLIDITY = 0.75  # ink over the area of its ellipse of inertia: near 1 for a blot or a bar


def find_ink(scan: Scan) -> Ink:
    """How much of the pen's ink covers each pixel, from 0 to 1. An image over `MOST_PIXELS` is shrunk.

    Each step hands on the very image that it was given if it finds nothing to remove. None reads the dpi.
    """
    lit = remove_shadows(_shrink(scan.grey))
    _require_paper(lit, scan.name)
    written = _remove_print(remove_pattern(lit), scan.name)
    ink = to_ink(written)
    if ink is None:
        raise NotASignatureError(scan.name, "the image is blank" if lit.mean() > 64 else "the image is black")
    ink = remove_specks(ink)
    _require_signature(ink, scan.name)
    return ink


def _require_paper(grey: Grey, name: str) -> None:
    if grey.max() < 2 * LEAST_CONTRAST:
        raise NotASignatureError(name, "the image is black")
    sample = np.sort(grey[::2, ::2], axis=None, kind="stable")
    if np.searchsorted(sample, sample[-1 - len(sample) // 25] // 2) > MOST_COVER * len(sample):
        raise NotASignatureError(name, "the image is too dark to be a signature on paper")


def _remove_print(form: Grey, name: str) -> Grey:
    unruled = remove_rules(form)
    wordless = remove_captions(unruled)
    if wordless is form:
        return form
    written = remove_rules(wordless)  # a line may have looked short beside the print that is now gone
    if _mass(written) <= LEAST_WRITTEN * _mass(form):
        printed = "a straight line or a box" if wordless is unruled else "printed words"
        raise NotASignatureError(name, f"the image shows only {printed}, not a signature")
    return written


def _mass(grey: Grey) -> int:
    """The pixels that are clearly darker than the paper."""
    paper, _ = paper_and_darkest(grey)
    return int(np.count_nonzero(grey < paper - 2 * LEAST_CONTRAST))


def _shrink(grey: Grey) -> Grey:
    if grey.size <= MOST_PIXELS:
        return np.ascontiguousarray(grey)
    factor = math.ceil(math.sqrt(grey.size / MOST_PIXELS))
    size = [max(1, side // factor) for side in grey.shape[::-1]]
    return np.asarray(cv2.resize(grey, size, interpolation=cv2.INTER_AREA), np.uint8)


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
