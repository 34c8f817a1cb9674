"""Enrolling a bank's existing customers from a list."""

from dataclasses import astuple, replace
from functools import partial
from operator import add
from pathlib import Path

from paraph.errors import ParaphError
from paraph.progress import Progress
from paraph.vault import Imported, ImportTotals, Writer, read_customers, write_imported
from paraph.vault.results import IMPORTED
from paraph_desktop.models.shift import Shift
from paraph_desktop.models.tasks import Activity
from paraph_desktop.models.view_model import ViewModel
from paraph_desktop.models.warming import import_engine


class CustomerImport(ViewModel):
    """`refused` are the `results` that have an error. Running a list again resumes it."""

    def __init__(self, shift: Shift) -> None:
        self._shift = shift
        self.activity = Activity(shift.tasks)
        self.path: Path | None = None
        self.results: list[Imported] = []
        self.refused: list[Imported] = []
        self.totals = ImportTotals.of([])
        self.is_complete = False

    def run(self, path: Path) -> None:
        if self.activity.running:
            self._shift.refuse("An import is still running. Wait for it, or stop it.")
            return
        results: list[Imported] = []

        def note(done: Imported) -> None:
            if results is self.results:
                results.append(done)
                self.totals = ImportTotals(*map(add, astuple(self.totals), astuple(ImportTotals.of([done]))))
                if not isinstance(done.result, Writer):
                    self.refused.append(done)
                if not self.activity.running:  # it was stored just as the import was stopped
                    self.changed.emit()

        def enrol(progress: Progress) -> None:
            import_engine()
            for done in self._shift.vault.import_customers(read_customers(path), progress):
                if isinstance(done.result, ParaphError):  # its traceback would keep the writer's files
                    done = replace(done, result=ParaphError(str(done.result)))
                self._shift.tasks.post(partial(note, done))

        def complete(_: None) -> None:
            self.is_complete = True
            self._shift.recorded.emit()

        self.path, self.results, self.refused = path, results, []
        self.totals, self.is_complete = ImportTotals.of([]), False
        self.activity.start("Reading the list", enrol, complete)
        self.changed.emit()

    def resume(self) -> None:
        if self.path:
            self.run(self.path)

    def save(self, path: Path) -> None:
        results, inputs = list(self.results), [self.path] if self.path else []

        def write() -> None:
            IMPORTED.check(path, inputs)
            write_imported(path, results)

        self._shift.tasks.run(write, lambda _: self._shift.confirm(f"The result is saved as {path.name}."))
