"""A signature in the making, by pen or mouse."""

import numpy as np

from paraph.signatures import Trace

LIGHTEST_TOUCH = 0.001  # a pen can be down and report no pressure, which in a trace means up


class Recording:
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
        metadata = {"device": "Desktop pad", "tool": "mouse" if self._by_mouse else "stylus", "unit": "px"}
        return Trace(rows[:, :2], rows[:, 3] - rows[0, 3], rows[:, 2], "signature", metadata)

    def _add(self, x: float, y: float, pressure: float, seconds: float) -> None:
        self.samples.append((x, y, pressure, max(seconds, self.samples[-1][3]) if self.samples else seconds))
