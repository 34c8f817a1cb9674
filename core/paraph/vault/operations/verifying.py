"""Verifying a list by writer. Running it again resumes it.

Rows are read here and decoded by workers, a little ahead. Each group of them is then described and stored at once.
"""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from itertools import count
from typing import TYPE_CHECKING

from paraph.engines.preparation import Preparer
from paraph.errors import FileError, ModelError, ParaphError
from paraph.parallel import Workers, batched
from paraph.reading.signature_file import SignatureFile
from paraph.rules.occasions import Occasion, count_repeats
from paraph.rules.signings import read_signing
from paraph.rules.text import folded
from paraph.rules.verification import Verification
from paraph.signatures import Kind
from paraph.vault.access.session import Session
from paraph.vault.access.settings import Settings, policy_in
from paraph.vault.errors import VaultError
from paraph.vault.operations.clearing import READ_AT_ONCE, BatchResult, BatchRun, queue_unchecked
from paraph.vault.operations.lists import BatchRow
from paraph.vault.records import checked_occasion
from paraph.vault.verifying.history import RecentRejects
from paraph.vault.verifying.recording import record_verdicts
from paraph.vault.verifying.resuming import ListRow, find_runs, name_row
from paraph.vault.verifying.scoring import Query
from paraph.vault.writers.stored import find_writers
from paraph.verdicts.verdict import Outcome, Policy

if TYPE_CHECKING:
    from paraph.verdicts.verifier import Verifier


@dataclass(frozen=True, eq=False)
class _Due:
    """A row that has no result yet."""

    writer: str
    row: ListRow
    file: SignatureFile
    occasion: Occasion


def verify_rows(
    session: Session, settings: Settings, run: BatchRun, rows: Sequence[BatchRow], policy: Policy | None
) -> Iterator[BatchResult]:
    verifier, rejects, remaining = settings.verifier(), RecentRejects(), iter(rows)
    indices = count()
    with Workers(len(rows)) as workers:
        items = workers.map(partial(_to_query, verifier.preparer()), _read_all(session, verifier, run, rows, policy))
        for group in batched(items, verifier.batch_size):
            due = [item for item in group if isinstance(item, Query)]
            recorded = iter(_verify(session, settings, due, policy, workers, rejects))
            results = [
                BatchResult(row, next(recorded) if isinstance(item, Query) else item, isinstance(item, Verification))
                for item, row in zip(group, remaining, strict=False)
            ]
            yield from queue_unchecked(session, verifier, run, list(zip(results, indices, strict=False)))


def _read_all(
    session: Session, verifier: "Verifier", run: BatchRun, rows: Sequence[BatchRow], policy: Policy | None
) -> Iterator[Verification | ParaphError | _Due]:
    repeats = list(count_repeats((folded(row.writer), folded(row.reference), folded(row.purpose)) for row in rows))
    for group in batched(enumerate(rows), READ_AT_ONCE):
        files = {place: _read(row) for place, row in group}
        names = {p: name_row(run.listing, p, file) for p, file in files.items() if isinstance(file, SignatureFile)}
        with session.reading() as tx:
            in_force, runs = policy_in(tx, policy), find_runs(tx, names.values())
            writers = find_writers(tx, (each.records[0].writer for each in runs.values() if each.records))
        refused = {attempt for stored in writers for attempt in stored.refused}
        for place, row in group:
            if isinstance(file := files[place], ParaphError):
                yield file
                continue
            records = runs[names[place]].records
            if done := next((r for r in reversed(records) if _stands(r, verifier, in_force, refused)), None):
                yield done
            else:
                occasion = Occasion(row.reference, row.purpose, records[0].query if records else 0, repeats[place])
                yield _Due(row.writer, ListRow(run.id, names[place], len(records)), file, occasion)


def _stands(record: Verification, verifier: "Verifier", policy: Policy, refused: set[int]) -> bool:
    """Whether an earlier run's verdict is one that this run may give."""
    if record.verdict.policy != policy or (record.outcome is Outcome.ACCEPT and record.attempt in refused):
        return False
    for kind in (record.kind, Kind.SCAN):  # a trace may have been drawn as ink
        with suppress(ModelError):
            if verifier.model(kind).engine.model == record.verdict.model:
                return True
    return False


def _read(row: BatchRow) -> SignatureFile | ParaphError:
    if not row.writer or not row.file or "\0" in row.file:
        return VaultError("The row needs a writer and a file.")
    try:
        return SignatureFile.read(row.path)
    except FileError as error:
        return error


def _to_query(preparer: Preparer, item: Verification | ParaphError | _Due) -> Verification | ParaphError | Query:
    if not isinstance(item, _Due):
        return item
    try:
        return Query(item.writer, read_signing(item.file, preparer), checked_occasion(item.occasion), False, item.row)
    except ParaphError as error:
        return error


def _verify(
    session: Session,
    settings: Settings,
    due: Sequence[Query],
    policy: Policy | None,
    workers: Workers,
    rejects: RecentRejects,
) -> list[Verification | ParaphError]:
    with session.reading() as tx:
        rejects.catch_up(tx, (query.number for query in due))
    queries = [replace(one, row=one.row and replace(one.row, rejects=rejects.of(one.number))) for one in due]
    return record_verdicts(session, settings.verifier(), queries, policy, workers)
