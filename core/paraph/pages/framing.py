"""Telling, without the detector, an image of just a signature from one that may be a page.

Neither pixels nor dpi say how large the paper was, but the pen does: its line is about a third of a millimetre wide.
A signature's crop measures some 130 such widths across, a cheque 400 and a letter 700.
"""

import math

import cv2
import numpy as np
from numpy.typing import NDArray

from paraph.pages.view import darkness, near_view, shrink
from paraph.scans.cleaning.lifting import lift
from paraph.scans.cleaning.masks import spread
from paraph.scans.tones import to_ink
from paraph.signatures import Scan

PROBES = 24  # rows, and as many columns
SURELY_CLOSE, MOST_PEN_WIDTHS = 220, 400  # along the side of a square of the image's area
MOST_MARKS = 180  # between those, a cheque in bold print is told by its many letters
MARKED = 0.25  # of the darkest ink; at more, a pale pen's stroke would fall into many marks
MOST_CROSSINGS = 9.0  # strokes that a column meets, on average; lines of print give more
LEAST_SPREAD = 0.2  # of the rows or of the columns, that meet ink
MOST_PRINT = 0.1  # of the marks

SKETCH_PIXELS = 12_000
WORD_SPACE = 0.2  # of the tallest mark, on each side of a word
LEAST_PIECE = 0.06  # of the ink
MOST_PIECES = 2


def is_bare(image: Scan) -> bool:
    """Whether it shows little but handwriting, from close by."""
    return min(image.grey.shape) < PROBES or (_is_close(image) and lift(image).erased <= MOST_PRINT)


def is_in_one_piece(image: Scan) -> bool:
    """Whether its handwriting is one line or two words, and so no card of several specimens."""
    if (ink := to_ink(shrink(lift(image).grey, SKETCH_PIXELS))) is None:
        return True
    inked = ink > 0
    tallest = cv2.connectedComponentsWithStats(inked.view(np.uint8))[2][1:, cv2.CC_STAT_HEIGHT].max()
    _, pieces = cv2.connectedComponents(spread(inked, round(WORD_SPACE * tallest)).view(np.uint8))
    rows = inked.sum(1)
    sizes = np.bincount(np.asarray(pieces)[inked]), np.bincount((rows == 0).cumsum(), rows)  # of words, and of lines
    words, lines = (np.count_nonzero(size > LEAST_PIECE * inked.sum()) for size in sizes)
    return bool(lines == 1 or max(words, lines) <= MOST_PIECES)


def _is_close(image: Scan) -> bool:
    grey = image.grey
    rows, columns = _probe(grey), _probe(grey.T)
    threshold = 0.45 * max(rows.max(), columns.max())
    across, down = rows > threshold, columns > threshold
    reach, crossings = max(across.any(1).mean(), down.any(1).mean()), _run_lengths(down)
    if reach < LEAST_SPREAD or len(crossings) > MOST_CROSSINGS * PROBES:
        return False
    runs = np.sort(np.concatenate([_run_lengths(across), crossings]))
    pen = runs[: 2 * len(runs) // 3].mean()  # the longer runs went along a stroke, not across it
    if not SURELY_CLOSE < (widths := math.sqrt(grey.size) / pen) <= MOST_PEN_WIDTHS:
        return bool(widths <= SURELY_CLOSE)
    dark = near_view(image).darkness
    return cv2.connectedComponents((dark > MARKED * dark.max()).view(np.uint8))[0] <= MOST_MARKS


def _probe(grey: NDArray[np.uint8]) -> NDArray[np.uint8]:
    """The darkness along evenly spaced rows, with shadows divided out."""
    rows = grey[((np.arange(PROBES) + 0.5) * len(grey) / PROBES).astype(int)]
    paper = cv2.morphologyEx(rows, cv2.MORPH_CLOSE, np.ones((1, min(rows.shape[1] // 12, 200) | 1), np.uint8))
    return darkness(rows, np.asarray(paper, np.uint8))


def _run_lengths(inked: NDArray[np.bool_]) -> NDArray[np.intp]:
    edges = np.flatnonzero(np.diff(inked, prepend=False, append=False))
    return edges[1::2] - edges[::2]
