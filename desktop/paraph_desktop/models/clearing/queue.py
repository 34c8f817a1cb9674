"""Working through all that waits for a person. The desk holds the item that is open, and no other."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import UTC, datetime
from typing import Any

from paraph.vault import Document, QueueItem, Verification
from paraph_desktop.models.clearing.rechecking import Rechecking
from paraph_desktop.models.clearing.sorting import LARGEST_FIRST, Queued, Sieve
from paraph_desktop.models.shift import Shift, Tone
from paraph_desktop.models.tasks import Activity, Lane
from paraph_desktop.models.verifying.case import Case
from paraph_desktop.models.verifying.exhibits import Checked
from paraph_desktop.models.view_model import ViewModel


class QueueDesk(ViewModel):
    """`rows` are those of the `waiting` ones that pass the `sieve`. They are read only while the queue is in sight.

    Taking and releasing share the lane in which a case loads, so they keep their order. A case counts as loading
    while the next is being taken, and cannot be decided then.
    """

    def __init__(self, shift: Shift) -> None:
        self._shift, self._queue = shift, shift.vault.queue
        self.reading = Activity(shift.tasks)
        self.case = Case(shift)
        self.rechecking = Rechecking(self.case)
        self.sieve = Sieve()
        self.rows: list[Queued] = []
        self.waiting = 0
        self._is_in_sight = self._may_hold = self._goes_on = False
        self._position = 0
        self.case.decided.connect(self._advance)
        self.rechecking.replaced.connect(self._show_successor)
        shift.recorded.connect(self.refresh)
        self.refresh()

    def enter(self) -> None:
        self._is_in_sight = True
        self.refresh()

    def leave(self) -> None:
        self._is_in_sight = False
        self.close()

    def sift(self, **choices: Any) -> None:
        self.sieve = replace(self.sieve, **choices)
        self.refresh()
        self.changed.emit()

    def sort(self, order: str) -> None:
        """The same order again turns it round."""
        is_same = order == self.sieve.order
        self.sift(order=order, is_descending=not self.sieve.is_descending if is_same else order in LARGEST_FIRST)

    def start(self) -> None:
        self._take([row.id for row in self.rows], "Each of these is decided, or open at another desk.")

    def open(self, row: Queued) -> None:
        self._take([row.id], "That one is decided, or open at another desk.")

    def skip(self) -> None:
        """On to the next in the shown order. After the last comes the first."""
        if record := self.case.record:
            self._note_position(record)
            others = [row.id for row in self.rows if row.id != record.id]
            self._take([*others[self._position :], *others[: self._position]], "")

    def examine(self, id_: int, *, goes_on: bool = False) -> None:
        """Any record, waiting or not. A signature that is on a document leads to that."""

        def find() -> tuple[Checked, bool]:
            record = self._queue.get(id_)
            if isinstance(record, Verification) and record.document:
                record = self._queue.get(record.document)
                while isinstance(record, Document) and record.replaced_by > record.id:
                    record = self._queue.get(record.replaced_by)
            return record, self._queue.take([record.id]) is not None

        def show(found: tuple[Checked, bool]) -> None:
            record, is_taken = found
            self._goes_on = goes_on
            self.case.open(record)
            self.case.is_held_elsewhere = not is_taken

        self._may_hold = True
        self.case.loading.start("Opening", lambda _: find(), show)

    def close(self) -> None:
        self.case.close()
        if self._may_hold:
            self._may_hold = False
            self._shift.tasks.run(self._queue.release, lane=Lane.COUNTER)

    def hold_on(self) -> None:
        """Call this well within the time for which the vault holds an item."""
        record = self.case.record

        def show(item: QueueItem | None) -> None:
            if record and self.case.record and self.case.record.id == record.id:
                self.case.is_held_elsewhere = item is None
                self.case.refresh()

        if record and record.is_waiting and not self.case.loading.running:
            self._shift.tasks.run(lambda: self._queue.take([record.id]), show, lane=Lane.COUNTER)

    def refresh(self) -> None:
        sieve, is_in_sight = self.sieve, self._is_in_sight

        def read() -> tuple[list[Queued], int]:
            if not is_in_sight:
                return [], self._queue.length()
            items, now = self._queue.items(), datetime.now(UTC)
            names = self._shift.vault.writers.names({item.record.particulars.writer for item in items} - {""})
            rows = (Queued.at(now, i.record, names.get(i.record.particulars.writer, ""), i.holder or "") for i in items)
            return sieve.apply(rows), len(items)

        def show(result: tuple[list[Queued], int]) -> None:
            if result != (self.rows, self.waiting):
                self.rows, self.waiting = result
                self.changed.emit()

        self.reading.start("Reading", lambda _: read(), show)

    def _take(self, wanted: Sequence[int], if_none: str) -> None:
        def show(item: QueueItem | None) -> None:
            self._goes_on = True
            self.case.open(item.record if item else None)
            if item:
                self._note_position(item.record)
                return
            self.refresh()
            if if_none:
                self._shift.noticed.emit(if_none, Tone.PLAIN)

        self._may_hold = True
        self.case.loading.start("Opening", lambda _: self._queue.take(wanted), show)

    def _note_position(self, record: Checked) -> None:
        """A record that has left the queue keeps the position that it had."""
        self._position = next((n for n, row in enumerate(self.rows) if row.id == record.id), self._position)

    def _advance(self) -> None:
        if self._goes_on:
            self.skip()

    def _show_successor(self, document: Document) -> None:
        self.examine(document.id, goes_on=self._goes_on)
