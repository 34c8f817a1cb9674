"""Verifying a list by writer. Running it again resumes it."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cache
from itertools import count
from typing import TYPE_CHECKING

from paraph.errors import FileError, ModelError, ParaphError
from paraph.parallel import batched
from paraph.reading.signature_file import SignatureFile
from paraph.rules.occasions import Occasion, count_repeats
from paraph.rules.text import folded
from paraph.rules.verification import Verification
from paraph.signatures import Kind
from paraph.vault.access.settings import policy_in
from paraph.vault.errors import VaultError
from paraph.vault.operations.clearing import READ_AT_ONCE, BatchResult, queue_unchecked
from paraph.vault.operations.lists import BatchRow
from paraph.vault.operations.running import BatchRun
from paraph.vault.records import checked_occasion
from paraph.vault.verifying.history import RecentRejects
from paraph.vault.verifying.recording import record_verdicts
from paraph.vault.verifying.resuming import ListRow, find_runs, name_row
from paraph.vault.verifying.scoring import Query, score_queries
from paraph.vault.writers.stored import find_writers
from paraph.verdicts.verdict import Outcome, Policy

if TYPE_CHECKING:
    from paraph.verdicts.verifier import Verifier


def verify_rows(run: BatchRun, rows: Sequence[BatchRow]) -> Iterator[BatchResult]:
    rejects, remaining, indices = RecentRejects(), iter(rows), count()
    for items, due, scores, again in run.score(score_queries, Query, _read_all(run, rows), len(rows)):
        with run.session.reading() as tx:
            rejects.catch_up(tx, (query.number for query in due))
        due = [replace(one, row=one.row and replace(one.row, rejects=rejects.of(one.number))) for one in due]
        recorded = iter(record_verdicts(run.session, due, scores, again))
        results = [
            BatchResult(row, next(recorded) if isinstance(item, Query) else item, isinstance(item, Verification))
            for item, row in zip(items, remaining, strict=False)
        ]
        yield from queue_unchecked(run, list(zip(results, indices, strict=False)))


def _read_all(run: BatchRun, rows: Sequence[BatchRow]) -> Iterator[Verification | ParaphError | Query]:
    repeats = list(count_repeats((folded(row.writer), folded(row.reference), folded(row.purpose)) for row in rows))
    verifier = cache(run.settings.verifier)
    for group in batched(enumerate(rows), READ_AT_ONCE):
        files = {place: _read(row) for place, row in group}
        names = {p: name_row(run.listing, p, file) for p, file in files.items() if isinstance(file, SignatureFile)}
        with run.session.reading() as tx, tx.gathering():
            in_force, runs = policy_in(tx, run.policy), find_runs(tx, names.values())
            writers = find_writers(tx, (each.records[0].writer for each in runs.values() if each.records))
        refused = {attempt for stored in writers for attempt in stored.refused}
        for place, row in group:
            if isinstance(file := files[place], ParaphError):
                yield file
                continue
            records = runs[names[place]].records
            if done := next((r for r in reversed(records) if _stands(r, verifier(), in_force, refused)), None):
                yield done
                continue
            try:
                occasion = Occasion(row.reference, row.purpose, records[0].query if records else 0, repeats[place])
                listed = ListRow(run.id, names[place], len(records))
                yield Query(row.writer, file, checked_occasion(occasion), False, run.policy, listed)
            except VaultError as error:
                yield error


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
