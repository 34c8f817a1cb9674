"""Proving that the audit trail is whole, and that the records are the ones it speaks of."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path
from typing import Any

import msgspec
from sqlalchemy import Row, Table

from paraph.progress import Progress
from paraph.vault import schema
from paraph.vault.checkpoints import read_checkpoints
from paraph.vault.dossiers import DOSSIER_CHANGES, VERIFICATION_CHANGES, open_dossier
from paraph.vault.errors import TamperedError
from paraph.vault.keys import Key
from paraph.vault.records import Action, Verification
from paraph.vault.rows import all_rows, open_row
from paraph.vault.session import Session
from paraph.vault.transaction import Transaction, link

MOST_PROBLEMS = 20
ENTRIES_PER_REPORT = 500


@dataclass(frozen=True)
class AuditReport:
    """`oldest_checkpoint` is an entry's number. A rewriting that was done before that entry would not show."""

    entries: int
    head: str
    checkpoints: int
    oldest_checkpoint: int | None
    problems: tuple[str, ...]

    @property
    def ok(self) -> bool:
        return not self.problems


def examine(session: Session, files: Sequence[Path], progress: Progress) -> AuditReport:
    checkpoints: dict[int, set[bytes]] = defaultdict(set)
    for number, head in chain.from_iterable(map(read_checkpoints, files)):  # first, or new ones would look cut off
        checkpoints[number].add(head)
    with session.reading() as tx:
        expected = _Expected()
        found = chain(_chain_problems(tx, checkpoints, expected, progress), _record_problems(tx, expected))
        problems = tuple(islice(found, MOST_PROBLEMS))
    return AuditReport(
        tx.state.entries, tx.state.head.hex(), len(checkpoints), min(checkpoints, default=None), problems
    )


class _Expected:
    """By the chain: the entry that last changed each writer, and each of a writer's verifications."""

    def __init__(self) -> None:
        self.writers: dict[int, int] = {}
        self.verifications: dict[int, dict[int, int]] = defaultdict(dict)

    def follow(self, entry: Row[Any]) -> None:
        if entry.action == Action.ERASE:
            self.writers.pop(entry.writer, None)
            self.verifications.pop(entry.writer, None)
        elif entry.action in DOSSIER_CHANGES:
            self.writers[entry.writer] = entry.number
            if entry.action in VERIFICATION_CHANGES:
                self.verifications[entry.writer][entry.verification] = entry.number


def _chain_problems(
    tx: Transaction, checkpoints: Mapping[int, set[bytes]], expected: _Expected, progress: Progress
) -> Iterator[str]:
    last, head = 0, b""
    for row in all_rows(tx.connection, schema.audit):
        if not row.number % ENTRIES_PER_REPORT:
            progress("Checking the audit trail", row.number, tx.state.entries)
        try:
            body = open_row(schema.audit, tx.key, row)
        except TamperedError:
            yield f"Entry {row.number} has been altered or moved."
        else:
            expected.follow(row)
            if row.number != last + 1:
                yield f"Entries are missing between {last} and {row.number}."
            elif link(head, row._asdict(), body) != row.hash:
                yield f"Entry {row.number} does not follow from the one before it."
            if checkpoints.get(row.number, {row.hash}) != {row.hash}:
                yield f"Entry {row.number} differs from its checkpoint: the trail was rewritten or rolled back."
        last, head = row.number, row.hash
    if last < (end := max([tx.state.entries, *checkpoints])):
        yield f"The trail is cut off: it ends at entry {last}, but once reached {end}."
    elif head != tx.state.head:
        yield "The last entry is not the one that the vault wrote."


def _record_problems(tx: Transaction, expected: _Expected) -> Iterator[str]:
    secrets: dict[int, bytes] = {}
    signatures: dict[int, str] = {}
    for row in all_rows(tx.connection, schema.writers):
        entry = expected.writers.pop(row.id, None)
        try:
            dossier = open_dossier(tx, row)
        except TamperedError:
            yield f"The writer of entry {entry} has been altered."
            continue
        secrets[row.id] = dossier.key.secret
        signatures |= {specimen.id: "Specimen" for specimen in dossier.writer.specimens}
        if entry != row.entry:
            yield f"The writer of entry {row.entry} is not as the trail last left them."
    yield from (f"The writer of entry {entry} is missing, but was never erased." for entry in expected.writers.values())

    for row in all_rows(tx.connection, schema.verifications):
        data = _open(schema.verifications, secrets, row)
        if expected.verifications[row.writer].pop(row.id, None) != row.entry or not data:
            yield f"Verification {row.id} has been altered."
        else:
            signatures[msgspec.json.decode(data, type=Verification).query] = "Query"
    yield from (f"Verification {id_} is missing." for ids in expected.verifications.values() for id_ in ids)

    for row in all_rows(tx.connection, schema.signatures):
        what = signatures.pop(row.id, "Signature")
        if not _open(schema.signatures, secrets, row):
            yield f"{what} {row.id} has been altered."
    yield from (f"{what} {id_} is missing." for id_, what in signatures.items())


def _open(table: Table, secrets: Mapping[int, bytes], row: Row[Any]) -> bytes | None:
    try:
        return open_row(table, Key(secrets[row.writer]), row)
    except (KeyError, TamperedError):
        return None
