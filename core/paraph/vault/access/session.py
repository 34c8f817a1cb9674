"""Who is signed in. Every transaction checks afresh that they still may be."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from contextvars import ContextVar
from datetime import datetime, timedelta
from math import ceil

import msgspec
from sqlalchemy import Connection, func, select

from paraph.rules.text import folded
from paraph.vault.access.open_vault import Index, Indexes, OpenVault
from paraph.vault.errors import LockedError, SignInError, TamperedError, TokenError
from paraph.vault.records import Action
from paraph.vault.storage import schema, transaction
from paraph.vault.storage.keys import Identity, Key, name_lookup, unprotect
from paraph.vault.storage.rows import open_row
from paraph.vault.storage.transaction import State, Transaction, stamp

FREE_TRIES = 3
FIRST_WAIT, LONGEST_WAIT = 15, 900  # seconds; the wait doubles with each further failure
FAILURES_COUNT_FOR = timedelta(days=1)
LOCKED = "The vault is locked; sign in first."
WRONG_PASSWORD = "The name or the password is wrong."

failures, credentials = schema.failed_sign_ins, schema.credentials
STATE, SAVE_STATE = select(schema.state), schema.state.update()
LAST_ENTRY = select(func.max(schema.audit.c.number))
UNCHAINED = (
    select(failures.c.time, credentials.c.operator)
    .select_from(failures.outerjoin(credentials, credentials.c.lookup == failures.c.lookup))
    .where(~failures.c.chained)
    .order_by(failures.c.time)
)

# Entered around the body of each change that this thread makes, so that it can add to the same transaction.
AROUND_WRITES: ContextVar[Callable[[Transaction], AbstractContextManager[object]]] = ContextVar("around writes")


class Session:
    """With a `caller`, the operator's `identity` only opens the vault, and the work is the caller's."""

    def __init__(self, vault: OpenVault) -> None:
        self.vault, self.database, self.witness = vault, vault.database, vault.witness
        self.identity: Identity | None = None
        self.caller: Identity | None = None
        self._keys: dict[int, Key] = {}  # by generation
        self._indexes: Indexes | None = None

    def admit(self, identity: Identity | None, caller: Identity | None = None) -> None:
        self.identity, self.caller, self._indexes = identity, caller, self.vault.indexes()

    def lock(self) -> None:
        self.identity, self._keys, self._indexes = None, {}, None

    def index(self, kind: type[Index]) -> Index:
        """The one that all signed-in operators of this process share. It goes when the last of them locks."""
        if (indexes := self._indexes) is None:
            raise LockedError(LOCKED)
        return indexes.get(kind)

    def authenticate(self, name: str, password: str) -> Identity:
        """An unknown name takes the same time, gets the same answer and is throttled in the same way."""
        with self.database.reading() as connection:
            salt = connection.scalar(select(schema.state.c.salt))
            if not salt:
                raise TamperedError("its state is missing")
            lookup = name_lookup(folded(name), salt)
            protected = connection.scalar(select(credentials.c.identity).where(credentials.c.lookup == lookup))
        identity = unprotect(protected or b"", password, lookup)
        with self.database.writing() as connection:  # guesses made at the same moment get their answers in turn
            now = transaction.now()
            wait = _seconds_to_wait(connection, lookup, now)
            if wait <= 0 and identity:
                return identity
            if wait <= 0:
                connection.execute(failures.insert(), {"lookup": lookup, "time": stamp(now), "chained": False})
        if wait > 0:
            raise SignInError(f"Too many failed sign-ins; try again in {ceil(wait)} seconds.")
        raise SignInError(WRONG_PASSWORD if name else "The recovery key is wrong.")

    @contextmanager
    def reading(self) -> Iterator[Transaction]:
        with self.database.reading() as connection:
            tx = self._begin(connection, self.identity)
            if self.witness.is_news(tx.state) and not self.witness.missing_entry(tx):  # that is for a change to record
                self.witness.note(tx.state)
            yield tx

    @contextmanager
    def writing(self, identity: Identity | None = None) -> Iterator[Transaction]:
        with self.database.writing() as connection:
            tx = self._begin(connection, identity or self.identity)
            if missing := self.witness.missing_entry(tx):
                tx.state.rollbacks.add(missing)
            if not tx.state.epochs:
                tx.begin_epoch(0)
            _chain_failures(tx)
            with AROUND_WRITES.get(nullcontext)(tx):
                yield tx
            connection.execute(SAVE_STATE, tx.sealed_state())
        self.witness.note(tx.state)

    def _begin(self, connection: Connection, identity: Identity | None) -> Transaction:
        keys = self._keys
        if identity is None:
            raise LockedError(LOCKED)
        withdrawn = LockedError("Your password was reset or your access withdrawn; sign in again.")
        row = connection.execute(STATE).first()
        if row is None:
            raise TamperedError("its state is missing")
        if row.generation not in keys:
            grant = connection.scalar(
                select(credentials.c.vault_key).where(credentials.c.operator == identity.operator)
            )
            if grant is None:
                raise withdrawn
            keys[row.generation] = identity.open_grant(grant)
        key = keys[row.generation]
        state = msgspec.json.decode(open_row(schema.state, key, row), type=State)
        if (connection.scalar(LAST_ENTRY) or 0) > state.entries:
            raise TamperedError("its audit trail runs past its state")
        if not state.admits(identity):
            raise withdrawn
        if self.caller and not state.admits(self.caller):
            raise TokenError
        return Transaction(connection, key, state, (self.caller or identity).operator, row.generation, row.salt)


def forgive_failures(tx: Transaction, operator: int) -> None:
    own = select(credentials.c.lookup).where(credentials.c.operator == operator)
    expired = failures.c.time < stamp(tx.now - FAILURES_COUNT_FOR)
    tx.connection.execute(failures.delete().where(failures.c.lookup.in_(own) | expired))


def _seconds_to_wait(connection: Connection, lookup: bytes, now: datetime) -> float:
    recent = (failures.c.lookup == lookup) & (failures.c.time > stamp(now - FAILURES_COUNT_FOR))
    count, last = connection.execute(select(func.count(), func.max(failures.c.time)).where(recent)).one()
    if count < FREE_TRIES:
        return 0
    return (
        min(FIRST_WAIT * 2 ** (count - FREE_TRIES), LONGEST_WAIT) - (now - datetime.fromisoformat(last)).total_seconds()
    )


def _chain_failures(tx: Transaction) -> None:
    """Whoever fails to sign in has no key, so the next operator to change anything enters it for them."""
    if waiting := tx.connection.execute(UNCHAINED).all():
        for time, operator in waiting:
            tx.record_for(operator, Action.FAILED_SIGN_IN, None, None, {"at": time})
        tx.connection.execute(failures.update(), {"chained": True})
