"""Batch: many documents, signatures or customers at once."""

from collections.abc import Callable
from datetime import date, timedelta
from functools import partial

from PySide6.QtWidgets import QWidget

from paraph_desktop.models.workspace import Workspace
from paraph_desktop.screens.batch.capture_folder import FolderPage
from paraph_desktop.screens.batch.history import HistoryPage
from paraph_desktop.screens.batch.importing import ImportPage
from paraph_desktop.screens.batch.renewal import RenewalPage
from paraph_desktop.screens.batch.running import ListPage
from paraph_desktop.screens.frame import Header, lay_out, tabbed
from paraph_desktop.widgets.dialogs import Dialog, choose_target
from paraph_desktop.widgets.parts import Choice, button, field, label
from paraph_desktop.widgets.status import Working

DAYS_BACK = 31


class BatchScreen(QWidget):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._history = workspace.history
        makers: dict[str, Callable[[Workspace], QWidget]] = {
            "Run a batch": ListPage,
            "History": HistoryPage,
            "Enrol from a capture folder": FolderPage,
        }
        if workspace.shift.is_supervisor:
            makers |= {"Import customers": ImportPage, "Specimens to keep": RenewalPage}
        export = button("Export the day’s outcomes…", self._ask_day, "save")
        header = Header("Batch", "Many at once", export)
        lay_out(self, header, Working(self._history.exporting, may_cancel=False), *tabbed("Batch", makers, workspace))

    def _ask_day(self) -> None:
        days = [date.today() - timedelta(back) for back in range(DAYS_BACK)]
        day = Choice(
            "Day", [(f"{'Today' if one == days[0] else f'{one:%A}'}, {one.day} {one:%b %Y}", one) for one in days]
        )
        dialog = Dialog(self, "Export the day’s outcomes")
        go = button("Export…", dialog.accept, look="primary")
        advice = "One CSV file of all that was presented or decided that day. What is undecided is marked “waiting”."
        buttons = [None, button("Cancel", dialog.reject), go]
        dialog.lay_out(label(advice, "quiet", wrap=True), field(day), buttons=buttons, default=go)
        dialog.accepted.connect(lambda: self._export(day.value))
        dialog.fit()
        dialog.open()

    def _export(self, day: date) -> None:
        choose_target(self, "Export the outcomes", f"outcomes-{day}.csv", partial(self._history.export_outcomes, day))
