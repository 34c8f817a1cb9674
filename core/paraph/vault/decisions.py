"""A person's decision holds for the signature in its transaction, not just for the one check that they looked at."""

from collections.abc import Iterable
from dataclasses import replace

from sqlalchemy import select

from paraph.vault import schema
from paraph.vault.attempts import count_decision
from paraph.vault.dossiers import Dossier, load_file, save_dossier, save_verification
from paraph.vault.history import checks_of
from paraph.vault.records import Action, Decision, Verification, folded
from paraph.vault.transaction import Transaction
from paraph.verdicts.verdict import Outcome


def standing_decisions(
    tx: Transaction, dossier: Dossier, record: Verification, earlier: Iterable[Verification]
) -> tuple[Decision, ...]:
    """Those that a new check takes over from earlier checks of its signing."""
    decided = [other for other in earlier if other.decisions and _holds_for(tx, dossier, other, record)]
    last = max(decided, key=lambda other: other.decisions[-1].entry, default=None)
    is_withdrawn = last and last.outcome is Outcome.ACCEPT and record.attempt in dossier.refused
    return last.decisions if last and not is_withdrawn else ()


def record_decision(
    tx: Transaction, dossier: Dossier, record: Verification, outcome: Outcome, note: str, action: Action
) -> Verification:
    """On this verification, and on each other that it holds for. Only an override lifts another's reject."""

    def decide(record: Verification, **details: str) -> Verification:
        entry = tx.record(
            action, dossier.id, record.id, outcome=outcome, before=record.outcome, model=record.verdict.model, **details
        )
        record = replace(record, decisions=(*record.decisions, Decision(outcome, note, tx.member.name, tx.now, entry)))
        dossier.failures = count_decision(record, dossier.failures)
        save_dossier(tx, dossier, entry)
        batch_row = tx.connection.scalar(select(schema.verifications.c.batch_row).filter_by(id=record.id))
        save_verification(tx, dossier, record, batch_row)
        return record

    (dossier.refused.add if outcome is Outcome.REJECT else dossier.refused.discard)(record.attempt)
    decided = decide(record)
    for other in checks_of(tx, dossier, record.attempt):
        is_settled = other.decisions and other.outcome is outcome
        lifts_reject = (other.outcome, outcome) == (Outcome.REJECT, Outcome.ACCEPT)
        if (
            not is_settled
            and (action is Action.OVERRIDE or not lifts_reject)
            and _holds_for(tx, dossier, decided, other)
        ):
            decide(other, decided_on=str(record.id))
    return decided


def _holds_for(tx: Transaction, dossier: Dossier, decided: Verification, other: Verification) -> bool:
    """An accept holds only for the very file that the person saw."""
    if decided.outcome is Outcome.REJECT:
        return True
    is_same_file = load_file(tx, dossier, decided.query).data == load_file(tx, dossier, other.query).data
    return is_same_file and folded(decided.purpose) == folded(other.purpose)
