"""Running a batch: a list, a clearing file, or the sheets in the scanner's feeder."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from paraph.errors import ParaphError
from paraph.progress import Progress
from paraph.vault import BatchResult, BatchRow, feeder_batch, read_batch, write_batch
from paraph.vault.results import RESULTS
from paraph.verdicts.verdict import Outcome
from paraph_desktop.models.shift import Shift
from paraph_desktop.models.tasks import Activity
from paraph_desktop.models.view_model import ViewModel
from paraph_desktop.models.warming import import_engine

Source = Callable[[Progress], Sequence[BatchRow]]


class Batch(ViewModel):
    """`tally` counts each outcome, and under None the rows that got an error. Running a list again resumes it."""

    def __init__(self, shift: Shift) -> None:
        self._shift = shift
        self.activity = Activity(shift.tasks)
        self.path: Path | None = None
        self.name = ""
        self._source: Source | None = None
        self.results: list[BatchResult] = []
        self.tally: Counter[Outcome | None] = Counter()
        self.is_complete = False
        shift.recorded.connect(self.refresh)

    def remember(self, path: Path | None) -> None:
        """A list of an earlier shift, which can be resumed."""
        if path:
            self.path, self.name, self._source = path, path.name, lambda _: read_batch(path)

    def run(self, path: Path) -> None:
        self._start(path.name, lambda _: read_batch(path), path)

    def scan(self, account: str) -> None:
        choices = self._shift.preferences.now
        self._start_once("the scanned sheets", partial(feeder_batch, choices.scanner, choices.scanner_options, account))

    def try_sample(self, make: Callable[[Progress], Path]) -> None:
        self._start_once("the sample file", lambda progress: read_batch(make(progress)))

    def resume(self) -> None:
        if self._source:
            self._start(self.name, self._source, self.path)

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

    def _start_once(self, name: str, source: Source) -> None:
        """For rows that cannot be had a second time. Resuming takes the same ones."""
        rows: list[BatchRow] = []

        def kept(progress: Progress) -> Sequence[BatchRow]:
            rows[:] = rows or source(progress)
            return rows

        self._start(name, kept, None)

    def _start(self, name: str, source: Source, path: Path | None) -> None:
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
            for result in self._shift.vault.batch(source(progress), progress=progress):
                self._shift.tasks.post(partial(add, _without_traceback(result)))

        def complete(_: None) -> None:
            self.is_complete = True
            self._shift.recorded.emit()

        self.path, self.name, self._source = path, name, source
        self.results, self.tally, self.is_complete = results, Counter(), False
        self.activity.start("Reading the list", verify, complete)
        self.changed.emit()


def _outcome(done: BatchResult) -> Outcome | None:
    return None if isinstance(done.result, ParaphError) else done.result.outcome


def _without_traceback(done: BatchResult) -> BatchResult:
    """An error's traceback would keep the files that were being read, for as long as the list is on screen."""
    return replace(done, result=ParaphError(str(done.result))) if isinstance(done.result, ParaphError) else done
