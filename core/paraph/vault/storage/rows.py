"""Sealed rows. The seal covers the table's name and the row's other columns, so a row cannot be moved or edited."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import cache
from itertools import chain
from typing import Any

import msgspec
from sqlalchemy import Connection, Row, Table, Update, bindparam, select, tuple_

from paraph.vault.errors import TamperedError
from paraph.vault.storage.keys import Key

PAGE_SIZE, PAGE_SIZES = (
    500,
    {"signatures": 20, "templates": 20, "inbox": 20, "pages": 20},
)  # rows; those tables have large ones


def seal_row(table: Table, key: Key, data: bytes, **columns: Any) -> dict[str, Any]:
    return columns | {"sealed": key.seal(data, _context(table, columns.items()))}


def open_row(table: Table, key: Key, row: Row[Any]) -> bytes:
    data = try_row(table, key, row)
    if data is None:
        raise TamperedError(f"a row of {table.name}")
    return data


def try_row(table: Table, key: Key, row: Row[Any]) -> bytes | None:
    """What the row holds, or None if it is damaged."""
    return key.open(row.sealed, _context(table, zip(row._fields, row, strict=True)))


def put_row(connection: Connection, table: Table, key: Key, data: bytes, **columns: Any) -> None:
    """Insert the row, or replace the one with its primary key."""
    values = seal_row(table, key, data, **columns)
    if not connection.execute(_update(table), values | _own_key(table, columns)).rowcount:
        connection.execute(table.insert(), values)


def reseal_rows(connection: Connection, table: Table, keys: Callable[[Row[Any]], tuple[Key, Key]]) -> None:
    """Open every row with the first of its two keys, and seal it with the second."""

    def resealed(row: Row[Any]) -> dict[str, Any]:
        (old, new), columns = keys(row), row._asdict()
        sealed = new.seal(open_row(table, old, row), _context(table, columns.items()))
        return _own_key(table, columns) | {"sealed": sealed}

    for rows in row_pages(connection, table):
        connection.execute(_update(table), list(map(resealed, rows)))


def all_rows(connection: Connection, table: Table) -> Iterator[Row[Any]]:
    return chain.from_iterable(row_pages(connection, table))


def row_pages(connection: Connection, table: Table) -> Iterator[Sequence[Row[Any]]]:
    """Every row in the order of the primary key, a page at a time, so that the table may be written meanwhile."""
    key = list(table.primary_key)
    query = first = select(table).order_by(*key).limit(page_size(table))
    while rows := connection.execute(query).all():
        yield rows
        query = first.where(tuple_(*key) > tuple(getattr(rows[-1], column.name) for column in key))


def page_size(table: Table) -> int:
    return PAGE_SIZES.get(table.name, PAGE_SIZE)


@cache
def _update(table: Table) -> Update:
    return table.update().where(*(column == bindparam(f"own_{column.name}") for column in table.primary_key))


def _own_key(table: Table, columns: Mapping[str, Any]) -> dict[str, Any]:
    return {f"own_{column.name}": columns[column.name] for column in table.primary_key}


def _context(table: Table, columns: Iterable[tuple[str, Any]]) -> bytes:
    """Empty columns are left out, so that a migration can add one."""
    bound = sorted([(str(name), value) for name, value in columns if value is not None and name != "sealed"])
    return msgspec.json.encode([str(table.name), bound])
