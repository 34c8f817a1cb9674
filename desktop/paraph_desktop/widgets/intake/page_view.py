"""Drawing, moving and turning frames on a page."""

import math
from collections.abc import Callable
from dataclasses import replace

import numpy as np
from PySide6.QtCore import QPointF, QRectF, QSizeF, Qt
from PySide6.QtGui import QColor, QImage, QKeyEvent, QMouseEvent, QPainter, QPainterPath, QPaintEvent, QPen, QPolygonF
from PySide6.QtWidgets import QSizePolicy, QWidget

from paraph.signatures import Floats
from paraph_desktop.look.theme import LIGHT, colours, font
from paraph_desktop.models.intake.cropping import Cropping
from paraph_desktop.models.intake.frames import Frame
from paraph_desktop.widgets.drawing import fitted, to_image
from paraph_desktop.widgets.parts import follow

GRIP, KNOB_REACH, NUDGE, LEAST_DRAG = 11, 28, 4, 5  # screen pixels
ZOOM = 3
ARROWS = {Qt.Key.Key_Left: (-1, 0), Qt.Key.Key_Right: (1, 0), Qt.Key.Key_Up: (0, -1), Qt.Key.Key_Down: (0, 1)}
TURNS = {Qt.Key.Key_BracketLeft: -1, Qt.Key.Key_BracketRight: 1}
HELP = (
    "Drag on the page to draw a frame. Drag the frame to move it, a corner to size it, and the round knob to turn it."
    " Keys: arrows move, Shift and arrows size, [ and ] turn, Z zooms."
)


