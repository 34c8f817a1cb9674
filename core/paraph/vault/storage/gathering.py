"""Reading and writing many rows in few statements. Desks take turns to write, and each statement lengthens a turn."""

from collections import defaultdict, namedtuple
from collections.abc import Mapping, Sequence
from functools import cache
from typing import Any

from sqlalchemy import Connection, Insert, Row, Select, Table, bindparam, select

from paraph.vault.storage.database import upsert

Values = tuple[Any, ...]
Found = dict[Values, dict[Values, Row[Any]]]  # by the values that were sought, then by primary key

MOST_VALUES = 500  # in one statement


class Gathering:
    """Rows that were fetched ahead, and rows that wait to be written. What is found includes what waits."""

    def __init__(self, connection: Connection) -> None:
        self._connection = connection
        self._found: dict[Table, dict[tuple[str, ...], Found]] = defaultdict(lambda: defaultdict(dict))
        self._waiting: dict[Insert, dict[Values, dict[str, Any]]] = defaultdict(dict)

    def fetch(self, table: Table, columns: tuple[str, ...], sought: Sequence[Values]) -> None:
        found = self._found[table][columns]
        due = [values for values in dict.fromkeys(sought) if values not in found]
        for start in range(0, len(due), MOST_VALUES):
            self.flush()
            part: Found = {values: {} for values in due[start : start + MOST_VALUES]}
            for row in self._connection.execute(*_query(table, columns, list(part))):
                part.get(_of(row, columns), {})[_of(row, _primary_key(table))] = row
            found |= part

    def find(self, table: Table, where: Mapping[str, Any]) -> list[Row[Any]]:
        """In the order of the primary key."""
        columns, values = tuple(where), tuple(where.values())
        self.fetch(table, columns, [values])
        rows = self._found[table][columns][values]
        return [rows[key] for key in sorted(rows)]

    def write(self, table: Table, values: Mapping[str, Any], *, may_replace: bool) -> None:
        row = _row_type(table)(**values)
        key = _of(row, _primary_key(table))
        self._waiting[_insert(table, may_replace and self._connection.dialect.name)][key] = row._asdict()
        for columns, found in self._found[table].items():
            for rows in found.values():
                rows.pop(key, None)
            found.get(_of(row, columns), {})[key] = row

    def flush(self) -> None:
        waiting, self._waiting = self._waiting, defaultdict(dict)
        for statement, rows in waiting.items():
            self._connection.execute(statement, list(rows.values()))

    def forget(self) -> None:
        self.flush()
        self._found.clear()


def _of(row: Row[Any], columns: tuple[str, ...]) -> Values:
    return tuple([getattr(row, name) for name in columns])


@cache
def _primary_key(table: Table) -> tuple[str, ...]:
    return tuple(column.name for column in table.primary_key)


@cache
def _row_type(table: Table) -> Any:
    return namedtuple("Row", table.c.keys(), defaults=[None] * len(table.c))


def _query(table: Table, columns: tuple[str, ...], sought: Sequence[Values]) -> tuple[Select[Any], dict[str, Any]]:
    """A statement with lists has to be written out afresh each time."""
    if len(sought) == 1:
        return _equal(table, columns), dict(zip(columns, sought[0], strict=True))
    lists = (list(set(column)) for column in zip(*sought, strict=True))
    return _among(table, columns), dict(zip(columns, lists, strict=True))


@cache
def _equal(table: Table, columns: tuple[str, ...]) -> Select[Any]:
    return select(table).where(*(table.c[name] == bindparam(name) for name in columns))


@cache
def _among(table: Table, columns: tuple[str, ...]) -> Select[Any]:
    return select(table).where(*(table.c[name].in_(bindparam(name, expanding=True)) for name in columns))


@cache
def _insert(table: Table, replacing_on: str | bool) -> Insert:
    return upsert(table, str(replacing_on)) if replacing_on else table.insert()
