"""A slip of paper that the wheel, a drag and the arrow keys look into."""

from PySide6.QtCore import QPointF, QRectF, QSizeF, Qt
from PySide6.QtGui import QKeyEvent, QMouseEvent, QWheelEvent

from paraph.signatures import Scan, Trace
from paraph_desktop.models.verifying.comparison import WHOLE, Box
from paraph_desktop.models.verifying.zoom import STEP, Zoom
from paraph_desktop.widgets.drawing import fitted, placed
from paraph_desktop.widgets.paper import Paper
from paraph_desktop.widgets.parts import follow

NOTCH = 120  # of a mouse's wheel
ARROWS = {Qt.Key.Key_Left: 0.3, Qt.Key.Key_Right: -0.3, Qt.Key.Key_Up: 0.3j, Qt.Key.Key_Down: -0.3j}


class ZoomedPaper(Paper):
    """`box` is where the ink lies in a scan."""

    def __init__(self, zoom: Zoom, caption: str = "") -> None:
        super().__init__(caption)
        self._zoom, self._held = zoom, QPointF()
        self.box: Box = WHOLE
        follow(self, self._follow, zoom)

    def wheelEvent(self, event: QWheelEvent) -> None:
        self._zoom.enlarge(STEP ** (event.angleDelta().y() / NOTCH / 2), self._on_ink(event.position()))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._held = event.position()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        self._zoom.drag(self._on_ink(event.position()) - self._on_ink(self._held))
        self._held = event.position()

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        self._held = event.position()
        if self._zoom.factor > 1:
            self._zoom.reset()
        else:
            self._zoom.enlarge(STEP**3, self._on_ink(event.position()))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if step := ARROWS.get(Qt.Key(event.key())):
            self._zoom.drag(step)
        else:
            super().keyPressEvent(event)

    def _room(self) -> QRectF:
        whole, ink, zoom = super()._room(), self._ink(), self._zoom
        anchor = ink.topLeft() + QPointF(zoom.anchor.real * ink.width(), zoom.anchor.imag * ink.height())
        return QRectF(anchor + (whole.topLeft() - anchor) * zoom.factor, whole.size() * zoom.factor)

    def _follow(self) -> None:
        is_enlarged = self._zoom.factor > 1
        self.setCursor(Qt.CursorShape.OpenHandCursor if is_enlarged else Qt.CursorShape.ArrowCursor)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus if is_enlarged else Qt.FocusPolicy.NoFocus)
        self.paint_anew()

    def _ink(self) -> QRectF:
        """Where it lies while it is not enlarged."""
        room, subject = super()._room(), self.subject
        if subject is None:
            return room
        if isinstance(subject, Trace):
            xy = placed(subject, room)
            return QRectF(QPointF(*xy.min(0)), QPointF(*xy.max(0))).intersected(room)
        height, width = (subject.grey if isinstance(subject, Scan) else subject).shape[:2]
        place, (x, y, across, down) = fitted(QSizeF(width, height), room), self.box
        corner = place.topLeft() + QPointF(x * place.width(), y * place.height())
        return QRectF(corner, QSizeF(across * place.width(), down * place.height()))

    def _on_ink(self, point: QPointF) -> complex:
        ink = self._ink()
        return complex((point.x() - ink.x()) / max(ink.width(), 1), (point.y() - ink.y()) / max(ink.height(), 1))
