"""Running batches, and their history."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from decimal import Decimal
from typing import Any

import msgspec
from sqlalchemy import Row, func, select

from paraph.progress import Progress, silent
from paraph.rules.document import Document
from paraph.rules.verification import Verification
from paraph.vault.access.session import Session
from paraph.vault.access.settings import Settings, policy_in
from paraph.vault.documents.stored import documents, find_documents
from paraph.vault.errors import VaultError
from paraph.vault.operations.clearing import BatchResult, BatchRun, clear_rows
from paraph.vault.operations.lists import BatchRow, name_list
from paraph.vault.operations.verifying import verify_rows
from paraph.vault.records import Action
from paraph.vault.storage import schema
from paraph.vault.storage.keys import Key
from paraph.vault.storage.rows import open_row, put_row
from paraph.vault.storage.transaction import Transaction
from paraph.vault.writers.stored import WAITING, open_verifications
from paraph.verdicts.verdict import Policy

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
        self, rows: Sequence[BatchRow], policy: Policy | None = None, progress: Progress = silent
    ) -> Iterator[BatchResult]:
        if len({row.account is None for row in rows}) > 1:
            raise VaultError("A batch is either all by writer or all by account.")
        progress("Verifying", 0, len(rows))
        verifier, listing = self._settings.verifier(), name_list(rows)
        with self._session.writing() as tx:
            policy_in(tx, policy)
            summary = _register(tx, listing, rows)
        run = BatchRun(summary.id, listing)
        if rows and rows[0].account is not None:
            results = clear_rows(self._session, verifier, run, rows, policy)
        else:
            results = verify_rows(self._session, self._settings, run, rows, policy)
        for done, result in enumerate(results, 1):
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
