"""Batch: verify a list of files, or enrol the writers of a capture folder."""

from pathlib import Path

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QStackedWidget, QWidget

from paraph.vault import WANTED_SPECIMENS, BatchResult, Verification
from paraph.verdicts.verdict import Outcome
from paraph_desktop.look.theme import WIDE
from paraph_desktop.models.shift import Tone
from paraph_desktop.models.wording import OUTCOMES, TONES
from paraph_desktop.models.workspace import Workspace
from paraph_desktop.models.writers.capture_folder import CaptureFolder, Imported
from paraph_desktop.screens.frame import Header, lay_out
from paraph_desktop.widgets.dialogs import choose_file, choose_folder, choose_target
from paraph_desktop.widgets.parts import Line, button, card, column, follow, row, tabs
from paraph_desktop.widgets.status import Blank, Note, Working
from paraph_desktop.widgets.table import Column, RecordTable

LIST_ADVICE = (
    "Open a CSV file with the columns writer and file, and if you like reference and purpose. "
    "A list that was interrupted goes on where it stopped."
)
FOLDER_ADVICE = (
    "The tablet app collects signatures in a folder. Import that folder or its zip once, or watch it, and "
    f"each writer is enrolled when their {WANTED_SPECIMENS} signatures are there."
)


class BatchScreen(QWidget):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        pages = QStackedWidget()
        pages.addWidget(ListPage(workspace))
        pages.addWidget(FolderPage(workspace.capture_folder))
        choice = tabs("Kind of batch", ["Verify a list", "Enrol from a capture folder"], pages.setCurrentIndex)
        lay_out(self, Header("Batch", "Many signatures at once"), choice, (pages, 1))


class ListPage(QWidget):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._batch = batch = workspace.batch
        self._table: RecordTable[BatchResult] = RecordTable(
            "Results",
            [
                Column("Line", lambda done: str(done.row.line), 60),
                Column("Customer", lambda done: done.row.writer, 130),
                Column("File", lambda done: Path(done.row.file).name, 200),
                Column("Outcome", lambda done: _outcome(done)[0], 160, lambda done: _outcome(done)[1]),
                Column("Why", _why),
            ],
            Blank("batch", "Verify many files at once", LIST_ADVICE),
        )
        self._table.opened.connect(
            lambda done: workspace.examine(done.result) if isinstance(done.result, Verification) else None
        )
        self._open = button(
            "Open a list…",
            lambda: choose_file(self, "Open a list", batch.run, "CSV (*.csv)"),
            "folder",
            "primary",
            "Ctrl+O",
        )
        self._resume = button("Resume", batch.resume, "play")
        self._save = button(
            "Save results…", lambda: choose_target(self, "Save the results", "results.csv", batch.save), "save"
        )
        self._tally = Line(look="quiet")
        top = row(self._open, self._resume, self._save, (self._tally, 1))
        self.setLayout(column(top, Working(batch.activity), (card(self._table), 1), gap=WIDE))
        follow(self, self._show, batch, batch.activity)

    def showEvent(self, event: QShowEvent) -> None:
        self._batch.refresh()

    def _show(self) -> None:
        batch, is_running = self._batch, self._batch.activity.running
        self._table.fill(batch.results)
        self._open.setEnabled(not is_running)
        self._resume.setVisible(bool(batch.path) and not is_running and not batch.is_complete)
        self._save.setEnabled(bool(batch.results) and not is_running)
        counts = [f"{OUTCOMES[outcome]}: {batch.tally[outcome]:,}" for outcome in Outcome]
        state = "Running" if is_running else "Finished" if batch.is_complete else "Stopped"
        if batch.path and not batch.results and not is_running:
            state, counts = f"Resume goes through {batch.path.name} again, and keeps the verdicts it has", []
        else:
            counts.append(f"Errors: {batch.tally[None]:,}")
        self._tally.setText("  ·  ".join([f"  {state}", *counts]) if batch.path else "")


class FolderPage(QWidget):
    def __init__(self, folder: CaptureFolder) -> None:
        super().__init__()
        self._folder = folder
        self._table: RecordTable[Imported] = RecordTable(
            "Writers of the capture folder",
            [
                Column("Customer", lambda each: each.writer, 180),
                Column("Result", lambda each: each.result, 160, lambda each: each.tone),
                Column("Remark", lambda each: each.remark),
            ],
            Blank("tablet", "Enrol from the tablet’s folder", FOLDER_ADVICE),
        )
        self._watching = Note(button("Stop watching", lambda: folder.watch(None)))
        self._imports = [
            button("Import a folder…", lambda: choose_folder(self, "Import", folder.bring_in), "folder", "primary"),
            button("Import a zip…", lambda: choose_file(self, "Import", folder.bring_in, "Zip (*.zip)")),
        ]
        ways = row(*self._imports, button("Watch a folder…", lambda: choose_folder(self, "Watch", folder.watch)), None)
        self.setLayout(column(ways, self._watching, Working(folder.importing), (card(self._table), 1), gap=WIDE))
        follow(self, self._show, folder, folder.importing)

    def _show(self) -> None:
        folder = self._folder
        self._table.fill(list(folder.imported.values()))
        for each in self._imports:
            each.setEnabled(not folder.importing.running)
        watching = f"Watching {folder.watched}. {folder.problem}" if folder.watched else ""
        self._watching.say(watching, Tone.WARNING if folder.problem else Tone.PLAIN)


def _outcome(done: BatchResult) -> tuple[str, Tone]:
    if isinstance(done.result, Verification):
        return OUTCOMES[done.result.outcome], TONES[done.result.outcome]
    return "Not checked", Tone.PLAIN


def _why(done: BatchResult) -> str:
    return " ".join(done.result.reasons) if isinstance(done.result, Verification) else str(done.result)
