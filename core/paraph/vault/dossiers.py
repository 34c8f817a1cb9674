"""A writer's dossier: their own row, and the rows that are sealed with the key inside it."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

import msgspec
from sqlalchemy import ColumnElement, Row, select

from paraph.vault import schema
from paraph.vault.errors import NotFoundError, TamperedError
from paraph.vault.keys import Key
from paraph.vault.records import Action, SignatureFile, Verification, Writer, folded
from paraph.vault.rows import all_rows, open_row, put_row, seal_row
from paraph.vault.transaction import Transaction
from paraph.verdicts.verdict import Outcome

SPECIMEN_CHANGES = (Action.ENROL, Action.ADD_SPECIMENS, Action.RETIRE_SPECIMEN)
VERIFICATION_CHANGES = (Action.VERIFY, Action.DECIDE, Action.OVERRIDE)
DOSSIER_CHANGES = (*SPECIMEN_CHANGES, *VERIFICATION_CHANGES, Action.EDIT_WRITER, Action.ERASE)
IDS_PER_QUERY = 500
LARGEST_ID = 2**63 - 1

writers, verifications, audit = schema.writers, schema.verifications, schema.audit


@dataclass
class Dossier:
    """`entry` is the audit entry that last changed it.

    `failures` are the times of recent attempts that were not accepted, `refused` the attempts that a person
    rejected, and `sketches` counts each kind's sketches. Here, deleting other rows cannot make the vault forget them.
    """

    id: int
    writer: Writer
    key: Key = field(default_factory=Key)
    entry: int = 0
    failures: dict[int, datetime] = field(default_factory=dict)
    refused: set[int] = field(default_factory=set)
    sketches: dict[str, int] = field(default_factory=dict)


_dossier = msgspec.json.Decoder(Dossier)


def open_dossier(tx: Transaction, row: Row[Any]) -> Dossier:
    return _dossier.decode(open_row(writers, tx.key, row))


def find_dossier(tx: Transaction, number: str) -> Dossier | None:
    return _current(tx, writers.c.lookup == tx.key.lookup(folded(number)))


def require_dossier(tx: Transaction, writer: str | int) -> Dossier:
    """By customer number, or by id."""
    dossier = find_dossier(tx, writer) if isinstance(writer, str) else _current(tx, writers.c.id == writer)
    if dossier is None:
        raise NotFoundError("No writer is enrolled under that customer number.")
    return dossier


def read_dossiers(tx: Transaction, ids: Sequence[int]) -> dict[int, Dossier]:
    """Those that have not been erased."""
    return {row.id: open_dossier(tx, row) for row in rows_among(tx, writers.c.id, ids)}


def find_dossiers(tx: Transaction, numbers: Iterable[str]) -> list[Dossier]:
    lookups = [tx.key.lookup(folded(number)) for number in set(numbers)]
    return [open_dossier(tx, row) for row in rows_among(tx, writers.c.lookup, lookups)]


def all_dossiers(tx: Transaction) -> Iterator[Dossier]:
    for row in all_rows(tx.connection, writers):
        yield open_dossier(tx, row)


def save_dossier(tx: Transaction, dossier: Dossier, entry: int) -> None:
    dossier.entry = entry
    lookup = tx.key.lookup(folded(dossier.writer.number))
    put_row(tx.connection, writers, tx.key, msgspec.json.encode(dossier), id=dossier.id, lookup=lookup, entry=entry)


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


def store_file(tx: Transaction, dossier: Dossier, file: SignatureFile) -> int:
    id_ = tx.new_id()
    row = seal_row(schema.signatures, dossier.key, msgspec.msgpack.encode(file), id=id_, writer=dossier.id)
    tx.connection.execute(schema.signatures.insert(), row)
    return id_


def load_file(tx: Transaction, dossier: Dossier, id_: int) -> SignatureFile:
    row = tx.connection.execute(select(schema.signatures).where(schema.signatures.c.id == id_)).first()
    if row is None:
        raise TamperedError("a signature is missing")
    return msgspec.msgpack.decode(open_row(schema.signatures, dossier.key, row), type=SignatureFile)


def save_verification(tx: Transaction, dossier: Dossier, verification: Verification, **columns: Any) -> None:
    """With the dossier, whose `entry` must be the one that made this change."""
    columns |= {"id": verification.id, "writer": dossier.id, "entry": dossier.entry}
    columns["pending"] = verification.outcome is Outcome.REVIEW
    put_row(tx.connection, verifications, dossier.key, msgspec.json.encode(verification), **columns)


def open_verification(dossier: Dossier, row: Row[Any]) -> Verification:
    return msgspec.json.decode(open_row(verifications, dossier.key, row), type=Verification)


def open_verifications(tx: Transaction, rows: Sequence[Row[Any]]) -> list[Verification]:
    dossiers = read_dossiers(tx, list({row.writer for row in rows}))
    if any(row.writer not in dossiers for row in rows):
        raise TamperedError("a writer is missing")
    return [open_verification(dossiers[row.writer], row) for row in rows]


def require_verification(tx: Transaction, id_: int) -> tuple[Dossier, Verification]:
    row = tx.connection.execute(select(verifications).where(verifications.c.id == min(abs(id_), LARGEST_ID))).first()
    if row is None or row.id != id_:
        raise NotFoundError(f"There is no verification {id_}.")
    if _last_entry(tx, audit.c.verification == id_, VERIFICATION_CHANGES) > row.entry:
        raise TamperedError("a verification is older than the audit trail says")
    dossier = require_dossier(tx, row.writer)
    return dossier, open_verification(dossier, row)


def _current(tx: Transaction, which: ColumnElement[bool]) -> Dossier | None:
    row = tx.connection.execute(select(writers).where(which)).first()
    if row is None:
        return None
    dossier = open_dossier(tx, row)
    if _last_entry(tx, (audit.c.writer == dossier.id) & (audit.c.number > dossier.entry), DOSSIER_CHANGES):
        raise TamperedError("a writer's record is older than the audit trail says")
    return dossier


def _last_entry(tx: Transaction, which: ColumnElement[bool], actions: Sequence[Action]) -> int:
    entries = tx.connection.execute(select(audit.c.number, audit.c.action).where(which))
    return max((number for number, action in entries if action in actions), default=0)
