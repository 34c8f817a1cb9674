"""Fitting the guard: how far genuine references lie from one another, and how far a stranger's does."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from sklearn.linear_model import LogisticRegression

from paraph.engines.description import encodings
from paraph.engines.guard import Guard, Spreads, strangeness_terms
from paraph.errors import ParaphError
from paraph.progress import Progress, track
from paraph.signatures import Floats
from paraph.training.calibration.held_out import HeldOut, equal_weights, quantile

OWN, STRANGERS = 10, 4  # signatures whose distances are measured, for each writer
USUAL_COUNT = 5
DRAWS = 20  # sets of references, for each writer and count
SPREAD_TAIL = 0.01
COPY_SHARE = 0.5  # of the distance between the closest genuine pairs
REFUSAL_COST = 4  # times that of missing a stranger, which is the rarer event
AS_GOOD = 0.005  # limits that cost no more than this above the best are averaged


@dataclass(frozen=True, eq=False)
class _Distances:
    """(measures, n, n) among `own` signatures of one writer and then some strangers'."""

    corpus: str
    own: int
    matrix: Floats

    def draw(self, own: int, strangers: int, rng: np.random.Generator) -> Floats:
        others = self.own + rng.permutation(self.matrix.shape[1] - self.own)
        chosen = np.concatenate([rng.permutation(self.own)[:own], others[:strangers]])
        return self.matrix[:, chosen][:, :, chosen]


def fit_guard(writers: Sequence[HeldOut], progress: Progress) -> Guard:
    """Spreads are those of references in one pen. Strangeness must overlook a change of pen among them."""
    rng = np.random.default_rng(0)

    def measure(writers: Sequence[HeldOut]) -> list[_Distances]:
        measured = [_measure(writer, writers, rng) for writer in track(writers, "Comparing references", progress)]
        return [writer for writer in measured if 2 <= writer.own < writer.matrix.shape[1]]

    measured = in_any_pen = measure(writers)
    if any(writer.redrawn for writer in writers):
        in_any_pen = [*measured, *measure([replace(w, genuine=w.as_queries(w.genuine)) for w in writers])]
    if not measured:
        raise ParaphError("Calibration needs several writers with two or more genuine signatures each.")
    weights = np.repeat(equal_weights([writer.corpus for writer in measured]), DRAWS)
    sets = [writer.draw(USUAL_COUNT, 0, rng) for writer in measured for _ in range(DRAWS)]
    pairs = [matrix[:, *np.triu_indices(matrix.shape[1], 1)] for matrix in sets]
    means = np.array([distances.mean(1) for distances in pairs]).T
    spreads = Spreads(*([quantile(m, share, weights) for m in means] for share in (SPREAD_TAIL, 0.5, 1 - SPREAD_TAIL)))
    closest = quantile(np.array([distances[0].min() for distances in pairs]), 2 * SPREAD_TAIL, weights)
    return Guard(spreads, COPY_SHARE * closest, *_fit_strangeness(in_any_pen, spreads, rng))


def _measure(writer: HeldOut, writers: Sequence[HeldOut], rng: np.random.Generator) -> _Distances:
    """Half of the writer's own are the earliest, and half come from any sitting."""
    later = OWN // 2 + rng.permutation(max(0, len(writer.genuine) - OWN // 2))[: OWN // 2]
    own = [*writer.genuine[: OWN // 2], *(writer.genuine[index] for index in later)]
    peers = [other for other in writers if other is not writer and other.matcher is writer.matcher]
    peers = [other for other in peers if other.corpus == writer.corpus] or peers
    strangers = [peers[index].genuine[0] for index in rng.permutation(len(peers))[:STRANGERS]]
    return _Distances(writer.corpus, len(own), writer.matcher.distances(encodings(own + strangers)).numpy(force=True))


def _fit_strangeness(
    writers: Sequence[_Distances], spreads: Spreads, rng: np.random.Generator
) -> tuple[list[float], list[float]]:
    def sets(count: int, strangers: int) -> tuple[Floats, Floats]:
        """Terms (sets, count, terms), with any stranger last, and each set's weight."""
        able = [writer for writer in writers if writer.own >= count for _ in range(DRAWS)]
        terms = [strangeness_terms(writer.draw(count - strangers, strangers, rng), spreads) for writer in able]
        return np.array(terms), equal_weights([writer.corpus for writer in able])

    most = max(writer.own for writer in writers)
    count = min(USUAL_COUNT, most)
    own, strange = sets(count, 0)[0].reshape(-1, 3 * len(spreads.typical)), sets(count, 1)[0][:, -1]
    labels = np.arange(len(own) + len(strange)) >= len(own)
    direction = LogisticRegression(class_weight="balanced").fit(np.concatenate([own, strange]), labels).coef_[0]

    limits = []
    for count in range(2, most + 1):
        (pure, weights), (mixed, _) = sets(count, 0), sets(count, 1)
        limits.append(_best_limit((pure @ direction).max(1), mixed[:, -1] @ direction, weights))
    return direction.tolist(), limits


def _best_limit(genuine: Floats, strangers: Floats, weights: Floats) -> float:
    """The strangeness at which refused genuine sets and missed strangers together cost least."""
    candidates = np.linspace(np.median(genuine), np.median(strangers), 200)[:, None]
    costs = (REFUSAL_COST * (genuine > candidates) + (strangers <= candidates)) @ weights
    return float(candidates[costs <= costs.min() + AS_GOOD].mean())
