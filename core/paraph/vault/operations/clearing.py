"""Clearing the documents of a batch. Running it again resumes it.

The rows that a list by writer could not check become documents too, so that they wait in the queue.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import TYPE_CHECKING

from sqlalchemy import select

from paraph.engines.preparation import Preparer
from paraph.errors import FileError, ParaphError
from paraph.parallel import Workers, batched
from paraph.reading.signature_file import SignatureFile
from paraph.rules.document import Document
from paraph.rules.verification import Particulars, Verification
from paraph.vault.access.session import Session
from paraph.vault.documents.reading import Contents, digest_of, read_contents
from paraph.vault.documents.recording import record_documents, withdraw
from paraph.vault.documents.scoring import BatchPlace, Presentation, terms_for
from paraph.vault.documents.stored import StoredDocument, documents, find_document, find_documents
from paraph.vault.errors import VaultError
from paraph.vault.operations.lists import BatchRow
from paraph.vault.records import LONGEST_LABEL, Action, checked_particulars
from paraph.vault.storage import schema
from paraph.vault.storage.keys import Key
from paraph.vault.storage.transaction import Transaction
from paraph.vault.writers.stored import open_verifications, rows_among
from paraph.verdicts.verdict import Policy

if TYPE_CHECKING:
    from paraph.verdicts.verifier import Verifier

READ_AT_ONCE = 8  # files, whose earlier verdicts are then looked up together
LATER_CHANGES = (
    Action.DECIDE,
    Action.OVERRIDE,
    Action.DECIDE_DOCUMENT,
    Action.OVERRIDE_DOCUMENT,
    Action.REPLACE_DOCUMENT,
)


@dataclass(frozen=True)
class BatchResult:
    """`resumed` marks a verdict that an earlier run of the same list gave.

    A row by writer that has an error for its `result` waits in the queue as the document `queued`.
    """

    row: BatchRow
    result: Verification | Document | ParaphError
    resumed: bool = False
    queued: Document | None = None


@dataclass(frozen=True)
class BatchRun:
    """`listing` names the list, and `id` its record in the history."""

    id: int
    listing: str

    def place(self, tx: Transaction, row: BatchRow, index: int) -> BatchPlace:
        return BatchPlace(self.id, row.line, Key(tx.state.anchor).lookup(f"document {self.listing} {index}"))


def clear_rows(
    session: Session, verifier: "Verifier", run: BatchRun, rows: Sequence[BatchRow], policy: Policy | None
) -> Iterator[BatchResult]:
    remaining = iter(rows)
    with Workers(len(rows)) as workers:
        items = workers.map(partial(_search, verifier.preparer()), _read_all(session, run, rows))
        for group in batched(items, verifier.batch_size):
            due = [item for item in group if isinstance(item, Presentation)]
            recorded = iter(record_documents(session, verifier, due, policy, workers))
            for item, row in zip(group, remaining, strict=False):
                yield BatchResult(row, item, True) if isinstance(item, Document) else BatchResult(row, next(recorded))


def refreshed(tx: Transaction, results: Sequence[BatchResult]) -> list[BatchResult]:
    """As they stand now. A document that a clerk has checked again gives way to its new record."""
    ids, audit = {done.result.id for done in results if not isinstance(done.result, ParaphError)}, schema.audit.c
    since = select(audit.verification).where(audit.number > min(ids, default=0), audit.action.in_(LATER_CHANGES))
    changed = list(ids.intersection(tx.connection.scalars(since)))
    checks = open_verifications(tx, list(rows_among(tx, schema.verifications.c.id, changed)))
    now: dict[int, Verification | Document] = {check.id: check for check in checks}
    for id_ in changed:
        stored = find_document(tx, id_)
        while stored:
            now[id_] = document = stored.document
            stored = find_document(tx, document.replaced_by) if document.replaced_by > document.id else None
    return [
        done if isinstance(done.result, ParaphError) else replace(done, result=now.get(done.result.id, done.result))
        for done in results
    ]


def queue_unchecked(
    session: Session, verifier: "Verifier", run: BatchRun, group: Sequence[tuple[BatchResult, int]]
) -> list[BatchResult]:
    """For results by writer, each with its index: an error enters the queue, until its row is checked."""
    results = []
    with session.reading() as tx:
        places = [run.place(tx, done.row, index) for done, index in group]
        earlier = list(find_documents(tx, documents.c.batch_row.in_([place.row for place in places])))
    for (done, _), place in zip(group, places, strict=True):
        standing = [one for one in earlier if one.batch_row == place.row and not one.document.replaced_by]
        if isinstance(done.result, ParaphError):
            presentation = _presentation(done.row, place, done.result)
            queued = _same(standing, digest_of(presentation.contents.files))
            document = queued.document if queued else None
            done = replace(
                done, queued=document or record_documents(session, verifier, [presentation], None, Workers())[0]
            )
        elif any(one.document.is_waiting for one in standing):
            _withdraw_checked(session, place, done)
        results.append(done)
    return results


def _withdraw_checked(session: Session, place: BatchPlace, done: BatchResult) -> None:
    assert isinstance(done.result, Verification)
    digests = ("", digest_of(_presentation(done.row, place).contents.files))
    with session.writing() as tx:
        for stored in find_documents(tx, documents.c.batch_row == place.row):
            if stored.document.is_waiting and stored.digest in digests:
                withdraw(tx, stored, done.result.id)


def _read_all(session: Session, run: BatchRun, rows: Sequence[BatchRow]) -> Iterator[Document | Presentation]:
    for group in batched(enumerate(rows), READ_AT_ONCE):
        with session.reading() as tx:
            items = [_resumed(tx, _presentation(row, run.place(tx, row, index))) for index, row in group]
        yield from items


def _presentation(row: BatchRow, place: BatchPlace, error: ParaphError | None = None) -> Presentation:
    """Its signatures are yet to be found, unless its contents have a problem."""
    files: list[SignatureFile] = []
    try:
        files.append(row.read())
        particulars = checked_particulars(row.particulars)
    except (FileError, VaultError) as own:
        texts = {name: text[:LONGEST_LABEL] for name, text in vars(row.particulars).items() if isinstance(text, str)}
        particulars, error = Particulars(amount=row.amount, **texts), error or own
    if error is None:
        return Presentation(row.file, Contents(files), particulars, place=place)
    problem = (
        error.problem if isinstance(error, FileError) else str(error)[0].lower() + str(error)[1:].removesuffix(".")
    )
    return Presentation(row.file, Contents.unreadable(files, problem), particulars, place=place)


def _resumed(tx: Transaction, presentation: Presentation) -> Document | Presentation:
    """A row is done again only if it still waits, and its file or its account has turned up since."""
    assert presentation.place
    earlier = list(find_documents(tx, documents.c.batch_row == presentation.place.row))
    standing = [one for one in earlier if not one.document.replaced_by]
    digest = digest_of(presentation.contents.files)
    if same := _same(standing, digest):
        document = same.document
        is_known_now = not document.mandate and terms_for(tx, document.particulars, None).mandate
        is_as_listed = document.particulars == presentation.particulars
        return (
            replace(presentation, replaces=document)
            if document.is_waiting and is_known_now and is_as_listed
            else document
        )
    if any(one.digest == digest or not digest for one in earlier):  # a clerk has scanned it again, or its file is gone
        return (standing or earlier)[-1].document
    missing = (one.document for one in standing if not one.digest and one.document.is_waiting)
    return replace(presentation, replaces=next(missing, None))


def _same(standing: Sequence[StoredDocument], digest: str) -> StoredDocument | None:
    return next((one for one in standing if one.digest == digest), None)


def _search(preparer: Preparer, item: Document | Presentation) -> Document | Presentation:
    if isinstance(item, Document) or item.contents.problem:
        return item
    return replace(item, contents=read_contents(item.contents.files, None, preparer))
