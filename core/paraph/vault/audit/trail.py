"""Reading the audit trail. A writer's number, references and notes are joined in from records that can be erased."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Any

import msgspec
from sqlalchemy import Row, Select, select

from paraph.parallel import batched
from paraph.progress import Progress, silent
from paraph.reading.files import StrPath
from paraph.reading.lists.spreadsheets import encode_csv
from paraph.rules.document import Document
from paraph.rules.verification import Particulars, Verification
from paraph.storage import Output
from paraph.vault.access.session import Session
from paraph.vault.accounts.stored import account_lookup, find_account, read_accounts
from paraph.vault.audit.integrity import AuditReport, examine
from paraph.vault.documents.stored import documents, open_document
from paraph.vault.errors import VaultError
from paraph.vault.records import Action
from paraph.vault.storage import schema
from paraph.vault.storage.rows import open_row
from paraph.vault.storage.transaction import Body, Transaction, stamp
from paraph.vault.writers.stored import find_writer, open_verifications, read_writers, reference_lookup, rows_among

ERASED, UNKNOWN = "(erased)", "(unknown)"
PAGE = 1000
EXPORT = Output("an export of the audit trail", refusal=VaultError)

audit = schema.audit


@dataclass(frozen=True)
class AuditFilter:
    """`writer` is a customer number. `since` is included and `until` is not; a time without a zone is local."""

    actions: Sequence[Action] = ()
    operator: str = ""
    writer: str = ""
    since: datetime | None = None
    until: datetime | None = None
    account: str = ""
    reference: str = ""


EVERYTHING = AuditFilter()


@dataclass(frozen=True)
class AuditEntry:
    """Text that does not apply is empty. `policy` is a verdict's own, or else the vault's at the time."""

    number: int
    time: datetime
    operator: str
    action: Action
    writer: str
    name: str
    verification: int | None
    outcome: str
    reference: str
    purpose: str
    note: str
    model: str
    policy: str
    details: Mapping[str, str]
    hash: str
    account: str = ""

    @property
    def summary(self) -> str:
        """The details, on one line."""
        return ", ".join(f"{key.replace('_', ' ')}: {value}" for key, value in self.details.items())

    def record(self) -> dict[str, object]:
        """As other programs get it."""
        return vars(self) | {"time": stamp(self.time)}


class Audit:
    def __init__(self, session: Session) -> None:
        self._session = session

    def entries(self, where: AuditFilter = EVERYTHING, limit: int = 200, before: int | None = None) -> list[AuditEntry]:
        """Newest first. For the next page, `before` is the last one's number."""
        with self._session.reading() as tx:
            query = _query(tx, where).order_by(audit.c.number.desc()).limit(limit)
            return _entries(tx, tx.connection.execute(query.where(audit.c.number < before) if before else query).all())

    def export(self, path: StrPath, where: AuditFilter = EVERYTHING) -> int:
        """Write CSV, oldest first, and give the number of entries."""
        EXPORT.check(path)
        with self._session.writing() as tx:
            tx.require_supervisor("export the audit trail")
            tx.record(Action.EXPORT_AUDIT)
        headings, count = list(AuditEntry.__dataclass_fields__), 0
        with EXPORT.open(path) as file, self._session.reading() as tx:
            file.write(first_line := encode_csv(headings, []))
            for page in _pages(tx, where):
                rows = [list((e.record() | {"details": e.summary}).values()) for e in page]
                file.write(encode_csv(headings, rows).removeprefix(first_line))
                count += len(rows)
        return count

    def record_map_export(self, points: int) -> None:
        """A map that names customers is about to leave the vault."""
        with self._session.writing() as tx:
            tx.require_supervisor("export a map of customers")
            tx.record(Action.EXPORT_MAP, points=str(points))

    def record_tablet(self, tablet: str, *, is_paired: bool) -> None:
        """A desk has paired or revoked the tablet with this id. Its name, which anyone may have typed, stays out."""
        with self._session.writing() as tx:
            tx.record(Action.PAIR_TABLET if is_paired else Action.REVOKE_TABLET, tablet=tablet)

    def verify(self, checkpoints: Sequence[StrPath] = (), progress: Progress = silent) -> AuditReport:
        """Check the chain against the checkpoints in this machine's folder, and any further files of them."""
        return examine(self._session, list(map(Path, checkpoints)), progress)


