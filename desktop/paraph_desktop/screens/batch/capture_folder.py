"""Enrolling the writers of a tablet's capture folder."""

from PySide6.QtWidgets import QWidget

from paraph.vault import WANTED_SPECIMENS
from paraph_desktop.look.theme import WIDE
from paraph_desktop.models.shift import Tone
from paraph_desktop.models.workspace import Workspace
from paraph_desktop.models.writers.capture_folder import Captured
from paraph_desktop.widgets.dialogs import choose_file, choose_folder
from paraph_desktop.widgets.parts import button, card, column, follow, row
from paraph_desktop.widgets.status import Blank, Note, Working
from paraph_desktop.widgets.table import Column, RecordTable

FOLDER_ADVICE = (
    "The tablet app collects signatures in a folder. Import that folder or its zip once, or watch it, and "
    f"each writer is enrolled when their {WANTED_SPECIMENS} signatures are there."
)


class FolderPage(QWidget):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._folder = folder = workspace.capture_folder
        self._table: RecordTable[Captured] = RecordTable(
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
