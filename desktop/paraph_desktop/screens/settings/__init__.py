"""Settings: this desk's own, the tablets, and the vault's."""

from collections.abc import Callable

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QStackedWidget, QWidget

from paraph_desktop.models.workspace import Workspace
from paraph_desktop.screens.frame import Header, lay_out
from paraph_desktop.screens.settings.desk import DeskPage
from paraph_desktop.screens.settings.operators import OperatorsPage
from paraph_desktop.screens.settings.tablets import TabletsPage
from paraph_desktop.screens.settings.vault import VaultPage
from paraph_desktop.widgets.parts import tabs


class SettingsScreen(QWidget):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._administration, self._pages = workspace.administration, QStackedWidget()
        makers: dict[str, Callable[[Workspace], QWidget]] = {"This desk": DeskPage, "Tablets": TabletsPage}
        if workspace.shift.is_supervisor:
            makers |= {"Operators": OperatorsPage, "Vault": VaultPage}
        made: dict[int, QWidget] = {}

        def turn(index: int) -> None:
            if index not in made:
                made[index] = [*makers.values()][index](workspace)
                self._pages.addWidget(made[index])
            self._pages.setCurrentWidget(made[index])

        rights = "" if workspace.shift.is_supervisor else " Operators, policy and backups are for supervisors."
        lay_out(
            self,
            Header("Settings", f"Changes apply at once.{rights}"),
            tabs("Settings", [*makers], turn),
            (self._pages, 1),
        )
        turn(0)

    def showEvent(self, event: QShowEvent) -> None:
        self._administration.refresh()
