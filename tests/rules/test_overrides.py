from datetime import UTC, datetime

import pytest

from paraph.rules.overrides import may_decide
from paraph.rules.verification import Decision, Verification
from paraph.verdicts.verdict import Outcome, Policy, Verdict

NOW = datetime(2027, 1, 2, tzinfo=UTC)


def record(verdict, *decisions):
    given = Verdict(Outcome(verdict), 0, 1, (), Policy.STANDARD, "model")
    decided = tuple(Decision(Outcome(outcome), "", "bo", NOW, 2) for outcome in decisions)
    return Verification(1, "C-1", NOW, "bo", "a.png", "scan", given, "", "", 1, (), 1, decided)


@pytest.mark.parametrize(
    ("past", "by_a_clerk", "by_a_supervisor"),
    [
        (["review"], "accept reject", "accept reject"),
        (["accept"], "accept reject", "accept reject"),
        (["reject"], "reject", "accept reject"),
        (["review", "accept"], "", "reject"),
        (["review", "reject"], "", "accept"),
    ],
)
def test_only_a_supervisor_goes_against_a_reject_or_a_decision(past, by_a_clerk, by_a_supervisor):
    for is_supervisor, expected in ((False, by_a_clerk), (True, by_a_supervisor)):
        outcomes = (Outcome.ACCEPT, Outcome.REJECT)
        assert [
            one for one in outcomes if may_decide(record(*past), one, is_supervisor=is_supervisor)
        ] == expected.split()
