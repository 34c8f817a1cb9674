"""Telling a vault's sound rows from its damaged ones, and keeping every one that is sound."""

from collections.abc import Iterator, Sequence
from datetime import datetime
from typing import Any

from sqlalchemy import Connection, Row, Select, Table, func, inspect, select, type_coerce
from sqlalchemy.types import NullType

from paraph.parallel import batched
from paraph.progress import Progress, track
from paraph.vault.audit.faults import Fault
from paraph.vault.documents.stored import open_document
from paraph.vault.storage import schema
from paraph.vault.storage.database import up_to_damage
from paraph.vault.storage.keys import Key
from paraph.vault.storage.rows import page_size, try_row
from paraph.vault.storage.transaction import Transaction
from paraph.vault.writers.stored import open_writer

# Writers and documents come before the rows that their keys open. Caches are left out, to be built again.
LEFT_OUT = (schema.templates, schema.indexes, schema.claims)
TABLES = sorted(
    (table for table in schema.metadata.sorted_tables if table not in LEFT_OUT),
    key=lambda table: table in (*schema.OF_A_WRITER, schema.pages),
)


def copy_sound_rows(source: Transaction, target: Connection, progress: Progress) -> tuple[int, list[Fault]]:
    """Gives their `checksum`, and the faults that no survey of the copy could find."""
    sieve, total = _Sieve(source), 0
    for table in track(TABLES, "Copying", progress):
        for rows in batched((row for row, is_sound in sieve.sift(table) if is_sound), page_size(table)):
            target.execute(table.insert(), [row._asdict() for row in rows])
            total += sum(map(hash, rows))
    return total, _inbox_faults(_count_inbox(source.connection) - _count_inbox(target))


def checksum(tx: Transaction, progress: Progress) -> int:
    """Good within this process only."""
    tables = track(TABLES, "Reading the copy back", progress)
    return sum(hash(row) for table in tables for row in readable_rows(tx.connection, table))


def drop_damaged_rows(tx: Transaction, progress: Progress) -> list[Fault]:
    """Gives the faults that no survey could find afterwards."""
    sieve, waiting = _Sieve(tx), _count_inbox(tx.connection)
    for table in track(TABLES, "Looking for damage", progress):
        for key in [_key_of(table, row) for row, is_sound in sieve.sift(table) if not is_sound]:
            own = zip(table.primary_key, key, strict=True)  # whose values may be of any type by now
            tx.connection.execute(table.delete().where(*(type_coerce(c, NullType()) == v for c, v in own)))
    return _inbox_faults(waiting - _count_inbox(tx.connection))


def readable_rows(connection: Connection, table: Table, numbers: Sequence[int] = ()) -> Iterator[Row[Any]]:
    """All that the database can read. After a damaged page it looks up each of these keys, so rows may repeat."""
    query = _select_present(connection, table)
    if query is None:
        return
    with up_to_damage(connection), connection.execute(query.execution_options(yield_per=page_size(table))) as rows:
        yield from rows
        return
    first, keys = next(iter(table.primary_key)), list[Any]()
    if first.type.python_type is not int:
        with up_to_damage(connection):
            keys += connection.scalars(select(first))
    for key in numbers if first.type.python_type is int else [key for key in keys if isinstance(key, bytes)]:
        with up_to_damage(connection):
            yield from connection.execute(query.where(first == key)).all()


def is_well_formed(table: Table, row: Row[Any]) -> bool:
    """All that can be checked of a row without a seal."""
    if not all(type(value) is table.c[name].type.python_type for name, value in row._asdict().items()):
        return False
    try:
        return "time" not in table.c or bool(datetime.fromisoformat(row.time).tzinfo)
    except ValueError:
        return False


class _Sieve:
    def __init__(self, tx: Transaction) -> None:
        self._tx = tx
        self._secrets: dict[int, bytes] = {}
        self._page_secrets: dict[int, bytes] = {}

    def sift(self, table: Table) -> Iterator[tuple[Row[Any], bool]]:
        """Each row with whether it is sound, and a sound one only once."""
        tx, seen = self._tx, set()
        for row in readable_rows(tx.connection, table, range(max(tx.state.last_id, tx.state.entries) + 1)):
            if not self._is_sound(table, row):
                yield row, False
            elif (key := _key_of(table, row)) not in seen:
                seen.add(key)
                if table is schema.writers:
                    self._secrets[row.id] = open_writer(tx, row).key.secret
                elif table is schema.documents and (own := open_document(tx, row).key):
                    self._page_secrets[row.id] = own.secret
                yield row, True

    def _is_sound(self, table: Table, row: Row[Any]) -> bool:
        if "sealed" not in table.c:
            return is_well_formed(table, row)
        if table is schema.pages:
            return row.id in self._page_secrets and try_row(table, Key(self._page_secrets[row.id]), row) is not None
        if table not in schema.OF_A_WRITER:
            return try_row(table, self._tx.key, row) is not None
        return row.writer in self._secrets and try_row(table, Key(self._secrets[row.writer]), row) is not None


def _select_present(connection: Connection, table: Table) -> Select[Any] | None:
    """A backup is read as it is, and one of an earlier version may lack a table or an optional column."""
    inspector = inspect(connection)
    if not inspector.has_table(table.name):
        return None
    present = {column["name"] for column in inspector.get_columns(table.name)}
    return select(*(column for column in table.c if column.name in present or not column.nullable))


def _key_of(table: Table, row: Row[Any]) -> tuple[Any, ...]:
    return tuple(getattr(row, column.name) for column in table.primary_key)


def _count_inbox(connection: Connection) -> int:
    with up_to_damage(connection):
        return connection.scalar(select(func.count()).select_from(schema.inbox)) or 0
    return 0


def _inbox_faults(lost: int) -> list[Fault]:
    return [Fault("an inbox item", "A signature that waited in the inbox is lost.")] * lost
