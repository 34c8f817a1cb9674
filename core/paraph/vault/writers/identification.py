"""Whose signature is this? Summaries of all writers give a shortlist, and the engine scores it."""

import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray
from sqlalchemy import select

from paraph.progress import Progress, silent, track
from paraph.signatures import Kind
from paraph.vault.access.session import Session
from paraph.vault.errors import NotFoundError
from paraph.vault.records import Action, Writer
from paraph.vault.storage import schema
from paraph.vault.storage.rows import open_row
from paraph.vault.storage.transaction import Transaction
from paraph.vault.writers.stored import SPECIMEN_CHANGES, changed_since, read_keys, read_writers, rows_among
from paraph.vault.writers.templates import Basis, load_template, summarise
from paraph.verdicts.verdict import Verdict

if TYPE_CHECKING:
    from paraph.engines.description import Description
    from paraph.engines.engine import Engine
    from paraph.verdicts.model import Model

BLOCK = 1024  # writers at a time, few enough to stay in the processor's cache

summaries = schema.summaries


@dataclass(frozen=True)
class Candidate:
    """`verdict` tells how well the signature fits. It is no verification: copies and attempts are not checked."""

    writer: Writer
    verdict: Verdict


@dataclass
class _Index:
    """Row `places[writer]` of `vectors` is that writer's summary. `stale` writers have one by another model."""

    model: str
    vectors: NDArray[np.int8]
    entry: int = -1
    places: dict[int, int] = field(default_factory=dict)
    stale: set[int] = field(default_factory=set)

    def put(self, writer: int, summary: NDArray[np.int8] | int) -> None:
        place = self.places.setdefault(writer, len(self.places))
        if place == len(self.vectors):
            self.vectors = np.pad(self.vectors, ((0, place // 2 + BLOCK), (0, 0)))
        self.vectors[place] = summary
        self.stale.discard(writer)

    def nearest(self, summary: NDArray[np.int8], count: int) -> list[int]:
        vectors, direction = self.vectors[: len(self.places)], summary.astype(np.float32)
        similarity = np.empty(len(vectors), np.float32)
        for start in range(0, len(vectors), BLOCK):
            block = vectors[start : start + BLOCK].astype(np.float32)
            lengths = np.sqrt(np.einsum("ij,ij->i", block, block))
            similarity[start : start + BLOCK] = np.where(lengths, block @ direction / lengths.clip(1), -np.inf)
        writers = list(self.places)
        return [writers[place] for place in np.argsort(-similarity)[:count] if similarity[place] > -np.inf]


class _Summaries:
    def __init__(self) -> None:
        self.by_kind: dict[Kind, _Index] = {}
        self.lock = threading.Lock()


class Identifier:
    def __init__(self, session: Session) -> None:
        self._session = session

    def stale(self, engine: "Engine") -> list[int]:
        """The writers that a search would miss, because their summaries are by another model."""
        with self._index(engine) as (tx, index):
            if index.stale:  # another process may have done some of them
                behind = select(summaries.c.writer).filter_by(kind=engine.kind).where(summaries.c.model != engine.model)
                _read(tx, index, engine.kind, list(index.stale.difference(tx.connection.scalars(behind))))
            return sorted(index.stale)

    def catch_up(self, engine: "Engine", progress: Progress = silent) -> None:
        """Each writer is stored as it is done, so this may be stopped and taken up again."""
        if not (stale := self.stale(engine)):
            return
        for writer in track(stale, "Indexing writers for this model", progress):
            with self._session.reading() as tx:
                stored = read_writers(tx, [writer]).get(writer)
            if stored:
                with suppress(NotFoundError):
                    load_template(self._session, engine, writer, Basis.of(stored.writer, engine.kind))
            with self._index(engine) as (tx, index):
                _read(tx, index, engine.kind, [writer])

    def rank(self, model: "Model", signatures: Sequence["Description"], count: int) -> list[Candidate]:
        """Likeliest first. For several signatures by one hand, a writer's verdict is the middle one."""
        from paraph.verdicts.verifier import judge

        engine = model.engine
        with self._index(engine) as (tx, index):
            shortlist = index.nearest(summarise(engine, signatures), count)
            stored_writers, policy = read_writers(tx, shortlist), tx.state.policy
        candidates = []
        for stored in stored_writers.values():
            try:
                template = load_template(self._session, engine, stored.id, Basis.of(stored.writer, engine.kind))
            except NotFoundError:  # erased just now
                continue
            verdicts = sorted(judge(model, template, signatures, policy), key=lambda verdict: verdict.score)
            candidates.append(Candidate(stored.writer, verdicts[len(verdicts) // 2]))
        return sorted(candidates, key=lambda candidate: -candidate.verdict.score)

    @contextmanager
    def _index(self, engine: "Engine") -> Iterator[tuple[Transaction, _Index]]:
        """Up to date, and this thread's alone."""
        shared = self._session.index(_Summaries)
        with shared.lock, self._session.reading() as tx:
            index = shared.by_kind.get(engine.kind)
            if index is None or index.model != engine.model:
                index = _Index(engine.model, np.zeros((0, engine.matcher.feature_size), np.int8))
                everyone = select(summaries.c.writer).where(summaries.c.kind == engine.kind)
                _read(tx, index, engine.kind, tx.connection.scalars(everyone).all())
            else:
                _read(tx, index, engine.kind, changed_since(tx, index.entry, (*SPECIMEN_CHANGES, Action.ERASE)))
            index.entry, shared.by_kind[engine.kind] = tx.state.entries, index
            yield tx, index


def _read(tx: Transaction, index: _Index, kind: Kind, writers: Sequence[int]) -> None:
    for start in range(0, len(writers), BLOCK):
        block = writers[start : start + BLOCK]
        keys = read_keys(tx, block)
        for writer in block:
            index.put(writer, 0)  # which no search finds
        for row in rows_among(tx, summaries.c.writer, list(keys), summaries.c.kind == kind):
            if row.model == index.model:
                index.put(row.writer, np.frombuffer(open_row(summaries, keys[row.writer], row), np.int8))
            else:
                index.stale.add(row.writer)
