"""One operator's view of the vault for one piece of work, and the chain that their changes go into."""

import hashlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from datetime import UTC, date, datetime
from typing import Any

import msgspec
from sqlalchemy import Connection, Row, Select, Table

from paraph.rules.clearing import Limits
from paraph.rules.text import folded
from paraph.vault.errors import NotAllowedError
from paraph.vault.records import Action, Role
from paraph.vault.storage import schema
from paraph.vault.storage.gathering import Gathering, Values
from paraph.vault.storage.keys import Identity, Key, new_secret
from paraph.vault.storage.rows import seal_row
from paraph.verdicts.verdict import Policy

RECOVERY = 0  # the recovery key is held like the password of an operator with this id
PAGE_DAYS = 400  # thirteen months, in which a customer can commonly dispute a payment


@dataclass
class Member:
    """An operator on the roster. One who was removed has no `public` key, and stays so that the trail names them."""

    name: str
    role: Role
    public: bytes | None


@dataclass
class State:
    """Roles and settings are sealed together with the chain's head, so no older version of them can be put back.

    The trail begins an epoch when it is created and at each restore: `epochs` has each one's number, by its first
    entry (0 for the first epoch). `rollbacks` are entries that some desk had seen, and later found gone.
    Documents keep their pages for `page_days`, and those before `pages_from` may have lost them so.
    `has_mandates` is false in a vault of version 0.1, until someone signs in.
    """

    anchor: bytes = field(default_factory=new_secret, repr=False)
    roster: dict[int, Member] = field(default_factory=dict)
    policy: Policy = Policy.STANDARD
    engine: str = "default"
    last_id: int = 0
    entries: int = 0
    head: bytes = b""
    epochs: dict[int, int] = field(default_factory=dict)
    rollbacks: set[int] = field(default_factory=set)
    limits: Limits = field(default_factory=Limits)
    page_days: int = PAGE_DAYS
    pages_from: int = 0
    has_mandates: bool = False

    @property
    def epoch(self) -> int:
        return max(self.epochs.values(), default=0)

    def admits(self, identity: Identity) -> bool:
        return identity.operator in self.roster and self.roster[identity.operator].public == identity.public

    def named(self, name: str) -> list[int]:
        """Everyone who has had this name."""
        return [id_ for id_, member in self.roster.items() if id_ != RECOVERY and folded(member.name) == folded(name)]


@dataclass(frozen=True)
class Body:
    """The sealed part of an audit entry. It holds nothing about a writer. `salt` keeps its hash unguessable."""

    policy: Policy
    details: dict[str, str]
    salt: bytes = field(default_factory=new_secret)


@dataclass
class Transaction:
    """`generation` counts the vault's keys. `salt` is for finding operators by name.

    `current` has the table and id of each row that the trail is known not to have overtaken.
    """

    _connection: Connection
    key: Key
    state: State
    operator: int
    generation: int
    salt: bytes
    now: datetime = field(default_factory=lambda: now())
    current: set[tuple[str, int]] = field(default_factory=set)

    def __post_init__(self) -> None:
        self._rows, self._is_gathering = Gathering(self._connection), False

    @property
    def connection(self) -> Connection:
        """For any statement at all, so rows that wait are written first, and those fetched ahead are forgotten."""
        self._rows.forget()
        return self._connection

    def on(self, connection: Connection) -> "Transaction":
        """The same operator, key and state, in another database."""
        return replace(self, _connection=connection, current=set())

    @contextmanager
    def gathering(self) -> Iterator[None]:
        """In this block, rows that are `expect`ed are fetched together, and those for `put` and `add` written so."""
        self._is_gathering = True
        yield
        self._is_gathering = False
        self._rows.forget()

    def ask(self, query: Select[Any], **parameters: Any) -> Sequence[Row[Any]]:
        self._rows.flush()
        return self._connection.execute(query, parameters).all()

    def expect(self, table: Table, columns: tuple[str, ...], sought: Sequence[Values]) -> None:
        if self._is_gathering:
            self._rows.fetch(table, columns, sought)

    def find(self, table: Table, **where: Any) -> list[Row[Any]]:
        rows = self._rows.find(table, where)
        if not self._is_gathering:
            self._rows.forget()
        return rows

    def put(self, table: Table, key: Key, data: bytes, **columns: Any) -> None:
        """Seal a row, in place of any with its primary key."""
        self._write(table, seal_row(table, key, data, **columns), may_replace=True)

    def add(self, table: Table, key: Key, data: bytes, **columns: Any) -> None:
        self._write(table, seal_row(table, key, data, **columns), may_replace=False)

    @property
    def member(self) -> Member:
        return self.state.roster[self.operator]

    @property
    def today(self) -> date:
        """On this machine's calendar."""
        return self.now.astimezone().date()

    def require_supervisor(self, deed: str) -> None:
        if self.member.role is not Role.SUPERVISOR:
            raise NotAllowedError(f"Only a supervisor may {deed}.")

    def new_id(self) -> int:
        self.state.last_id += 1
        return self.state.last_id

    def begin_epoch(self, entry: int) -> None:
        """Its number is the time, so that two restores of one backup can be told apart."""
        self.state.epochs[entry] = max(round(self.now.timestamp() * 1e6), self.state.epoch + 1)

    def record(self, action: Action, writer: int | None = None, verification: int | None = None, **details: str) -> int:
        """Append to the chain, and give the entry's number."""
        return self.record_for(self.operator, action, writer, verification, details)

    def record_for(
        self,
        operator: int | None,
        action: Action,
        writer: int | None,
        verification: int | None,
        details: dict[str, str],
        account: int | None = None,
    ) -> int:
        state = self.state
        state.entries += 1
        columns = {"number": state.entries, "time": stamp(self.now), "action": action.value}
        columns |= {"operator": operator, "writer": writer, "verification": verification, "account": account}
        body = msgspec.json.encode(Body(state.policy, details))
        state.head = link(state.head, columns, body)
        self.add(schema.audit, self.key, body, hash=state.head, **columns)
        return state.entries

    def sealed_state(self) -> dict[str, Any]:
        data = msgspec.json.encode(self.state)
        return seal_row(schema.state, self.key, data, generation=self.generation, salt=self.salt)

    def _write(self, table: Table, values: dict[str, Any], *, may_replace: bool) -> None:
        self._rows.write(table, values, may_replace=may_replace)
        if not self._is_gathering:
            self._rows.flush()


def link(previous: bytes, columns: dict[str, Any], body: bytes) -> bytes:
    """An entry's hash. It covers the open text, so that checkpoints outlive a change of key."""
    facts = [columns[name] for name in ("number", "time", "action", "operator", "writer", "verification")]
    return hashlib.sha256(msgspec.json.encode([previous, *facts, body])).digest()


def now() -> datetime:
    return datetime.now(UTC)


def stamp(time: datetime) -> str:
    """Text that sorts as time does. A time without a zone is local."""
    return time.astimezone(UTC).isoformat(timespec="microseconds")
