"""From trials to the figures that papers and banks ask for."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from operator import attrgetter
from statistics import fmean
from typing import Literal

from paraph.evaluation.metrics import area_under_curve, cllr, equal_error_rate
from paraph.evaluation.trials import Attempt, Trial, Truth
from paraph.verdicts.verdict import Outcome

Metric = Callable[[Sequence[float], Sequence[float]], float]

SHARES = {
    "forgeries_accepted": (Truth.FORGED, Outcome.ACCEPT),
    "genuine_rejected": (Truth.GENUINE, Outcome.REJECT),
    "genuine_reviewed": (Truth.GENUINE, Outcome.REVIEW),
}


@dataclass(frozen=True)
class Figures:
    """All in per cent but `writers` and `cllr`. A figure is None where the corpus has nothing to measure it on."""

    corpus: str
    writers: int
    eer_global: float | None
    eer_writer: float | None
    eer_random: float | None
    eer_without_svm: float | None
    auc: float | None
    forgeries_accepted: float | None
    genuine_rejected: float | None
    genuine_reviewed: float | None
    enrolments_refused: float
    cllr: float | None
    auc_writer: float | None
    queries_refused: float


def summarise(corpus: str, trials: Sequence[Trial]) -> Figures:
    """Error rates are found for each draw, over all writers, and then averaged."""
    draws = group(trials, "draw")
    alone = [[trial] for trial in trials]
    everything = [attempt for trial in trials for attempt in trial.attempts]
    has_matcher = any(attempt.matching for attempt in everything if attempt.feature is not None)
    return Figures(
        corpus=corpus,
        writers=len({trial.writer for trial in trials}),
        eer_global=_per_cent(_mean(equal_error_rate, draws)),
        eer_writer=_per_cent(_mean(equal_error_rate, alone)),
        eer_random=_per_cent(_mean(equal_error_rate, draws, against=Truth.RANDOM)),
        eer_without_svm=_per_cent(_mean(equal_error_rate, draws, value="matching")) if has_matcher else None,
        auc=_per_cent(_mean(area_under_curve, draws)),
        forgeries_accepted=_share(trials, "forgeries_accepted"),
        genuine_rejected=_share(trials, "genuine_rejected"),
        genuine_reviewed=_share(trials, "genuine_reviewed"),
        enrolments_refused=100 * fmean(trial.refused for trial in trials),
        cllr=_mean(cllr, draws, value="verdict.likelihood_ratio"),
        auc_writer=_per_cent(_mean(area_under_curve, alone)),
        queries_refused=100 * fmean(attempt.feature is None for attempt in everything),
    )


def attempts(trials: Iterable[Trial], truth: Truth) -> list[Attempt]:
    return [attempt for trial in trials for attempt in trial.attempts if attempt.truth is truth]


def scores(trials: Iterable[Trial], truth: Truth) -> list[float]:
    return [attempt.verdict.score for attempt in attempts(trials, truth)]


def hits(trials: Iterable[Trial], share: str) -> list[bool]:
    """Whether each attempt that one of the `SHARES` is about counts towards it."""
    truth, outcome = SHARES[share]
    return [attempt.verdict.outcome is outcome for attempt in attempts(trials, truth)]


def group(trials: Iterable[Trial], by: Literal["draw", "writer"]) -> list[list[Trial]]:
    groups = defaultdict(list)
    for trial in trials:
        groups[getattr(trial, by)].append(trial)
    return list(groups.values())


def _mean(
    metric: Metric, groups: Iterable[Sequence[Trial]], against: Truth = Truth.FORGED, value: str = "verdict.score"
) -> float | None:
    pairs = [[list(map(attrgetter(value), attempts(some, t))) for t in (Truth.GENUINE, against)] for some in groups]
    results = [metric(genuine, forged) for genuine, forged in pairs if forged]
    return fmean(results) if results else None


def _share(trials: Iterable[Trial], share: str) -> float | None:
    return 100 * fmean(counted) if (counted := hits(trials, share)) else None


def _per_cent(share: float | None) -> float | None:
    return None if share is None else 100 * share
