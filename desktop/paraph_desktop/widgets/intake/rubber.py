"""The lifted ink, on which the clerk rubs out what is not the signature."""

from collections.abc import Callable

import numpy as np
from PySide6.QtCore import QPointF, QSizeF, Qt
from PySide6.QtGui import QColor, QCursor, QMouseEvent, QPainter, QPaintEvent, QPen, QPixmap

from paraph.signatures import Scan
from paraph_desktop.look.theme import LIGHT, colours
from paraph_desktop.models.intake.cropping import Rub
from paraph_desktop.widgets.drawing import fitted
from paraph_desktop.widgets.paper import Paper

RUBBER = 16  # screen pixels across


class Rubbable(Paper):
    def __init__(self, caption: str, rubbed: Callable[[Rub], object]) -> None:
        super().__init__(caption)
        self._rubbed = rubbed
        self._path: list[QPointF] = []
        self.setCursor(_ring())

    def on_screen(self, x: float, y: float) -> QPointF:
        corner, scale = self._placement()
        return corner + QPointF(x, y) * scale

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._path = [event.position()]
        self.update()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        self._path.append(event.position())
        self.update()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        path, self._path = [*self._path, event.position()], []
        if self.subject is not None:
            corner, scale = self._placement()
            self._rubbed(Rub(np.array([(point - corner).toTuple() for point in path]) / scale, RUBBER / scale))
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        if self._path:
            with QPainter(self) as painter:
                painter.setRenderHint(QPainter.RenderHint.Antialiasing)
                ends = Qt.PenCapStyle.RoundCap, Qt.PenJoinStyle.RoundJoin
                painter.setPen(QPen(QColor(colours().paper), RUBBER, Qt.PenStyle.SolidLine, *ends))
                painter.drawPolyline([*self._path, self._path[-1] + QPointF(0.01, 0)])

    def _placement(self) -> tuple[QPointF, float]:
        assert isinstance(self.subject, Scan)
        height, width = self.subject.grey.shape
        place = fitted(QSizeF(width, height), self._room())
        return place.topLeft(), place.width() / width


def _ring() -> QCursor:
    ring = QPixmap(RUBBER + 2, RUBBER + 2)
    ring.fill(Qt.GlobalColor.transparent)
    with QPainter(ring) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(QColor(LIGHT.text))
        painter.drawEllipse(1, 1, RUBBER, RUBBER)
    return QCursor(ring)
