"""Finding points that lie in a straight, nearly level row, as only print does."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from paraph.signatures import Floats

MOST_SLOPE = 0.09  # five degrees
MOST_SLOPES = 121


def find_rows(x: Floats, y: Floats, tolerance: float, least: int, most: int) -> Iterator[Floats]:
    """Up to `most` lines, as (slope, intercept), that `least` points lie within `tolerance` of; fullest first.

    This is a Hough transform. Each line's points are withdrawn before the next is sought.
    """
    if len(x) < least:
        return
    steps = min(int(MOST_SLOPE * np.ptp(x) / tolerance / 1.5), MOST_SLOPES // 2)
    slopes = np.arange(-steps, steps + 1) * MOST_SLOPE / max(steps, 1)
    heights = (y - slopes[:, None] * (x - x.mean())) / tolerance
    lowest = heights.min()
    cells = (heights - lowest).astype(np.intp)
    span = int(cells.max()) + 2
    cells += span * np.arange(len(slopes))[:, None]
    votes = np.bincount(cells.ravel(), minlength=span * len(slopes))
    free = np.ones(len(x), bool)
    for _ in range(most):
        pairs = votes[:-1] + votes[1:]
        best = int(pairs.argmax())
        if pairs[best] < least:
            return
        offsets = cells[best // span] - best - 0.5
        members = free & (np.abs(offsets) < 1)
        yield fit_line(x[members], y[members])
        spent = free & (np.abs(offsets) < 2)
        votes -= np.bincount(cells[:, spent].ravel(), minlength=len(votes))
        free &= ~spent


def fit_line(x: NDArray[np.number], y: NDArray[np.number]) -> Floats:
    """Slope and intercept by least squares; level if the points share one x."""
    centred = x - x.mean()
    slope = centred @ y / max(centred @ centred, 1)
    return np.array([slope, y.mean() - slope * x.mean()])
