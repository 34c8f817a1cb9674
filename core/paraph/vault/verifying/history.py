"""Finding things in a writer's verifications without opening them all. They are numbered in their queries' order."""

from bisect import bisect_left
from collections.abc import Iterable, Iterator
from itertools import takewhile

from sqlalchemy import bindparam, select

from paraph.rules.attempts import RECENT
from paraph.rules.text import folded
from paraph.rules.verification import Verification
from paraph.vault.errors import TamperedError
from paraph.vault.storage import schema
from paraph.vault.storage.transaction import Transaction
from paraph.vault.writers.stored import LARGEST_ID, StoredWriter, find_writers, open_verification, require_verification
from paraph.verdicts.verdict import Outcome

PAGE = 64

_id, _own = schema.verifications.c.id, select(schema.verifications).filter_by(writer=bindparam("writer"))
NEXT = _own.where(_id >= bindparam("id")).order_by(_id).limit(1)
BEFORE = _own.where(_id < bindparam("id")).order_by(_id.desc()).limit(PAGE)


def newest_first(tx: Transaction, stored: StoredWriter, before: int | None = None) -> Iterator[Verification]:
    before = before or LARGEST_ID
    while rows := tx.connection.execute(BEFORE, {"writer": stored.id, "id": before}).all():
        yield from (open_verification(stored, row) for row in rows)
        before = rows[-1].id


def recent(tx: Transaction, stored: StoredWriter, before: int | None = None) -> Iterator[Verification]:
    """Those of the last 24 hours, newest first."""
    return takewhile(lambda record: tx.now - record.time < RECENT, newest_first(tx, stored, before))


def checks_of(tx: Transaction, stored: StoredWriter, attempt: int) -> list[Verification]:
    """Every check of one signing."""
    since = takewhile(lambda record: record.query >= attempt, newest_first(tx, stored))
    return [record for record in since if record.attempt == attempt]


def presentation_of(tx: Transaction, stored: StoredWriter, signature: int) -> Verification | None:
    """The verification whose query is this stored signature. None for a specimen."""
    if any(specimen.id == signature for specimen in stored.writer.specimens):
        return None

    def first_from(id_: int) -> Verification | None:
        row = tx.connection.execute(NEXT, {"writer": stored.id, "id": id_}).first()
        return None if row is None else open_verification(stored, row)

    def is_reached(id_: int) -> bool:
        return (record := first_from(id_)) is None or record.query >= signature

    found = first_from(bisect_left(range(tx.state.entries + 1), True, key=is_reached))
    if found is None or found.query != signature:
        raise TamperedError("a verification is missing")
    return require_verification(tx, found.id)[1]


class RecentRejects:
    """The attempts of each writer that were rejected in the last 24 hours. Each verification is read only once."""

    def __init__(self) -> None:
        self._attempts: dict[str, set[int]] = {}
        self._last_read: dict[int, int] = {}

    def catch_up(self, tx: Transaction, numbers: Iterable[str]) -> None:
        for stored in find_writers(tx, numbers):
            last, self._last_read[stored.id] = self._last_read.get(stored.id, 0), tx.state.entries
            rejected = self._attempts.setdefault(folded(stored.writer.number), set())
            for record in recent(tx, stored):
                if record.id <= last:
                    break
                if record.outcome is Outcome.REJECT:
                    rejected.add(record.attempt)

    def of(self, number: str) -> set[int]:
        return self._attempts.get(folded(number), set())
