"""Clearing the documents of a batch. Running it again resumes it.

The rows that a list by writer could not check become documents too, so that they wait in the queue.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial

from sqlalchemy import select

from paraph.errors import FileError, ParaphError
from paraph.parallel import batched
from paraph.reading.signature_file import SignatureFile
from paraph.rules.document import Document
from paraph.rules.verification import Particulars, Verification
from paraph.vault.access.session import Session
from paraph.vault.documents.reading import digest_of, unreadable
from paraph.vault.documents.recording import record_documents, withdraw
from paraph.vault.documents.scoring import BatchPlace, Presentation, refer_documents, score_documents, terms_for
from paraph.vault.documents.stored import StoredDocument, find_document, of_batch_rows
from paraph.vault.errors import VaultError
from paraph.vault.operations.lists import BatchRow
from paraph.vault.operations.running import BatchRun
from paraph.vault.records import LONGEST_LABEL, Action, checked_particulars
from paraph.vault.storage import schema
from paraph.vault.storage.transaction import Transaction
from paraph.vault.writers.stored import open_verifications, rows_among
from paraph.verdicts.verdict import Policy

READ_AT_ONCE = 16  # files, whose earlier verdicts are then looked up together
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


def clear_rows(run: BatchRun, rows: Sequence[BatchRow]) -> Iterator[BatchResult]:
    remaining = iter(rows)
    for items, due, scores, again in run.score(score_documents, Presentation, _read_all(run, rows), len(rows)):
        recorded = iter(record_documents(run.session, due, scores, again))
        for item, row in zip(items, remaining, strict=False):
            yield BatchResult(row, item, True) if isinstance(item, Document) else BatchResult(row, next(recorded))


def refreshed(tx: Transaction, results: Sequence[BatchResult]) -> list[BatchResult]:
    """As they stand now. A document that a clerk has checked again gives way to its new record."""
    ids, audit = {done.result.id for done in results if not isinstance(done.result, ParaphError)}, schema.audit.c
    since = select(audit.verification).where(audit.number > min(ids, default=0), audit.action.in_(LATER_CHANGES))
    now = as_they_stand(tx, list(ids.intersection(tx.connection.scalars(since))))
    return [
        done if isinstance(done.result, ParaphError) else replace(done, result=now.get(done.result.id, done.result))
        for done in results
    ]


def as_they_stand(tx: Transaction, ids: Sequence[int]) -> dict[int, Verification | Document]:
    """The verifications and documents of these numbers, or the records that took their places."""
    checks = open_verifications(tx, list(rows_among(tx, schema.verifications.c.id, ids)))
    now: dict[int, Verification | Document] = {check.id: check for check in checks}
    for id_ in set(ids) - now.keys():
        stored = find_document(tx, id_)
        while stored:
            now[id_] = document = stored.document
            stored = find_document(tx, document.replaced_by) if document.replaced_by > document.id else None
    return now


def queue_unchecked(run: BatchRun, group: Sequence[tuple[BatchResult, int]]) -> list[BatchResult]:
    """For results by writer, each with its index: an error enters the queue, until its row is checked."""
    results = []
    with run.session.reading() as tx, tx.gathering():
        places = [run.place(tx, done.row, index) for done, index in group]
        earlier = of_batch_rows(tx, [place.row for place in places])
    for (done, _), place, own in zip(group, places, earlier, strict=True):
        standing = [one for one in own if not one.document.replaced_by]
        if isinstance(done.result, ParaphError):
            presented = [_presentation(done.row, place, None, done.result)]
            queued, score = _same(standing, digest_of(presented[0].files)), partial(refer_documents, run.session)
            document = (
                queued.document if queued else record_documents(run.session, presented, score(presented), score)[0]
            )
            done = replace(done, queued=document)
        elif any(one.document.is_waiting for one in standing):
            _withdraw_checked(run.session, place, done)
        results.append(done)
    return results


def _withdraw_checked(session: Session, place: BatchPlace, done: BatchResult) -> None:
    assert isinstance(done.result, Verification)
    digests = ("", digest_of(_presentation(done.row, place, None).files))
    with session.writing() as tx:
        for stored in of_batch_rows(tx, [place.row])[0]:
            if stored.document.is_waiting and stored.digest in digests:
                withdraw(tx, stored, done.result.id)


def _read_all(run: BatchRun, rows: Sequence[BatchRow]) -> Iterator[Document | Presentation]:
    for group in batched(enumerate(rows), READ_AT_ONCE):
        with run.session.reading() as tx, tx.gathering():
            places = {run.place(tx, row, index): row for index, row in group}
            presented = [_presentation(row, place, run.policy) for place, row in places.items()]
            items = list(map(partial(_resumed, tx), presented, of_batch_rows(tx, [place.row for place in places])))
        yield from items


def _presentation(
    row: BatchRow, place: BatchPlace, policy: Policy | None, error: ParaphError | None = None
) -> Presentation:
    files: list[SignatureFile] = []
    try:
        files.append(row.read())
        particulars = checked_particulars(row.particulars)
    except (FileError, VaultError) as own:
        texts = {name: text[:LONGEST_LABEL] for name, text in vars(row.particulars).items() if isinstance(text, str)}
        particulars, error = Particulars(amount=row.amount, **texts), error or own
    if error is None:
        return Presentation(row.file, files, particulars, policy, place=place)
    problem = (
        error.problem if isinstance(error, FileError) else str(error)[0].lower() + str(error)[1:].removesuffix(".")
    )
    return Presentation(row.file, files, particulars, policy, place=place, problem=unreadable(problem))


def _resumed(tx: Transaction, presentation: Presentation, earlier: Sequence[StoredDocument]) -> Document | Presentation:
    """A row is done again only if it still waits, and its file or its account has turned up since."""
    if not earlier:
        return presentation
    standing, digest = [one for one in earlier if not one.document.replaced_by], digest_of(presentation.files)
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
