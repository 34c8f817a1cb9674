"""One queue for everything that waits for a person, in which no two desks are handed the same item."""

import secrets
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import timedelta

from sqlalchemy import func, select

from paraph.rules.document import Document
from paraph.rules.verification import Verification
from paraph.vault.access.session import Session
from paraph.vault.documents.documents import Documents
from paraph.vault.documents.stored import documents, find_document, find_documents
from paraph.vault.storage import schema
from paraph.vault.storage.transaction import Transaction, stamp
from paraph.vault.verifying.verifications import Verifications
from paraph.vault.writers.stored import WAITING, open_verifications, require_verification
from paraph.verdicts.verdict import Outcome

HOLD = timedelta(minutes=10)  # after which an item is free again, unless its desk has taken it anew

claims, verifications = schema.claims, schema.verifications


@dataclass(frozen=True)
class QueueItem:
    """`holder` is the operator who has it open at another desk."""

    record: Document | Verification
    holder: str | None = None


class Queue:
    def __init__(self, session: Session, checks: Verifications, cleared: Documents) -> None:
        self._session, self._verifications, self._documents = session, checks, cleared
        self._desk = secrets.token_hex(8)

    def items(self) -> list[QueueItem]:
        """The largest amount first, and among equal ones the oldest."""
        with self._session.reading() as tx:
            holders = self._holders(tx)
            items = [QueueItem(record, holders.get(record.id)) for record in waiting_records(tx)]
        return sorted(items, key=lambda item: (-(item.record.particulars.amount or 0), item.record.id))

    def length(self) -> int:
        counts = select(func.count()).where(WAITING), select(func.count()).where(documents.c.pending)
        with self._session.reading() as tx:
            return sum(tx.connection.scalar(count) or 0 for count in counts)

    def get(self, item: int) -> Document | Verification:
        """By its number in the audit trail, whether it still waits or not."""
        with self._session.reading() as tx:
            return _record(tx, item)

    def take(self, wanted: Iterable[int]) -> QueueItem | None:
        """The first of these that still waits and that no other desk holds. This desk then holds it, and no other."""
        with self._session.writing() as tx:
            tx.connection.execute(
                claims.delete().where((claims.c.desk == self._desk) | (claims.c.until < stamp(tx.now)))
            )
            holders = self._holders(tx)
            for id_ in wanted:
                if id_ not in holders and _is_waiting(tx, id_):
                    claim = {"id": id_, "operator": tx.operator, "desk": self._desk, "until": stamp(tx.now + HOLD)}
                    tx.connection.execute(claims.insert(), claim)
                    return QueueItem(_record(tx, id_))
        return None

    def release(self) -> None:
        self.take(())

    def decide(self, item: int, outcome: Outcome, note: str = "", *, override: bool = False) -> Document | Verification:
        """On a document or a verification, whichever has this number."""
        own = self._documents if isinstance(self.get(item), Document) else self._verifications
        return (own.override if override else own.decide)(item, outcome, note)

    def _holders(self, tx: Transaction) -> dict[int, str]:
        held = select(claims).where(claims.c.desk != self._desk, claims.c.until >= stamp(tx.now))
        roster = tx.state.roster
        return {row.id: roster[row.operator].name for row in tx.connection.execute(held) if row.operator in roster}


def waiting_records(tx: Transaction) -> list[Document | Verification]:
    checks = open_verifications(tx, tx.connection.execute(select(verifications).where(WAITING)).all())
    return [*checks, *(stored.document for stored in find_documents(tx, documents.c.pending.is_(True)))]


def _record(tx: Transaction, id_: int) -> Document | Verification:
    stored = find_document(tx, id_)
    return stored.document if stored else require_verification(tx, id_)[1]


def _is_waiting(tx: Transaction, id_: int) -> bool:
    queries = (
        select(table.c.id).where(table.c.id == id_, is_waiting)
        for table, is_waiting in ((documents, documents.c.pending), (verifications, WAITING))
    )
    return any(map(tx.connection.scalar, queries))
