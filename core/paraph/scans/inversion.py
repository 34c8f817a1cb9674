"""A scan as the vanilla network takes it. Unlike a canvas, it keeps the pen's tone and the scan's margins."""

import cv2
import numpy as np
from numpy.typing import NDArray

from paraph.scans.ink import find_ink
from paraph.signatures import Floats, Scan


def invert(scan: Scan) -> NDArray[np.uint8]:
    """Bright ink, with 0 for paper and specks."""
    ink = find_ink(scan)  # smaller than the scan, if that is huge
    grey = np.asarray(cv2.resize(scan.grey, ink.shape[::-1], interpolation=cv2.INTER_AREA), np.uint8)
    return (255 - grey) * (ink > 0)


def stretch(image: NDArray[np.uint8], size: tuple[int, int]) -> Floats:
    """To (height, width) whatever its own shape, and from 0 to 1."""
    return cv2.resize(image, size[::-1], interpolation=cv2.INTER_AREA).astype(np.float32) / 255
