"""Verdicts and decisions in the order of the audit trail, for a program that must miss none."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

from sqlalchemy import select

from paraph.rules.document import Document
from paraph.rules.verification import Verification
from paraph.vault.documents.stored import documents, open_document
from paraph.vault.errors import VaultError
from paraph.vault.storage import schema
from paraph.vault.storage.transaction import State, Transaction
from paraph.vault.writers.stored import IDS_PER_QUERY, open_verifications, rows_among

CURSOR = r"^([0-9]{1,18})-([0-9]{1,18})$"  # the trail's epoch, and an entry
MOST_CHANGES = 1000

audit, verifications = schema.audit, schema.verifications


@dataclass(frozen=True)
class Changes:
    """`cursor` asks for what follows these. `more` says that something already does."""

    records: tuple[Document | Verification, ...]
    cursor: str
    more: bool


def changes_since(tx: Transaction, cursor: str, limit: int) -> Changes:
    """Entries are numbered under the write lock, so none can appear behind a cursor."""
    if not 1 <= limit <= MOST_CHANGES:
        raise VaultError(f"Ask for 1 to {MOST_CHANGES:,} outcomes.")
    found = list(islice(_changed(tx, _entry_of(cursor, tx.state) if cursor else 0), limit + 1))
    last = found[limit - 1][0] if len(found) > limit else tx.state.entries
    return Changes(tuple(record for _, record in found[:limit]), f"{tx.state.epoch}-{last}", len(found) > limit)


def _entry_of(cursor: str, state: State) -> int:
    """A restore uses the numbers after its backup again, so an older cursor goes back to there."""
    if match := re.fullmatch(CURSOR, cursor):
        epoch, entry = map(int, match.groups())
        if epoch < state.epoch and epoch not in state.epochs.values():  # of another restored copy
            return 0
        entry = min([entry, *(first for first, later in state.epochs.items() if later > epoch)])
        if epoch <= state.epoch and entry <= state.entries:
            return entry
    raise VaultError("This vault gave no such cursor; leave it out to begin at the start.")


def _changed(tx: Transaction, after: int) -> Iterator[tuple[int, Document | Verification]]:
    """Each record with the entry that last changed it. A document stands for its signatures."""
    query = select(audit.c.number, audit.c.verification).order_by(audit.c.number).limit(IDS_PER_QUERY)
    while entries := tx.connection.execute(query.where(audit.c.number > after)).all():
        ids = list({entry.verification for entry in entries if entry.verification})
        first, after = after + 1, entries[-1].number
        rows = list(rows_among(tx, verifications.c.id, ids, verifications.c.entry.between(first, after)))
        checks = zip(rows, open_verifications(tx, rows), strict=True)
        found: dict[int, Document | Verification] = {row.entry: one for row, one in checks if not one.document}
        for row in rows_among(tx, documents.c.id, ids, documents.c.entry.between(first, after)):
            if (document := open_document(tx, row).document).replaced_by != document.id:  # as an erased one is
                found[row.entry] = document
        yield from sorted(found.items())
