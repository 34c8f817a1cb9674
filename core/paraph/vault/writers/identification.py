"""Whose signature is this? Summaries of all writers give a shortlist, and the engine scores it."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray
from sqlalchemy import select

from paraph.progress import Progress, silent, track
from paraph.signatures import Kind
from paraph.vault.access.session import Session
from paraph.vault.errors import NotFoundError, TamperedError
from paraph.vault.records import Action, Writer
from paraph.vault.storage import schema
from paraph.vault.storage.rows import open_row
from paraph.vault.storage.transaction import Transaction
from paraph.vault.writers.indexes import WriterIndex
from paraph.vault.writers.search import SearchIndex
from paraph.vault.writers.stored import IDS_PER_QUERY, SPECIMEN_CHANGES, read_keys, read_writers, rows_among
from paraph.vault.writers.templates import Basis, load_template, summarise
from paraph.verdicts.verdict import Verdict

if TYPE_CHECKING:
    from paraph.engines.description import Description
    from paraph.engines.engine import Engine
    from paraph.verdicts.model import Model

summaries = schema.summaries


@dataclass(frozen=True)
class Candidate:
    """`verdict` tells how well the signature fits. It is no verification: copies and attempts are not checked."""

    writer: Writer
    verdict: Verdict


class _Summaries(WriterIndex):
    """A writer's value is their summary of one kind, or empty while that is by another model."""

    changes = (*SPECIMEN_CHANGES, Action.ERASE)

    def stale(self, size: int) -> list[int]:
        lacking = (page for page in self.pages.values() if len(page.data) < size * len(page.writers))
        return sorted(writer for page in lacking for writer, summary in page.items() if not summary)

    def nearest(self, summary: NDArray[np.int8], count: int) -> list[int]:
        direction, writers, similarities = summary.astype(np.float32), [], []
        for page in self.pages.values():
            block = np.frombuffer(page.data, np.int8).reshape(-1, len(summary)).astype(np.float32)
            similarities.append(block @ direction / np.sqrt(np.einsum("ij,ij->i", block, block)).clip(1))
            writers += page.writers if len(block) == len(page.writers) else [id_ for id_, own in page.items() if own]
        return [writers[place] for place in np.argsort(-np.concatenate(similarities))[:count]]

    def _values(self, tx: Transaction, writers: Sequence[int]) -> Mapping[int, bytes]:
        rows = list(rows_among(tx, summaries.c.writer, writers, summaries.c.kind == self.name))
        keys = read_keys(tx, [row.writer for row in rows])
        return {
            row.writer: open_row(summaries, keys[row.writer], row) if row.model == self.model else b""
            for row in rows
            if row.writer in keys
        }


class _Scans(_Summaries):
    name = Kind.SCAN.value


class _Traces(_Summaries):
    name = Kind.TRACE.value


SUMMARIES: dict[Kind, type[_Summaries]] = {Kind.SCAN: _Scans, Kind.TRACE: _Traces}


class Identifier:
    def __init__(self, session: Session) -> None:
        self._session = session

    def keep_up(self, engines: Iterable["Engine"] = ()) -> None:
        """Bring the indexes of words and of these engines' summaries up to date, to spare the next search that."""
        with suppress(TamperedError):  # that search will report it
            self._session.index(SearchIndex).search(self._session, "", 0)
            for engine in engines:
                self.stale(engine)

    def stale(self, engine: "Engine") -> list[int]:
        """The writers that a search would miss, because their summaries are by another model."""
        with self._index(engine) as (tx, index):
            if not (stale := set(index.stale(engine.matcher.feature_size))):
                return []
            query = select(summaries.c.writer).filter_by(kind=engine.kind, model=engine.model)
            query = query.where(summaries.c.writer.in_(stale)) if len(stale) <= IDS_PER_QUERY else query
            done = stale.intersection(tx.connection.scalars(query))  # by a verification, or by another process
            index.read_again(tx, list(done))
            return sorted(stale - done)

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
                index.read_again(tx, [writer])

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
    def _index(self, engine: "Engine") -> Iterator[tuple[Transaction, _Summaries]]:
        index = self._session.index(SUMMARIES[engine.kind])
        with index.current(self._session, engine.model) as tx:
            yield tx, index
