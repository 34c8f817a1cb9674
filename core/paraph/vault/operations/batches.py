"""Running batches, and their history."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from decimal import Decimal
from typing import Any

import msgspec
from sqlalchemy import Row, func, select

from paraph.parallel import Workers, batched
from paraph.progress import Progress, silent
from paraph.rules.document import Document
from paraph.rules.verification import Verification
from paraph.vault.access.session import Session
from paraph.vault.access.settings import Settings, policy_in
from paraph.vault.documents.stored import documents, find_documents
from paraph.vault.errors import NotFoundError, VaultError
from paraph.vault.operations.clearing import BatchResult, as_they_stand, clear_rows
from paraph.vault.operations.cluster import Cluster
from paraph.vault.operations.lists import BatchRow, name_list
from paraph.vault.operations.running import BatchRun
from paraph.vault.operations.verifying import verify_rows
from paraph.vault.records import Action
from paraph.vault.storage import schema
from paraph.vault.storage.keys import Key
from paraph.vault.storage.rows import open_row, put_row
from paraph.vault.storage.transaction import Transaction
from paraph.vault.writers.stored import IDS_PER_QUERY, WAITING, open_verifications
from paraph.verdicts.verdict import Policy

ERASED = "Its writer was erased."

batches, verifications = schema.batches, schema.verifications


@dataclass(frozen=True)
class BatchSummary:
    """`id` is its number in the audit trail. It has not `finished` until a run has reached its last row.

    `total` is the sum of its amounts, and `waiting` counts its items that are in the queue now.
    """

    id: int
    name: str
    operator: str
    started: datetime
    rows: int
    total: Decimal
    finished: datetime | None = None
    waiting: int = 0


class Batches:
    def __init__(self, session: Session, settings: Settings) -> None:
        self._session, self._settings = session, settings

    def run(
        self,
        rows: Sequence[BatchRow],
        policy: Policy | None = None,
        progress: Progress = silent,
        cluster: str | None = None,
    ) -> Iterator[BatchResult]:
        if len({row.account is None for row in rows}) > 1:
            raise VaultError("A batch is either all by writer or all by account.")
        progress("Verifying", 0, len(rows))
        listing, work = name_list(rows), clear_rows if rows and rows[0].account is not None else verify_rows
        with self._workers(len(rows), cluster) as workers:
            with self._session.writing() as tx:
                policy_in(tx, policy)
                self._settings.engine_in(tx)
                summary = _register(tx, listing, rows)
            run = BatchRun(self._session, self._settings, workers, summary.id, listing, policy)
            for done, result in enumerate(work(run, rows), 1):
                yield result
                progress("Verifying", done, len(rows))
        if not summary.finished:
            with self._session.writing() as tx:
                _save(tx, listing, replace(summary, finished=tx.now))

    def history(self, limit: int = 50, before: int | None = None) -> list[BatchSummary]:
        """Newest first. For the next page, `before` is the last one's id."""
        query = select(batches).order_by(batches.c.id.desc()).limit(limit)
        with self._session.reading() as tx:
            rows = tx.connection.execute(query.where(batches.c.id < before) if before else query).all()
            return [replace(_open(tx, row), waiting=_waiting(tx, row.id)) for row in rows]

    def items(self, batch: int) -> list[Verification | Document]:
        """As they stand now, in the order in which they were recorded."""
        with self._session.reading() as tx:
            checks = open_verifications(tx, tx.connection.execute(select(verifications).filter_by(batch=batch)).all())
            cleared = [stored.document for stored in find_documents(tx, documents.c.batch == batch)]
        items: list[Verification | Document] = [*checks, *(one for one in cleared if not one.replaced_by)]
        return sorted(items, key=lambda item: item.id)

    def recall(self, rows: Sequence[BatchRow], results: Sequence[int | BatchResult]) -> Iterator[BatchResult]:
        """Each row's result as it stands now. A long batch need keep only the ids of those that are no errors."""
        for group in batched(zip(rows, results, strict=True), IDS_PER_QUERY):
            with self._session.reading() as tx:
                now = as_they_stand(tx, [result for _, result in group if isinstance(result, int)])
            for row, one in group:
                yield BatchResult(row, now.get(one) or NotFoundError(ERASED)) if isinstance(one, int) else one

    def _workers(self, rows: int, address: str | None) -> Workers:
        if address is None:
            return Workers(rows)
        cluster = Cluster(address)
        if self._session.database.path and not cluster.is_local:
            cluster.close()
            raise VaultError("Workers on other machines need a vault on PostgreSQL.")
        return cluster


def _register(tx: Transaction, listing: str, rows: Sequence[BatchRow]) -> BatchSummary:
    if row := tx.connection.execute(select(batches).filter_by(lookup=_lookup(tx, listing))).first():
        return _open(tx, row)
    name, total = rows[0].source if rows else "", sum((row.amount for row in rows if row.amount), Decimal("0.00"))
    summary = BatchSummary(tx.record(Action.BATCH, rows=str(len(rows))), name, tx.member.name, tx.now, len(rows), total)
    _save(tx, listing, summary)
    return summary


def _save(tx: Transaction, listing: str, summary: BatchSummary) -> None:
    put_row(tx.connection, batches, tx.key, msgspec.json.encode(summary), id=summary.id, lookup=_lookup(tx, listing))


def _open(tx: Transaction, row: Row[Any]) -> BatchSummary:
    return msgspec.json.decode(open_row(batches, tx.key, row), type=BatchSummary)


def _lookup(tx: Transaction, listing: str) -> bytes:
    return Key(tx.state.anchor).lookup(f"batch {listing}")


def _waiting(tx: Transaction, batch: int) -> int:
    counts = (
        select(func.count()).select_from(table).where(table.c.batch == batch, is_waiting)
        for table, is_waiting in ((verifications, WAITING), (documents, documents.c.pending))
    )
    return sum(tx.connection.scalar(count) or 0 for count in counts)
