"""The verifications that wait for a person."""

from paraph.vault import Verification
from paraph_desktop.models.case import Case
from paraph_desktop.models.events import Model
from paraph_desktop.models.shift import Shift
from paraph_desktop.models.tasks import Activity, Lane


class Reviews(Model):
    """`queue` is the oldest part of the `waiting` ones. A decision brings up the next."""

    def __init__(self, shift: Shift) -> None:
        super().__init__()
        self._verifications = shift.vault.verifications
        self._activity = Activity(shift.tasks, Lane.RECORDS)
        self.case = Case(shift)
        self.queue: list[Verification] = []
        self.waiting = 0
        self.case.decided.connect(self._advance)
        shift.recorded.connect(self.refresh)
        self.refresh()

    def refresh(self) -> None:
        def show(result: tuple[list[Verification], int]) -> None:
            if result != (self.queue, self.waiting):
                self.queue, self.waiting = result
                self.changed.emit()

        read = self._verifications
        self._activity.start("Reading", lambda _: (read.queue(), read.queue_length()), show)

    def _advance(self) -> None:
        assert self.case.verification
        decided = self.case.verification.id
        if any(record.id == decided for record in self.queue):
            self.queue = [record for record in self.queue if record.id != decided]
            later = [record for record in self.queue if record.id > decided]
            self.case.open(next(iter(later or self.queue), None))
            self.changed.emit()
