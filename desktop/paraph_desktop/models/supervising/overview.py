"""How the work is going."""

from datetime import date, timedelta

from paraph.vault import Overview
from paraph_desktop.models.shift import Shift
from paraph_desktop.models.tasks import Activity
from paraph_desktop.models.view_model import ViewModel

PERIODS = (7, 30, 90, 1)  # days, today among them


class Monitor(ViewModel):
    def __init__(self, shift: Shift) -> None:
        self._vault = shift.vault
        self.activity = Activity(shift.tasks)
        self.days = PERIODS[0]
        self.overview: Overview | None = None

    def cover(self, days: int) -> None:
        self.days = days
        self.refresh()

    def refresh(self) -> None:
        def show(overview: Overview) -> None:
            self.overview = overview
            self.changed.emit()

        since = date.today() - timedelta(self.days - 1)
        self.activity.start("Counting", lambda _: self._vault.overview(since), show)
