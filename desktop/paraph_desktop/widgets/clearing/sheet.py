"""A document's page with its signatures framed and labelled, for the screen and for reports alike."""

from itertools import product

from PySide6.QtCore import QPointF, QRectF, QSize, QSizeF, Qt
from PySide6.QtGui import QColor, QImage, QMouseEvent, QPainter, QPaintEvent, QPen

from paraph.signatures import Scan
from paraph_desktop.look.theme import LIGHT, font
from paraph_desktop.models.verifying.case import Case
from paraph_desktop.models.verifying.exhibits import CaseFile
from paraph_desktop.models.wording import TONES
from paraph_desktop.widgets.drawing import fitted, paint
from paraph_desktop.widgets.paper import Paper

AROUND = 4  # pixels between a signature and its frame


def frames(file: CaseFile, page: int, room: QRectF) -> dict[int, QRectF]:
    """Where each signature of this page lies when the page is fitted into the room, by its index."""
    sheet, found = file.pages[page - 1], {}
    for index, signature in enumerate(file.signatures):
        if signature.page != page:
            continue
        found[index] = room
        if (box := signature.box) and isinstance(sheet, Scan):
            place = fitted(QSizeF(*sheet.grey.shape[::-1]), room)
            scale = place.width() / sheet.grey.shape[1]
            found[index] = QRectF(
                place.topLeft() + QPointF(box.x, box.y) * scale, QSizeF(box.width, box.height) * scale
            )
    return {index: frame.adjusted(-AROUND, -AROUND, AROUND, AROUND) for index, frame in found.items()}


def paint_frames(painter: QPainter, file: CaseFile, page: int, room: QRectF, pixels: int, chosen: int = -1) -> None:
    """`pixels` is the height of the labels' letters. They stand under their frames, as a cheque's amount is above."""
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    painter.setFont(font(pixels, bold=True))
    painter.setBrush(Qt.BrushStyle.NoBrush)
    metrics, taken = painter.fontMetrics(), list[QRectF]()
    if isinstance(sheet := file.pages[page - 1], Scan):
        painter.setPen(QColor(LIGHT.edge))
        painter.drawRect(fitted(QSizeF(*sheet.grey.shape[::-1]), room))
    for index, frame in sorted(frames(file, page, room).items(), key=lambda pair: pair[0] != chosen):
        colour = QColor(LIGHT.of(TONES[file.signatures[index].verdict]))
        painter.setPen(QPen(colour, pixels / (4 if index == chosen else 9)))
        painter.drawRoundedRect(frame, 3, 3)
        for words, is_under in product((file.label(index), str(index + 1)), (True, False)):
            text = metrics.elidedText(words, Qt.TextElideMode.ElideMiddle, round(room.width()) - pixels)
            tag = QRectF(0, 0, metrics.horizontalAdvance(text) + pixels, metrics.height() + 2)
            tag.moveLeft(max(min(frame.center().x() - tag.width() / 2, room.right() - tag.width()), 0))
            tag.moveTop(
                min(frame.bottom(), room.bottom() - tag.height()) if is_under else max(frame.top() - tag.height(), 0)
            )
            if not any(map(tag.intersects, taken)):
                break
        taken.append(tag)
        painter.fillRect(tag, colour)
        painter.setPen(Qt.GlobalColor.white)
        painter.drawText(tag, Qt.AlignmentFlag.AlignCenter, text)


def render_page(file: CaseFile, page: int, most: QSize, pixels: int) -> QImage:
    """On white, and no larger than `most`. Any thread may call this."""
    sheet = file.pages[page - 1]
    shape = QSize(*sheet.grey.shape[::-1]) if isinstance(sheet, Scan) else QSize(4, 1)
    image = QImage(shape.scaled(most, Qt.AspectRatioMode.KeepAspectRatio), QImage.Format.Format_RGB32)
    image.fill(Qt.GlobalColor.white)
    room = QRectF(image.rect()).adjusted(12, 12, -12, -12)
    with QPainter(image) as painter:
        paint(painter, sheet, room)
        paint_frames(painter, file, page, room, pixels)
    return image


class FramedPage(Paper):
    """A click on a signature chooses it. `page` counts from 1."""

    def __init__(self, case: Case) -> None:
        super().__init__()
        self._case, self.page = case, 0

    def turn_to(self, page: int) -> None:
        file = self._case.file
        self.page = page if file and 0 < page <= len(file.pages) else 0
        self.display(file.pages[page - 1] if file and self.page else None)
        self.setAccessibleName(f"Page {page}")
        self.update()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if (file := self._case.file) and self.page:
            for index, frame in frames(file, self.page, self._room()).items():
                if frame.contains(event.position()):
                    self._case.choose(index)

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        if (file := self._case.file) and self.page:
            with QPainter(self) as painter:
                paint_frames(painter, file, self.page, self._room(), 12, self._case.chosen)
