"""The ink of a signature, and the refusal of an image that holds none."""

from weakref import WeakKeyDictionary

import cv2
import numpy as np

from paraph.errors import NotASignatureError
from paraph.scans.cleaning.lifting import MOST_DOUBT, lift
from paraph.scans.cleaning.specks import remove_specks
from paraph.scans.tones import LEAST_CONTRAST, Grey, Ink, to_ink
from paraph.signatures import LEAST_BREADTH, Scan

__all__ = ["LEAST_CONTRAST", "Ink", "find_ink"]

MOST_ERASED = 0.98  # of all the marks on a form; the rest is then what erasing the print left behind
MOST_COVER = 0.45  # of the whole image
MOST_SOLIDITY = 0.75  # ink over the area of its ellipse of inertia: near 1 for a blot or a bar

ONLY_PRINT = "the image shows only print, lines or a seal, and no signature"
MOSTLY_HIDDEN = "too little of a signature can be told from the print or the seal; ask for a clear one"

_inks: WeakKeyDictionary[Scan, Ink] = WeakKeyDictionary()


def find_ink(scan: Scan) -> Ink:
    """How much of the pen's ink covers each pixel, from 0 to 1. A huge image is shrunk. No step reads the dpi."""
    if scan not in _inks:
        _inks[scan] = _find_ink(scan)
        _inks[scan].setflags(write=False)
    return _inks[scan]


def _find_ink(scan: Scan) -> Ink:
    lifted = lift(scan)
    _require_paper(lifted.lit, scan.name)
    if lifted.grey is not lifted.lit and (lifted.erased > MOST_ERASED or to_ink(lifted.grey) is None):
        _ink_of(lifted.lit, scan.name)  # which may have a more exact word for it
        raise NotASignatureError(scan.name, ONLY_PRINT)
    if lifted.doubt > MOST_DOUBT:
        raise NotASignatureError(scan.name, MOSTLY_HIDDEN)
    return _ink_of(lifted.grey, scan.name)


def _ink_of(grey: Grey, name: str) -> Ink:
    if (ink := to_ink(grey)) is None:
        raise NotASignatureError(name, "the image is blank" if grey.mean() > 64 else "the image is black")
    ink = remove_specks(ink)
    _require_signature(ink, name)
    return ink


def _require_paper(grey: Grey, name: str) -> None:
    if grey.max() < 2 * LEAST_CONTRAST:
        raise NotASignatureError(name, "the image is black")
    sample = np.sort(grey[::2, ::2], axis=None, kind="stable")
    if np.searchsorted(sample, sample[-1 - len(sample) // 25] // 2) > MOST_COVER * len(sample):
        raise NotASignatureError(name, "the image is too dark to be a signature on paper")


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
