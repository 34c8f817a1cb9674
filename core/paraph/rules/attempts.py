"""The rule on repeated attempts. It is for someone who sees each result, and can try until one passes."""

from collections.abc import Iterable, Mapping, Set
from dataclasses import replace
from datetime import datetime, timedelta

from paraph.rules.verification import Verification
from paraph.verdicts.reasons import Code, Reason
from paraph.verdicts.verdict import Outcome

RECENT = timedelta(hours=24)
FREE_ATTEMPTS = 2
MOST_FAILURES_KEPT = 100

Failures = dict[int, datetime]  # when each attempt was not accepted


def is_failure(record: Verification) -> bool:
    """Whether this attempt was not accepted. One that waits for review counts too."""
    return record.outcome is not Outcome.ACCEPT


def count_attempt(record: Verification, failures: Mapping[int, datetime]) -> tuple[Verification, Failures]:
    """The record under the rule, and the writer's failures after it.

    An attempt that only the rule holds back is no failure, or the rule would never lift for a busy writer.
    """
    others = [(id_, time) for id_, time in failures.items() if id_ != record.attempt and record.time - time < RECENT]
    after, verdict = dict(others[-MOST_FAILURES_KEPT:]), record.verdict
    if is_failure(record):
        after[record.attempt] = record.time
    if len(others) >= FREE_ATTEMPTS:
        reason = Reason(Code.ATTEMPTS, {"count": len(others)})
        verdict = verdict.at_best_review(reason) if verdict.outcome is Outcome.ACCEPT else verdict.noting(reason)
    return replace(record, verdict=verdict), after


def count_decision(record: Verification, failures: Mapping[int, datetime]) -> Failures:
    """The writer's failures once a person has decided this."""
    if not is_failure(record):
        return {id_: time for id_, time in failures.items() if id_ != record.attempt}
    return {**failures, record.attempt: record.time} if record.attended else dict(failures)


def mention_rejects(record: Verification, rejects: Set[int], since: Iterable[Verification]) -> Verification:
    """What a batch gets in place of the rule. `rejects` are the writer's rejected attempts, but for those `since`."""
    later = {each.attempt for each in since if each.writer == record.writer and each.outcome is Outcome.REJECT}
    others = len(rejects) + len(later - rejects) - (record.attempt in rejects or record.attempt in later)
    if not others:
        return record
    return replace(record, verdict=record.verdict.noting(Reason(Code.OTHER_REJECTS, {"count": others})))
