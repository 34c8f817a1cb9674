"""What earlier runs of a list made of its rows.

A row has a fingerprint for each policy, under which its first verdict is stored. Each further verdict, as by another
model, is stored under a fingerprint that is derived from the last. So a row's verdicts can all be found.
"""

import hashlib
from collections.abc import Iterable, Set
from dataclasses import dataclass, field

from paraph.reading.signature_file import SignatureFile
from paraph.rules.verification import Verification
from paraph.vault.storage.keys import Key
from paraph.vault.storage.transaction import Transaction
from paraph.vault.writers.stored import find_batch_rows
from paraph.verdicts.verdict import Policy


@dataclass
class Runs:
    """A row's verifications, oldest first, and the fingerprint that its next takes under each policy."""

    records: list[Verification] = field(default_factory=list)
    free: dict[Policy, bytes] = field(default_factory=dict)


@dataclass(frozen=True, eq=False)
class ListRow:
    """A query's row in a batch. It had `runs` verifications when it was read, and its writer these recent `rejects`."""

    batch: int
    name: str
    runs: int
    rejects: Set[int] = frozenset()


def name_row(listing: str, place: int, file: SignatureFile) -> str:
    """It changes with any row of the list, and with this row's file."""
    return f"{listing} {place} {hashlib.sha256(file.data).hexdigest()}"


def find_runs(tx: Transaction, rows: Iterable[str]) -> dict[str, Runs]:
    """By the rows' names."""
    key, runs = Key(tx.state.anchor), {row: Runs() for row in rows}
    sought = {key.lookup(f"{row} {policy}"): (row, policy) for row in runs for policy in Policy}
    while sought:
        found = find_batch_rows(tx, list(sought))
        for fingerprint, (row, policy) in sought.items():
            if fingerprint in found:
                runs[row].records.append(found[fingerprint])
            else:
                runs[row].free[policy] = fingerprint
        sought = {key.lookup(f"after {fingerprint.hex()}"): sought[fingerprint] for fingerprint in found}
    for each in runs.values():
        each.records.sort(key=lambda record: record.id)
    return runs
