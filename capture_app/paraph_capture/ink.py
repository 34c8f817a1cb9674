"""The shape of ink on the screen. It is only drawn: files keep the samples as they came."""

import math
from collections.abc import Iterator, Sequence
from itertools import pairwise

from paraph_capture.pad import Mark, View
from paraph_capture.recording import Recording

Blot = tuple[float, float, float]  # x, y and pressure

# Half the line's width in density-independent pixels, at no pressure and at full pressure.
THINNEST, THICKEST = 0.9, 2.8
WITHOUT_PRESSURE = 0.5
PIECE_PIXELS = 4.0
MAX_PIECES = 12
DAB_SPACING = 0.6  # of a radius


def radius(pressure: float | None) -> float:
    return THINNEST + (THICKEST - THINNEST) * (WITHOUT_PRESSURE if pressure is None else pressure)


def strokes_of(recording: Recording) -> list[list[Mark]]:
    """A finished signature as the pad would hold it, on a sheet in the signature's own unit."""
    strokes: list[list[Mark]] = [[]]
    for sample in recording.samples:
        strokes[-1].append(Mark(sample, (sample.x, sample.y)))
        if not sample.pressure:
            strokes.append([])
    return strokes[:-1]


def curve(stroke: Sequence[Mark], index: int, view: View) -> list[Blot]:
    """The ink that sample `index` adds, in the window.

    It is a quadratic curve between the midpoints on either side of the sample before, so consecutive
    curves join smoothly and none needs a sample that is yet to come.
    """
    before, control, after = (_blot(stroke, max(index - back, 0), view) for back in (2, 1, 0))
    start, end = _between(before, control, 0.5), _between(control, after, 0.5)
    pieces = min(MAX_PIECES, 1 + int(math.dist(start[:2], end[:2]) / PIECE_PIXELS))
    shares = (piece / pieces for piece in range(pieces + 1))
    return [_between(_between(start, control, t), _between(control, end, t), t) for t in shares]


def dabs(blots: Sequence[Blot]) -> Iterator[Blot]:
    """Round dabs close enough together to read as a line. The third value is here a radius in pixels."""
    for start, end in pairwise(blots):
        count = 1 + int(math.dist(start[:2], end[:2]) / (DAB_SPACING * min(start[2], end[2])))
        yield from (_between(start, end, n / count) for n in range(1, count + 1))


def _blot(stroke: Sequence[Mark], index: int, view: View) -> Blot:
    mark = stroke[index]
    return (*view.to_window(mark.spot), mark.sample.pressure or stroke[index - 1].sample.pressure)


def _between(start: Blot, end: Blot, share: float) -> Blot:
    return (
        start[0] + share * (end[0] - start[0]),
        start[1] + share * (end[1] - start[1]),
        start[2] + share * (end[2] - start[2]),
    )
