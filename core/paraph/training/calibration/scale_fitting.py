"""Fitting what scores mean: the SVM's weight, likelihood ratios and the policies' thresholds.

The references are always a writer's earliest signatures. People enrol in one sitting, and such references are
more alike than later signatures will be. Half of the scans that are queries come in other pens, and each threshold
must hold for either half.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import takewhile

import numpy as np
from numpy.typing import NDArray
from sklearn.linear_model import LogisticRegression

from paraph.engines.description import encodings
from paraph.engines.engine import features, match_posed
from paraph.engines.guard import Guard
from paraph.engines.svm import fit_svm
from paraph.errors import ParaphError
from paraph.progress import Progress, track
from paraph.signatures import Floats
from paraph.training.calibration.held_out import HeldOut, equal_weights, quantile
from paraph.verdicts.calibration import Calibration, Scale
from paraph.verdicts.verdict import GENUINE_REJECTED, Policy

MOST_REFERENCES = 10
USUAL_REFERENCES = 5
LEAST_QUERIES = 20  # of either kind, for one number of references
CAP = 1000


@dataclass(frozen=True, eq=False)
class Queries:
    """`opinions` is (n, 2): the matching score and the SVM's. Each corpus has the same total of `weights`."""

    opinions: Floats
    weights: Floats
    is_redrawn: NDArray[np.bool_]

    def quantiles(self, svm_weight: float, share: float) -> list[float]:
        """Of the scores of those in their own pens, and of those in others if there are any."""
        halves = (half for half in (~self.is_redrawn, self.is_redrawn) if half.any())
        return [quantile(self.scores(svm_weight)[half], share, self.weights[half]) for half in halves]

    def scores(self, svm_weight: float) -> Floats:
        return self.opinions @ [1, svm_weight]


Round = tuple[Queries, Queries]  # genuine and forged queries, against one number of references


def score_rounds(writers: Sequence[HeldOut], guard: Guard, progress: Progress) -> list[Round]:
    """A round for one reference, for two, and so on."""
    rounds: list[list[tuple[str, Floats, Floats]]] = [[] for _ in range(MOST_REFERENCES)]
    for writer in track(writers, "Scoring held-out writers", progress):
        for entries, (genuine, forged) in zip(rounds, _opinions(writer, guard), strict=False):
            entries.append((writer.corpus, genuine, forged))
    return [
        (
            _pool([(corpus, own) for corpus, own, _ in entries]),
            _pool([(corpus, forged) for corpus, _, forged in entries]),
        )
        for entries in rounds
        if entries
    ]


def has_enough(queries: Round) -> bool:
    return all(len(side.weights) >= LEAST_QUERIES for side in queries)


def fit_scales(rounds: Sequence[Round]) -> tuple[float, Calibration]:
    """The SVM's weight, and the calibration of scores fused at that weight."""
    if not any(queries.opinions[:, 0].any() for queries in _usable(rounds)[0]):  # the papers' matchers have no opinion
        return 1.0, fit_calibration(rounds, 1.0)
    genuine, forged = _usable(rounds)[:USUAL_REFERENCES][-1]
    (matching, svm), _ = _logistic(genuine.opinions, forged.opinions, genuine, forged)
    svm_weight = max(0.0, svm / matching) if matching > 0 else 0.0
    return svm_weight, fit_calibration(rounds, svm_weight)


def fit_calibration(rounds: Sequence[Round], svm_weight: float) -> Calibration:
    rounds = _usable(rounds)
    scales = [_fit_scale(*queries, svm_weight) for queries in rounds]
    high_forgeries = [quantile(forged.scores(svm_weight), 0.9, forged.weights) for _, forged in rounds]
    half = (len(rounds) - 1) // 2
    drift = (high_forgeries[-1] - high_forgeries[half]) / np.log(max(len(rounds), 2) / (half + 1))
    return Calibration(scales, max(0.0, float(drift)))


