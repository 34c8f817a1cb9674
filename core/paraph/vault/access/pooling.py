"""Joining the items of many threads into runs, which a worker does in less time than it would them singly."""

import threading
from collections.abc import Callable, Hashable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from typing import Any, TypeVar

from paraph.parallel import RUN, Workers

T = TypeVar("T")
R = TypeVar("R")


@dataclass(eq=False)
class _Ticket:
    """`answer` gets the item's result in a list, or an empty list if its run failed."""

    kind: Hashable
    item: Any
    answer: Sequence[Any] | None = None


class Pooling:
    """Nothing waits while a worker is free. Whoever gets one takes along what has been waiting meanwhile."""

    def __init__(self, workers: Workers) -> None:
        self._workers, self._free = workers, workers.count
        self._waiting: list[_Ticket] = []
        self._changed = threading.Condition()

    def do(self, kind: Hashable, work: Callable[[Sequence[T]], Sequence[R]], item: T) -> R:
        """`work` gives a result for each item, and is the same for all of a `kind`."""
        own = _Ticket(kind, item)
        with self._changed:
            self._waiting.append(own)
            self._changed.wait_for(lambda: own.answer is not None or (self._free and self._waiting[:1] == [own]))
            run = self._take(kind) if own.answer is None else []
        if run:
            self._run(work, run)
        return (own.answer or self._workers.start(partial(work, [item]))())[0]  # alone, an error is its own

    def _take(self, kind: Hashable) -> list[_Ticket]:
        """A worker, and its share of what waits."""
        alike = [one for one in self._waiting if one.kind == kind]
        run = alike[: min(RUN, -(-len(alike) // self._workers.count))]
        self._waiting, self._free = [one for one in self._waiting if one not in run], self._free - 1
        self._changed.notify_all()
        return run

    def _run(self, work: Callable[[Sequence[T]], Sequence[R]], run: Sequence[_Ticket]) -> None:
        results: Sequence[R] = []
        try:
            with suppress(Exception):
                results = self._workers.start(partial(work, [one.item for one in run]))()
        finally:
            with self._changed:
                for place, one in enumerate(run):
                    one.answer = results[place : place + 1]
                self._free += 1
                self._changed.notify_all()
