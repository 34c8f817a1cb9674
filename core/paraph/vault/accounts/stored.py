"""An account's row, which holds every version of its mandate."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from typing import Any

import msgspec
from sqlalchemy import Row

from paraph.rules.mandates import Mandate, account_key
from paraph.vault.errors import TamperedError
from paraph.vault.records import Action
from paraph.vault.storage import schema
from paraph.vault.storage.rows import all_rows, open_row, put_row
from paraph.vault.storage.transaction import Transaction
from paraph.vault.writers.stored import expect_current, is_current, rows_among

accounts, audit = schema.accounts, schema.audit

CHANGES = (Action.SET_MANDATE,)


@dataclass(frozen=True)
class MandateVersion:
    mandate: Mandate
    operator: str
    time: datetime


@dataclass(frozen=True)
class Account:
    """`versions` are oldest first, and a document names one by its place, counting from 1.

    An account whose last signatory was erased has no number and no versions. `entry` is its last audit entry.
    """

    id: int
    number: str
    versions: tuple[MandateVersion, ...] = ()
    entry: int = 0

    @property
    def mandate(self) -> Mandate:
        return self.versions[-1].mandate if self.versions else Mandate()

    @property
    def version(self) -> int:
        return len(self.versions)


def open_account(tx: Transaction, row: Row[Any]) -> Account:
    return msgspec.json.decode(open_row(accounts, tx.key, row), type=Account)


def account_lookup(tx: Transaction, number: str) -> bytes:
    return tx.key.lookup(f"account\0{account_key(number)}")


def find_account(tx: Transaction, number: str) -> Account | None:
    rows = tx.find(accounts, lookup=account_lookup(tx, number))
    if rows and not is_current(tx, accounts, rows[0], audit.c.account, CHANGES):
        raise TamperedError("an account is older than the audit trail says")
    return open_account(tx, rows[0]) if rows else None


def expect_accounts(tx: Transaction, numbers: Iterable[str]) -> None:
    """Fetch at once those that `find_account` will be asked for."""
    expect_current(tx, accounts, [account_lookup(tx, number) for number in numbers], audit.c.account, CHANGES)


def read_accounts(tx: Transaction, ids: Sequence[int]) -> dict[int, Account]:
    return {row.id: open_account(tx, row) for row in rows_among(tx, accounts.c.id, ids)}


def all_accounts(tx: Transaction) -> Iterator[Account]:
    return (open_account(tx, row) for row in all_rows(tx.connection, accounts))


def save_account(tx: Transaction, account: Account) -> None:
    lookup = account_lookup(tx, account.number) if account.number else tx.key.lookup(f"erased account\0{account.id}")
    put_row(
        tx.connection, accounts, tx.key, msgspec.json.encode(account), id=account.id, lookup=lookup, entry=account.entry
    )


def record_change(tx: Transaction, account: Account, **details: str) -> Account:
    entry = tx.record_for(tx.operator, Action.SET_MANDATE, None, None, details, account=account.id)
    save_account(tx, changed := replace(account, entry=entry))
    return changed
