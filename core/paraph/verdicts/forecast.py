"""What each policy would do to a bank's own genuine signatures. This needs no forgeries."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from scipy.stats import binomtest

from paraph.engines.description import Description
from paraph.engines.template import Template
from paraph.errors import ParaphError
from paraph.verdicts.model import Model
from paraph.verdicts.verdict import Outcome, Policy
from paraph.verdicts.verifier import decide

FEWEST_SIGNATURES = 20

Genuine = tuple[Model, Template, Sequence[Description]]  # a writer's template, and later signatures of theirs


@dataclass(frozen=True)
class Forecast:
    """Rates are in per cent. The 95% interval is Wilson's, and too narrow if the signatures are a few writers'."""

    policy: Policy
    signatures: int
    genuine_accepted: float
    genuine_reviewed: float
    genuine_rejected: float
    genuine_reviewed_interval: tuple[float, float]


def forecast(writers: Iterable[Genuine]) -> list[Forecast]:
    outcomes: dict[Policy, Counter[Outcome]] = {policy: Counter() for policy in Policy}
    for model, template, queries in writers:
        scores = model.engine.score(template, queries)
        for policy, counts in outcomes.items():
            counts.update(verdict.outcome for verdict in decide(model, template, queries, scores, policy))
    if (total := outcomes[Policy.STANDARD].total()) < FEWEST_SIGNATURES:
        raise ParaphError(
            f"Review rates need {FEWEST_SIGNATURES} genuine signatures beyond the specimens, and there are {total}."
        )
    return [_rates(policy, counts, total) for policy, counts in outcomes.items()]


def _rates(policy: Policy, counts: Counter[Outcome], total: int) -> Forecast:
    accepted, reviewed, rejected = (100 * counts[outcome] / total for outcome in Outcome)
    low, high = binomtest(counts[Outcome.REVIEW], total).proportion_ci(method="wilson")
    return Forecast(policy, total, accepted, reviewed, rejected, (100 * float(low), 100 * float(high)))
