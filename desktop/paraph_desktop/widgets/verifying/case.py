"""A verification or a document in full: the evidence, the verdict, and the clerk's decision."""

from dataclasses import replace
from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtPrintSupport import QPrintDialog, QPrinter
from PySide6.QtWidgets import QDialog, QWidget

from paraph.rules.overrides import may_become_specimen
from paraph.signatures import Trace
from paraph.vault import Document
from paraph_desktop import report
from paraph_desktop.look.theme import WIDE
from paraph_desktop.models.verifying.case import Case
from paraph_desktop.models.wording import ADVICE, DOCUMENT_ADVICE, OUTCOMES, local_time, own_outcome
from paraph_desktop.widgets.clearing.document import FindingsView, MandateTerms, PagesView
from paraph_desktop.widgets.dialogs import choose_target
from paraph_desktop.widgets.parts import button, card, column, follow, label, row, rule, scrolling
from paraph_desktop.widgets.verifying.decision import DecisionPanel
from paraph_desktop.widgets.verifying.evidence import EvidenceView
from paraph_desktop.widgets.verifying.verdict import VerdictView


class CaseView(QWidget):
    """One that `is_queued` is worked with single keys, so it keeps the focus out of the note."""

    def __init__(self, case: Case, *, is_queued: bool = False) -> None:
        super().__init__()
        self._case, self._findings, self._terms = case, FindingsView(case), MandateTerms()
        self.pages, self.evidence = PagesView(case, has_keys=is_queued), EvidenceView(case, has_keys=is_queued)
        self.verdict, self.decision = VerdictView(self._findings), DecisionPanel(case, is_queued=is_queued)
        self._record = label(look="small", wrap=True)
        if is_queued:
            self.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
            self.decision.rested.connect(self.setFocus)
        else:
            self.setFocusProxy(self.decision.note)
        self._reports = [
            button("Save report…", self._save, "save", "flat", keys="Ctrl+S"),
            button("Print…", self._print, "print", "flat", keys="Ctrl+P"),
        ]
        self._keep = button("Keep as a specimen", case.keep_as_specimen, "plus", "flat")
        side = card(
            (scrolling(column(self.verdict, self._terms, self._record, row(self._keep, None), None, gap=WIDE)), 1),
            rule(),
            self.decision,
            row(*self._reports),
            width=320,
        )
        self._stage = column((self.pages, 2), (self.evidence, 3), gap=12)
        self.setLayout(row((self._stage, 1), side, gap=WIDE))
        self.pages.resized.connect(self._show)
        follow(self, self._show, case)

    def _show(self) -> None:
        case = self._case
        if not (record := case.record):
            return
        is_document = isinstance(record, Document)
        self.pages.setVisible(is_document)
        self._findings.setVisible(is_document)
        self._terms.display(case.file.view if case.file else None)
        is_page_alone = bool(is_document and case.file and (self.pages.is_enlarged or not case.evidence))
        self.evidence.setVisible(not is_page_alone)
        self.pages.spread(is_page_alone)
        self._stage.setStretchFactor(self.evidence, 6 if isinstance(case.query, Trace) else 3)  # its curves need room
        advice = (DOCUMENT_ADVICE if is_document else ADVICE)[record.outcome]
        if record.decisions:
            advice = f"By {record.decided_by}. Paraph said: {OUTCOMES[own_outcome(record)].lower()}."
        checked = case.verification or (case.evidence.verification if case.evidence else None)
        self.verdict.display(checked.verdict if checked else None, record.outcome, advice)
        lines = [f"Checked by {record.operator}, {local_time(record.time)}", record.file]
        lines += [" · ".join(filter(None, (record.particulars.reference, record.particulars.purpose)))]
        for decision in record.decisions:
            note = f": “{decision.note}”" if decision.note else ""
            lines.append(f"{OUTCOMES[decision.outcome]} by {decision.operator}, {local_time(decision.time)}{note}")
        self._record.setText("\n".join(filter(None, lines)))
        self._keep.setVisible(case.shift.is_supervisor and not is_document and may_become_specimen(record))
        for each in self._reports:
            each.setEnabled(case.file is not None)

    def _report(self) -> report.Report:
        assert self._case.file and self._case.record
        return report.Report(replace(self._case.file, record=self._case.record))

    def _save(self) -> None:
        case, made = self._case, self._report()

        def save(path: Path) -> None:
            export = partial(case.export, made.file, "file", lambda: made.save(path))
            case.shift.tasks.run(
                lambda: report.REPORT.check(path), lambda _: export(f"The report is saved as {path.name}.")
            )

        name = f"{'document' if case.document else 'verification'}-{made.file.record.id}.pdf"
        choose_target(self, "Save the report", name, save)

    def _print(self) -> None:
        case, made, printer = self._case, self._report(), QPrinter(QPrinter.PrinterMode.HighResolution)
        dialog = QPrintDialog(printer, self)
        dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        dialog.accepted.connect(
            lambda: case.export(made.file, "printer", lambda: made.print(printer), "The report is sent to print.")
        )
        QDialog.open(dialog)
