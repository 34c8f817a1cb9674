"""A person's decision holds for the signature in its transaction, not just for the one check that they looked at."""

from collections.abc import Iterable
from dataclasses import replace

from sqlalchemy import select

from paraph.rules.attempts import count_decision
from paraph.rules.overrides import is_decided, lifts_reject
from paraph.rules.text import folded
from paraph.rules.verification import Decided, Decision, Verification
from paraph.vault.errors import VaultError
from paraph.vault.records import LONGEST_NOTE, Action, checked
from paraph.vault.storage import schema
from paraph.vault.storage.transaction import Transaction
from paraph.vault.verifying.history import checks_of
from paraph.vault.writers.stored import StoredWriter, load_file, save_verification, save_writer
from paraph.verdicts.verdict import Outcome


def standing_decisions(
    tx: Transaction, stored: StoredWriter, record: Verification, earlier: Iterable[Verification]
) -> tuple[Decision, ...]:
    """Those that a new check takes over from earlier checks of its signing."""
    decided = [other for other in earlier if other.decisions and _holds_for(tx, stored, other, record)]
    last = max(decided, key=lambda other: other.decisions[-1].entry, default=None)
    is_withdrawn = last and last.outcome is Outcome.ACCEPT and record.attempt in stored.refused
    return last.decisions if last and not is_withdrawn else ()


def checked_decision(outcome: Outcome, note: str, *, is_override: bool) -> str:
    """Gives the note."""
    note = checked(note, "note", longest=LONGEST_NOTE, required=is_override)
    if outcome is Outcome.REVIEW:
        raise VaultError("A decision is to accept or to reject.")
    return note


def require_right_to_decide(tx: Transaction, record: Decided, outcome: Outcome, *, is_override: bool) -> None:
    if is_override:
        tx.require_supervisor("override a verdict or a decision")
    elif record.decisions:
        raise VaultError(f"{record.decided_by} has already decided this; a supervisor can override.")
    elif lifts_reject(record, outcome):
        tx.require_supervisor("override a reject")
        raise VaultError("Accepting a rejected signature is an override, which needs a note.")


def record_decision(
    tx: Transaction,
    stored: StoredWriter,
    record: Verification,
    outcome: Outcome,
    note: str,
    action: Action,
    **cause: str,
) -> Verification:
    """On this verification, and on each other that it holds for. Only an override lifts another's reject."""

    def decide(record: Verification, **details: str) -> Verification:
        entry = tx.record(
            action, stored.id, record.id, outcome=outcome, before=record.outcome, model=record.verdict.model, **details
        )
        record = replace(record, decisions=(*record.decisions, Decision(outcome, note, tx.member.name, tx.now, entry)))
        stored.failures = count_decision(record, stored.failures)
        save_writer(tx, stored, entry)
        batch_row = tx.connection.scalar(select(schema.verifications.c.batch_row).filter_by(id=record.id))
        save_verification(tx, stored, record, batch_row)
        return record

    (stored.refused.add if outcome is Outcome.REJECT else stored.refused.discard)(record.attempt)
    decided = decide(record, **cause)
    for other in checks_of(tx, stored, record.attempt):
        is_allowed = action is Action.OVERRIDE or not lifts_reject(other, outcome)
        if is_allowed and not is_decided(other, outcome) and _holds_for(tx, stored, decided, other):
            decide(other, decided_on=str(record.id))
    return decided


def _holds_for(tx: Transaction, stored: StoredWriter, decided: Verification, other: Verification) -> bool:
    """An accept holds only for the very file that the person saw."""
    if decided.outcome is Outcome.REJECT:
        return True
    is_same_file = load_file(tx, stored, decided.query).data == load_file(tx, stored, other.query).data
    return is_same_file and folded(decided.purpose) == folded(other.purpose)
