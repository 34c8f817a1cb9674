"""Running a batch, and its results as they come."""

from pathlib import Path

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QWidget

from paraph.errors import ParaphError
from paraph.vault import BatchResult, Particulars
from paraph.verdicts.verdict import Outcome
from paraph_desktop.look.theme import TIGHT, WIDE
from paraph_desktop.models.shift import Tone
from paraph_desktop.models.wording import OUTCOMES, TONES, drawn_on, money
from paraph_desktop.models.workspace import Workspace
from paraph_desktop.widgets.dialogs import Form, choose_file, choose_target
from paraph_desktop.widgets.parts import Line, button, card, column, entry, follow, row
from paraph_desktop.widgets.status import Blank, Working
from paraph_desktop.widgets.table import Column, RecordTable

LIST_ADVICE = (
    "Open an X9.37 clearing file, or scan a stack of cheques. Or open a CSV file with the columns account, amount and "
    "file, or writer and file. A batch that was interrupted goes on where it stopped."
)
FEEDER_ADVICE = "Each sheet is one document. Without an account, each waits in the queue until a clerk assigns it."
KINDS = "Lists and clearing files (*.csv *.x937 *.x9 *.icl *.dat)"


class ListPage(QWidget):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self._batch = batch = workspace.batch
        self._table: RecordTable[BatchResult] = RecordTable(
            "Results",
            [
                Column("Line", lambda done: str(done.row.line), 60),
                Column("Account or customer", lambda done: drawn_on(_particulars(done)), 150),
                Column("Item", _item, 180),
                Column("Amount", lambda done: money(_particulars(done).amount), 110, is_number=True),
                Column("Outcome", lambda done: _outcome(done)[0], 150, lambda done: _outcome(done)[1]),
                Column("Why", _why),
            ],
            Blank("batch", "Check many at once", LIST_ADVICE),
        )
        self._table.opened.connect(self._examine)
        self._open = button(
            "Open a list…",
            lambda: choose_file(self, "Open a list", batch.run, KINDS),
            "folder",
            "primary",
            "Ctrl+O",
        )
        self._ways = [self._open, button("Scan a stack…", self._scan, "scan", keys="F2")]
        if bank := workspace.demo.bank if workspace.demo else None:
            self._ways.append(button("Try a day’s file", lambda: batch.try_sample(bank.clearing_file), "sample"))
        self._resume = button("Resume", batch.resume, "play")
        self._save = button(
            "Save results…", lambda: choose_target(self, "Save the results", "results.csv", batch.save), "save"
        )
        self._tally = Line(look="quiet")
        top = row(*self._ways, self._resume, None, self._save)
        self.setLayout(
            column(top, Working(batch.activity), (card(self._tally, (self._table, 1), gap=TIGHT), 1), gap=WIDE)
        )
        follow(self, self._show, batch, batch.activity)

    def showEvent(self, event: QShowEvent) -> None:
        self._batch.refresh()

    def _examine(self, done: BatchResult) -> None:
        if record := done.queued if isinstance(done.result, ParaphError) else done.result:
            self._workspace.examine(record.id)

    def _scan(self) -> None:
        account = entry("Account", "If it is the same for all (optional)")
        shift, scan = self._workspace.shift, self._batch.scan
        Form(self, shift, "Scan a stack", FEEDER_ADVICE, fields=[account], verb="Scan", work=str.strip, done=scan)

    def _show(self) -> None:
        batch, is_running = self._batch, self._batch.activity.running
        self._table.fill(batch.results)
        for way in self._ways:
            way.setEnabled(not is_running)
        self._resume.setVisible(bool(batch.name) and not is_running and not batch.is_complete)
        self._save.setEnabled(bool(batch.results) and not is_running)
        counts = [f"{OUTCOMES[outcome]}: {batch.tally[outcome]:,}" for outcome in Outcome]
        state = "Running" if is_running else "Finished" if batch.is_complete else "Stopped"
        if batch.name and not batch.results and not is_running:
            state, counts = f"Resume goes through {batch.name} again, and keeps the verdicts it has", []
        else:
            counts.append(f"Errors: {batch.tally[None]:,}")
        self._tally.setText("  ·  ".join([f"  {state}", *counts]) if batch.name else "")
        self._tally.setVisible(bool(batch.name))


def _outcome(done: BatchResult) -> tuple[str, Tone]:
    if isinstance(done.result, ParaphError):
        return "Not checked", Tone.PLAIN
    return OUTCOMES[done.result.outcome], TONES[done.result.outcome]


def _item(done: BatchResult) -> str:
    """A cheque of a clearing file has no file of its own."""
    return f"Serial {done.row.reference}" if done.row.image and done.row.reference else Path(done.row.file).name


def _why(done: BatchResult) -> str:
    return str(done.result) if isinstance(done.result, ParaphError) else " ".join(done.result.reasons)


def _particulars(done: BatchResult) -> Particulars:
    """A clerk may have assigned it since."""
    return done.row.particulars if isinstance(done.result, ParaphError) else done.result.particulars
