"""Recording a request once, however often it is sent. Its key is stored in the transaction that records it."""

import hashlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import TypeVar

import msgspec
from sqlalchemy import bindparam, select

from paraph.errors import ParaphError
from paraph.rules.text import folded
from paraph.vault.access.session import AROUND_WRITES, Session
from paraph.vault.errors import ConflictError, ErasedError
from paraph.vault.records import Action
from paraph.vault.storage import schema
from paraph.vault.storage.keys import Key
from paraph.vault.storage.rows import open_row, put_row, seal_row
from paraph.vault.storage.transaction import Transaction
from paraph.vault.writers.stored import rows_among

Result = TypeVar("Result")

requests, audit = schema.requests, schema.audit
BY_LOOKUP = select(requests).filter_by(lookup=bindparam("lookup"))
RECORDED = select(audit.c.number).where(audit.c.number > bindparam("after"), audit.c.action == bindparam("action"))


@dataclass(frozen=True)
class Repeat:
    """The request was recorded before, in this audit entry. That is also a verification's or a document's id."""

    entry: int


def record_once(session: Session, key: str, action: Action, asked: object, do: Callable[[], Result]) -> Result | Repeat:
    request = _Request(key, action, hashlib.sha256(msgspec.msgpack.encode([action, asked])).digest())
    with session.reading() as tx:
        if repeat := request.find(tx):
            return repeat
    before = AROUND_WRITES.set(request.stored_with_its_record)
    try:
        result = do()
    except ParaphError:  # perhaps because its twin was quicker
        with session.reading() as tx:
            if repeat := request.find(tx):
                return repeat
        raise
    finally:
        AROUND_WRITES.reset(before)
    if not request.is_stored:
        raise RuntimeError(f"No transaction of this thread recorded the action {action}.")
    return result


def forget_requests(tx: Transaction, writer: int, documents: Iterable[int]) -> None:
    """Their digests go. Their keys stay used, or a late repeat would bring an erased writer back."""
    entries = [*tx.connection.scalars(select(audit.c.number).filter_by(writer=writer)), *documents]
    for row in rows_among(tx, requests.c.entry, entries):
        put_row(tx.connection, requests, tx.key, b"", entry=row.entry, lookup=row.lookup)


@dataclass
class _Request:
    key: str
    action: Action
    digest: bytes
    is_stored: bool = False

    def find(self, tx: Transaction) -> Repeat | None:
        row = tx.connection.execute(BY_LOOKUP, {"lookup": self._lookup(tx)}).first()
        if row is None:
            return None
        if not (digest := open_row(requests, tx.key, row)):
            raise ErasedError(f"This key was used for record {row.entry}, whose writer has since been erased.")
        if digest != self.digest:
            raise ConflictError("This idempotency key was already used for another request.")
        return Repeat(row.entry)

    @contextmanager
    def stored_with_its_record(self, tx: Transaction) -> Iterator[None]:
        """Other transactions of the same call, such as one that caches a template, store nothing."""
        if not self.is_stored and self.find(tx):
            raise ConflictError("This request has just been recorded.")
        after = tx.state.entries
        yield
        if entry := tx.connection.scalar(RECORDED, {"after": after, "action": self.action.value}):
            row = seal_row(requests, tx.key, self.digest, entry=entry, lookup=self._lookup(tx))
            tx.connection.execute(requests.insert(), row)
            self.is_stored = True

    def _lookup(self, tx: Transaction) -> bytes:
        """It stays the same under a new vault key, and under a new token for the same name."""
        return Key(tx.state.anchor).lookup(f"request {[folded(tx.member.name), self.key]!a}")
