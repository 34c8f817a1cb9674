"""A signature with a highlighter on its unusual strokes. Under a trace runs the pen's speed, on a clock."""

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF, QSize, QSizeF, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent, QPen, QPolygonF
from PySide6.QtWidgets import QSizePolicy, QWidget

from paraph.signatures import Floats, Trace
from paraph_desktop.look.theme import PAPER_RULE, font
from paraph_desktop.models.exploring.pairs import Judged
from paraph_desktop.widgets.drawing import fitted, paint, placed
from paraph_desktop.widgets.paper import paint_slip

HIGHLIGHTS = ("#FFE9A8", "#FFD67A", "#FFBC6B", "#FF9F7A")  # from just unusual to very
HEAD, SIDE, CLOCK = 30, 14, 26  # pixels: above the ink, beside it, and for the speed
SECONDS_WIDTH = 44
MOST_DABS = 250  # of the highlighter on a trace, as wide lines are slow to paint
BOLD = 1.7  # so that the back row sees the line


class MarkedPaper(QWidget):
    """`until` is the second that a replay has reached. The clock's scale ends at `longest` seconds and `fastest`."""

    def __init__(self, caption: str, colour: str) -> None:
        super().__init__()
        self.setAccessibleName(caption)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
        self.setMinimumSize(160, 100)
        self._colour = QColor(colour)
        self.judged: Judged | None = None
        self.until, self._longest, self._fastest = np.inf, 1.0, 1.0

    def sizeHint(self) -> QSize:
        return QSize(240, 140)

    def display(self, judged: Judged, longest: float, fastest: float) -> None:
        self.judged, self._longest, self._fastest = judged, longest, fastest
        self.play_to(np.inf)

    def play_to(self, seconds: float) -> None:
        self.until = seconds
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            paint_slip(painter, self)
            painter.setFont(font(14, bold=True))
            painter.setPen(self._colour)
            painter.drawText(SIDE, 23, self.accessibleName())
            if not (judged := self.judged):
                return
            room = QRectF(self.rect()).adjusted(SIDE, HEAD, -SIDE, -SIDE)
            if isinstance(judged.shown, Trace):
                self._paint_trace(painter, judged, judged.shown, room)
            else:
                place = fitted(QSizeF(*judged.shown.shape[::-1]), room)
                xy = judged.places * [place.width(), place.height()] + [place.x(), place.y()]
                _highlight(painter, xy, xy + 0.01, judged.marks, room)
                paint(painter, judged.shown, room)

    def _paint_trace(self, painter: QPainter, judged: Judged, trace: Trace, room: QRectF) -> None:
        seconds = trace.time - trace.time[0]
        done, above = int(np.searchsorted(seconds, self.until, "right")), room.adjusted(0, 4, 0, -CLOCK - 8)
        xy, rows = placed(trace, above)[:done], np.arange(0, done, len(seconds) // MOST_DABS + 1)
        is_unbroken = np.diff(np.cumsum(trace.pressure == 0)[rows]) == 0
        _highlight(painter, xy[rows[:-1]], xy[rows[1:]] + 0.01, judged.marks[rows[:-1]] * is_unbroken, above)
        paint(painter, trace, above, until=self.until, bold=BOLD)
        painter.setPen(Qt.PenStyle.NoPen)
        if 0 < done < len(seconds) and trace.pressure[done - 1]:
            painter.setBrush(self._colour)
            painter.drawEllipse(QPointF(*xy[-1]), 4.5, 4.5)

        foot, step = room.bottom() + 4, len(seconds) // self.width() + 1
        x = room.left() + (room.width() - SECONDS_WIDTH) * seconds[:done] / self._longest
        y = foot - CLOCK * (judged.speed[:done] / self._fastest).clip(0, 1)
        reached = float(x.max(initial=room.left()))
        outline = [(room.left(), foot), *zip(x[::step].tolist(), y[::step].tolist(), strict=True), (reached, foot)]
        fill = QColor(self._colour)
        fill.setAlphaF(0.4)
        painter.setBrush(fill)
        painter.drawPolygon(QPolygonF([QPointF(*point) for point in outline]))
        for colour, end, width in ((QColor(PAPER_RULE), room.right(), 1), (self._colour, reached, 2)):
            painter.setPen(QPen(colour, width))
            painter.drawLine(QLineF(room.left(), foot, end, foot))
        painter.setFont(font(13, bold=True))
        painter.drawText(QPointF(reached + 6, foot - 5), f"{min(self.until, seconds[-1]):.1f} s")


def _highlight(painter: QPainter, starts: Floats, ends: Floats, marks: Floats, room: QRectF) -> None:
    levels, width = np.ceil(marks * len(HIGHLIGHTS)), np.sqrt(max(room.width() * room.height(), 1)) / 18
    for level, colour in enumerate(HIGHLIGHTS, 1):
        painter.setPen(QPen(QColor(colour), width, Qt.PenStyle.SolidLine, Qt.PenCapStyle.RoundCap))
        painter.drawLines([QLineF(*line) for line in np.c_[starts, ends][levels == level].tolist()])
