"""The scores of all genuine signatures and all forgeries, with a pin for one of each."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QLinearGradient, QPainter, QPaintEvent, QPen, QPolygonF
from PySide6.QtWidgets import QSizePolicy, QWidget

from paraph.signatures import Floats
from paraph.verdicts.verdict import Outcome
from paraph_desktop.look.theme import GAP, colours, font
from paraph_desktop.models.exploring.pairs import Distributions
from paraph_desktop.models.wording import TONES

TAG, BAND = 24, 22  # pixels: the height of a pin's label, and of the verdicts under the scale
ZONES = (Outcome.REJECT, Outcome.REVIEW, Outcome.ACCEPT)
CENTRE = Qt.AlignmentFlag.AlignCenter


class ScoreScale(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.setAccessibleName("Scores of genuine signatures and forgeries")
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
        self.setMinimumSize(240, 110)
        self._found: Distributions | None = None
        self.pins: Sequence[float] = ()

    def display(self, found: Distributions, genuine: float, forged: float) -> None:
        self._found, self.pins = found, (genuine, forged)
        self.setAccessibleDescription(f"The genuine signature scores {genuine:.1f}, and the forgery {forged:.1f}.")
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        if not (found := self._found):
            return
        theme, foot = colours(), self.height() - BAND - 4
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            self._paint_hill(painter, found.forged, theme.bad, foot)
            self._paint_hill(painter, found.genuine, theme.accent, foot)
            genuine, forged, *review = np.interp([*self.pins, *found.review], found.scores[[0, -1]], (0, self.width()))
            self._paint_zones(painter, [0, *review, self.width()], foot)
            painter.setFont(font(13, bold=True))
            texts = f"Genuine {self.pins[0]:.1f}", f"Forgery {self.pins[1]:.1f}"
            tags = self._tags([genuine, forged], [painter.fontMetrics().horizontalAdvance(t) + 20 for t in texts])
            for x, tag, text, colour in zip((genuine, forged), tags, texts, (theme.accent, theme.bad), strict=True):
                painter.setPen(QPen(QColor(colour), 2))
                stem = min(max(x, tag.left() + TAG / 2), tag.right() - TAG / 2)
                painter.drawPolyline([QPointF(stem, TAG), QPointF(x, TAG + GAP), QPointF(x, foot)])
                painter.setPen(QPen(QColor(theme.surface), 2))
                painter.setBrush(QColor(colour))
                painter.drawEllipse(QPointF(x, foot - 2), 6, 6)
                painter.drawRoundedRect(tag, TAG / 2, TAG / 2)
                painter.drawText(tag, CENTRE, text.replace("-", "−"))

    def _paint_hill(self, painter: QPainter, heights: Floats, colour: str, foot: float) -> None:
        top, fill = TAG + 2 * GAP, QLinearGradient(0, 0, 0, foot)
        for at, opacity in ((0, 0.55), (1, 0.18)):
            shade = QColor(colour)
            shade.setAlphaF(opacity)
            fill.setColorAt(at, shade)
        across, up = np.linspace(0, self.width(), len(heights)), foot - (foot - top) * heights
        ridge = [QPointF(x, y) for x, y in zip(across.tolist(), up.tolist(), strict=True)]
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(fill)
        painter.drawPolygon(QPolygonF([QPointF(0, foot), *ridge, QPointF(self.width(), foot)]))
        painter.setPen(QColor(colour))
        seen = (heights > 0.004).nonzero()[0]
        painter.drawPolyline(ridge[seen.min(initial=len(ridge)) : seen.max(initial=0) + 1])

    def _paint_zones(self, painter: QPainter, edges: Sequence[float], foot: float) -> None:
        """A narrow zone's word is written over its neighbours."""
        bands = [QRectF(left + 1, foot + 4, max(right - left - 2, 1), BAND) for left, right in pairwise(edges)]
        painter.setPen(Qt.PenStyle.NoPen)
        for band, outcome in zip(bands, ZONES, strict=True):
            painter.setBrush(QColor(getattr(colours(), f"{TONES[outcome]}_tint")))
            painter.drawRoundedRect(band, 5, 5)
        painter.setFont(font(12, bold=True))
        for band, outcome in zip(bands, ZONES, strict=True):
            painter.setPen(QColor(colours().of(TONES[outcome])))
            painter.drawText(band, CENTRE | Qt.TextFlag.TextDontClip, outcome.capitalize())

    def _tags(self, middles: Sequence[float], widths: Sequence[int]) -> list[QRectF]:
        """Each over its pin, as far as the other and the edges allow."""
        tags = [QRectF(x - width / 2, 1, width, TAG) for x, width in zip(middles, widths, strict=True)]
        left, right = sorted(tags, key=lambda tag: tag.center().x())
        left.translate(-max(left.right() - right.left(), 0) / 2, 0)
        left.moveLeft(max(min(left.left(), self.width() - sum(widths)), 0))
        right.moveLeft(min(max(right.left(), left.right()), self.width() - right.width()))
        return tags
