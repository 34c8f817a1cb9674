"""The note and the two buttons with which a person decides."""

from PySide6.QtCore import QTimer, Signal
from PySide6.QtWidgets import QApplication, QFrame

from paraph.rules.overrides import is_unchecked
from paraph.verdicts.verdict import Outcome
from paraph_desktop.models.verifying.case import Case
from paraph_desktop.widgets.parts import button, column, entry, follow, label, row, shortcut

GLANCE_MILLISECONDS = 1000


def glance_milliseconds() -> int:
    return max(GLANCE_MILLISECONDS, QApplication.doubleClickInterval())


class DecisionPanel(QFrame):
    """In a queue, a second click or key could decide the next case unseen. So a case must first be on show.

    The queue's keys are plain letters, which a text box keeps to itself. `rested` asks for the focus to be taken away.
    """

    rested = Signal()

    def __init__(self, case: Case, *, is_queued: bool) -> None:
        super().__init__()
        self._case, self._is_queued, self._shown = case, is_queued, 0
        self._glance = QTimer(self, singleShot=True)
        self._glance.setInterval(glance_milliseconds())
        self._glance.timeout.connect(self._offer_choices)
        self._rights = label(look="small", wrap=True)
        self.note = entry("Note", "Note (N), and Enter to end it" if is_queued else "Note, such as “passport seen”")
        self.note.textEdited.connect(lambda text: setattr(case, "note", text))
        self.note.setAcceptDrops(False)
        self._choices = {
            Outcome.ACCEPT: button("Accept", lambda: case.decide(Outcome.ACCEPT), "tick", key="A" * is_queued),
            Outcome.REJECT: button("Reject", lambda: case.decide(Outcome.REJECT), "close", key="R" * is_queued),
        }
        if is_queued:
            shortcut(self.note, "N", self.note.setFocus)
            self.note.returnPressed.connect(self.rested)
        self.setLayout(column(label("Your decision", "caption"), self.note, row(*self._choices.values()), self._rights))
        follow(self, self._show, case, case.deciding, case.loading)

    def _show(self) -> None:
        case = self._case
        if not (record := case.record):
            return
        if self._is_queued and (case.loading.running or case.deciding.running):
            self.rested.emit()  # to where a key that is still held presses nothing
        if self.note.text() != case.note:
            self.note.setText(case.note)
        self.note.setEnabled(any(map(case.may_decide, self._choices)))
        if self._is_queued and case.loading.running:
            self._glance.stop()
            self._shown = 0
        elif self._is_queued and self._shown != record.id:
            self._shown = record.id
            self._glance.start()
        self._offer_choices()
        self._rights.setText(self._hindrance())
        self._rights.setVisible(bool(self._rights.text()))

    def _hindrance(self) -> str:
        case = self._case
        assert case.record
        if case.obstacle:
            return case.obstacle
        if case.is_own_work(Outcome.ACCEPT) and case.record.outcome is not Outcome.ACCEPT:
            return "You checked it, so someone else must accept it."
        if is_unchecked(case.record, Outcome.ACCEPT) and not case.record.decisions:
            return "No signature was checked, so accepting it takes a note."
        needs = "a note" if case.shift.is_supervisor else "a supervisor"
        deed = "Changing the decision" if case.record.decisions else "Accepting it"
        return f"{deed} takes {needs}." if case.is_override(Outcome.ACCEPT) else ""

    def _offer_choices(self) -> None:
        is_seen = not self._is_queued or (bool(self._shown) and not self._glance.isActive())
        for outcome, choice in self._choices.items():
            is_blind = self._is_queued and outcome is Outcome.ACCEPT and not self._case.file  # it failed to load
            choice.setEnabled(is_seen and not is_blind and self._case.may_decide(outcome))
