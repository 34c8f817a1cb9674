"""A signature on a slip of paper."""

import time
from collections.abc import Sequence

import numpy as np
from PySide6.QtCore import QPointF, QRectF, QSize, Qt, QTimer, Signal
from PySide6.QtGui import QColor, QKeyEvent, QMouseEvent, QPainter, QPaintEvent, QPen, QPixmap
from PySide6.QtWidgets import QSizePolicy, QWidget

from paraph.signatures import Floats, Pixels, Signature, Trace
from paraph_desktop.look.theme import LIGHT, PAPER_QUIET, RADIUS, colours, font
from paraph_desktop.widgets.dialogs import Dialog
from paraph_desktop.widgets.drawing import paint, placed
from paraph_desktop.widgets.parts import button, label, row

CAPTION_HEIGHT = 26
FRAME_MILLISECONDS = 16


def paint_slip(painter: QPainter, widget: QWidget, is_marked: bool = False) -> None:
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    painter.setPen(QPen(QColor(colours().strong), 2) if is_marked else QPen(QColor(colours().rule), 1))
    painter.setBrush(QColor(colours().paper))
    inset = 1 if is_marked else 0.5
    painter.drawRoundedRect(QRectF(widget.rect()).adjusted(inset, inset, -inset, -inset), RADIUS, RADIUS)


class Paper(QWidget):
    """It can replay a trace in real time, and mark one of its samples."""

    pressed = Signal()
    played = Signal(float)

    def __init__(self, caption: str = "", subject: Signature | Pixels | None = None) -> None:
        super().__init__()
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
        self.setMinimumSize(90, 64)
        self.subject: Signature | Pixels | None = None
        self.shades: Floats | None = None
        self.caption, self.is_marked, self.cursor_at = "", False, -1
        self.until, self._began = np.inf, 0.0
        self._painted: QPixmap | None = None
        self._player = QTimer(self, interval=FRAME_MILLISECONDS)
        self._player.timeout.connect(self._advance)
        self.display(subject, caption)

    def sizeHint(self) -> QSize:
        return QSize(200, 120)

    def display(
        self, subject: Signature | Pixels | None, caption: str | None = None, shades: Floats | None = None
    ) -> None:
        caption = self.caption if caption is None else caption
        if subject is not self.subject:
            self._player.stop()
            self.until, self.cursor_at = np.inf, -1
        if subject is not self.subject or shades is not self.shades or caption != self.caption:
            self.subject, self.caption, self.shades, self._painted = subject, caption, shades, None
            self.setAccessibleName(caption or "Signature")
            self.update()

    def make_pressable(self) -> None:
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setCursor(Qt.CursorShape.PointingHandCursor)

    def mark(self, is_marked: bool) -> None:
        if is_marked != self.is_marked:
            self.is_marked, self._painted = is_marked, None
            self.update()

    def paint_anew(self) -> None:
        self._painted = None
        self.update()

    def point_at(self, sample: int) -> None:
        self.cursor_at = sample
        self.update()

    def replay(self) -> None:
        if isinstance(self.subject, Trace):
            self._began = time.monotonic()
            self._player.start()
            self._advance()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.pressed.emit()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Space, Qt.Key.Key_Return):
            self.pressed.emit()
        else:
            super().keyPressEvent(event)

    def paintEvent(self, event: QPaintEvent) -> None:
        if self._painted is None or self._painted.size() != self.size() * self.devicePixelRatioF():
            self._painted = self._paint()
        with QPainter(self) as painter:
            painter.drawPixmap(0, 0, self._painted)
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            if isinstance(self.subject, Trace) and self.cursor_at >= 0:
                painter.setPen(QPen(QColor(LIGHT.text), 2))
                painter.drawEllipse(QPointF(*placed(self.subject, self._room())[self.cursor_at]), 7, 7)
            if self.hasFocus():
                painter.setPen(QPen(QColor(colours().strong), 2, Qt.PenStyle.DotLine))
                painter.drawRoundedRect(self.rect().adjusted(4, 4, -4, -4), 5, 5)

    def _room(self) -> QRectF:
        """What the subject is fitted into."""
        margin = min(self.width(), self.height()) * (0.09 if isinstance(self.subject, Trace) else 0.02) + 3
        top = max(margin, CAPTION_HEIGHT) if self.caption else margin
        return QRectF(self.rect()).adjusted(margin, top, -margin, -margin)

    def _paint(self) -> QPixmap:
        painted = QPixmap(self.size() * self.devicePixelRatioF())
        painted.setDevicePixelRatio(self.devicePixelRatioF())
        painted.fill(Qt.GlobalColor.transparent)
        with QPainter(painted) as painter:
            paint_slip(painter, self, self.is_marked)
            if self.subject is not None:
                painter.setClipRect(self.rect().adjusted(3, CAPTION_HEIGHT if self.caption else 3, -3, -3))
                paint(painter, self.subject, self._room(), self.shades, self.until)
                painter.setClipping(False)
            painter.setFont(font(12, bold=True))
            painter.setPen(QColor(PAPER_QUIET))
            caption = painter.fontMetrics().elidedText(self.caption, Qt.TextElideMode.ElideRight, self.width() - 20)
            painter.drawText(10, 20, caption)
        return painted

    def _advance(self) -> None:
        assert isinstance(self.subject, Trace)
        self.until, self._painted = time.monotonic() - self._began, None
        self.played.emit(self.until)
        if self.until > np.ptp(self.subject.time):
            self.until = np.inf
            self._player.stop()
        self.update()


class Viewer(Dialog):
    """One signature, large, perhaps above the specimens that it was compared with."""

    def __init__(
        self,
        parent: QWidget,
        title: str,
        remark: str,
        signature: Signature,
        references: Sequence[Signature] = (),
        actions: Sequence[QWidget] = (),
    ) -> None:
        super().__init__(parent, title)
        paper, close = Paper(subject=signature), button("Close", self.accept, look="primary")
        slips = [Paper(f"Specimen {number}", reference) for number, reference in enumerate(references, 1)]
        replay = [button("Replay", paper.replay, "play")] if isinstance(signature, Trace) else []
        self._actions = row(*replay, *actions)
        self.lay_out(
            label(remark, "quiet", wrap=True),
            (paper, 3),
            *([(row(*slips), 1)] if slips else []),
            buttons=[self._actions, None, close],
            default=close,
        )
        self.resize(860, 600)
        self.open()

    def offer(self, action: QWidget) -> None:
        self._actions.insertWidget(1, action)
