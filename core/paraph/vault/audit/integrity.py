"""Proving that the audit trail is whole, and that the records are the ones it speaks of."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain
from pathlib import Path

from sqlalchemy import select

from paraph.progress import Progress
from paraph.vault.access.session import Session
from paraph.vault.audit.checkpoints import Checkpoint, gather_checkpoints, read_checkpoints
from paraph.vault.audit.faults import SEPARATOR, Fault, FaultSearch
from paraph.vault.records import Action
from paraph.vault.storage import schema
from paraph.vault.storage.transaction import State, Transaction

MOST_PROBLEMS = 20


@dataclass(frozen=True)
class AuditReport:
    """`oldest_checkpoint` is an entry's number. A rewriting that was done before that entry would not show.

    `losses` are what restores and new keys could not save. The trail records them, so they are no `problems`.
    """

    entries: int
    head: str
    checkpoints: int
    oldest_checkpoint: int | None
    problems: tuple[str, ...]
    losses: tuple[str, ...] = ()

    @property
    def ok(self) -> bool:
        return not self.problems


def examine(session: Session, files: Sequence[Path], progress: Progress) -> AuditReport:
    with session.reading() as tx:
        state = tx.state
    known = gather_checkpoints(session.database, session.witness.path, state)
    checkpoints = set(chain(known, *map(read_checkpoints, files)))  # before the view, or new ones would look cut off
    heads: dict[int, set[bytes]] = defaultdict(set)
    given_up: dict[int, int] = defaultdict(int)  # by each restore's entry, how far the trail had come before
    with session.reading() as tx:
        restores = _restores(tx)
        for checkpoint in checkpoints:
            if restore := _superseding(checkpoint, restores, tx.state):
                given_up[restore] = max(given_up[restore], checkpoint.number)
            else:
                heads[checkpoint.number].add(checkpoint.head)
        survey = FaultSearch(tx, progress, heads)
    problems = [fault.sentence for fault in (*survey.faults, *rollback_faults(tx.state))][:MOST_PROBLEMS]
    losses = [f"Entry {entry} records the loss of: {SEPARATOR.join(lost)}." for entry, lost in survey.losses.items()]
    for entry, reached in sorted(given_up.items()):
        losses.append(f"Entry {entry} restored a backup, in place of a trail that had reached entry {reached}.")
    return AuditReport(
        tx.state.entries, tx.state.head.hex(), len(heads), min(heads, default=None), tuple(problems), tuple(losses)
    )


def rollback_faults(state: State) -> Iterator[Fault]:
    for entry in sorted(state.rollbacks):
        sentence = f"The vault was rolled back: a desk had seen an entry {entry} that is gone."
        yield Fault(f"rolled-back entries up to {entry}", sentence)


def _restores(tx: Transaction) -> dict[int, int]:
    """The epochs that a restore began, by its entry. No other entry may excuse a checkpoint."""
    others = select(schema.audit.c.number).where(schema.audit.c.action != Action.RESTORE)
    begun_otherwise = {0, *tx.connection.scalars(others.where(schema.audit.c.number.in_(tx.state.epochs)))}
    return {entry: epoch for entry, epoch in sorted(tx.state.epochs.items()) if entry not in begun_otherwise}


def _superseding(checkpoint: Checkpoint, restores: dict[int, int], state: State) -> int | None:
    """The restore that left this checkpoint behind: it is of work after the backup, or of another restored copy."""
    is_ancestor = checkpoint.epoch in (0, *state.epochs.values())
    later = (entry for entry, epoch in restores.items() if epoch > checkpoint.epoch)
    return next((entry for entry in later if entry <= checkpoint.number or not is_ancestor), None)
