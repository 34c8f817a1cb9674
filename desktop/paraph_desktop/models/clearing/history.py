"""The batches that were run, and a day's outcomes."""

from collections import Counter
from datetime import date
from pathlib import Path

from paraph.vault import BatchSummary
from paraph.vault.results import WAITING
from paraph.verdicts.verdict import Outcome
from paraph_desktop.models.shift import Shift
from paraph_desktop.models.tasks import Activity
from paraph_desktop.models.verifying.exhibits import Checked
from paraph_desktop.models.view_model import ViewModel

PAGE = 50


class BatchHistory(ViewModel):
    """`items` are those of the `chosen` batch, as they stand now."""

    def __init__(self, shift: Shift) -> None:
        self._shift, self._batches = shift, shift.vault.batches
        self.reading, self.opening, self.exporting = (Activity(shift.tasks) for _ in range(3))
        self.batches: list[BatchSummary] = []
        self.chosen: BatchSummary | None = None
        self.items: list[Checked] = []
        self._wanted = PAGE

    @property
    def has_more(self) -> bool:
        return len(self.batches) == self._wanted

    def refresh(self) -> None:
        def show(batches: list[BatchSummary]) -> None:
            self.batches, shown = batches, self.chosen.id if self.chosen else 0
            if batches:
                self.choose(next((batch for batch in batches if batch.id == shown), batches[0]))

        self.reading.start("Reading", lambda _: self._batches.history(self._wanted), show)

    def more(self) -> None:
        self._wanted += PAGE
        self.refresh()

    def choose(self, batch: BatchSummary) -> None:
        def show(items: list[Checked]) -> None:
            self.items = items
            self.changed.emit()

        is_same, self.chosen = self.chosen and self.chosen.id == batch.id, batch
        self.opening.start("Reading", lambda _: self._batches.items(batch.id), show)
        show(self.items if is_same else [])

    def export_outcomes(self, day: date, path: Path) -> None:
        def saved(totals: Counter[str]) -> None:
            counts = f"{totals[Outcome.ACCEPT]:,} accepted, {totals[Outcome.REJECT]:,} rejected"
            self._shift.confirm(f"Saved as {path.name}: {counts}, {totals[WAITING]:,} still waiting.")

        self.exporting.start("Exporting", lambda _: self._shift.vault.export_outcomes(path, day), saved)
