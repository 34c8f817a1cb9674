"""A run of a batch. Workers score its rows a little ahead, and this process alone records them, in the list's order.

So a copy is always seen after its original, and a worker that is lost has recorded nothing.
"""

from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import TypeVar

from paraph.parallel import RUNS_AHEAD, Workers
from paraph.vault.access.delegation import Job, for_workers
from paraph.vault.access.session import Session
from paraph.vault.access.settings import Settings
from paraph.vault.documents.scoring import BatchPlace
from paraph.vault.operations.lists import BatchRow
from paraph.vault.storage.keys import Key
from paraph.vault.storage.transaction import Transaction
from paraph.verdicts.verdict import Policy

Item = TypeVar("Item")
Due = TypeVar("Due")
Its = TypeVar("Its")


@dataclass(frozen=True)
class BatchRun:
    """`listing` names the list, and `id` its record in the history. `policy` is None for the vault's own."""

    session: Session
    settings: Settings
    workers: Workers
    id: int
    listing: str
    policy: Policy | None

    def place(self, tx: Transaction, row: BatchRow, index: int) -> BatchPlace:
        return BatchPlace(self.id, row.line, Key(tx.state.anchor).lookup(f"document {self.listing} {index}"))

    def score(
        self, job: Job[Sequence[Due], Sequence[Its]], due: type[Due], items: Iterable[Item], total: int
    ) -> Iterator[tuple[list[Item], list[Due], Sequence[Its], Callable[[Sequence[Due]], Sequence[Its]]]]:
        """Each run of the items in order, with those in it that were `due`, their scores, and a way to score again."""
        work = for_workers(job, self.session, self.settings, self.workers)
        waiting: deque[tuple[list[Item], list[Due]]] = deque()

        def hand_out() -> Iterator[list[Due]]:
            for run in self.workers.runs(items, total):
                waiting.append((run, [one for one in run if isinstance(one, due)]))
                yield waiting[-1][1]

        for scores in self.workers.map(work, hand_out(), RUNS_AHEAD):
            yield *waiting.popleft(), scores, lambda again: self.workers.start(partial(work, again))()
