"""A verdict in words, colour and icon, with its strength and its reasons."""

import math

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QFrame, QWidget

from paraph.verdicts.verdict import Outcome, Verdict
from paraph_desktop.look import icons
from paraph_desktop.look.theme import TIGHT, WIDE, colours, font
from paraph_desktop.models.wording import OUTCOMES, TONES, odds
from paraph_desktop.widgets.parts import column, label, panel, picture, restyle, row
from paraph_desktop.widgets.status import announce

DECADES = 3  # of the likelihood ratio, either way: weak, moderate, strong


class Strength(QWidget):
    """Where the evidence lies between a forger and the writer."""

    def __init__(self) -> None:
        super().__init__()
        self.setAccessibleName("Strength of the evidence")
        self.setFixedHeight(38)
        self.ratio = 1.0

    def paintEvent(self, event: QPaintEvent) -> None:
        step, theme = (self.width() - 16) / (2 * DECADES), colours()
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(Qt.PenStyle.NoPen)
            for band in range(2 * DECADES):
                colour = QColor(theme.good if band >= DECADES else theme.bad)
                colour.setAlphaF(0.12 + 0.26 * abs(band + 0.5 - DECADES))
                painter.setBrush(colour)
                painter.drawRoundedRect(QRectF(8 + band * step + 1, 6, step - 2, 6), 3, 3)
            painter.setPen(QPen(QColor(theme.surface), 2))
            painter.setBrush(QColor(theme.text))
            decades = min(max(math.log10(self.ratio), -DECADES), DECADES)
            painter.drawEllipse(QPointF(8 + (DECADES + decades) * step, 9), 7, 7)
            painter.setPen(QColor(theme.quiet))
            painter.setFont(font(12))
            for word, side in (("A forger", Qt.AlignmentFlag.AlignLeft), ("The writer", Qt.AlignmentFlag.AlignRight)):
                painter.drawText(self.rect().adjusted(8, 0, -8, 0), side | Qt.AlignmentFlag.AlignBottom, word)


class VerdictView(QFrame):
    """`more` stands between the outcome and the reasons of the signature's verdict."""

    def __init__(self, *more: QWidget) -> None:
        super().__init__()
        self._icon = picture("verify", colours().quiet, 34)
        self.word, self.advice = label(look="title"), label(wrap=True)
        self.banner = panel(row(self._icon, (column(self.word, self.advice, gap=0), 1), gap=12, margin=WIDE), "note")
        self._strength, self._odds, self.reasons = Strength(), label(look="small", wrap=True), label(wrap=True)
        self._weight = panel(column(self._strength, self._odds, gap=TIGHT))
        self.setLayout(column(self.banner, *more, self.reasons, self._weight, gap=WIDE))

    def display(self, verdict: Verdict | None, outcome: Outcome, advice: str) -> None:
        """`outcome` is the last word, which may be a person's."""
        tone, ratio = TONES[outcome], verdict.likelihood_ratio if verdict else 1.0
        if (self.word.text(), self._strength.ratio) != (OUTCOMES[outcome], ratio):
            announce(self, f"{OUTCOMES[outcome]}. {advice}")
        self._icon.setPixmap(icons.pixmap(tone, colours().of(tone), 34))
        self.word.setText(OUTCOMES[outcome])
        self.advice.setText(advice)
        restyle(self.word, tone=tone)
        restyle(self.banner, tone=tone)
        self.reasons.setText("\n\n".join(verdict.reasons) if verdict else "")
        self.reasons.setVisible(verdict is not None)
        self._weight.setVisible(bool(verdict and not verdict.is_copy))
        self._odds.setText(odds(ratio))
        self._strength.ratio = ratio
        self._strength.setAccessibleDescription(self._odds.text())
        self._strength.update()