def borrow_scales(
    rounds: Sequence[Round], lender: Sequence[Round], svm_weight: float, known: Calibration
) -> Calibration:
    """Without forgeries: a known calibration, moved so that genuine signatures fare as they do under its model.

    `lender` has that model's scores for the same writers.
    """
    scales, gain = [], 1.0
    for count, ((ours, _), (theirs, _)) in enumerate(zip(rounds, lender, strict=False), 1):
        if count > 1 and len(ours.weights) < LEAST_QUERIES:
            break
        new, old = ours.scores(svm_weight), theirs.scores(svm_weight)
        gain = float(new.std() / old.std())
        scales.append(known.scale(count).mapped(gain, float(new.mean() - gain * old.mean())))
    # With few scales, scores still rise as fast as they do among the first few references.
    rise = known.scale(MOST_REFERENCES + 1).reject_below - known.scale(len(scales)).reject_below
    return Calibration(scales, gain * max(known.drift, rise / float(np.log((MOST_REFERENCES + 1) / len(scales)))))


def _usable(rounds: Sequence[Round]) -> list[Round]:
    if usable := list(takewhile(has_enough, rounds)):
        return usable
    raise ParaphError(
        f"Calibration needs at least {LEAST_QUERIES} skilled forgeries, and as many genuine signatures "
        "beyond each writer's first."
    )


def _opinions(writer: HeldOut, guard: Guard) -> Iterator[tuple[Floats, Floats]]:
    """The columns are the two opinions, and whether the query is redrawn."""
    earliest = (writer.references or writer.genuine[:-1])[:MOST_REFERENCES]
    if not earliest:
        return
    distances = writer.matcher.distances(encodings(earliest))
    kept = guard.distinct(distances)
    references = [earliest[index] for index in kept]
    spreads = guard.spreads.bound(distances[:, kept][:, :, kept])
    signatures = [*writer.genuine, *writer.forged]
    [(match, queries)] = match_posed(writer.matcher, [(references, spreads, writer.as_queries(signatures))])
    matching = match.scores.numpy(force=True)
    own, asked = features(references), features(queries)
    for count, last in enumerate(kept, 1):
        svm = fit_svm(own[:count], writer.negatives).decide(own[:count], writer.negatives, asked)
        opinions = np.column_stack([matching[count - 1], svm, [one in writer.redrawn for one in signatures]])
        yield opinions[0 if writer.references else last + 1 : len(writer.genuine)], opinions[len(writer.genuine) :]


def _pool(entries: Sequence[tuple[str, Floats]]) -> Queries:
    corpora = [corpus for corpus, opinions in entries for _ in opinions]
    rows = np.concatenate([opinions for _, opinions in entries])
    return Queries(rows[:, :2], equal_weights(corpora), rows[:, 2] > 0)


def _fit_scale(genuine: Queries, forged: Queries, svm_weight: float) -> Scale:
    high, low = genuine.scores(svm_weight), forged.scores(svm_weight)
    (slope,), intercept = _logistic(high[:, None], low[:, None], genuine, forged)
    if slope <= 0:
        raise ParaphError("On this corpus forgeries score no lower than genuine signatures; check its folders.")

    def accept_above(policy: Policy) -> float:
        few_pass = max(forged.quantiles(svm_weight, 1 - policy.forgeries_accepted))
        return max(few_pass, (math.log(policy.least_ratio) - intercept) / slope)

    return Scale(
        slope,
        intercept,
        cap=min(CAP, len(high), len(low)),
        accept_above={policy: accept_above(policy) for policy in Policy},
        reject_below=min(genuine.quantiles(svm_weight, GENUINE_REJECTED)),
    )


def _logistic(high: Floats, low: Floats, genuine: Queries, forged: Queries) -> tuple[list[float], float]:
    """Both sides weigh the same, so the fitted log odds are a log likelihood ratio."""
    labels = np.arange(len(high) + len(low)) < len(high)
    weights = np.concatenate([genuine.weights, forged.weights]) * min(len(high), len(low))
    fitted = LogisticRegression(max_iter=1000).fit(np.concatenate([high, low]), labels, sample_weight=weights)
    return fitted.coef_[0].tolist(), float(fitted.intercept_[0])