class PageView(QWidget):
    def __init__(self, cropping: Cropping) -> None:
        super().__init__()
        self._cropping = cropping
        self.setAccessibleName("Page")
        self.setAccessibleDescription(HELP)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setCursor(Qt.CursorShape.CrossCursor)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
        self._drag: Callable[[Floats], None] | None = None
        self._pressed_at = QPointF()
        self._image: tuple[object, QImage] = (None, QImage())
        self._zoomed_to: Frame | None = None
        follow(self, self._keep_in_sight, cropping)

    def toggle_zoom(self) -> None:
        self._zoomed_to = None if self._zoomed_to else self._cropping.frame
        self.setFocus()
        self.update()

    def on_screen(self, point: Floats) -> QPointF:
        return self._place().topLeft() + QPointF(*point) * self._scale()

    def knob(self, frame: Frame) -> Floats:
        return frame.centre - frame.axes[1] * (frame.height / 2 + KNOB_REACH / self._scale())

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._pressed_at, self._drag = event.position(), self._gesture(self._on_page(event))

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._drag and (event.position() - self._pressed_at).manhattanLength() >= LEAST_DRAG:
            self._drag(self._on_page(event))

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        self.mouseMoveEvent(event)
        self._drag = None

    def keyPressEvent(self, event: QKeyEvent) -> None:
        key, frame = Qt.Key(event.key()), self._cropping.frame or self._cropping.upright_frame()
        if key in ARROWS:
            across, down = (step * NUDGE / self._scale() for step in ARROWS[key])
            if event.modifiers() & Qt.KeyboardModifier.ShiftModifier:
                self._cropping.place(replace(frame, width=frame.width + 2 * across, height=frame.height + 2 * down))
            else:
                self._cropping.place(replace(frame, x=frame.x + across, y=frame.y + down))
        elif key in TURNS:
            self._cropping.place(replace(frame, angle=frame.angle + TURNS[key]))
        else:
            super().keyPressEvent(event)

    def paintEvent(self, event: QPaintEvent) -> None:
        cropping, place = self._cropping, self._place()
        if not cropping.views:
            return
        if self._image[0] != (wanted := (cropping.page, place.size())):
            page = to_image(cropping.views[cropping.page].pixels)
            size = (place.size() * self.devicePixelRatioF()).toSize()
            self._image = (wanted, page.scaled(size, mode=Qt.TransformationMode.SmoothTransformation))
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.drawImage(place, self._image[1])
            painter.setPen(QPen(QColor(colours().accent if self.hasFocus() else colours().edge), 1))
            painter.drawRect(place)
            painter.setFont(font(12, bold=True))
            if cropping.frame:
                self._paint_frame(painter, cropping.frame)
            painter.setBrush(Qt.BrushStyle.NoBrush)
            for number, piece in enumerate(cropping.pieces, 1):
                if piece.frame.page == cropping.page and len(cropping.pieces) > 1:
                    style = Qt.PenStyle.SolidLine if piece in cropping.chosen else Qt.PenStyle.DashLine
                    painter.setPen(QPen(QColor(LIGHT.accent), 1, style))
                    painter.drawPolygon(outline := self._outline(piece.frame))
                    painter.drawText(outline.boundingRect().topLeft() + QPointF(3, -5), str(number))

    def _paint_frame(self, painter: QPainter, frame: Frame) -> None:
        page, inside, outline = QPainterPath(), QPainterPath(), self._outline(frame)
        page.addRect(self._place())
        inside.addPolygon(outline)
        painter.fillPath(page.subtracted(inside), QColor(21, 35, 63, 60))
        painter.setPen(QPen(QColor(LIGHT.accent), 2))
        painter.drawPolygon(outline)
        knob = self.on_screen(self.knob(frame))
        painter.drawLine(self.on_screen(frame.corners[:2].mean(0)), knob)
        painter.setBrush(Qt.GlobalColor.white)
        painter.drawEllipse(knob, 6, 6)
        for corner in map(self.on_screen, frame.corners):
            painter.drawRect(QRectF(corner.x() - 4, corner.y() - 4, 8, 8))

    def _gesture(self, start: Floats) -> Callable[[Floats], None]:
        """What a drag from here does."""
        cropping, grip, place = self._cropping, GRIP / self._scale(), self._cropping.place
        if frame := cropping.frame:
            if math.dist(start, self.knob(frame)) < grip:
                return lambda to: place(
                    replace(frame, angle=math.degrees(math.atan2(to[0] - frame.x, frame.y - to[1])))
                )
            for corner, opposite in zip(frame.corners, np.roll(frame.corners, 2, axis=0), strict=True):
                if math.dist(start, corner) < grip:
                    return lambda to: place(frame.spanning(to, opposite))
        for piece in (cropping.current, *cropping.pieces):
            if piece and (held := piece.frame).page == cropping.page and held.holds(start):
                cropping.choose(piece)
                return lambda to: place(replace(held, x=held.x + to[0] - start[0], y=held.y + to[1] - start[1]))
        before = cropping.current

        def draw(to: Floats) -> None:
            (cropping.add if cropping.current is before else place)(cropping.upright_frame().spanning(start, to))

        return draw

    def _outline(self, frame: Frame) -> QPolygonF:
        return QPolygonF([self.on_screen(corner) for corner in frame.corners])

    def _shape(self) -> tuple[int, ...]:
        return self._cropping.pages[self._cropping.page].grey.shape

    def _place(self) -> QRectF:
        room, size = QRectF(self.rect()).adjusted(6, 6, -6, -6), QSizeF(*self._shape()[::-1])
        whole = fitted(size, room)
        if not (frame := self._zoomed_to):
            return whole
        scale = ZOOM * whole.width() / size.width()
        return QRectF(room.center() - QPointF(frame.x, frame.y) * scale, size * scale)

    def _keep_in_sight(self) -> None:
        frame, zoomed = self._cropping.frame, self._zoomed_to
        if zoomed and not self._drag:
            is_seen = frame and frame.page == zoomed.page and QRectF(self.rect()).contains(self.on_screen(frame.centre))
            self._zoomed_to = zoomed if is_seen else frame
        self.update()

    def _scale(self) -> float:
        return self._place().width() / self._shape()[1]

    def _on_page(self, event: QMouseEvent) -> Floats:
        point = (event.position() - self._place().topLeft()) / self._scale()
        return np.array([point.x(), point.y()])
