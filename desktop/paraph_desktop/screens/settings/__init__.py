"""Settings: this desk's own, the tablets, and the vault's."""

from collections.abc import Callable

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QWidget

from paraph_desktop.models.workspace import Workspace
from paraph_desktop.screens.frame import Header, lay_out, tabbed
from paraph_desktop.screens.settings.clearing import ClearingPage
from paraph_desktop.screens.settings.desk import DeskPage
from paraph_desktop.screens.settings.operators import OperatorsPage
from paraph_desktop.screens.settings.tablets import TabletsPage
from paraph_desktop.screens.settings.vault import VaultPage


class SettingsScreen(QWidget):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._administration = workspace.administration
        makers: dict[str, Callable[[Workspace], QWidget]] = {"This desk": DeskPage, "Tablets": TabletsPage}
        if workspace.shift.is_supervisor:
            makers |= {"Operators": OperatorsPage, "Documents": ClearingPage, "Vault": VaultPage}
        rights = "" if workspace.shift.is_supervisor else " Operators, limits, policy and backups are for supervisors."
        lay_out(self, Header("Settings", f"Changes apply at once.{rights}"), *tabbed("Settings", makers, workspace))

    def showEvent(self, event: QShowEvent) -> None:
        self._administration.refresh()
