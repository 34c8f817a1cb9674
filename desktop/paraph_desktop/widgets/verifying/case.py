"""A verification in full: the evidence, the verdict, and the clerk's decision."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt, QTimer
from PySide6.QtPrintSupport import QPrintDialog, QPrinter
from PySide6.QtWidgets import QApplication, QDialog, QWidget

from paraph.rules.overrides import may_become_specimen
from paraph.verdicts.verdict import Outcome
from paraph_desktop import report
from paraph_desktop.look.theme import WIDE
from paraph_desktop.models.verifying.case import Case
from paraph_desktop.models.wording import ADVICE, OUTCOMES, local_time
from paraph_desktop.widgets.dialogs import choose_target
from paraph_desktop.widgets.parts import button, card, column, entry, follow, label, row, rule, scrolling
from paraph_desktop.widgets.verifying.evidence import EvidenceView
from paraph_desktop.widgets.verifying.verdict import VerdictView

GLANCE_MILLISECONDS = 1000


class CaseView(QWidget):
    """In a queue, a second click could decide the next case unseen. So a case must be on show before it is decided."""

    def __init__(self, case: Case, *, is_queued: bool = False) -> None:
        super().__init__()
        self._case, self._is_queued, self._shown = case, is_queued, 0
        self._glance = QTimer(self, singleShot=True)
        self._glance.setInterval(max(GLANCE_MILLISECONDS, QApplication.doubleClickInterval()))
        self._glance.timeout.connect(self._offer_choices)
        self.evidence, self.verdict = EvidenceView(case), VerdictView()
        self._record, self._rights = label(look="small", wrap=True), label(look="small", wrap=True)
        self._note = entry("Note", "Note, such as “passport seen”")
        self._note.textEdited.connect(lambda text: setattr(case, "note", text))
        self._note.setAcceptDrops(False)
        self.setFocusProxy(self._note)
        self._choices = {
            Outcome.ACCEPT: button("Accept", lambda: case.decide(Outcome.ACCEPT), "tick"),
            Outcome.REJECT: button("Reject", lambda: case.decide(Outcome.REJECT), "close"),
        }
        self._reports = [
            button("Save report…", self._save, "save", "flat", keys="Ctrl+S"),
            button("Print…", self._print, "print", "flat", keys="Ctrl+P"),
        ]
        self._keep = button("Keep as a specimen", case.keep_as_specimen, "plus", "flat")
        side = card(
            (scrolling(column(self.verdict, self._record, row(self._keep, None), None, gap=WIDE)), 1),
            rule(),
            column(label("Your decision", "caption"), self._note, row(*self._choices.values()), self._rights),
            row(*self._reports),
            width=320,
        )
        self.setLayout(row((self.evidence, 1), side, gap=WIDE))
        follow(self, self._show, case, case.deciding, case.loading)

    def _show(self) -> None:
        case = self._case
        if not (record := case.verification):
            return
        advice = ADVICE[record.outcome]
        if record.decisions:
            advice = f"By {record.decided_by}. Paraph said: {OUTCOMES[record.verdict.outcome].lower()}."
        self.verdict.display(record.verdict, record.outcome, advice)
        lines = [f"Checked by {record.operator}, {local_time(record.time)}", record.file]
        lines += [" · ".join(filter(None, (record.reference, record.purpose)))]
        for decision in record.decisions:
            note = f": “{decision.note}”" if decision.note else ""
            lines.append(f"{OUTCOMES[decision.outcome]} by {decision.operator}, {local_time(decision.time)}{note}")
        self._record.setText("\n".join(filter(None, lines)))
        if self._note.text() != case.note:
            self._note.setText(case.note)
        self._note.setEnabled(any(map(case.may_decide, self._choices)))
        if self._is_queued and case.loading.running:
            self._glance.stop()
            self._shown = 0
            self._note.setFocus()  # where a key that is still held decides nothing
        elif self._is_queued and self._shown != record.id:
            self._shown = record.id
            self._glance.start()
        self._offer_choices()
        needs = "a note" if case.shift.is_supervisor else "a supervisor"
        self._rights.setText(f"{'Changing the decision' if record.decisions else 'Accepting it'} takes {needs}.")
        self._rights.setVisible(case.is_override(Outcome.ACCEPT))
        self._keep.setVisible(case.shift.is_supervisor and may_become_specimen(record))
        for each in self._reports:
            each.setEnabled(case.evidence is not None)

    def _offer_choices(self) -> None:
        is_seen = not self._is_queued or (bool(self._shown) and not self._glance.isActive())
        for outcome, choice in self._choices.items():
            choice.setEnabled(is_seen and self._case.may_decide(outcome))

    def _report(self) -> report.Report:
        case = self._case
        assert case.verification and case.evidence and case.comparison
        return report.Report(case.verification, case.evidence, case.comparison)

    def _save(self) -> None:
        case, made = self._case, self._report()

        def save(path: Path) -> None:
            export = partial(case.export, made.verification, "file", lambda: made.save(path))
            case.shift.tasks.run(
                lambda: report.REPORT.check(path), lambda _: export(f"The report is saved as {path.name}.")
            )

        choose_target(self, "Save the report", f"verification-{made.verification.id}.pdf", save)

    def _print(self) -> None:
        case, made, printer = self._case, self._report(), QPrinter(QPrinter.PrinterMode.HighResolution)
        dialog = QPrintDialog(printer, self)
        dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        dialog.accepted.connect(
            lambda: case.export(
                made.verification, "printer", lambda: made.print(printer), "The report is sent to print."
            )
        )
        QDialog.open(dialog)
