"""Listening for tablets, pairing them and revoking them."""

from PySide6.QtWidgets import QCheckBox

from paraph.link import Tablet
from paraph_desktop.look.theme import WIDE
from paraph_desktop.models.shift import Tone
from paraph_desktop.models.wording import local_time
from paraph_desktop.models.workspace import Workspace
from paraph_desktop.screens.settings.page import SettingsPage, setting
from paraph_desktop.widgets.codes import code
from paraph_desktop.widgets.dialogs import confirm
from paraph_desktop.widgets.parts import button, column, follow, label, panel, row
from paraph_desktop.widgets.status import Blank
from paraph_desktop.widgets.table import Column, RecordTable


class TabletsPage(SettingsPage):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._shift = workspace.shift
        self._tablets = tablets = workspace.tablets
        self._chosen: Tablet | None = None
        self._listen = QCheckBox("Listen for tablets")
        self._listen.setAccessibleName(self._listen.text())
        self._listen.clicked.connect(lambda on: tablets.listen(on))
        self._pair = button("Pair a tablet", tablets.pair, "plus", "primary")
        self._address, self._code = code("", "Desk’s address"), code("", "Pairing code")
        steps = "On the tablet open Operator, then Desk link, and type these. The code lasts five minutes."
        codes = (self._address, self._code)
        titled = [(column(label(each.accessibleDescription(), "caption"), (each, 1), gap=4), 1) for each in codes]
        cancel = row(None, button("Cancel pairing", tablets.cancel_pairing))
        self._invitation = panel(column(label(steps, wrap=True), row(*titled), cancel))
        self._table: RecordTable[Tablet] = RecordTable(
            "Paired tablets",
            [
                Column("Tablet", lambda tablet: tablet.name),
                Column("State", self._state, tone=lambda tablet: Tone.GOOD if tablet.online else Tone.PLAIN),
                Column("Paired", lambda tablet: local_time(tablet.paired_at), 170),
            ],
            Blank("tablet", "", ""),
        )
        self._table.setFixedHeight(170)
        self._use = button("Use at this counter", self._choose)
        self._revoke = button("Revoke…", self._confirm_revoke, look="danger")
        self._table.selected.connect(lambda _: self._enable())
        advice = "While this is off, the desk opens no network port. It stops listening while it is locked."
        self.list_out(
            setting("Tablet link", advice, self._listen, None, self._pair),
            column(self._invitation, self._table, row(None, self._use, self._revoke), gap=WIDE),
        )
        follow(self, self._show, tablets)

    def _state(self, tablet: Tablet) -> str:
        state = "Connected" if tablet.online else "Not connected"
        return f"{state}, used here" if tablet == self._tablets.chosen else state

    def _show(self) -> None:
        tablets = self._tablets
        self._listen.setChecked(bool(tablets.addresses))
        self._pair.setEnabled(bool(tablets.addresses))
        self._invitation.setVisible(tablets.invitation is not None)
        self._address.setText("\n".join(tablets.addresses))
        self._code.setText(tablets.invitation.code if tablets.invitation else "")
        first = "Pair" if tablets.addresses else "Turn on listening, then pair"
        self._table.blank.say("No tablet is paired", f"{first} the tablet at this counter.")
        if tablets.chosen != self._chosen:  # the rows say which it is, even those of tablets that have not changed
            self._chosen = tablets.chosen
            self._table.fill([])
        self._table.fill(tablets.paired)
        self._enable()

    def _enable(self) -> None:
        for each in (self._use, self._revoke):
            each.setEnabled(self._table.current is not None)

    def _choose(self) -> None:
        if tablet := self._table.current:
            self._shift.preferences.set(tablet=tablet.id)
            self._show()

    def _confirm_revoke(self) -> None:
        if tablet := self._table.current:
            confirm(
                self,
                f"Revoke {tablet.name}?",
                "It is refused at once, and must be paired again to be used.",
                "Revoke the tablet",
                lambda: self._tablets.revoke(tablet),
            )
