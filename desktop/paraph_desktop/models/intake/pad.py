"""A signature in the making, by pen or mouse."""

import numpy as np

from paraph.signatures import Floats, Trace, stroke_ends
from paraph_common.tools import Tool

LIGHTEST_TOUCH = 0.001  # a pen can be down and report no pressure, which in a trace means up
LEAST_TICK, LONGEST_TICK = 0.009, 0.016  # seconds; the clock that stamps events on Windows ticks every 10 to 16 ms
MOST_CORRECTION = 0.75 * LONGEST_TICK
PAUSE = 2.5 * LONGEST_TICK  # after a longer step, the pen or mouse had stopped reporting


class PadRecording:
    """`samples` are rows of x, y, pressure and seconds. One stroke by mouse makes the whole a mouse's."""

    def __init__(self) -> None:
        self.samples: list[tuple[float, float, float, float]] = []
        self.is_down = False
        self._by_mouse = False

    def touch(self, x: float, y: float, pressure: float | None, seconds: float) -> None:
        """`pressure` is None for a mouse or a finger."""
        self._by_mouse |= pressure is None
        self.is_down = True
        self._add(x, y, 1.0 if pressure is None else min(max(pressure, LIGHTEST_TOUCH), 1.0), seconds)

    def lift(self, seconds: float) -> None:
        if self.is_down:
            self.is_down = False
            self._add(*self.samples[-1][:2], 0.0, seconds)

    def trace(self) -> Trace:
        rows = np.array(self.samples)
        tool = Tool.POINTER if self._by_mouse else Tool.STYLUS
        metadata = {"device": "Desktop pad", "tool": tool.value, "unit": "px"}
        time = pen_times(rows[:, 3], rows[:, 2])
        return Trace(rows[:, :2], time - time[0], rows[:, 2], "signature", metadata)

    def _add(self, x: float, y: float, pressure: float, seconds: float) -> None:
        self.samples.append((x, y, pressure, max(seconds, self.samples[-1][3]) if self.samples else seconds))


def pen_times(stamps: Floats, pressure: Floats) -> Floats:
    """When the samples were taken. A pen reports at a steady rate, so stamps of a coarse clock are evened out."""
    steps = np.diff(stamps)[(pressure[1:] > 0) & (pressure[:-1] > 0)]
    if not steps.any() or np.median(steps[steps > 0]) < LEAST_TICK:
        return stamps
    time = stamps.copy()
    for first, last in zip(*stroke_ends(pressure), strict=True):
        stroke = stamps[first : last + 1]
        runs = np.split(stroke, np.flatnonzero(np.diff(stroke) > PAUSE) + 1)
        time[first : last + 1] = np.concatenate([_evened(run) for run in runs])
    return np.maximum.accumulate(time)


def _evened(stamps: Floats) -> Floats:
    """The straight line through these stamps or, if ticks cannot explain their distance from it, through each half."""
    if len(stamps) < 3:
        return stamps
    places = np.arange(len(stamps))
    line = np.polyval(np.polyfit(places, stamps - stamps[0], 1), places) + stamps[0]
    if np.abs(line - stamps).max() <= MOST_CORRECTION:
        return line
    return np.concatenate([_evened(half) for half in np.array_split(stamps, 2)])
