"""A verdict as other programs get it. The keys are documented, so they may be added to but never renamed."""

from collections.abc import Iterable

from paraph.verdicts.reasons import Reason
from paraph.verdicts.verdict import Verdict
from paraph.verdicts.wording import in_words

Record = dict[str, object]


def verdict_record(verdict: Verdict) -> Record:
    return {
        "verdict": verdict.outcome,
        "score": verdict.score,
        "likelihood_ratio": verdict.likelihood_ratio,
        **reasons_record(verdict.grounds),
        "policy": verdict.policy,
        "model": verdict.model,
    }


def reasons_record(grounds: Iterable[Reason]) -> Record:
    """Two lists in step: the words, and the codes with their values."""
    grounds = list(grounds)
    return {
        "reasons": [in_words(reason) for reason in grounds],
        "reason_codes": [{"code": reason.code, **reason.values} for reason in grounds],
    }
