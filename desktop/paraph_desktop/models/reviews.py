"""The verifications that wait for a person."""

from paraph.vault import Verification
from paraph_desktop.models.case import Case
from paraph_desktop.models.events import Model
from paraph_desktop.models.shift import Shift
from paraph_desktop.models.tasks import Activity, Lane


class Reviews(Model):
    """`queue` is the oldest part of the `waiting` ones, with its writers' `names`. A decision brings up the next."""

    def __init__(self, shift: Shift) -> None:
        super().__init__()
        self._verifications, self._writers = shift.vault.verifications, shift.vault.writers
        self._activity = Activity(shift.tasks, Lane.RECORDS)
        self.case = Case(shift)
        self.queue: list[Verification] = []
        self.names: dict[str, str] = {}
        self.waiting = 0
        self.case.decided.connect(self._advance)
        shift.recorded.connect(self.refresh)
        self.refresh()

    def refresh(self) -> None:
        def read() -> tuple[list[Verification], dict[str, str], int]:
            queue = self._verifications.queue()
            return queue, self._writers.names(record.writer for record in queue), self._verifications.queue_length()

        def show(result: tuple[list[Verification], dict[str, str], int]) -> None:
            if result != (self.queue, self.names, self.waiting):
                self.queue, self.names, self.waiting = result
                self.changed.emit()

        self._activity.start("Reading", lambda _: read(), show)

    def _advance(self) -> None:
        assert self.case.verification
        decided = self.case.verification.id
        if any(record.id == decided for record in self.queue):
            self.queue = [record for record in self.queue if record.id != decided]
            later = [record for record in self.queue if record.id > decided]
            self.case.open(next(iter(later or self.queue), None))
            self.changed.emit()
