"""Who may use the vault."""

from collections.abc import Callable
from functools import partial

from PySide6.QtWidgets import QLineEdit

from paraph.vault import Operator, Role
from paraph_desktop.look.theme import GAP
from paraph_desktop.models.station import confirmed_password
from paraph_desktop.models.workspace import Workspace
from paraph_desktop.screens.settings.page import SettingsPage, new_password, setting
from paraph_desktop.widgets.dialogs import Form
from paraph_desktop.widgets.parts import Choice, button, column, entry, follow, row
from paraph_desktop.widgets.status import Blank
from paraph_desktop.widgets.table import Column, RecordTable

ROLES = [(role.capitalize(), role) for role in (Role.CLERK, Role.SUPERVISOR)]


class OperatorsPage(SettingsPage):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._shift, self._administration = workspace.shift, workspace.administration
        self._operators = workspace.shift.vault.operators
        columns: list[Column[Operator]] = [
            Column("Name", lambda o: o.name),
            Column("Role", lambda o: o.role.capitalize()),
        ]
        self._table = RecordTable("Operators", columns, Blank("writers", "Reading…", ""))
        self._table.setFixedHeight(280)
        self._actions = [
            button("Change role…", self._change_role),
            button("Reset password…", self._reset),
            button("Remove…", self._remove, look="danger"),
        ]
        self._table.selected.connect(lambda _: self._enable())
        advice = "Clerks enrol, verify and decide reviews. Supervisors also override, erase and change settings."
        self.list_out(
            setting("Operators", advice, None, button("Add an operator…", self._add, "plus", "primary")),
            column(self._table, row(None, *self._actions), gap=GAP),
        )
        follow(self, self._show, self._administration)

    def _show(self) -> None:
        self._table.fill(self._administration.setup.operators if self._administration.setup else [])
        self._enable()

    def _enable(self) -> None:
        """One's own role and password are for another supervisor to change."""
        for each in self._actions:
            each.setEnabled(self._table.current not in (None, self._shift.operator))

    def _ask(
        self, title: str, message: str, fields: list[QLineEdit | Choice], verb: str, work: Callable[..., None]
    ) -> None:
        Form(
            self,
            self._shift,
            title,
            message,
            fields=fields,
            verb=verb,
            work=work,
            done=lambda _: self._administration.refresh(),
            is_grave=not fields,
        )

    def _add(self) -> None:
        def add(name: str, role: Role, password: str, again: str) -> None:
            self._operators.add(name, confirmed_password(password, again), role)

        self._ask("Add an operator", "", [entry("Name"), Choice("Role", ROLES), *new_password()], "Add", add)

    def _change_role(self) -> None:
        if operator := self._table.current:
            role = Choice("Role", ROLES)
            role.select(operator.role)
            self._ask(
                f"The role of {operator.name}", "", [role], "Save", partial(self._operators.set_role, operator.name)
            )

    def _reset(self) -> None:
        if operator := self._table.current:

            def reset(password: str, again: str) -> None:
                self._operators.reset_password(operator.name, confirmed_password(password, again))

            self._ask(f"A new password for {operator.name}", "", new_password(), "Reset", reset)

    def _remove(self) -> None:
        if operator := self._table.current:
            message = "Their access ends at once. Afterwards, renew the key under Vault."
            self._ask(f"Remove {operator.name}?", message, [], "Remove", lambda: self._operators.remove(operator.name))