def _query(tx: Transaction, where: AuditFilter) -> Select[Any]:
    query = select(audit)
    if where.actions:
        query = query.where(audit.c.action.in_(where.actions))
    if where.operator:
        query = query.where(audit.c.operator.in_(tx.state.named(where.operator)))
    if where.writer:
        stored = find_writer(tx, where.writer)
        query = query.where(audit.c.writer.in_([stored.id] if stored else []))
    if where.account:
        account = find_account(tx, where.account)
        cleared = select(documents.c.id).filter_by(account=account_lookup(tx, where.account))
        query = query.where(audit.c.verification.in_(cleared) | audit.c.account.in_([account.id] if account else []))
    if where.reference:
        query = query.where(audit.c.verification.in_(_with_reference(tx, where.reference)))
    if where.since:
        query = query.where(audit.c.time >= stamp(where.since))
    if where.until:
        query = query.where(audit.c.time < stamp(where.until))
    return query


def _with_reference(tx: Transaction, reference: str) -> list[int]:
    """Version 0.1 stored verifications without a lookup, so each of those is opened."""
    lookup, checks = reference_lookup(tx, reference), schema.verifications
    ids = [
        id_
        for table in (documents, checks)
        for id_ in tx.connection.scalars(select(table.c.id).filter_by(reference=lookup))
    ]
    older = tx.connection.scalars(select(checks.c.id).where(checks.c.reference.is_(None))).all()
    for group in batched(older, PAGE):
        records = open_verifications(tx, list(rows_among(tx, checks.c.id, group)))
        ids += [record.id for record in records if reference_lookup(tx, record.reference) == lookup]
    return ids


def _pages(tx: Transaction, where: AuditFilter) -> Iterator[list[AuditEntry]]:
    query, last = _query(tx, where).order_by(audit.c.number).limit(PAGE), 0
    while rows := tx.connection.execute(query.where(audit.c.number > last)).all():
        yield _entries(tx, rows)
        last = rows[-1].number


def _entries(tx: Transaction, rows: Sequence[Row[Any]]) -> list[AuditEntry]:
    stored_writers = read_writers(tx, list({row.writer for row in rows if row.writer}))
    accounts = read_accounts(tx, list({row.account for row in rows if row.account}))
    ids = list({row.verification for row in rows if row.verification})
    records: dict[int, Verification | Document] = {
        record.id: record for record in open_verifications(tx, list(rows_among(tx, schema.verifications.c.id, ids)))
    }
    records |= {row.id: open_document(tx, row).document for row in rows_among(tx, documents.c.id, ids)}
    entries = []
    for row in rows:
        body = msgspec.json.decode(open_row(audit, tx.key, row), type=Body)
        stored, member = stored_writers.get(row.writer), tx.state.roster.get(row.operator)
        record, account = records.get(row.verification), accounts.get(row.account)
        particulars = (
            record.particulars if record else Particulars(account=(account.number or ERASED) if account else "")
        )
        entry = AuditEntry(
            number=row.number,
            time=datetime.fromisoformat(row.time),
            operator=member.name if member else UNKNOWN,
            action=Action(row.action),
            writer=stored.writer.number if stored else ERASED if row.writer else "",
            name=stored.writer.name if stored else "",
            verification=row.verification,
            outcome=body.details.pop("outcome", ""),
            reference=particulars.reference,
            purpose=particulars.purpose,
            note=next((d.note for d in record.decisions if d.entry == row.number), "") if record else "",
            model=body.details.pop("model", ""),
            policy=body.details.pop("policy", body.policy),
            details=body.details,
            hash=row.hash.hex(),
            account=particulars.account,
        )
        entries.append(entry)
    return entries
