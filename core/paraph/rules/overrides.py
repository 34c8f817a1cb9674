"""Who may decide on a verification. Going against a reject or another person takes a supervisor and a note."""

from paraph.rules.verification import Verification
from paraph.verdicts.verdict import Outcome


def lifts_reject(record: Verification, outcome: Outcome) -> bool:
    return record.outcome is Outcome.REJECT and outcome is Outcome.ACCEPT


def is_override(record: Verification, outcome: Outcome) -> bool:
    return bool(record.decisions) or lifts_reject(record, outcome)


def is_decided(record: Verification, outcome: Outcome) -> bool:
    """Whether a person has already said this."""
    return bool(record.decisions) and record.outcome is outcome


def may_decide(record: Verification, outcome: Outcome, *, is_supervisor: bool) -> bool:
    return not is_decided(record, outcome) and (is_supervisor or not is_override(record, outcome))


def may_become_specimen(record: Verification) -> bool:
    return record.outcome is Outcome.ACCEPT
