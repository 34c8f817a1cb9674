"""Verifying a list. Each verdict is stored with its row's fingerprint, so running the list again resumes it.

Rows are read here and decoded by workers, a little ahead. Each group of them is then described and stored at once.
"""

import hashlib
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Generic, TypeVar

import msgspec

from paraph.engines.preparation import Preparer
from paraph.errors import FileError, ParaphError
from paraph.parallel import Workers, batched
from paraph.progress import Progress
from paraph.reading.files import StrPath
from paraph.storage import write_whole
from paraph.vault.copies import occasion_of
from paraph.vault.dossiers import find_batch_rows
from paraph.vault.errors import VaultError
from paraph.vault.keys import Key
from paraph.vault.records import SignatureFile, Verification
from paraph.vault.session import Session
from paraph.vault.settings import Settings, policy_in
from paraph.vault.settling import Query, settle
from paraph.vault.signings import Decoded, Signing, decode, describe_signings
from paraph.vault.spreadsheets import BatchRow, encode_csv
from paraph.verdicts.verdict import Policy

Content = TypeVar("Content", SignatureFile, Decoded)

READ_AT_ONCE = 8  # files, whose earlier verdicts are then looked up together
HEADINGS = "line writer file reference purpose verdict score likelihood_ratio reasons verification error"


@dataclass(frozen=True)
class BatchResult:
    """`resumed` marks a verdict that an earlier run of the same list gave."""

    row: BatchRow
    result: Verification | ParaphError
    resumed: bool = False


@dataclass(frozen=True, eq=False)
class _Due(Generic[Content]):
    """A row that has no result yet. `first` is the query that stands for it under another policy, if any."""

    row: BatchRow
    content: Content
    fingerprint: bytes
    first: int


def run_batch(
    session: Session, settings: Settings, rows: Sequence[BatchRow], policy: Policy | None, progress: Progress
) -> Iterator[BatchResult]:
    from paraph.verdicts.batches import batch_size, scan_preparer

    progress("Verifying", 0, len(rows))
    verifier = settings.verifier()
    with Workers(len(rows)) as workers:
        decoded = workers.map(partial(_decode, scan_preparer(verifier)), _read_all(session, rows, policy))
        groups = batched(decoded, batch_size(verifier))
        results = (result for group in groups for result in _verify(session, settings, group, policy, workers))
        for done, result in enumerate(results, 1):
            yield result
            progress("Verifying", done, len(rows))


def write_batch(path: StrPath, results: Iterable[BatchResult]) -> None:
    """The results as CSV, which only the file's owner may read."""
    write_whole(Path(path), encode_csv(HEADINGS.split(), map(_cells, results)), 0o600)


def _cells(done: BatchResult) -> list[str | float | None]:
    row, result = done.row, done.result
    listed: list[str | float | None] = [row.line, row.writer, row.file, row.reference, row.purpose]
    if isinstance(result, ParaphError):
        return [*listed, None, None, None, None, None, str(result)]
    verdict, reasons = result.verdict, " ".join(result.verdict.reasons)
    return [*listed, verdict.outcome.value, verdict.score, verdict.likelihood_ratio, reasons, result.id, None]


def _read_all(
    session: Session, rows: Sequence[BatchRow], policy: Policy | None
) -> Iterator[BatchResult | _Due[SignatureFile]]:
    listed = [(row.writer, row.file, row.reference, row.purpose) for row in rows]
    listing = hashlib.sha256(msgspec.json.encode(listed)).hexdigest()
    with session.reading() as tx:
        key, in_force = Key(tx.state.anchor), policy_in(tx, policy)

    def fingerprints(place: int, file: SignatureFile) -> dict[Policy, bytes]:
        content = hashlib.sha256(file.data).hexdigest()
        return {each: key.lookup(f"{listing} {place} {content} {each}") for each in Policy}

    for group in batched(enumerate(rows), READ_AT_ONCE):
        files = {place: _read(row) for place, row in group}
        prints = {place: fingerprints(place, file) for place, file in files.items() if isinstance(file, SignatureFile)}
        with session.reading() as tx:
            done = find_batch_rows(tx, [one for of_row in prints.values() for one in of_row.values()])
        for place, row in group:
            if isinstance(file := files[place], ParaphError):
                yield BatchResult(row, file)
            elif (own := prints[place][in_force]) in done:
                yield BatchResult(row, done[own], resumed=True)
            else:
                yield _Due(row, file, own, next((done[one].first for one in prints[place].values() if one in done), 0))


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
        return _Due(item.row, decode(preparer, item.content), item.fingerprint, item.first)
    except ParaphError as error:
        return BatchResult(item.row, error)


def _verify(
    session: Session,
    settings: Settings,
    group: Sequence[BatchResult | _Due[Decoded]],
    policy: Policy | None,
    workers: Workers,
) -> list[BatchResult]:
    verifier = settings.verifier()
    decoded = {item: item.content for item in group if isinstance(item, _Due)}
    signings = describe_signings(verifier, decoded)
    asked = {item: _query(item, signings[item]) for item in decoded}
    queries = [query for query in asked.values() if isinstance(query, Query)]
    settled = dict(zip(queries, settle(session, verifier, queries, policy, workers), strict=True))
    results = {item: settled[query] if isinstance(query, Query) else query for item, query in asked.items()}
    return [BatchResult(item.row, results[item]) if isinstance(item, _Due) else item for item in group]


def _query(due: _Due[Decoded], signing: Signing | ParaphError) -> Query | ParaphError:
    if isinstance(signing, ParaphError):
        return signing
    try:
        occasion = occasion_of(due.row.reference, due.row.purpose, due.first)
    except VaultError as error:
        return error
    return Query(due.row.writer, signing, occasion, due.fingerprint)
