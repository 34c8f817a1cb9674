"""The verifications that wait for a person."""

from dataclasses import dataclass

from paraph.vault import Verification
from paraph_desktop.models.shift import Shift
from paraph_desktop.models.tasks import Activity, Lane
from paraph_desktop.models.verifying.case import Case
from paraph_desktop.models.view_model import ViewModel


@dataclass(frozen=True)
class Queued:
    verification: Verification
    name: str


class Reviews(ViewModel):
    """`queue` is the oldest part of the `waiting` ones. A decision brings up the next."""

    def __init__(self, shift: Shift) -> None:
        self._verifications, self._writers = shift.vault.verifications, shift.vault.writers
        self._activity = Activity(shift.tasks, Lane.RECORDS)
        self.case = Case(shift)
        self.queue: list[Queued] = []
        self.waiting = 0
        self.case.decided.connect(self._advance)
        shift.recorded.connect(self.refresh)
        self.refresh()

    def open(self, queued: Queued | None) -> None:
        self.case.open(queued.verification if queued else None)

    def refresh(self) -> None:
        def read() -> tuple[list[Queued], int]:
            records = self._verifications.queue()
            names = self._writers.names(record.writer for record in records)
            queue = [Queued(record, names.get(record.writer, "")) for record in records]
            return queue, self._verifications.queue_length()

        def show(result: tuple[list[Queued], int]) -> None:
            if result != (self.queue, self.waiting):
                self.queue, self.waiting = result
                self.changed.emit()

        self._activity.start("Reading", lambda _: read(), show)

    def _advance(self) -> None:
        assert self.case.verification
        decided = self.case.verification.id
        others = [queued for queued in self.queue if queued.verification.id != decided]
        if len(others) < len(self.queue):
            self.queue = others
            later = [queued for queued in others if queued.verification.id > decided]
            self.open(next(iter(later or others), None))
            self.changed.emit()
