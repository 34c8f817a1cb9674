"""A new vault key, and a new key for every writer, so that old keys open nothing in the live vault."""

from dataclasses import replace
from typing import Any

from sqlalchemy import Row, Table

from paraph.progress import Progress
from paraph.vault import schema
from paraph.vault.dossiers import all_dossiers, save_dossier
from paraph.vault.errors import TamperedError
from paraph.vault.inbox import put_item, read_items
from paraph.vault.keys import Key, make_grant
from paraph.vault.operators import issue_recovery_key
from paraph.vault.records import Action
from paraph.vault.rows import all_rows, open_row, seal_row
from paraph.vault.transaction import Transaction

STAGE = "Encrypting afresh"


def rotate(tx: Transaction, progress: Progress) -> str:
    """All in one transaction, so a crash leaves the old key in force. Gives the new recovery key."""
    old = replace(tx)
    tx.key, tx.generation = Key(), tx.generation + 1
    tables = [table for table in schema.OF_A_WRITER if table is not schema.templates]
    tx.connection.execute(schema.templates.delete())

    progress(STAGE, 0, len(tables) + 2)
    keys = {}
    for dossier in all_dossiers(old):
        keys[dossier.id] = dossier.key, Key()
        save_dossier(tx, replace(dossier, key=keys[dossier.id][1]), dossier.entry)
    for done, table in enumerate(tables, 1):
        progress(STAGE, done, len(tables) + 2)
        for row in all_rows(tx.connection, table):
            if row.writer not in keys:
                raise TamperedError("a writer is missing")
            _reseal(tx, table, row, *keys[row.writer])
    progress(STAGE, len(tables) + 1, len(tables) + 2)
    for row in all_rows(tx.connection, schema.audit):
        _reseal(tx, schema.audit, row, old.key, tx.key)
    items = read_items(old)
    tx.connection.execute(schema.inbox.delete())
    for item in items:
        put_item(tx, item)

    for operator, member in tx.state.roster.items():  # the sealed roster, so a planted credential gets nothing
        if member.public:
            grant = {"vault_key": make_grant(tx.key, member.public, tx.state.anchor)}
            tx.connection.execute(schema.credentials.update().filter_by(operator=operator), grant)
    tx.record(Action.ROTATE_KEY)
    return issue_recovery_key(tx)


def _reseal(tx: Transaction, table: Table, row: Row[Any], old: Key, new: Key) -> None:
    columns = row._asdict()
    sealed = seal_row(table, new, open_row(table, old, row), **columns)["sealed"]
    same = {column.name: columns[column.name] for column in table.primary_key}
    tx.connection.execute(table.update().filter_by(**same), {"sealed": sealed})
