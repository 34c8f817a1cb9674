"""A safe place for signatures that belong to no record yet: fresh from a tablet, or in an unfinished enrolment."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import datetime

import msgspec
from sqlalchemy import func, select

from paraph.rules.mandates import account_key
from paraph.rules.text import folded
from paraph.vault.access.session import Session
from paraph.vault.errors import VaultError
from paraph.vault.records import LONGEST_NOTE, checked
from paraph.vault.storage import schema
from paraph.vault.storage.rows import open_row, put_row
from paraph.vault.storage.transaction import Transaction

MOST_ITEMS, MOST_BYTES = 1000, 256 * 2**20

inbox = schema.inbox


@dataclass(frozen=True)
class InboxItem:
    key: str
    data: bytes = field(repr=False)
    note: str
    writer: str
    operator: str
    time: datetime


class Inbox:
    """All operators of a vault share it."""

    def __init__(self, session: Session) -> None:
        self._session = session

    def put(self, key: str, data: bytes, note: str = "", *, writer: str = "") -> None:
        """On disk when this returns. The same key again replaces the item and keeps its place.

        Give `writer`, a customer number, where it is known: erasing that writer then takes the item too.
        Without one, it goes with any signatory of the `account` that its note names, if that is a JSON object.
        """
        note, writer = checked(note, "note", longest=LONGEST_NOTE), checked(writer, "customer number")
        with self._session.writing() as tx:
            same = inbox.c.lookup == _lookup(tx, key)
            usage = select(func.count(), func.coalesce(func.sum(func.length(inbox.c.sealed)), 0)).where(~same)
            count, size = tx.connection.execute(usage).one()
            if count >= MOST_ITEMS or size + len(data) > MOST_BYTES:
                raise VaultError("The inbox is full; use or discard the signatures that wait in it.")
            row = tx.connection.execute(select(inbox).where(same)).first()
            time = _decode(open_row(inbox, tx.key, row)).time if row else tx.now
            put_item(tx, InboxItem(key, data, note, writer, tx.member.name, time))

    def items(self) -> list[InboxItem]:
        """Oldest first."""
        with self._session.reading() as tx:
            return read_items(tx)

    def remove(self, key: str) -> None:
        """No error if it is gone already."""
        with self._session.writing() as tx:
            _delete(tx, key)


def read_items(tx: Transaction) -> list[InboxItem]:
    items = [_decode(open_row(inbox, tx.key, row)) for row in tx.connection.execute(select(inbox)).all()]
    return sorted(items, key=lambda item: item.time)


def put_item(tx: Transaction, item: InboxItem) -> None:
    put_row(tx.connection, inbox, tx.key, msgspec.msgpack.encode(item), lookup=_lookup(tx, item.key))


def discard_items_of(tx: Transaction, number: str, accounts: Iterable[str]) -> None:
    """Their own, and the nameless ones for a document on one of their accounts, which may be theirs."""
    keys = set(map(account_key, accounts)) - {""}
    for item in read_items(tx):
        if folded(item.writer) == folded(number) or (not item.writer and account_key(_account_of(item)) in keys):
            _delete(tx, item.key)


def _account_of(item: InboxItem) -> str:
    try:
        return str(msgspec.json.decode(item.note, type=dict).get("account", ""))
    except msgspec.DecodeError:
        return ""


def _delete(tx: Transaction, key: str) -> None:
    tx.connection.execute(inbox.delete().where(inbox.c.lookup == _lookup(tx, key)))


def _lookup(tx: Transaction, key: str) -> bytes:
    return tx.key.lookup(f"inbox\0{key}")


def _decode(data: bytes) -> InboxItem:
    return msgspec.msgpack.decode(data, type=InboxItem)
