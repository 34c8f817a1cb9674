"""The one way in which work leaves the GUI thread, and its results come back."""

import logging
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from enum import Enum, auto
from typing import TypeVar

from paraph.errors import ParaphError
from paraph.progress import Progress
from paraph_desktop.models.view_model import ViewModel

T = TypeVar("T")
Post = Callable[[Callable[[], object]], object]
"""Has the GUI thread make a call. Any thread may use it."""
Failed = Callable[[Exception], object]

REPORT_SECONDS = 0.1
LONG_THREADS = 8

log = logging.getLogger(__name__)


class Lane(Enum):
    """Work in a lane is done in order, except in `LONG`. A customer therefore never waits behind a map."""

    COUNTER = auto()
    RECORDS = auto()
    SEARCH = auto()
    LONG = auto()


class CancelledError(Exception):
    pass


def ignore(*result: object) -> None:
    pass


def explain(error: BaseException) -> str:
    """The sentence that the operator reads."""
    if isinstance(error, ParaphError):
        return str(error)
    if isinstance(error, OSError) and error.filename:
        return f"{error.filename}: {error.strerror}. Choose another place, or ask for access to this one."
    log.error("Unexpected failure", exc_info=error)
    return f"That did not work ({type(error).__name__}). Try again, and tell your administrator if it happens again."


class Tasks:
    """`failed` hears of the errors that no caller asked to hear of."""

    def __init__(self, post: Post, failed: Failed) -> None:
        self._post, self.failed = post, failed
        self._lanes = {lane: ThreadPoolExecutor(LONG_THREADS if lane is Lane.LONG else 1, lane.name) for lane in Lane}
        self.pending = 0
        self.closed = False

    def run(
        self,
        work: Callable[[], T],
        done: Callable[[T], object] = ignore,
        failed: Failed | None = None,
        lane: Lane = Lane.RECORDS,
    ) -> None:
        def attempt() -> None:
            try:
                result = work()
            except Exception as error:
                self._finish(failed or self.failed, error)
            else:
                self._finish(done, result)

        if not self.closed:
            self.pending += 1
            self._lanes[lane].submit(attempt)

    def post(self, call: Callable[[], object]) -> None:
        self._post(lambda: self.closed or call())

    def close(self) -> None:
        """Deliver no more results. Activities stop; plain work, which may be saving something, runs to its end."""
        self.closed = True

    def join(self) -> None:
        for lane in self._lanes.values():
            lane.shutdown()

    def _finish(self, callback: Callable[[T], object], value: T) -> None:
        def deliver() -> None:
            self.pending -= 1
            callback(value)

        self.post(deliver)


class Activity(ViewModel):
    """Work that shows progress and can be cancelled. Starting it again cancels the earlier run."""

    def __init__(self, tasks: Tasks, lane: Lane = Lane.LONG) -> None:
        self._tasks, self._lane = tasks, lane
        self._run: object | None = None
        self.stage, self.done, self.total = "", 0, 0

    @property
    def running(self) -> bool:
        return self._run is not None

    def start(
        self,
        stage: str,
        work: Callable[[Progress], T],
        done: Callable[[T], object] = ignore,
        failed: Failed | None = None,
    ) -> None:
        run = self._run = object()
        reported, last_stage = time.monotonic(), stage

        def show(stage: str, steps: int, total: int) -> None:
            if self._run is run:
                self.stage, self.done, self.total = stage, steps, total
                self.changed.emit()

        def progress(stage: str, steps: int, total: int) -> None:
            nonlocal reported, last_stage
            if self._run is not run or self._tasks.closed:
                raise CancelledError
            if stage != last_stage or time.monotonic() - reported > REPORT_SECONDS:
                reported, last_stage = time.monotonic(), stage
                self._tasks.post(lambda: show(stage, steps, total))

        def begin() -> T:
            progress(stage, 0, 0)
            return work(progress)

        show(stage, 0, 0)
        self._tasks.run(begin, self._ending(run, done), self._ending(run, failed or self._tasks.failed), self._lane)

    def cancel(self) -> None:
        self._run = None
        self.changed.emit()

    def _ending(self, run: object, callback: Callable[[T], object]) -> Callable[[T], None]:
        def end(value: T) -> None:
            if self._run is run:
                self._run = None
                try:
                    callback(value)
                finally:
                    self.changed.emit()

        return end
