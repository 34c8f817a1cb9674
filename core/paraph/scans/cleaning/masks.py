"""Sets of pixels, and the separate marks that they form."""

import cv2
import numpy as np
from numpy.typing import NDArray

Mask = NDArray[np.bool_]
Window = tuple[slice, slice]  # rows and columns


def marks_reaching(marked: Mask, region: Mask) -> Mask:
    """The whole of each mark that has a pixel in the region."""
    count, labels = cv2.connectedComponents(marked.view(np.uint8))
    marks = np.asarray(labels, np.int32)
    return (np.bincount(marks[marked & region], minlength=count) > 0).take(marks)


def window_around(mask: Mask, margin: int) -> Window:
    """Within the image."""
    left, top, width, height = cv2.boundingRect(mask.view(np.uint8))
    rows, columns = mask.shape
    return (
        slice(max(top - margin, 0), min(top + height + margin, rows)),
        slice(max(left - margin, 0), min(left + width + margin, columns)),
    )


def spread(mask: Mask, pixels: int) -> Mask:
    return cv2.dilate(mask.view(np.uint8), square(2 * pixels + 1)) > 0


def square(side: int) -> NDArray[np.uint8]:
    return np.ones((side, side), np.uint8)
