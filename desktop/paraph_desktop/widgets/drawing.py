"""Painting signatures with Qt, for the screen and for reports alike."""

from functools import cache
from itertools import pairwise

import cv2
import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF, QSize, QSizeF, Qt
from PySide6.QtGui import QColor, QImage, QPainter, QPen

from paraph.signatures import Floats, Pixels, Scan, Signature, Trace
from paraph_desktop.look.theme import INK

LEVELS = 12
MOST_SEGMENTS, SEGMENTS_PER_PIXEL = 1500, 2.5  # of the width
RAMP = ("#84A0CB", "#4C63B6", "#8E2C8F", "#D92B1F")  # from little to much; the line widens too
MOST_SIDE = 2000  # pixels; beyond that the painter enlarges, and only the part that shows
GRAIN, LEAST_STRETCHED, DARKEST = 4, 80, 30  # grey levels


@cache
def _ramp(share: float) -> QColor:
    stops = np.array([QColor(stop).getRgb() for stop in RAMP])
    return QColor(*(round(np.interp(share, np.linspace(0, 1, len(RAMP)), channel)) for channel in stops.T))


def to_image(pixels: Pixels) -> QImage:
    """From (height, width) of grey, or (height, width, 3) of red, green and blue."""
    pixels = np.ascontiguousarray(pixels)
    form = QImage.Format.Format_Grayscale8 if pixels.ndim == 2 else QImage.Format.Format_RGB888
    return QImage(pixels.data, pixels.shape[1], pixels.shape[0], pixels.strides[0], form).copy()


def fitted(size: QSizeF, room: QRectF) -> QRectF:
    """The largest rectangle of this shape in the middle of the room."""
    rectangle = QRectF(QPointF(), size.scaled(room.size(), Qt.AspectRatioMode.KeepAspectRatio))
    rectangle.moveCenter(room.center())
    return rectangle


def _paint_pixels(painter: QPainter, pixels: Pixels, room: QRectF) -> None:
    """The picture's own paper is brightened to white and multiplied in, so it leaves no grey block behind."""
    height, width = pixels.shape[:2]
    place = fitted(QSizeF(width, height), room)
    ratio = min(painter.device().devicePixelRatioF(), MOST_SIDE / max(place.width(), place.height(), 1))
    size = (max(1, round(place.width() * ratio)), max(1, round(place.height() * ratio)))
    skip = max(1, width // size[0] // 3)  # averaging three pixels each way is as good as averaging all
    shown = cv2.resize(
        pixels[::skip, ::skip], size, interpolation=cv2.INTER_AREA if size[0] < width else cv2.INTER_CUBIC
    )
    if pixels.ndim == 2:
        paper = max(float(np.median(shown[::4, ::4])) - GRAIN, 128)
        pen = min(float(shown.min()), paper - LEAST_STRETCHED)  # shrinking pales a thin line
        shown = cv2.LUT(shown, np.interp(np.arange(256), (pen, paper), (min(pen, DARKEST), 255)).astype(np.uint8))
    painter.save()
    painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform, max(size) >= MOST_SIDE)
    painter.setCompositionMode(QPainter.CompositionMode.CompositionMode_Multiply)
    painter.drawImage(place, to_image(np.asarray(shown, np.uint8)))
    painter.restore()


def placed(trace: Trace, room: QRectF) -> Floats:
    """The trace's points (n, 2), scaled to fill the room."""
    ink = trace.xy[trace.pressure > 0] if (trace.pressure > 0).any() else trace.xy
    low, span = ink.min(0), np.maximum(np.ptp(ink, axis=0), 1e-9)
    scale = min(room.width() / span[0], room.height() / span[1])
    return (trace.xy - low - span / 2) * scale + [room.center().x(), room.center().y()]


def _paint_trace(
    painter: QPainter, trace: Trace, room: QRectF, shades: Floats | None, until: float, bold: float
) -> None:
    xy, weight = placed(trace, room), bold * np.clip(np.sqrt(room.width() * room.height()) / 170, 1.0, 3.2)
    usual = np.median(trace.pressure[trace.pressure > 0]) if trace.strokes else 1
    shares = (trace.pressure / usual / 2).clip(0, 1) if shades is None else shades
    levels = np.rint(shares * LEVELS).astype(int).tolist()
    step = int(len(xy) // np.clip(SEGMENTS_PER_PIXEL * room.width(), 1, MOST_SEGMENTS)) + 1
    shown, points = int(np.searchsorted(trace.time - trace.time[0], until, "right")), xy.tolist()
    lines: dict[int, list[QLineF]] = {}
    for stroke in trace.strokes:
        rows = range(stroke.start, min(stroke.stop, shown))
        for start, end in pairwise([*rows[::step], *rows[-1:]]):
            (x, y), (to_x, to_y) = points[start], points[end]
            lines.setdefault(levels[start], []).append(QLineF(x, y, to_x + 0.01, to_y))  # so that a dot is drawn
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    for level in sorted(lines):
        colour = QColor(INK) if shades is None else _ramp(level / LEVELS)
        width = weight * (0.6 + (0.8 if shades is None else 1.5) * level / LEVELS)
        painter.setPen(QPen(colour, width, Qt.PenStyle.SolidLine, Qt.PenCapStyle.RoundCap))
        painter.drawLines(lines[level])


def paint(
    painter: QPainter,
    subject: Signature | Pixels,
    room: QRectF,
    shades: Floats | None = None,
    until: float = np.inf,
    bold: float = 1,
) -> None:
    """A trace is in ink that follows the pressure, or else coloured by `shades` from 0 to 1.

    It is drawn `until` that second, with a line that is `bold` times as wide as usual.
    """
    if isinstance(subject, Trace):
        _paint_trace(painter, subject, room, shades, until, bold)
    else:
        _paint_pixels(painter, subject.grey if isinstance(subject, Scan) else subject, room)


def render(subject: Signature | Pixels, size: QSize, shades: Floats | None = None) -> QImage:
    """On white. Any thread may call this."""
    image = QImage(size, QImage.Format.Format_RGB32)
    image.fill(Qt.GlobalColor.white)
    room = QRectF(image.rect()).adjusted(12, 12, -12, -12)
    with QPainter(image) as painter:
        paint(painter, subject, room, shades)
    return image
