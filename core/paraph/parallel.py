"""Spreading work on files over the cores.

Reading and cleaning a scan holds Python's lock for much of its time, so the workers are processes. What they take and
give travels through pipes, never through a file. A worker imports only the module of the function that it runs.
"""

import multiprocessing
import os
import signal
import threading
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Executor, Future
from functools import partial
from itertools import islice
from typing import Any, Self, TypeVar
from weakref import WeakSet

T = TypeVar("T")
R = TypeVar("R")

FEWEST_ITEMS = 64  # for fewer, starting workers takes longer than it saves
AHEAD = 8  # results that may wait for the caller, for each worker
ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "OPENCV_FOR_THREADS_NUM"), "1")


class Workers:
    """Processes for about this many `items`. By default there is one for each core.

    With few items or a count of one there are none, and each piece of work is done here when its result is asked for.
    """

    def __init__(self, items: int = 0, count: int | None = None) -> None:
        self._pool: Executor | None = None
        self._futures: WeakSet[Future[Any]] = WeakSet()
        self._ahead = 0
        if items < FEWEST_ITEMS:
            return
        from joblib.externals import loky  # unlike the standard library's, its workers do not run the main script again

        if (count := count or loky.cpu_count()) > 1:
            self._pool = loky.ProcessPoolExecutor(count, initializer=_serve, initargs=(os.getpid(),), env=ONE_THREAD)
            self._ahead = AHEAD * count

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        if self._pool:
            for future in list(self._futures):
                future.cancel()
            self._pool.shutdown()

    def start(self, work: Callable[[], R]) -> Callable[[], R]:
        """Call what this gives, to wait for the result or the error."""
        if self._pool is None:
            return work
        self._futures.add(future := self._pool.submit(work))
        return future.result

    def map(self, function: Callable[[T], R], items: Iterable[T]) -> Iterator[R]:
        """Like `map`: results come in order, and an error in its item's place. Only a few are ever ahead."""
        started: deque[Callable[[], R]] = deque()
        for item in items:
            started.append(self.start(partial(function, item)))
            if len(started) > self._ahead:
                yield started.popleft()()
        while started:
            yield started.popleft()()


def parallel_map(function: Callable[[T], R], items: Sequence[T], workers: int | None = None) -> Iterator[R]:
    """`map` on all cores. The function, with all that it is bound to, is pickled for each item."""
    with Workers(len(items), workers) as pool:
        yield from pool.map(function, items)


def batched(items: Iterable[T], size: int) -> Iterator[list[T]]:
    remaining = iter(items)
    while batch := list(islice(remaining, size)):
        yield batch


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

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=watch, daemon=True).start()
