"""A writer as the vault stores them: their own row, and the rows that are sealed with the key inside it."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime
from functools import cache
from pathlib import PureWindowsPath
from typing import Any

import msgspec
from sqlalchemy import Column, ColumnElement, Row, Select, Table, bindparam, func, select

from paraph.parallel import batched
from paraph.reading.signature_file import SignatureFile, StoredFile
from paraph.rules.text import folded
from paraph.rules.verification import Verification
from paraph.vault.errors import NotFoundError, TamperedError
from paraph.vault.records import Action, Writer
from paraph.vault.storage import schema
from paraph.vault.storage.keys import Key
from paraph.vault.storage.rows import all_rows, open_row
from paraph.vault.storage.transaction import Transaction
from paraph.vault.storage.verification_format import decode_verification, encode_verification
from paraph.verdicts.verdict import Outcome

SPECIMEN_CHANGES = (Action.ENROL, Action.ADD_SPECIMENS, Action.RETIRE_SPECIMEN)
VERIFICATION_CHANGES = (Action.VERIFY, Action.DECIDE, Action.OVERRIDE)
WRITER_CHANGES = (*SPECIMEN_CHANGES, *VERIFICATION_CHANGES, Action.EDIT_WRITER, Action.ERASE)
IDS_PER_QUERY = 500
LARGEST_ID = 2**63 - 1

writers, verifications, audit = schema.writers, schema.verifications, schema.audit
WAITING = verifications.c.pending.is_(True) | verifications.c.unconfirmed.is_(True)

SIGNATURE = select(schema.signatures).filter_by(id=bindparam("id"))
OF_VERIFICATION = select(audit.c.action).where(
    audit.c.verification == bindparam("id"), audit.c.number > bindparam("entry")
)


@dataclass
class StoredWriter:
    """`entry` is the audit entry that last changed it.

    `failures` are the times of recent attempts that were not accepted, `refused` the attempts that a person
    rejected, and `sketches` counts each kind's sketches. Here, deleting other rows cannot make the vault forget them.
    `mandates` are the accounts that they have ever signed for, `kept` the attempts that became specimens, and
    `origin` tells the rows that they were imported from.
    """

    id: int
    writer: Writer
    key: Key = field(default_factory=Key)
    entry: int = 0
    failures: dict[int, datetime] = field(default_factory=dict)
    refused: set[int] = field(default_factory=set)
    sketches: dict[str, int] = field(default_factory=dict)
    mandates: set[int] = field(default_factory=set)
    kept: set[int] = field(default_factory=set)
    origin: str = ""


@dataclass(frozen=True)
class _KeyOnly:
    key: Key


_stored_writer, _key_only = msgspec.json.Decoder(StoredWriter), msgspec.json.Decoder(_KeyOnly)


def open_writer(tx: Transaction, row: Row[Any]) -> StoredWriter:
    return _stored_writer.decode(open_row(writers, tx.key, row))


def find_writer(tx: Transaction, number: str) -> StoredWriter | None:
    return _current(tx, tx.find(writers, lookup=tx.key.lookup(folded(number))))


def expect_writers(tx: Transaction, numbers: Iterable[str]) -> None:
    """Fetch at once those whom `find_writer` will be asked for."""
    expect_current(tx, writers, [tx.key.lookup(folded(number)) for number in numbers], audit.c.writer, WRITER_CHANGES)


def require_writer(tx: Transaction, writer: str | int) -> StoredWriter:
    """By customer number, or by id."""
    stored = find_writer(tx, writer) if isinstance(writer, str) else _current(tx, tx.find(writers, id=writer))
    if stored is None:
        raise NotFoundError("No writer is enrolled under that customer number.")
    return stored


def read_writers(tx: Transaction, ids: Sequence[int]) -> dict[int, StoredWriter]:
    """Those that have not been erased."""
    return {row.id: open_writer(tx, row) for row in rows_among(tx, writers.c.id, ids)}


def read_keys(tx: Transaction, ids: Sequence[int]) -> dict[int, Key]:
    """Just the writers' own keys, which is quicker for a whole vault."""
    return {row.id: _key_only.decode(open_row(writers, tx.key, row)).key for row in rows_among(tx, writers.c.id, ids)}


def find_writers(tx: Transaction, numbers: Iterable[str]) -> list[StoredWriter]:
    lookups = [tx.key.lookup(folded(number)) for number in set(numbers)]
    return [open_writer(tx, row) for row in rows_among(tx, writers.c.lookup, lookups)]


def all_writers(tx: Transaction) -> Iterator[StoredWriter]:
    for row in all_rows(tx.connection, writers):
        yield open_writer(tx, row)


def save_writer(tx: Transaction, stored: StoredWriter, entry: int) -> None:
    stored.entry = entry
    lookup = tx.key.lookup(folded(stored.writer.number))
    tx.put(writers, tx.key, msgspec.json.encode(stored), id=stored.id, lookup=lookup, entry=entry)


def changed_since(tx: Transaction, entry: int, actions: Sequence[Action]) -> list[int]:
    """The writers whom such actions have touched since this entry."""
    query = select(audit.c.writer).where(audit.c.number > entry, audit.c.action.in_(actions))
    return sorted(set(tx.connection.scalars(query)))


def rows_among(
    tx: Transaction, column: Any, ids: Sequence[int | bytes], *also: ColumnElement[bool]
) -> Iterator[Row[Any]]:
    for start in range(0, len(ids), IDS_PER_QUERY):
        among = column.in_(ids[start : start + IDS_PER_QUERY])
        yield from tx.connection.execute(select(column.table).where(among, *also)).all()


