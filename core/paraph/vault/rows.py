"""Sealed rows. The seal covers the table's name and the row's other columns, so a row cannot be moved or edited."""

from collections.abc import Iterator, Mapping
from functools import cache
from typing import Any

import msgspec
from sqlalchemy import Connection, Row, Table, Update, bindparam, select, tuple_

from paraph.vault.errors import TamperedError
from paraph.vault.keys import Key

PAGE_SIZE, PAGE_SIZES = 500, {"signatures": 20, "templates": 20, "inbox": 20}  # rows; those tables have large ones


def seal_row(table: Table, key: Key, data: bytes, **columns: Any) -> dict[str, Any]:
    return columns | {"sealed": key.seal(data, _context(table, columns))}


def open_row(table: Table, key: Key, row: Row[Any]) -> bytes:
    data = key.open(row.sealed, _context(table, row._asdict()))
    if data is None:
        raise TamperedError(f"a row of {table.name}")
    return data


def put_row(connection: Connection, table: Table, key: Key, data: bytes, **columns: Any) -> None:
    """Insert the row, or replace the one with its primary key."""
    values = seal_row(table, key, data, **columns)
    key_values = {f"own_{column.name}": columns[column.name] for column in table.primary_key}
    if not connection.execute(_update(table), values | key_values).rowcount:
        connection.execute(table.insert(), values)


def all_rows(connection: Connection, table: Table) -> Iterator[Row[Any]]:
    """Every row in the order of the primary key, a page at a time, so that the table may be written meanwhile."""
    key = list(table.primary_key)
    query = first = select(table).order_by(*key).limit(PAGE_SIZES.get(table.name, PAGE_SIZE))
    while rows := connection.execute(query).all():
        yield from rows
        query = first.where(tuple_(*key) > tuple(getattr(rows[-1], column.name) for column in key))


@cache
def _update(table: Table) -> Update:
    return table.update().where(*(column == bindparam(f"own_{column.name}") for column in table.primary_key))


def _context(table: Table, columns: Mapping[str, Any]) -> bytes:
    """Empty columns are left out, so that a migration can add one."""
    bound = sorted((str(name), value) for name, value in columns.items() if name != "sealed" and value is not None)
    return msgspec.json.encode([str(table.name), bound])
