"""Verifying a list of files."""

from collections import Counter
from dataclasses import replace
from functools import partial
from pathlib import Path

from paraph.errors import ParaphError
from paraph.progress import Progress
from paraph.vault import BatchResult, Verification, read_batch, write_batch
from paraph.vault.results import RESULTS
from paraph.verdicts.verdict import Outcome
from paraph_desktop.models.shift import Shift
from paraph_desktop.models.tasks import Activity
from paraph_desktop.models.view_model import ViewModel
from paraph_desktop.models.warming import import_engine


class Batch(ViewModel):
    """`tally` counts each outcome, and under None the rows that got an error. Running a list again resumes it."""

    def __init__(self, shift: Shift) -> None:
        self._shift = shift
        self.activity = Activity(shift.tasks)
        self.path: Path | None = None
        self.results: list[BatchResult] = []
        self.tally: Counter[Outcome | None] = Counter()
        self.is_complete = False
        shift.recorded.connect(self.refresh)

    def run(self, path: Path) -> None:
        if self.activity.running:
            self._shift.refuse("A list is still running. Wait for it, or cancel it.")
            return
        results: list[BatchResult] = []

        def add(result: BatchResult) -> None:
            results.append(result)
            if results is self.results:
                self.tally[_outcome(result)] += 1

        def verify(progress: Progress) -> None:
            import_engine()
            for result in self._shift.vault.batch(read_batch(path), progress=progress):
                self._shift.tasks.post(partial(add, _without_traceback(result)))

        def complete(_: None) -> None:
            self.is_complete = True
            self._shift.recorded.emit()

        self.path, self.results, self.tally, self.is_complete = path, results, Counter(), False
        self.activity.start("Reading the list", verify, complete)
        self.changed.emit()

    def resume(self) -> None:
        if self.path:
            self.run(self.path)

    def refresh(self) -> None:
        """Take in the decisions that were made since, at any desk."""
        results, known = self.results, list(self.results)

        def show(current: list[BatchResult]) -> None:
            if results is self.results and current != results[: len(current)]:
                results[: len(current)] = current
                self.tally = Counter(map(_outcome, results))
                self.changed.emit()

        if known:
            self._shift.tasks.run(lambda: self._shift.vault.verifications.refresh(known), show)

    def save(self, path: Path) -> None:
        results, inputs = list(self.results), [self.path] if self.path else []

        def write() -> None:
            RESULTS.check(path, inputs)
            write_batch(path, self._shift.vault.verifications.refresh(results))

        self._shift.tasks.run(write, lambda _: self._shift.confirm(f"The results are saved as {path.name}."))


def _outcome(done: BatchResult) -> Outcome | None:
    return done.result.outcome if isinstance(done.result, Verification) else None


def _without_traceback(done: BatchResult) -> BatchResult:
    """An error's traceback would keep the files that were being read, for as long as the list is on screen."""
    return done if isinstance(done.result, Verification) else replace(done, result=ParaphError(str(done.result)))
