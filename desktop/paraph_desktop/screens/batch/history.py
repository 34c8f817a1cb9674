"""The batches that were run, and the items of one."""

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QWidget

from paraph.vault import BatchSummary
from paraph_desktop.look.theme import WIDE
from paraph_desktop.models.shift import Tone
from paraph_desktop.models.verifying.exhibits import Checked
from paraph_desktop.models.wording import TONES, drawn_on, last_word, local_time, money
from paraph_desktop.models.workspace import Workspace
from paraph_desktop.widgets.parts import card, column, follow
from paraph_desktop.widgets.status import Blank
from paraph_desktop.widgets.table import Column, RecordTable


class HistoryPage(QWidget):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._history = history = workspace.history
        self._batches: RecordTable[BatchSummary] = RecordTable(
            "Batches",
            [
                Column("Started", lambda one: local_time(one.started), 160),
                Column("Name", lambda one: one.name),
                Column("Operator", lambda one: one.operator, 120),
                Column("Items", lambda one: f"{one.rows:,}", 80, is_number=True),
                Column("Total", lambda one: money(one.total or None), 150, is_number=True),
                Column("State", lambda one: _state(one)[0], 200, lambda one: _state(one)[1]),
            ],
            Blank("batch", "No batch has been run yet", "Each will be listed here, whichever desk ran it."),
            key=lambda one: one.id,
        )
        self._batches.selected.connect(history.choose)
        self._batches.on_reaching_end(lambda: history.more() if history.has_more else None)
        self._items: RecordTable[Checked] = RecordTable(
            "Items of the batch",
            [
                Column("Account or customer", lambda one: drawn_on(one.particulars), 160),
                Column("Reference", lambda one: one.particulars.reference, 110),
                Column("Amount", lambda one: money(one.particulars.amount), 130, is_number=True),
                Column("Outcome", last_word, 190, lambda one: TONES[one.outcome]),
                Column("Why", lambda one: " ".join(one.reasons)),
            ],
            Blank("documents", "No items", ""),
            key=lambda one: one.id,
        )
        self._items.opened.connect(lambda record: workspace.examine(record.id))
        self._lower = card(self._items)
        self.setLayout(column((card(self._batches), 2), (self._lower, 3), gap=WIDE))
        follow(self, self._show, history)

    def showEvent(self, event: QShowEvent) -> None:
        self._history.refresh()

    def _show(self) -> None:
        history = self._history
        self._batches.fill(history.batches)
        self._batches.mark(lambda one: history.chosen is not None and one.id == history.chosen.id)
        self._items.fill(history.items)
        self._lower.setVisible(history.chosen is not None)


def _state(batch: BatchSummary) -> tuple[str, Tone]:
    if not batch.finished:
        return "Not finished", Tone.BAD
    return (f"{batch.waiting:,} in the queue", Tone.WARNING) if batch.waiting else ("All decided", Tone.GOOD)
