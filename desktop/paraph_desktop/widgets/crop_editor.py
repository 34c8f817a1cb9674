"""Drawing, moving and turning the crop on a page."""

import math
from collections.abc import Callable
from dataclasses import replace

import numpy as np
from PySide6.QtCore import QPointF, QRectF, QSizeF, Qt
from PySide6.QtGui import QColor, QImage, QKeyEvent, QMouseEvent, QPainter, QPainterPath, QPaintEvent, QPen, QPolygonF
from PySide6.QtWidgets import QSizePolicy, QWidget

from paraph.signatures import Floats
from paraph_desktop.look.theme import LIGHT, WIDE, colours, font
from paraph_desktop.models.cropping import Cropping, Frame
from paraph_desktop.models.shift import Tone
from paraph_desktop.widgets.dialogs import Sheet
from paraph_desktop.widgets.drawing import fitted, to_image
from paraph_desktop.widgets.paper import Paper
from paraph_desktop.widgets.parts import Choice, button, column, field, follow, label, panel, row, scrolling
from paraph_desktop.widgets.status import Note, Working

GRIP, KNOB_REACH, NUDGE, LEAST_DRAG = 11, 28, 4, 5  # screen pixels
ZOOM = 3
ARROWS = {Qt.Key.Key_Left: (-1, 0), Qt.Key.Key_Right: (1, 0), Qt.Key.Key_Up: (0, -1), Qt.Key.Key_Down: (0, 1)}
TURNS = {Qt.Key.Key_BracketLeft: -1, Qt.Key.Key_BracketRight: 1}
HELP = (
    "Drag on the page to draw a frame. Drag the frame to move it, a corner to size it, and the round knob to turn it."
    "\n\nKeys: arrows move, Shift and arrows size, [ and ] turn, Z zooms."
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
        self._drag: Callable[[Floats], Frame] | None = None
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
            self._cropping.place(self._drag(self._on_page(event)))

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        self.mouseMoveEvent(event)
        self._drag = None

    def keyPressEvent(self, event: QKeyEvent) -> None:
        key, (height, width) = Qt.Key(event.key()), self._shape()
        frame = self._cropping.frame or Frame(self._cropping.page, width / 2, height / 2, width / 3, width / 8)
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
            page = to_image(cropping.views[cropping.page].grey)
            size = (place.size() * self.devicePixelRatioF()).toSize()
            self._image = (wanted, page.scaled(size, mode=Qt.TransformationMode.SmoothTransformation))
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.drawImage(place, self._image[1])
            painter.setPen(QPen(QColor(colours().accent if self.hasFocus() else colours().edge), 1))
            painter.drawRect(place)
            painter.setFont(font(12, bold=True))
            painter.setPen(QPen(QColor(LIGHT.accent), 1, Qt.PenStyle.DashLine))
            for number, proposal in enumerate(cropping.proposals, 1):
                if proposal.page == cropping.page and proposal != cropping.frame:
                    painter.drawPolygon(self._outline(proposal))
                    painter.drawText(self.on_screen(proposal.corners[0]) + QPointF(3, -4), str(number))
            if cropping.frame:
                self._paint_frame(painter, cropping.frame)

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

    def _gesture(self, start: Floats) -> Callable[[Floats], Frame]:
        """What a drag from here makes of the frame."""
        cropping, grip = self._cropping, GRIP / self._scale()
        if frame := cropping.frame:
            if math.dist(start, self.knob(frame)) < grip:
                return lambda to: replace(frame, angle=math.degrees(math.atan2(to[0] - frame.x, frame.y - to[1])))
            for corner, opposite in zip(frame.corners, np.roll(frame.corners, 2, axis=0), strict=True):
                if math.dist(start, corner) < grip:
                    return lambda to: frame.spanning(to, opposite)
            if frame.holds(start):
                return lambda to: replace(frame, x=frame.x + to[0] - start[0], y=frame.y + to[1] - start[1])
        if proposal := next((p for p in cropping.proposals if p.page == cropping.page and p.holds(start)), None):
            cropping.place(proposal)
        return lambda to: Frame(cropping.page, 0, 0, 0, 0).spanning(start, to)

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


class CropEditor(Sheet):
    def __init__(self, parent: QWidget, cropping: Cropping) -> None:
        super().__init__(parent, "Mark the signature")
        self.cropping, self.page = cropping, PageView(cropping)
        self._cleaned, self._note = Paper("What will be used"), Note()
        self._cleaned.setFixedHeight(170)
        self._proposals = Choice("Found on the page", chosen=cropping.place)
        self._pages = Choice("Page", [(f"Page {n + 1}", n) for n in range(len(cropping.pages))], cropping.turn_to)
        self._finds, pages = panel(field(self._proposals)), panel(field(self._pages))
        self._use = button("Use this signature", self.accept, "tick", "primary")
        side = column(self._cleaned, self._note, self._finds, pages, label(HELP, "small", wrap=True), None, gap=12)
        shelf = scrolling(side)
        shelf.setFixedWidth(300)
        zoom = button("Zoom in or out", self.page.toggle_zoom, "search", keys="Z")
        quarter = button("Quarter turn", self._turn, "again")
        self.lay_out(
            (row((self.page, 1), shelf, gap=WIDE), 1),
            buttons=[
                zoom,
                quarter,
                Working(cropping.finding, may_cancel=False),
                None,
                button("Cancel", self.reject),
                self._use,
            ],
            default=self._use,
        )
        pages.setVisible(len(cropping.pages) > 1)
        follow(self, self._show, cropping)
        self.finished.connect(lambda result: cropping.end(use=bool(result)))
        self.resize(parent.window().size() * 0.88)
        self.open()
        self.page.setFocus()

    def _turn(self) -> None:
        if frame := self.cropping.frame:
            self.cropping.place(replace(frame, width=frame.height, height=frame.width, angle=frame.angle + 90))

    def _show(self) -> None:
        cropping = self.cropping
        self._cleaned.display(cropping.cleaned)
        self._use.setEnabled(cropping.is_ready)
        self._pages.select(cropping.page)
        found = [(f"Signature {n}", frame) for n, frame in enumerate(cropping.proposals, 1)]
        own = [] if cropping.frame in cropping.proposals else [("Your own frame", cropping.frame)]
        self._proposals.offer([*own, *found], cropping.frame)
        self._finds.setVisible(len(found) > 1)
        if cropping.problem:
            self._note.say(f"{cropping.problem} Move the frame, or draw another.", Tone.BAD)
        elif cropping.views and not cropping.frame:
            self._note.say("No signature was found here. Drag a frame around it.", Tone.WARNING)
        else:
            self._note.say("There may be several signatures. Check that this is the one." if len(found) > 1 else "")
