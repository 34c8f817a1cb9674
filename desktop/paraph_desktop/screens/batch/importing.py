"""Importing a bank's existing customers."""

from PySide6.QtWidgets import QWidget

from paraph.vault import Imported
from paraph_desktop.look.theme import WIDE
from paraph_desktop.models.shift import Tone
from paraph_desktop.models.workspace import Workspace
from paraph_desktop.widgets.dialogs import choose_file, choose_target
from paraph_desktop.widgets.parts import button, card, column, follow, row
from paraph_desktop.widgets.status import Blank, Note, Working
from paraph_desktop.widgets.table import Column, RecordTable

ADVICE = (
    "Open a CSV file with the columns writer and file, and if you like name, account and group. A file may be a card "
    "of several specimens. An import that was stopped goes on where it was."
)


class ImportPage(QWidget):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._import = customers = workspace.customers
        self._table: RecordTable[Imported] = RecordTable(
            "Refused rows",
            [
                Column("Line", lambda done: str(done.customer.line), 70),
                Column("Customer", lambda done: done.customer.number, 150),
                Column("Why", lambda done: str(done.result), tone=lambda _: Tone.BAD),
            ],
            Blank("enrol", "", ""),
        )
        self._open = button(
            "Open a list…",
            lambda: choose_file(self, "Import customers", customers.run, "CSV (*.csv)"),
            "folder",
            "primary",
            "Ctrl+O",
        )
        self._resume, self._totals = button("Resume", customers.resume, "play"), Note()
        self._save = button(
            "Save the result…", lambda: choose_target(self, "Save the result", "imported.csv", customers.save), "save"
        )
        top, working = row(self._open, self._resume, self._save, None), Working(customers.activity, verb="Stop")
        self.setLayout(column(top, working, self._totals, (card(self._table), 1), gap=WIDE))
        follow(self, self._show, customers, customers.activity)

    def _show(self) -> None:
        customers, is_running = self._import, self._import.activity.running
        self._table.fill(customers.refused)
        if customers.results:
            self._table.blank.say("No row was refused", "The saved result has each writer’s warnings.")
        else:
            self._table.blank.say("Enrol the bank’s existing customers", ADVICE)
        self._open.setEnabled(not is_running)
        self._resume.setVisible(bool(customers.path) and not is_running and not customers.is_complete)
        self._save.setEnabled(bool(customers.results) and not is_running)
        state = "Running" if is_running else "Finished" if customers.is_complete else "Stopped"
        tone = Tone.WARNING if customers.totals.refused else Tone.GOOD if customers.is_complete else Tone.PLAIN
        self._totals.say(f"{state}. {customers.totals}" if customers.path else "", tone)
