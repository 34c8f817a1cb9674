"""Verifying a list. Running it again resumes it.

Rows are read here and decoded by workers, a little ahead. Each group of them is then described and stored at once.
"""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from typing import TYPE_CHECKING

from paraph.engines.preparation import Preparer
from paraph.errors import FileError, ModelError, ParaphError
from paraph.parallel import Workers, batched
from paraph.progress import Progress
from paraph.reading.signature_file import SignatureFile
from paraph.rules.occasions import Occasion, count_repeats
from paraph.rules.signings import read_signing
from paraph.rules.text import folded
from paraph.rules.verification import Verification
from paraph.signatures import Kind
from paraph.vault.access.session import Session
from paraph.vault.access.settings import Settings, policy_in
from paraph.vault.errors import VaultError
from paraph.vault.records import checked_occasion
from paraph.vault.verifying.history import RecentRejects
from paraph.vault.verifying.recording import record_verdicts
from paraph.vault.verifying.resuming import ListRow, find_runs, name_list, name_row
from paraph.vault.verifying.scoring import Query
from paraph.vault.verifying.spreadsheets import BatchRow
from paraph.vault.writers.stored import find_writers
from paraph.verdicts.verdict import Outcome, Policy

if TYPE_CHECKING:
    from paraph.verdicts.verifier import Verifier

READ_AT_ONCE = 8  # files, whose earlier verdicts are then looked up together


@dataclass(frozen=True)
class BatchResult:
    """`resumed` marks a verdict that an earlier run of the same list gave, with the same model and policy."""

    row: BatchRow
    result: Verification | ParaphError
    resumed: bool = False


@dataclass(frozen=True, eq=False)
class _Due:
    """A row that has no result yet."""

    row: ListRow
    file: SignatureFile
    occasion: Occasion


def run_batch(
    session: Session, settings: Settings, rows: Sequence[BatchRow], policy: Policy | None, progress: Progress
) -> Iterator[BatchResult]:
    progress("Verifying", 0, len(rows))
    verifier, rejects = settings.verifier(), RecentRejects()
    with Workers(len(rows)) as workers:
        items = workers.map(partial(_to_query, verifier.preparer()), _read_all(session, verifier, rows, policy))
        groups = batched(items, verifier.batch_size)
        results = (result for group in groups for result in _verify(session, settings, group, policy, workers, rejects))
        for done, result in enumerate(results, 1):
            yield result
            progress("Verifying", done, len(rows))


def _read_all(
    session: Session, verifier: "Verifier", rows: Sequence[BatchRow], policy: Policy | None
) -> Iterator[BatchResult | _Due]:
    listing = name_list(rows)
    repeats = list(count_repeats((folded(row.writer), folded(row.reference), folded(row.purpose)) for row in rows))
    for group in batched(enumerate(rows), READ_AT_ONCE):
        files = {place: _read(row) for place, row in group}
        names = {p: name_row(listing, p, file) for p, file in files.items() if isinstance(file, SignatureFile)}
        with session.reading() as tx:
            in_force, runs = policy_in(tx, policy), find_runs(tx, names.values())
            writers = find_writers(tx, (each.records[0].writer for each in runs.values() if each.records))
        refused = {attempt for stored in writers for attempt in stored.refused}
        for place, row in group:
            if isinstance(file := files[place], ParaphError):
                yield BatchResult(row, file)
                continue
            records = runs[names[place]].records
            if done := next((r for r in reversed(records) if _stands(r, verifier, in_force, refused)), None):
                yield BatchResult(row, done, resumed=True)
            else:
                occasion = Occasion(row.reference, row.purpose, records[0].query if records else 0, repeats[place])
                yield _Due(ListRow(row, names[place], len(records)), file, occasion)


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


def _to_query(preparer: Preparer, item: BatchResult | _Due) -> BatchResult | Query:
    if isinstance(item, BatchResult):
        return item
    try:
        signing, occasion = read_signing(item.file, preparer), checked_occasion(item.occasion)
    except ParaphError as error:
        return BatchResult(item.row.listed, error)
    return Query(item.row.listed.writer, signing, occasion, attended=False, row=item.row)


def _verify(
    session: Session,
    settings: Settings,
    group: Sequence[BatchResult | Query],
    policy: Policy | None,
    workers: Workers,
    rejects: RecentRejects,
) -> list[BatchResult]:
    rows = {item: item.row for item in group if isinstance(item, Query) and item.row}
    with session.reading() as tx:
        rejects.catch_up(tx, (query.number for query in rows))
    queries = [replace(query, row=replace(row, rejects=rejects.of(query.number))) for query, row in rows.items()]
    results = iter(record_verdicts(session, settings.verifier(), queries, policy, workers))
    return [BatchResult(rows[item].listed, next(results)) if isinstance(item, Query) else item for item in group]
