"""Spreading work on files over the cores.

Reading and cleaning a scan holds Python's lock for much of its time, so the workers are processes. What they take and
give travels through pipes, never through a file. A worker imports only the module of the function that it runs.
"""

import ctypes
import gc
import multiprocessing
import os
import platform
import signal
import threading
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import BrokenExecutor, Executor, Future
from contextlib import suppress
from functools import cache, partial
from itertools import islice
from typing import Any, Self, TypeVar
from weakref import WeakSet

from paraph.errors import ParaphError

T = TypeVar("T")
R = TypeVar("R")

FEWEST_ITEMS = 48  # for fewer, starting workers takes longer than it saves
AHEAD = 8  # results that may wait for the caller, for each worker
RUN, RUNS_AHEAD = 16, 2  # items in a run, which is one piece of work; and the same for runs
TRIES = 3  # of a piece of work whose worker is lost
ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "OPENCV_FOR_THREADS_NUM"), "1")
MALLOC_OPTIONS = {-1: 2**27, -3: 2**25}  # glibc's M_TRIM_THRESHOLD and M_MMAP_THRESHOLD, in bytes


class Workers:
    """Processes for about this many `items`, or for any number if that is None. By default there is one for each core.

    With few items or a count of one there are none, and each piece of work is done here when its result is asked for.
    Threads may share them. Work whose worker is lost is done again.
    """

    def __init__(self, items: int | None = 0, count: int | None = None) -> None:
        self.count = 0
        self._pool: Executor | None = None
        self._futures: WeakSet[Future[Any]] = WeakSet()
        self._submitting = threading.Lock()
        if items is None or items >= FEWEST_ITEMS:
            from joblib.externals import loky

            wanted = count or loky.cpu_count()
            self.count = wanted if wanted > 1 else 0

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def close(self) -> None:
        if self._pool:
            for future in list(self._futures):
                future.cancel()
            self._pool.shutdown()

    def start(self, work: Callable[[], R]) -> Callable[[], R]:
        """Call what this gives, to wait for the result or the error."""
        if not self.count:
            return work
        first = self._submit(work)

        def wait() -> R:
            for attempt in range(TRIES):
                with suppress(BrokenExecutor):
                    return (self._submit(work) if attempt else first).result()
            raise ParaphError(f"A worker process was lost {TRIES} times over the same files; is memory short?")

        return wait

    def map(self, function: Callable[[T], R], items: Iterable[T], ahead: int = AHEAD) -> Iterator[R]:
        """Like `map`: results come in order, and an error in its item's place. Only a few are ever ahead."""
        started: deque[Callable[[], R]] = deque()
        for item in items:
            started.append(self.start(partial(function, item)))
            if len(started) > ahead * self.count:
                yield started.popleft()()
        while started:
            yield started.popleft()()

    def runs(self, items: Iterable[T], total: int) -> Iterator[list[T]]:
        """Each is one piece of work. Those of a short list are short, so that all workers end together."""
        return batched(items, max(1, min(RUN, total // (4 * self.count))) if self.count else RUN)

    def _submit(self, work: Callable[[], R]) -> Future[R]:
        from joblib.externals import loky  # unlike the standard library's, its workers do not run the main script again

        with self._submitting:
            try:
                future = self._pool.submit(do_work, work) if self._pool else None
            except BrokenExecutor:
                future = None
            if future is None:
                options = {"initializer": _serve, "initargs": (os.getpid(),), "env": ONE_THREAD}
                self._pool = pool = loky.ProcessPoolExecutor(self.count, **options)
                future = pool.submit(do_work, work)
            self._futures.add(future)
            return future


def parallel_map(function: Callable[[T], R], items: Sequence[T], workers: int | None = None) -> Iterator[R]:
    """`map` on all cores. The function, with all that it is bound to, is pickled for each item."""
    with Workers(len(items), workers) as pool:
        yield from pool.map(function, items)


def batched(items: Iterable[T], size: int) -> Iterator[list[T]]:
    remaining = iter(items)
    while batch := list(islice(remaining, size)):
        yield batch


@cache
def tune_process() -> None:
    """For a process that is Paraph's own.

    Importing torch makes a million lasting objects, and sweeping them as it goes is a third of a short run. And by
    default glibc hands each large array's pages back to the system, only to ask for them again.
    """
    gc.set_threshold(100_000)
    if platform.libc_ver()[0] == "glibc":
        for option, size in MALLOC_OPTIONS.items():
            ctypes.CDLL(None).mallopt(option, size)


def do_work(work: Callable[[], R]) -> R:
    result = work()
    _freeze_once()
    return result


@cache
def _freeze_once() -> None:
    """What the first piece of work has loaded is there to stay, and need not be swept again."""
    gc.collect()
    gc.freeze()


def _serve(caller: int) -> None:
    """A worker leaves Ctrl-C to its caller, and does not outlive one that was killed."""

    def watch() -> None:
        parent = multiprocessing.parent_process()
        if parent and parent.sentinel is not None:  # on Windows, where `getppid` goes on naming a dead parent
            parent.join()
        else:
            while os.getppid() == caller:
                time.sleep(1)
        os._exit(1)

    tune_process()
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=watch, daemon=True).start()
