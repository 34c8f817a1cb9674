"""A chart of stacked bars."""

from collections.abc import Mapping, Sequence

import numpy as np
import pyqtgraph as pg

from paraph_desktop.widgets.plots import Plot

THICKNESS = 0.62
MOST_LABELS, LONGEST_LABEL = 10, 20  # across the foot; characters
LEAST_PLACES = 4  # so that a single bar is no wall

Series = Mapping[str, tuple[str, Sequence[float]]]
"""By name: a colour, and a value for each bar."""


class Bars(Plot):
    """Lying bars have their labels on the left, the first at the top. A screen reader is told every value."""

    def __init__(self, name: str, *, is_lying: bool = False, unit: str = "") -> None:
        super().__init__(name)
        self._is_lying, self._unit = is_lying, unit
        self.box.invertY(is_lying)
        self.ci.setContentsMargins(0, 8, 16, 0)

    def display(self, labels: Sequence[str], series: Series) -> None:
        self.box.clear()
        places, base = np.arange(len(labels)), np.zeros(len(labels))
        for colour, values in series.values() if labels else ():
            along, across = ("x", "y") if self._is_lying else ("y", "x")
            size = {"height" if self._is_lying else "width": THICKNESS}
            ends = {f"{along}0": base, f"{along}1": base + values, across: places}
            self.box.addItem(pg.BarGraphItem(**ends, **size, brush=colour, pen=pg.mkPen(None)))
            base = base + values
        top = max(float(base.max(initial=0)), 1)
        step = next(m * 10**power for power in range(12) for m in (1, 2, 5) if top / (m * 10**power) <= 5)
        named, counted = (self.left, self.bottom) if self._is_lying else (self.bottom, self.left)
        every = 1 if self._is_lying else -(-len(labels) // MOST_LABELS) or 1
        short = [text if len(text) <= LONGEST_LABEL else f"{text[: LONGEST_LABEL - 1]}…" for text in labels]
        named.setTicks([list(enumerate(short))[::-every]])
        counted.setTicks([[(tick, f"{tick:,}{self._unit}") for tick in range(0, int(top) + 1, step)]])
        for axis in (named, counted):
            axis.setStyle(hideOverlappingLabels=False)
        ranges = (-0.6, max(len(labels), LEAST_PLACES) - 0.4), (0, 1.04 * top)
        self.box.setRange(xRange=ranges[self._is_lying], yRange=ranges[not self._is_lying], padding=0)
        told = (
            f"{text}: " + ", ".join(f"{values[n]:.4g}{self._unit} {name}" for name, (_, values) in series.items())
            for n, text in enumerate(labels)
            if base[n]
        )
        self.setAccessibleDescription(". ".join(told))
