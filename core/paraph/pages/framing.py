"""Telling, in a fraction of a millisecond, an image of just a signature from one that may be a page.

Neither pixels nor dpi say how large the paper was, but the pen does: its line is about a third of a millimetre wide.
A signature's crop measures some 130 such widths across, a cheque 400 and a letter 700.
"""

import math

import cv2
import numpy as np
from numpy.typing import NDArray

from paraph.pages.view import VIEW_PIXELS, darkness, page_darkness, shrink

LEAST_PAGE_PIXELS = 200_000  # a small cheque at 110 dpi; a signature within less is too coarse to verify
PROBES = 24  # rows, and as many columns
MOST_PEN_WIDTHS = 250  # along the side of a square of the image's area
MOST_CROSSINGS = 9.0  # strokes that a column meets, on average; lines of print give more
LEAST_SPREAD = 0.2  # of the rows or of the columns, that meet ink

# A fine pen makes a crop measure as much as a blurred cheque. Then the marks are counted, which is slower.
MOST_FINE_PEN_WIDTHS = 420
LEAST_FINE_SPREAD = 0.35
MOST_MARKS = 70  # a cheque has a hundred printed characters
SPECK_PIXELS = 5


def is_close_up(grey: NDArray[np.uint8]) -> bool:
    """Whether the image is surely no page. If not, it is for the detector to say."""
    if grey.size < LEAST_PAGE_PIXELS or min(grey.shape) < PROBES:
        return True
    rows, columns = _probe(grey), _probe(grey.T)
    threshold = 0.45 * max(rows.max(), columns.max())
    across, down = rows > threshold, columns > threshold
    spread, crossings = max(across.any(1).mean(), down.any(1).mean()), _run_lengths(down)
    if spread < LEAST_SPREAD or len(crossings) > MOST_CROSSINGS * PROBES:
        return False
    runs = np.sort(np.concatenate([_run_lengths(across), crossings]))
    pen = runs[: 2 * len(runs) // 3].mean()  # the longer runs went along a stroke, not across it
    pen_widths = math.sqrt(grey.size) / pen
    if pen_widths <= MOST_PEN_WIDTHS:
        return True
    return bool(pen_widths <= MOST_FINE_PEN_WIDTHS and spread >= LEAST_FINE_SPREAD and _count_marks(grey) <= MOST_MARKS)


def _count_marks(grey: NDArray[np.uint8]) -> int:
    dark = page_darkness(shrink(grey, min(grey.size, VIEW_PIXELS)))
    _, _, marks, _ = cv2.connectedComponentsWithStats((dark > 0.35 * dark.max()).view(np.uint8))
    return int(np.count_nonzero(marks[1:, cv2.CC_STAT_AREA] > SPECK_PIXELS))


def _probe(grey: NDArray[np.uint8]) -> NDArray[np.uint8]:
    """The darkness along evenly spaced rows, with shadows divided out."""
    rows = grey[((np.arange(PROBES) + 0.5) * len(grey) / PROBES).astype(int)]
    paper = cv2.morphologyEx(rows, cv2.MORPH_CLOSE, np.ones((1, min(rows.shape[1] // 12, 200) | 1), np.uint8))
    return darkness(rows, np.asarray(paper, np.uint8))


def _run_lengths(inked: NDArray[np.bool_]) -> NDArray[np.intp]:
    edges = np.flatnonzero(np.diff(inked, prepend=False, append=False))
    return edges[1::2] - edges[::2]
