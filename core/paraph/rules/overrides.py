"""Who may decide. Going against a reject or another person takes a supervisor and a note."""

from paraph.rules.document import Document
from paraph.rules.text import folded
from paraph.rules.verification import Decided
from paraph.verdicts.verdict import Outcome


def lifts_reject(record: Decided, outcome: Outcome) -> bool:
    return record.outcome is Outcome.REJECT and outcome is Outcome.ACCEPT


def is_override(record: Decided, outcome: Outcome) -> bool:
    return bool(record.decisions) or lifts_reject(record, outcome)


def is_decided(record: Decided, outcome: Outcome) -> bool:
    """Whether a person has already said this."""
    return bool(record.decisions) and record.outcome is outcome


def may_decide(record: Decided, outcome: Outcome, *, is_supervisor: bool) -> bool:
    return not is_decided(record, outcome) and (is_supervisor or not is_override(record, outcome))


def is_own_work(record: Decided, outcome: Outcome, operator: str) -> bool:
    """Whether this operator would accept a document that they cleared themselves, where it takes a second person."""
    is_own = isinstance(record, Document) and record.needs_second_person and folded(record.operator) == folded(operator)
    return is_own and outcome is Outcome.ACCEPT


def is_unchecked(record: Decided, outcome: Outcome) -> bool:
    """Whether this would accept a document on which no signature was compared with anyone's. That takes a note."""
    is_blind = isinstance(record, Document) and not any(one.verification for one in record.signatures)
    return is_blind and outcome is Outcome.ACCEPT


def may_become_specimen(record: Decided) -> bool:
    return record.outcome is Outcome.ACCEPT
