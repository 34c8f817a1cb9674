"""Signing at the desk, with a pen tablet or the mouse."""

from collections.abc import Callable

from PySide6.QtCore import QEvent, QLineF, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QInputDevice, QMouseEvent, QPainter, QPaintEvent, QPen, QTabletEvent
from PySide6.QtWidgets import QSizePolicy, QWidget

from paraph.errors import NotASignatureError
from paraph.signatures import Trace
from paraph.traces.frames import to_frames
from paraph_desktop.look.theme import INK, PAPER_QUIET, PAPER_RULE, font
from paraph_desktop.models.intake.pad import PadRecording
from paraph_desktop.models.shift import Tone
from paraph_desktop.models.wording import sentence
from paraph_desktop.widgets.dialogs import Dialog
from paraph_desktop.widgets.paper import paint_slip
from paraph_desktop.widgets.parts import button, label
from paraph_desktop.widgets.status import Note

REPAINTED = 4  # pixels around a new piece of ink


class DeskPad(QWidget):
    """Samples carry the events' own times, so a busy moment does not bend the signature's rhythm."""

    inked = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.setAccessibleName("Signing pad")
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
        self.setCursor(Qt.CursorShape.CrossCursor)
        self.setMinimumSize(320, 180)
        self.recording = PadRecording()
        self._ink: list[tuple[QLineF, QRectF, float]] = []

    def clear(self) -> None:
        self.recording, self._ink = PadRecording(), []
        self.inked.emit()
        self.update()

    def tabletEvent(self, event: QTabletEvent) -> None:
        event.accept()  # or Qt would send it again as a mouse event
        self._follow(event, event.type() is QEvent.Type.TabletPress, event.pressure())

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.mouseMoveEvent(event)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        self.mouseMoveEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if event.deviceType() is not QInputDevice.DeviceType.Stylus:
            self._follow(event, event.type() is not QEvent.Type.MouseMove, None)

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            paint_slip(painter, self)
            line = round(self.height() * 0.72)
            painter.setPen(QColor(PAPER_RULE))
            painter.drawLine(32, line, self.width() - 32, line)
            painter.setPen(QColor(PAPER_QUIET))
            painter.setFont(font(12))
            painter.drawText(32, line + 20, "Sign above the line")
            area = QRectF(event.rect())
            for piece, bounds, width in self._ink:
                if bounds.intersects(area):
                    painter.setPen(QPen(QColor(INK), width, Qt.PenStyle.SolidLine, Qt.PenCapStyle.RoundCap))
                    painter.drawLine(piece)

    def _follow(self, event: QMouseEvent | QTabletEvent, may_begin: bool, pressure: float | None) -> None:
        recording, at, seconds = self.recording, event.position(), event.timestamp() / 1000
        if not event.buttons() & Qt.MouseButton.LeftButton:
            recording.lift(seconds)
            self.inked.emit()
        elif recording.is_down or may_begin:
            start = recording.samples[-1][:2] if recording.is_down else (at.x() + 0.01, at.y())
            recording.touch(at.x(), at.y(), pressure, seconds)
            piece = QLineF(*start, at.x(), at.y())
            bounds = QRectF(piece.p1(), piece.p2()).normalized().adjusted(-REPAINTED, -REPAINTED, REPAINTED, REPAINTED)
            self._ink.append((piece, bounds, 2.4 if pressure is None else 1 + 3 * pressure))
            self.update(bounds.toAlignedRect())


class SigningDialog(Dialog):
    def __init__(self, parent: QWidget, purpose: str, signed: Callable[[Trace], object]) -> None:
        super().__init__(parent, "Please sign")
        self._signed, self.pad, self._problem = signed, DeskPad(), Note()
        self._done = button("Done", self._finish, "tick", "primary")
        buttons = [button("Clear", self.pad.clear, "again"), None, button("Cancel", self.reject), self._done]
        self.lay_out(
            label(purpose, "quiet", wrap=True), (self.pad, 1), self._problem, buttons=buttons, default=self._done
        )
        self.pad.inked.connect(self._show)
        self._show()
        self.resize(860, 520)
        self.pad.setFocus()  # on Clear, Enter would wipe the signature
        self.open()

    def _show(self) -> None:
        self._done.setEnabled(bool(self.pad.recording.samples))
        self._problem.say("")

    def _finish(self) -> None:
        trace = self.pad.recording.trace()
        try:
            to_frames(trace)
        except NotASignatureError as error:
            self._problem.say(f"{sentence(error.problem)} Clear it, and sign in full.", Tone.BAD)
            return
        self.accept()
        self._signed(trace)
