"""Accepted signatures that could become specimens, for writers who have too few."""

from collections import Counter
from itertools import islice

from sqlalchemy import select

from paraph.parallel import batched
from paraph.rules.overrides import may_become_specimen
from paraph.rules.specimen_counts import are_full_set
from paraph.rules.verification import Verification
from paraph.vault.documents.stored import require_document
from paraph.vault.storage import schema
from paraph.vault.storage.rows import page_size
from paraph.vault.storage.transaction import Transaction
from paraph.vault.writers.stored import StoredWriter, open_verification, read_writers

LATEST = 100_000  # verifications that are looked through

verifications = schema.verifications


def specimen_candidates(tx: Transaction, limit: int) -> list[Verification]:
    """Newest first, each signing once, and for each writer no more than would make a full set."""
    query = (
        select(verifications).order_by(verifications.c.id.desc()).execution_options(yield_per=page_size(verifications))
    )
    found: dict[int, Verification] = {}
    offered = Counter[tuple[int, str]]()
    with tx.connection.execute(query) as rows:
        for page in batched(islice(rows, LATEST), page_size(verifications)):
            writers = read_writers(tx, list({row.writer for row in page}))
            for row in page:
                stored = writers[row.writer]
                record = open_verification(stored, row)
                count = len(stored.writer.references(record.kind))
                is_wanted = count and not are_full_set(count + offered[stored.id, record.kind])
                if is_wanted and record.attempt not in found and _is_fit(tx, stored, record):
                    found[record.attempt] = record
                    offered[stored.id, record.kind] += 1
                if len(found) == limit:
                    return list(found.values())
    return list(found.values())


def _is_fit(tx: Transaction, stored: StoredWriter, record: Verification) -> bool:
    if not may_become_specimen(record) or record.verdict.is_copy or record.attempt in stored.kept | stored.refused:
        return False
    return not record.document or may_become_specimen(require_document(tx, record.document).document)
