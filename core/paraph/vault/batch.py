"""Verifying a list. Each verdict is stored with its row's fingerprint, so running the list again resumes it."""

import hashlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import msgspec

from paraph.errors import ParaphError
from paraph.progress import Progress
from paraph.vault.errors import DatabaseError, LockedError, NotAllowedError, VaultError
from paraph.vault.inspection import Sample, take_samples
from paraph.vault.keys import Key
from paraph.vault.records import SignatureFile, Verification
from paraph.vault.session import Session
from paraph.vault.settings import Settings, policy_in
from paraph.vault.spreadsheets import BatchRow
from paraph.vault.verifications import Verifications, find_batch_row, occasion_of
from paraph.verdicts.verdict import Policy

if TYPE_CHECKING:
    from paraph.verdicts.verifier import Verifier

ROWS_AT_ONCE = 16


@dataclass(frozen=True)
class BatchResult:
    """`resumed` marks a verdict that an earlier run of the same list gave."""

    row: BatchRow
    result: Verification | ParaphError
    resumed: bool = False


def run_batch(
    session: Session,
    settings: Settings,
    verifications: Verifications,
    rows: Sequence[BatchRow],
    policy: Policy | None,
    progress: Progress,
) -> Iterator[BatchResult]:
    with session.reading() as tx:
        listed = [(row.writer, row.file, row.reference, row.purpose) for row in rows]
        listing = hashlib.sha256(msgspec.json.encode(listed)).hexdigest()
        key, in_force = Key(tx.state.anchor), policy_in(tx, policy)
    for start in range(0, len(rows), ROWS_AT_ONCE):
        progress("Verifying", start, len(rows))
        chunk = dict(enumerate(rows[start : start + ROWS_AT_ONCE], start))
        results, files, tags, earlier = {}, {}, {}, {}
        for place, row in chunk.items():
            try:
                files[place] = _read(row)
            except ParaphError as error:
                results[place] = BatchResult(row, error)
                continue
            content = hashlib.sha256(files[place].data).hexdigest()
            tags[place] = {each: key.lookup(f"{listing} {place} {content} {each}") for each in Policy}
            with session.reading() as tx:
                done = {each: record for each, tag in tags[place].items() if (record := find_batch_row(tx, tag))}
            earlier[place] = next((record.first for record in done.values()), 0)  # under another policy
            if in_force in done:
                results[place] = BatchResult(row, done[in_force], resumed=True)
                del files[place]
        samples = dict(zip(files, _take_samples(settings.verifier(), [*files.values()]), strict=True)) if files else {}

        for place, row in chunk.items():
            if place in samples:
                try:
                    if isinstance(sample := samples[place], ParaphError):
                        raise sample
                    occasion = occasion_of(row.reference, row.purpose, earlier[place])
                    tag = tags[place][in_force]
                    verified = verifications.settle(row.writer, sample, settings.verifier(), occasion, policy, tag)
                    results[place] = BatchResult(row, verified.verification)
                except (DatabaseError, LockedError, NotAllowedError):
                    raise  # every other row would fail too
                except ParaphError as error:
                    results[place] = BatchResult(row, error)
            yield results[place]
            progress("Verifying", place + 1, len(rows))


def _read(row: BatchRow) -> SignatureFile:
    if not row.writer or not row.file or "\0" in row.file:
        raise VaultError("The row needs a writer and a file.")
    return SignatureFile.read(row.path)


def _take_samples(verifier: "Verifier", files: Sequence[SignatureFile]) -> list[Sample | ParaphError]:
    """All at once; or, if a file is bad, one by one."""
    try:
        return [*take_samples(verifier, files)]
    except ParaphError as error:
        return [error] if len(files) == 1 else [_take_samples(verifier, [file])[0] for file in files]
