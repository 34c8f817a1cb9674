"""Verifying a list. Running it again resumes it.

Rows are read here and decoded by workers, a little ahead. Each group of them is then described and stored at once.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Generic, TypeVar

from paraph.engines.preparation import Preparer
from paraph.errors import FileError, ModelError, ParaphError
from paraph.parallel import Workers, batched
from paraph.progress import Progress
from paraph.reading.files import StrPath
from paraph.reading.signature_file import SignatureFile
from paraph.rules.occasions import count_repeats
from paraph.rules.signings import Decoded, Signing, decode, describe_signings
from paraph.rules.text import folded
from paraph.rules.verification import Verification
from paraph.signatures import Kind
from paraph.storage import Output, starts_with
from paraph.vault.access.session import Session
from paraph.vault.access.settings import Settings, policy_in
from paraph.vault.errors import VaultError
from paraph.vault.records import checked_occasion
from paraph.vault.verifying.history import RecentRejects
from paraph.vault.verifying.recording import ListRow, Query, record_verdicts
from paraph.vault.verifying.resuming import find_runs, name_list, name_row
from paraph.vault.verifying.spreadsheets import BatchRow, encode_csv
from paraph.vault.writers.stored import find_writers
from paraph.verdicts.verdict import Outcome, Policy

if TYPE_CHECKING:
    from paraph.verdicts.verifier import Verifier

Content = TypeVar("Content", SignatureFile, Decoded)

READ_AT_ONCE = 8  # files, whose earlier verdicts are then looked up together
HEADINGS = (
    "line writer file reference purpose verdict score likelihood_ratio reasons verification error "
    "engine_verdict decided_by"
)
RESULTS = Output("a file of results", starts_with(re.escape(encode_csv(HEADINGS.split()[:7], []).rstrip())))


@dataclass(frozen=True)
class BatchResult:
    """`resumed` marks a verdict that an earlier run of the same list gave, with the same model and policy."""

    row: BatchRow
    result: Verification | ParaphError
    resumed: bool = False


@dataclass(frozen=True)
class _Past:
    """A row by its `name` has had `runs` verdicts, the first on query `first`. `repeat` is as in `Occasion`."""

    name: str
    runs: int
    first: int
    repeat: int


@dataclass(frozen=True, eq=False)
class _Due(Generic[Content]):
    """A row that has no result yet."""

    row: BatchRow
    content: Content
    past: _Past


def run_batch(
    session: Session, settings: Settings, rows: Sequence[BatchRow], policy: Policy | None, progress: Progress
) -> Iterator[BatchResult]:
    from paraph.verdicts.batches import batch_size, scan_preparer

    progress("Verifying", 0, len(rows))
    verifier, rejects = settings.verifier(), RecentRejects()
    with Workers(len(rows)) as workers:
        decoded = workers.map(partial(_decode, scan_preparer(verifier)), _read_all(session, verifier, rows, policy))
        groups = batched(decoded, batch_size(verifier))
        results = (result for group in groups for result in _verify(session, settings, group, policy, workers, rejects))
        for done, result in enumerate(results, 1):
            yield result
            progress("Verifying", done, len(rows))


def write_batch(path: StrPath, results: Iterable[BatchResult]) -> None:
    """The results as CSV, which only the file's owner may read."""
    RESULTS.write(path, encode_csv(HEADINGS.split(), map(_cells, results)))


def _cells(done: BatchResult) -> list[str | float | None]:
    row, result = done.row, done.result
    listed: list[str | float | None] = [row.line, row.writer, row.file, row.reference, row.purpose]
    if isinstance(result, ParaphError):
        return [*listed, None, None, None, None, None, str(result), None, None]
    verdict, reasons = result.verdict, " ".join(result.reasons)
    judged = [result.outcome.value, verdict.score, verdict.likelihood_ratio, reasons, result.id, None]
    return [*listed, *judged, verdict.outcome.value, result.decided_by]


def _read_all(
    session: Session, verifier: "Verifier", rows: Sequence[BatchRow], policy: Policy | None
) -> Iterator[BatchResult | _Due[SignatureFile]]:
    listing = name_list(rows)
    repeats = list(count_repeats((folded(row.writer), folded(row.reference), folded(row.purpose)) for row in rows))
    for group in batched(enumerate(rows), READ_AT_ONCE):
        files = {place: _read(row) for place, row in group}
        names = {p: name_row(listing, p, file) for p, file in files.items() if isinstance(file, SignatureFile)}
        with session.reading() as tx:
            in_force, runs = policy_in(tx, policy), find_runs(tx, names.values())
            stored_writers = find_writers(tx, (each.records[0].writer for each in runs.values() if each.records))
        refused = {attempt for stored in stored_writers for attempt in stored.refused}
        for place, row in group:
            if isinstance(file := files[place], ParaphError):
                yield BatchResult(row, file)
                continue
            records = runs[names[place]].records
            if done := next((r for r in reversed(records) if _stands(r, verifier, in_force, refused)), None):
                yield BatchResult(row, done, resumed=True)
            else:
                first = records[0].query if records else 0
                yield _Due(row, file, _Past(names[place], len(records), first, repeats[place]))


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


def _decode(preparer: Preparer, item: BatchResult | _Due[SignatureFile]) -> BatchResult | _Due[Decoded]:
    if isinstance(item, BatchResult):
        return item
    try:
        return _Due(item.row, decode(preparer, item.content), item.past)
    except ParaphError as error:
        return BatchResult(item.row, error)


def _verify(
    session: Session,
    settings: Settings,
    group: Sequence[BatchResult | _Due[Decoded]],
    policy: Policy | None,
    workers: Workers,
    rejects: RecentRejects,
) -> list[BatchResult]:
    verifier = settings.verifier()
    decoded = {item: item.content for item in group if isinstance(item, _Due)}
    signings = describe_signings(verifier, decoded)
    with session.reading() as tx:
        rejects.catch_up(tx, (item.row.writer for item in decoded))
    asked = {item: _query(item, signings[item], rejects) for item in decoded}
    queries = [query for query in asked.values() if isinstance(query, Query)]
    recorded = dict(zip(queries, record_verdicts(session, verifier, queries, policy, workers), strict=True))
    results = {item: recorded[query] if isinstance(query, Query) else query for item, query in asked.items()}
    return [BatchResult(item.row, results[item]) if isinstance(item, _Due) else item for item in group]


def _query(due: _Due[Decoded], signing: Signing | ParaphError, rejects: RecentRejects) -> Query | ParaphError:
    if isinstance(signing, ParaphError):
        return signing
    row, past = due.row, due.past
    try:
        occasion = checked_occasion(row.reference, row.purpose, past.first, past.repeat)
    except VaultError as error:
        return error
    return Query(
        row.writer, signing, occasion, attended=False, row=ListRow(past.name, past.runs, rejects.of(row.writer))
    )
