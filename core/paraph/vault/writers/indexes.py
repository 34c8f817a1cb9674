"""A few bytes about every writer, stored in sealed pages so that a command need not open each writer.

An index is a cache. It names the audit entry that it is true for, and the trail says which writers to read again.
One that is missing, damaged or of another trail is built afresh.
"""

import hashlib
import hmac
import threading
from abc import ABC, abstractmethod
from bisect import bisect_right
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from itertools import accumulate, groupby
from typing import Self

import msgspec
from sqlalchemy import select

from paraph.parallel import batched
from paraph.vault.access.session import Session
from paraph.vault.errors import DatabaseError, TamperedError
from paraph.vault.records import Action
from paraph.vault.storage import schema
from paraph.vault.storage.database import up_to_damage
from paraph.vault.storage.rows import put_row, try_row
from paraph.vault.storage.transaction import Transaction
from paraph.vault.writers.stored import changed_since

PAGE = 128  # writers; a page is split at twice as many
SAVE_AFTER = 16  # changed writers
HEAD = -1  # the page that tells what the others are true for
LAYOUT = 1  # changes with what an index holds, so that earlier ones are built again

indexes = schema.indexes


@dataclass(frozen=True)
class Page:
    """The values of `writers`, who are in the order of their ids, lie in `data` and stop at `ends`."""

    writers: list[int]
    ends: list[int]
    data: bytes

    @classmethod
    def of(cls, items: Sequence[tuple[int, bytes]]) -> Self:
        values = [value for _, value in items]
        return cls([writer for writer, _ in items], list(accumulate(map(len, values))), b"".join(values))

    def items(self) -> list[tuple[int, bytes]]:
        spans = zip(self.writers, [0, *self.ends], self.ends, strict=False)
        return [(writer, self.data[start:end]) for writer, start, end in spans]


@dataclass(frozen=True)
class _Moment:
    """An audit entry with its hash. A new key or a restore may drop damaged writers, and so begins a new `era`."""

    entry: int
    hash: bytes
    era: tuple[int, ...]
    model: str

    @classmethod
    def of(cls, tx: Transaction, model: str) -> Self:
        return cls(tx.state.entries, tx.state.head, (LAYOUT, tx.generation, tx.state.epoch), model)

    def leads_to(self, tx: Transaction, model: str) -> bool:
        now, hash_then = self.of(tx, model), select(schema.audit.c.hash).filter_by(number=self.entry)
        is_alike = (self.era, self.model) == (now.era, now.model)
        return self == now or (is_alike and tx.connection.scalar(hash_then) == self.hash)


class WriterIndex(ABC):
    """`pages` are keyed by the lowest id that each may hold. `changes` are the actions that alter a writer's value."""

    name: str
    changes: Sequence[Action]

    def __init__(self) -> None:
        self.pages: dict[int, Page] = {}
        self.model = ""
        self._versions: dict[int, bytes] = {}  # of the pages that have not changed since they were read or saved
        self._moment: _Moment | None = None
        self._unsaved = 0
        self._lock = threading.Lock()

    @abstractmethod
    def _values(self, tx: Transaction, writers: Sequence[int]) -> Mapping[int, bytes]:
        """From the records of these writers, or of those among them who belong in the index."""

    @contextmanager
    def current(self, session: Session, model: str = "") -> Iterator[Transaction]:
        """Up to date, and this thread's alone."""
        with self._lock:
            with session.reading() as tx:
                self._refresh(tx, model)
                yield tx
            if self._unsaved >= SAVE_AFTER:
                self._unsaved = 0
                with suppress(DatabaseError), session.writing() as tx:  # a full disk must not stop a search
                    self._refresh(tx, model)
                    self._save(tx)

    def read_again(self, tx: Transaction, writers: Sequence[int]) -> None:
        starts = sorted(self.pages)
        for start, group in groupby(sorted(writers), lambda writer: starts[bisect_right(starts, writer) - 1]):
            changed, before = list(group), dict(self.pages[start].items())
            values = {writer: before[writer] for writer in before.keys() - changed}
            for some in batched(changed, 4 * PAGE):
                values |= self._values(tx, some)
            items = sorted(values.items())
            first, *others = batched(items, PAGE) if len(items) >= 2 * PAGE else [items]
            self.pages |= {start: Page.of(first)} | {part[0][0]: Page.of(part) for part in others}
            self._versions.pop(start, None)
        self._unsaved += len(writers)

    def store_without(self, tx: Transaction, erased: int) -> bool:
        """False if what is stored cannot be read or brought up to date. Call it on an index that nobody shares."""
        with suppress(TamperedError):
            if self._load(tx, None):
                self._refresh(tx, self.model)
                self.read_again(tx, [erased])
                self._save(tx)
                return True
        return False

    def _refresh(self, tx: Transaction, model: str) -> None:
        if not (self._moment and self._moment.leads_to(tx, model)) and not self._load(tx, model):
            self.pages, self.model, self._unsaved = {0: Page.of([])}, model, SAVE_AFTER
            self.read_again(tx, tx.connection.scalars(select(schema.writers.c.id)).all())
        if self._moment and self._moment.entry < tx.state.entries:
            self.read_again(tx, changed_since(tx, self._moment.entry, self.changes))
        self._moment = _Moment.of(tx, model)

    def _load(self, tx: Transaction, model: str | None) -> bool:
        """Whatever its model, if none is given."""
        self.pages, self._versions, self._moment, self._unsaved = {}, {}, None, 0
        pages, versions, own = {}, {}, select(indexes).filter_by(name=self.name)
        with up_to_damage(tx.connection), suppress(msgspec.DecodeError):
            head = tx.connection.execute(own.filter_by(page=HEAD)).first()
            moment = head and msgspec.msgpack.decode(try_row(indexes, tx.key, head) or b"", type=_Moment)
            if not (head and moment and moment.leads_to(tx, moment.model if model is None else model)):
                return False
            with tx.connection.execute(own.where(indexes.c.page != HEAD).execution_options(yield_per=16)) as rows:
                for row in rows:
                    pages[row.page] = msgspec.msgpack.decode(try_row(indexes, tx.key, row) or b"", type=Page)
                    versions[row.page] = row.version
            if _digest(versions) == head.version:
                self.pages, self._versions, self._moment, self.model = pages, versions, moment, moment.model
        return self._moment is not None

    def _save(self, tx: Transaction) -> None:
        """Only the pages that differ from the stored ones, which another desk may have brought up to date."""
        own = indexes.c.name == self.name
        if not self._versions:  # it was built afresh, so a stored page may be damaged under the right version
            tx.connection.execute(indexes.delete().where(own))
        listed = tx.connection.execute(select(indexes.c.page, indexes.c.version).where(own, indexes.c.page != HEAD))
        stored = {row.page: row.version for row in listed}
        for start in stored.keys() - self.pages:
            tx.connection.execute(indexes.delete().where(own).filter_by(page=start))
        for start, page in self.pages.items():
            if start not in self._versions:
                self._versions[start] = hmac.digest(tx.key.lookup("index"), msgspec.msgpack.encode(page), "sha256")
            if self._versions[start] != stored.get(start):
                self._put(tx, start, self._versions[start], page)
        self._put(tx, HEAD, _digest(self._versions), self._moment)

    def _put(self, tx: Transaction, page: int, version: bytes, content: object) -> None:
        data = msgspec.msgpack.encode(content)
        put_row(tx.connection, indexes, tx.key, data, name=self.name, page=page, version=version)


def _digest(versions: Mapping[int, bytes]) -> bytes:
    return hashlib.sha256(msgspec.msgpack.encode(sorted(versions.items()))).digest()
