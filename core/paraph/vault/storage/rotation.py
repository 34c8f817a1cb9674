"""A new vault key, and a new key for every writer and document, so that old keys open nothing in the live vault."""

from dataclasses import replace
from typing import Any

from sqlalchemy import Row

from paraph.progress import Progress, track
from paraph.vault.access.operators import issue_recovery_key
from paraph.vault.accounts.stored import all_accounts, save_account
from paraph.vault.documents.stored import load_pages, open_document, save_document, store_pages
from paraph.vault.records import OPERATOR_ROLES, Action
from paraph.vault.storage import schema
from paraph.vault.storage.database import prepare_for_rewriting
from paraph.vault.storage.inbox import put_item, read_items
from paraph.vault.storage.keys import Key, make_grant
from paraph.vault.storage.mending import mend
from paraph.vault.storage.rows import all_rows, reseal_rows
from paraph.vault.storage.salvage import drop_damaged_rows
from paraph.vault.storage.transaction import Transaction
from paraph.vault.writers.stored import all_writers, save_writer

STAGE = "Encrypting afresh"


def rotate(tx: Transaction, progress: Progress) -> tuple[str, tuple[str, ...]]:
    """All in one transaction, so a crash leaves the old key in force.

    Gives the new recovery key, and what was too damaged to be encrypted afresh.
    """
    prepare_for_rewriting(tx.connection)
    losses = mend(tx, drop_damaged_rows(tx, progress), progress)
    old = replace(tx)
    tx.key, tx.generation = Key(), tx.generation + 1
    _reseal_writers(old, tx, progress)
    _reseal_documents(old, tx)
    for account in all_accounts(old):
        save_account(tx, account)
    for table in (schema.audit, schema.batches, schema.requests):
        reseal_rows(tx.connection, table, lambda _: (old.key, tx.key))
    tx.connection.execute(schema.indexes.delete())
    items = read_items(old)
    tx.connection.execute(schema.inbox.delete())
    for item in items:
        put_item(tx, item)

    for operator, member in tx.state.roster.items():  # the sealed roster, so a planted credential gets nothing
        if member.public and member.role in OPERATOR_ROLES:
            grant = {"vault_key": make_grant(tx.key, member.public, tx.state.anchor)}
            tx.connection.execute(schema.credentials.update().filter_by(operator=operator), grant)
    tx.record_for(tx.operator, Action.ROTATE_KEY, None, None, losses.details)
    return issue_recovery_key(tx), losses.sentences


def _reseal_documents(old: Transaction, tx: Transaction) -> None:
    for row in all_rows(tx.connection, schema.documents):
        stored = open_document(old, row)
        files, renewed = load_pages(old, stored), replace(stored, key=stored.key and Key())
        save_document(tx, renewed)
        if files:
            store_pages(tx, renewed, files)


def _reseal_writers(old: Transaction, tx: Transaction, progress: Progress) -> None:
    """Templates are dropped, to be built again when needed."""
    progress(STAGE, 0, len(schema.OF_A_WRITER))
    secrets = {}
    for stored in all_writers(old):
        renewed = replace(stored, key=Key())
        secrets[stored.id] = stored.key.secret, renewed.key.secret  # a key in use holds a kilobyte of cipher
        save_writer(tx, renewed, stored.entry)

    def keys_of(row: Row[Any]) -> tuple[Key, Key]:
        before, after = secrets[row.writer]
        return Key(before), Key(after)

    tx.connection.execute(schema.templates.delete())
    for table in track(schema.OF_A_WRITER, STAGE, progress):
        reseal_rows(tx.connection, table, keys_of)
