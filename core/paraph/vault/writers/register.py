"""Finding, correcting, exporting and erasing writers."""

from collections.abc import Iterable
from dataclasses import replace

from sqlalchemy import func, select

from paraph.reading.files import StrPath
from paraph.rules.text import folded
from paraph.vault.access.session import Session
from paraph.vault.accounts.mandates import join_accounts, leave_accounts
from paraph.vault.documents.erasure import accounts_of, documents_of, erase_from_accounts
from paraph.vault.errors import VaultError
from paraph.vault.records import Action, Writer, checked
from paraph.vault.storage import schema
from paraph.vault.storage.inbox import discard_items_of
from paraph.vault.storage.requests import forget_requests
from paraph.vault.writers.exports import export_writer
from paraph.vault.writers.identification import SUMMARIES
from paraph.vault.writers.search import SearchIndex
from paraph.vault.writers.stored import (
    find_writer,
    find_writers,
    open_writer,
    read_writers,
    require_writer,
    save_writer,
)

MOST_ACCOUNTS = 100
SCRUBBED = (schema.writers, schema.inbox, schema.accounts, schema.documents, schema.requests, schema.indexes)


class Writers:
    def __init__(self, session: Session) -> None:
        self._session = session

    def count(self) -> int:
        with self._session.reading() as tx:
            return tx.connection.scalar(select(func.count()).select_from(schema.writers)) or 0

    def get(self, number: str) -> Writer:
        with self._session.reading() as tx:
            return require_writer(tx, number).writer

    def search(self, text: str = "", limit: int = 50) -> list[Writer]:
        """By the start of any word of a number, name or account. No text gives the writers last dealt with.

        The first search for a text reads the index; `prepare_search` does that ahead of time.
        """
        ids = self._session.index(SearchIndex).search(self._session, text, limit) if text.strip() else []
        with self._session.reading() as tx:
            if not text.strip():
                latest = select(schema.writers).order_by(schema.writers.c.entry.desc()).limit(limit)
                return [open_writer(tx, row).writer for row in tx.connection.execute(latest).all()]
            found = read_writers(tx, ids)
            if exact := find_writer(tx, text):
                found[exact.id] = exact
        matches = [stored.writer for stored in found.values()]
        return sorted(matches, key=lambda w: (folded(w.number) != folded(text), folded(w.name), w.number))[:limit]

    def prepare_search(self) -> None:
        self._session.index(SearchIndex).search(self._session, "", 0)

    def edit(self, number: str, *, name: str | None = None, accounts: Iterable[str] | None = None) -> Writer:
        """For supervisors, because an account says whose signature may draw on it."""
        with self._session.writing() as tx:
            tx.require_supervisor("change a writer's name or accounts")
            stored = require_writer(tx, number)
            if name is not None:
                stored.writer = replace(stored.writer, name=checked(name, "name"))
            if accounts is not None:
                accounts = checked_accounts(accounts)
                leave_accounts(tx, stored, accounts)
                join_accounts(tx, stored, [(account, "") for account in accounts])
            fields = [field for field, value in (("name", name), ("accounts", accounts)) if value is not None]
            save_writer(tx, stored, tx.record(Action.EDIT_WRITER, stored.id, fields=" ".join(fields)))
            return stored.writer

    def names(self, numbers: Iterable[str]) -> dict[str, str]:
        """By customer number, for those that are enrolled."""
        with self._session.reading() as tx:
            return {stored.writer.number: stored.writer.name for stored in find_writers(tx, numbers)}

    def export(self, number: str, path: StrPath) -> None:
        """A zip, not encrypted, of `writer.json` and the original file of every specimen and query."""
        export_writer(self._session, number, path)

    def erase(self, number: str) -> None:
        """Destroy everything about a writer. The chain keeps what was done and when, but not to whom."""
        with self._session.writing() as tx:
            tx.require_supervisor("erase a writer")
            stored = require_writer(tx, number)
            accounts = accounts_of(tx, stored)
            theirs = (one.document.id for account in (None, *accounts) for one in documents_of(tx, stored, account))
            forget_requests(tx, stored.id, theirs)
            erase_from_accounts(tx, stored)
            for table in schema.OF_A_WRITER:
                tx.connection.execute(table.delete().where(table.c.writer == stored.id))
            tx.connection.execute(schema.writers.delete().where(schema.writers.c.id == stored.id))
            discard_items_of(tx, number, [account.number for account in accounts])
            tx.record(Action.ERASE, stored.id)
            indexes = SearchIndex(), *(index() for index in SUMMARIES.values())
            kept = [index.name for index in indexes if index.store_without(tx, stored.id)]
            tx.connection.execute(schema.indexes.delete().where(schema.indexes.c.name.not_in(kept)))
        if not self._session.database.scrub(*SCRUBBED):
            raise VaultError(
                "The writer is erased, but the database could not clear its files; the next erasure retries."
            )


def checked_accounts(accounts: Iterable[str]) -> tuple[str, ...]:
    distinct = tuple(dict.fromkeys(checked(account, "account") for account in accounts if account.strip()))
    if len(distinct) > MOST_ACCOUNTS:
        raise VaultError(f"A writer can have at most {MOST_ACCOUNTS} accounts.")
    return distinct
