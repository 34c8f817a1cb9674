"""A document's row, and its pages, which are sealed with a key inside that row."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from datetime import timedelta
from typing import Any

import msgspec
from sqlalchemy import ColumnElement, Row, func, select

from paraph.reading.signature_file import SignatureFile, StoredFile
from paraph.rules.clearing import serial
from paraph.rules.document import Document
from paraph.rules.verification import Particulars
from paraph.vault.accounts.stored import account_lookup
from paraph.vault.errors import NotFoundError, TamperedError
from paraph.vault.records import Action
from paraph.vault.storage import schema
from paraph.vault.storage.keys import Key
from paraph.vault.storage.rows import open_row, try_row
from paraph.vault.storage.transaction import Transaction, stamp
from paraph.vault.writers.stored import LARGEST_ID, has_changed, reference_lookup, stored_name
from paraph.verdicts.wording import in_words

DOCUMENT_CHANGES = (Action.CLEAR, Action.DECIDE_DOCUMENT, Action.OVERRIDE_DOCUMENT, Action.REPLACE_DOCUMENT)

documents, pages, audit = schema.documents, schema.pages, schema.audit


@dataclass
class StoredDocument:
    """`entry` is the audit entry that last changed it. Without a `key`, it never had pages or they were erased.

    `digest` is of its files. `writer` is the id of the writer whom it names in place of an account.
    """

    document: Document
    entry: int
    key: Key | None = field(default_factory=Key)
    digest: str = ""
    batch_row: bytes | None = None
    writer: int | None = None


def open_document(tx: Transaction, row: Row[Any]) -> StoredDocument:
    return msgspec.json.decode(open_row(documents, tx.key, row), type=StoredDocument)


def find_documents(tx: Transaction, *where: ColumnElement[bool]) -> Iterator[StoredDocument]:
    """Oldest first."""
    rows = tx.connection.execute(select(documents).where(*where).order_by("id")).all()
    return (open_document(tx, row) for row in rows)


def find_document(tx: Transaction, id_: int) -> StoredDocument | None:
    row = tx.connection.execute(select(documents).filter_by(id=id_)).first() if 0 < id_ <= LARGEST_ID else None
    if row and has_changed(tx, row, DOCUMENT_CHANGES):
        raise TamperedError("a document is older than the audit trail says")
    return open_document(tx, row) if row else None


def require_document(tx: Transaction, id_: int) -> StoredDocument:
    if stored := find_document(tx, id_):
        return stored
    raise NotFoundError(f"There is no document {id_}.")


def same_serial(tx: Transaction, account: str, reference: str) -> list[Document]:
    """The standing documents of this account that bear this serial."""
    if not (account and serial(reference)):
        return []
    rows = tx.find(documents, account=account_lookup(tx, account), reference=reference_lookup(tx, reference))
    return [one for row in rows if not (one := open_document(tx, row).document).replaced_by]


def expect_serials(tx: Transaction, particulars: Iterable[Particulars]) -> None:
    """Fetch at once what `same_serial` will be asked for."""
    named = (one for one in particulars if one.account and serial(one.reference))
    sought = [(account_lookup(tx, one.account), reference_lookup(tx, one.reference)) for one in named]
    tx.expect(documents, ("account", "reference"), sought)


def of_batch_rows(tx: Transaction, rows: Sequence[bytes]) -> list[list[StoredDocument]]:
    """For each, oldest first."""
    tx.expect(documents, ("batch_row",), [(row,) for row in rows])
    return [[open_document(tx, one) for one in tx.find(documents, batch_row=row)] for row in rows]


def save_document(tx: Transaction, stored: StoredDocument) -> None:
    """Its reasons are stored with their words, which no later version changes."""
    document, particulars = stored.document, stored.document.particulars
    findings = tuple(replace(reason, words=in_words(reason)) for reason in document.findings)
    tx.put(
        documents,
        tx.key,
        msgspec.json.encode(replace(stored, document=replace(document, findings=findings))),
        id=document.id,
        entry=stored.entry,
        pending=document.is_waiting,
        account=account_lookup(tx, particulars.account) if particulars.account else None,
        reference=reference_lookup(tx, particulars.reference),
        batch=document.batch or None,
        batch_row=stored.batch_row,
        writer=stored.writer,
    )


def store_pages(tx: Transaction, stored: StoredDocument, files: Sequence[SignatureFile]) -> None:
    if stored.key:
        data = msgspec.msgpack.encode([SignatureFile(stored_name(file), file.data) for file in files])
        tx.put(pages, stored.key, data, id=stored.document.id)


def load_pages(tx: Transaction, stored: StoredDocument) -> tuple[SignatureFile, ...]:
    """The files as they were presented, or none once they are no longer kept."""
    row = tx.connection.execute(select(pages).filter_by(id=stored.document.id)).first()
    if not (row and stored.key):
        return ()
    return tuple(msgspec.msgpack.decode(open_row(pages, stored.key, row), type=list[StoredFile]))


def has_its_pages(tx: Transaction, stored: StoredDocument) -> bool:
    """Whether they are sound, or gone for a good reason."""
    row = tx.connection.execute(select(pages).filter_by(id=stored.document.id)).first()
    if row is None:
        return not stored.key or (stored.document.id < tx.state.pages_from and not stored.document.is_waiting)
    return stored.key is not None and try_row(pages, stored.key, row) is not None


def drop_old_pages(tx: Transaction) -> None:
    """Those older than the period that a supervisor set, unless they still wait for a person."""
    since = audit.c.time >= stamp(tx.now - timedelta(days=tx.state.page_days))
    first_kept = tx.connection.scalar(
        select(audit.c.number).where(since).order_by(audit.c.time, audit.c.number).limit(1)
    )
    first_kept = first_kept or tx.state.entries + 1
    if (tx.connection.scalar(select(func.min(pages.c.id))) or first_kept) >= first_kept:
        return
    waiting = select(documents.c.id).filter_by(pending=True)
    if count := tx.connection.execute(
        pages.delete().where(pages.c.id < first_kept, pages.c.id.not_in(waiting))
    ).rowcount:
        tx.state.pages_from = max(tx.state.pages_from, first_kept)
        tx.record(Action.DROP_PAGES, documents=str(count), before_entry=str(first_kept))
