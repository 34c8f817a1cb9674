"""A day's outcomes, for the payment system."""

from collections.abc import Iterator
from datetime import date, datetime, time, timedelta

from sqlalchemy import select

from paraph.parallel import batched
from paraph.rules.document import Document
from paraph.rules.verification import Verification
from paraph.vault.documents.stored import DOCUMENT_CHANGES, documents, open_document
from paraph.vault.storage import schema
from paraph.vault.storage.transaction import Transaction, stamp
from paraph.vault.writers.stored import IDS_PER_QUERY, VERIFICATION_CHANGES, open_verifications, rows_among

audit, verifications = schema.audit, schema.verifications


def midnight(day: date) -> str:
    """The start of this local day, as the audit trail writes times."""
    return stamp(datetime.combine(day, time()))


def outcomes_of(tx: Transaction, day: date) -> Iterator[Document | Verification]:
    """Each document, and each row of a list by writer, that was presented or decided on this local day.

    They come as they stand now, oldest first. Of a row that was verified twice, only the later check comes.
    """
    during = audit.c.time >= midnight(day), audit.c.time < midnight(day + timedelta(days=1))
    touched = select(audit.c.verification).where(*during, audit.c.action.in_(DOCUMENT_CHANGES + VERIFICATION_CHANGES))
    ids = sorted(set(tx.connection.scalars(touched)))
    checks = open_verifications(tx, list(rows_among(tx, verifications.c.id, ids, verifications.c.batch.is_not(None))))
    latest = {(one.batch, one.first): one for one in sorted(checks, key=lambda check: check.id)}
    by_id: dict[int, Document | Verification] = {one.id: one for one in latest.values()}
    for group in batched(ids, IDS_PER_QUERY):
        cleared = (open_document(tx, row).document for row in rows_among(tx, documents.c.id, group))
        found = {one.id: one for one in cleared if not one.replaced_by}
        yield from filter(None, (found.get(id_) or by_id.get(id_) for id_ in group))
