"""A chart of stacked bars."""

from collections.abc import Mapping, Sequence

import numpy as np
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from paraph_desktop.look.theme import GAP, colours, font

THICKNESS = 0.62
MOST_LABELS, LONGEST_LABEL = 10, 20  # across the foot; characters
LEAST_PLACES = 4  # so that a single bar is no wall
FOOT, SIDE = 22, 16  # pixels under the bars, and to their right
UNCLIPPED = Qt.AlignmentFlag.AlignVCenter | Qt.TextFlag.TextDontClip

Series = Mapping[str, tuple[str, Sequence[float]]]
"""By name: a colour, and a value for each bar."""


class Bars(QWidget):
    """Lying bars have their labels on the left, the first at the top. A screen reader is told every value.

    It paints itself, because building and painting five of pyqtgraph's views holds up the window.
    """

    def __init__(self, name: str, *, is_lying: bool = False, unit: str = "") -> None:
        super().__init__()
        self.setAccessibleName(name)
        self._is_lying, self._unit = is_lying, unit
        self.display([], {})

    def display(self, labels: Sequence[str], series: Series) -> None:
        self._labels, self._series = labels, series
        self._totals = sum((np.array(values) for _, values in series.values()), np.zeros(len(labels)))
        told = (
            f"{text}: " + ", ".join(f"{values[n]:.4g}{self._unit} {name}" for name, (_, values) in series.items())
            for n, text in enumerate(labels)
            if self._totals[n]
        )
        self.setAccessibleDescription(". ".join(told))
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        top, places = max(float(self._totals.max(initial=0)), 1), max(len(self._labels), LEAST_PLACES)
        step = next(m * 10**power for power in range(12) for m in (1, 2, 5) if top / (m * 10**power) <= 5)
        every = 1 if self._is_lying else -(-len(self._labels) // MOST_LABELS) or 1
        short = [text if len(text) <= LONGEST_LABEL else f"{text[: LONGEST_LABEL - 1]}…" for text in self._labels]
        names = [((n + 0.5) / places, text) for n, text in enumerate(short)][::-every]
        counts = [(tick / top, f"{tick:,}{self._unit}") for tick in range(0, int(top) + 1, step)]
        beside, under = (names, counts) if self._is_lying else ([(1 - at, text) for at, text in counts], names)
        with QPainter(self) as painter:
            painter.setFont(font(12))
            left = GAP + max((painter.fontMetrics().horizontalAdvance(text) for _, text in beside), default=0)
            room = QRectF(self.rect()).adjusted(left, GAP, -SIDE, -FOOT)
            painter.setPen(QColor(colours().edge))
            painter.drawPolyline([room.topLeft(), room.bottomLeft(), room.bottomRight()])
            painter.setPen(QColor(colours().quiet))
            for at, text in beside:
                spot = QRectF(0, room.top() + at * room.height() - FOOT / 2, left - GAP, FOOT)
                painter.drawText(spot, UNCLIPPED | Qt.AlignmentFlag.AlignRight, text)
            for at, text in under:
                spot = QRectF(left + at * room.width() - 1, room.bottom(), 2, FOOT)
                painter.drawText(spot, UNCLIPPED | Qt.AlignmentFlag.AlignHCenter, text)
            self._paint_bars(painter, room, places, top)

    def _paint_bars(self, painter: QPainter, room: QRectF, places: int, top: float) -> None:
        painter.translate(room.topLeft() if self._is_lying else room.bottomLeft())
        width, height = room.width(), room.height()
        painter.scale(*((width / top, height / places) if self._is_lying else (width / places, -height / top)))
        for place in range(len(self._labels)):
            start, base = place + (1 - THICKNESS) / 2, 0.0
            for colour, values in self._series.values():
                lying, upright = (base, start, values[place], THICKNESS), (start, base, THICKNESS, values[place])
                painter.fillRect(QRectF(*(lying if self._is_lying else upright)), QColor(colour))
                base += values[place]