def stored_name(file: SignatureFile) -> str:
    return PureWindowsPath(file.name).name  # which splits at either kind of slash


def store_file(tx: Transaction, stored: StoredWriter, file: SignatureFile) -> int:
    id_, file = tx.new_id(), replace(file, name=stored_name(file))
    tx.add(schema.signatures, stored.key, msgspec.msgpack.encode(file), id=id_, writer=stored.id)
    return id_


def load_file(tx: Transaction, stored: StoredWriter, id_: int) -> SignatureFile:
    if not (rows := tx.ask(SIGNATURE, id=id_)):
        raise TamperedError("a signature is missing")
    return msgspec.msgpack.decode(open_row(schema.signatures, stored.key, rows[0]), type=StoredFile)


def reference_lookup(tx: Transaction, reference: str) -> bytes:
    """Leading zeros do not count. It stays the same under a new vault key."""
    return Key(tx.state.anchor).lookup(f"reference {folded(reference).lstrip('0')}")


def save_verification(
    tx: Transaction, stored: StoredWriter, verification: Verification, batch_row: bytes | None
) -> None:
    """With the stored writer, whose `entry` must be the one that made this change."""
    columns = {"id": verification.id, "writer": stored.id, "entry": stored.entry, "batch_row": batch_row}
    is_review = verification.outcome is Outcome.REVIEW
    columns |= {"pending": verification.is_waiting and is_review, "batch": verification.batch or None}
    columns["unconfirmed"] = (verification.is_waiting and not is_review) or None
    columns["reference"] = reference_lookup(tx, verification.reference)
    tx.put(verifications, stored.key, encode_verification(verification), **columns)


def open_verification(stored: StoredWriter, row: Row[Any]) -> Verification:
    return decode_verification(open_row(verifications, stored.key, row))


def open_verifications(tx: Transaction, rows: Sequence[Row[Any]]) -> list[Verification]:
    stored_writers = read_writers(tx, list({row.writer for row in rows}))
    if any(row.writer not in stored_writers for row in rows):
        raise TamperedError("a writer is missing")
    return [open_verification(stored_writers[row.writer], row) for row in rows]


def require_verification(tx: Transaction, id_: int) -> tuple[StoredWriter, Verification]:
    row = tx.connection.execute(select(verifications).where(verifications.c.id == min(abs(id_), LARGEST_ID))).first()
    if row is None or row.id != id_:
        raise NotFoundError(f"There is no verification {id_}.")
    if has_changed(tx, row, VERIFICATION_CHANGES):
        raise TamperedError("a verification is older than the audit trail says")
    stored = require_writer(tx, row.writer)
    return stored, open_verification(stored, row)


def find_batch_rows(tx: Transaction, fingerprints: Sequence[bytes]) -> dict[bytes, Verification]:
    tx.expect(verifications, ("batch_row",), [(one,) for one in fingerprints])
    rows = [row for one in fingerprints for row in tx.find(verifications, batch_row=one)]
    return dict(zip((row.batch_row for row in rows), open_verifications(tx, rows), strict=True))


def expect_current(
    tx: Transaction, table: Table, lookups: Sequence[bytes], named_in: Column[Any], actions: tuple[Action, ...]
) -> None:
    """Fetch these rows at once, and note those that are as the trail's entries with these actions left them."""
    tx.expect(table, ("lookup",), [(lookup,) for lookup in lookups])
    _note_current(tx, table, [row for one in lookups for row in tx.find(table, lookup=one)], named_in, actions)


def is_current(
    tx: Transaction, table: Table, row: Row[Any], named_in: Column[Any], actions: tuple[Action, ...]
) -> bool:
    _note_current(tx, table, [row], named_in, actions)
    return (table.name, row.id) in tx.current


def _note_current(
    tx: Transaction, table: Table, rows: Sequence[Row[Any]], named_in: Column[Any], actions: tuple[Action, ...]
) -> None:
    for ids in batched({row.id for row in rows if (table.name, row.id) not in tx.current}, IDS_PER_QUERY):
        found = tx.ask(_later_changes(table, named_in.name, actions), ids=ids)
        tx.current |= {(table.name, id_) for id_, later in map(tuple, found) if not later}


@cache
def _later_changes(table: Table, named_in: str, actions: tuple[Action, ...]) -> Select[Any]:
    """The action is made an expression, or the database might search by that instead of by the row."""
    is_later = audit.c[named_in] == table.c.id, audit.c.number > table.c.entry, (audit.c.action + "").in_(actions)
    later = select(func.count()).where(*is_later).scalar_subquery()
    return select(table.c.id, later).where(table.c.id.in_(bindparam("ids", expanding=True)))


def _current(tx: Transaction, rows: Sequence[Row[Any]]) -> StoredWriter | None:
    if rows and not is_current(tx, writers, rows[0], audit.c.writer, WRITER_CHANGES):
        raise TamperedError("a writer's record is older than the audit trail says")
    return open_writer(tx, rows[0]) if rows else None


def has_changed(tx: Transaction, row: Row[Any], actions: Sequence[Action]) -> bool:
    """Whether the trail has one of these actions on a verification or a document, later than its row knows of."""
    return any(later.action in actions for later in tx.ask(OF_VERIFICATION, id=row.id, entry=row.entry))
