"""Try to forge it."""

from PySide6.QtWidgets import QStackedWidget, QWidget

from paraph.signatures import Trace
from paraph.verdicts.verdict import Outcome
from paraph_desktop.look.theme import WIDE
from paraph_desktop.models.exploring.forging import Forging
from paraph_desktop.widgets.intake.pad import DeskPad
from paraph_desktop.widgets.paper import Paper
from paraph_desktop.widgets.parts import button, card, column, follow, panel, row
from paraph_desktop.widgets.status import Blank
from paraph_desktop.widgets.verifying.verdict import VerdictView

RESULTS = {
    Outcome.ACCEPT: "You fooled it.",
    Outcome.REVIEW: "Close. A person would look at it.",
    Outcome.REJECT: "Caught. Have another go.",
}


class ForgePage(QWidget):
    def __init__(self, forging: Forging) -> None:
        super().__init__()
        self._forging, self.target, self.pad, self.verdict = forging, Paper(), DeskPad(), VerdictView()
        self._replay = button("Watch it signed", self.target.replay, "play")
        self._score = button("Score my attempt", lambda: forging.score(self.pad.recording.trace()), "verify", "primary")
        self.pad.inked.connect(self._show)
        advice = "Study the signature, imitate it on the pad, and see what the engine makes of it."
        self._result, self._pages = panel(column(self.verdict, None)), QStackedWidget()
        self._pages.addWidget(Blank("pen", "Can you fool it?", advice))
        self._pages.addWidget(self._result)
        clear, another = button("Clear", self.pad.clear, "again"), button("Another signature", self._next)
        bench = card((self.target, 1), (self.pad, 1), row(self._replay, another, None, clear, self._score))
        self.setLayout(row((bench, 1), card(self._pages, width=320), gap=WIDE))
        follow(self, self._show, forging, forging.activity)
        if not forging.target:
            forging.next_target()

    def _next(self) -> None:
        self.pad.clear()
        self._forging.next_target()

    def _show(self) -> None:
        target, verdict = self._forging.target, self._forging.verdict
        self.target.display(target.shown if target else None, f"The signature of {target.name}" if target else "")
        self._replay.setEnabled(isinstance(self.target.subject, Trace))
        self._score.setEnabled(bool(target and self.pad.recording.samples) and not self._forging.activity.running)
        self._pages.setCurrentIndex(int(verdict is not None))
        if verdict:
            self.verdict.display(verdict, verdict.outcome, RESULTS[verdict.outcome])
