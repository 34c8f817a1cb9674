"""How far figures can be trusted: their spread over draws, and their range had the writers been others."""

from collections.abc import Sequence
from statistics import stdev

import numpy as np
from numpy.typing import NDArray

from paraph.evaluation.figures import SHARES, group, hits, scores, summarise
from paraph.evaluation.metrics import equal_error_rate
from paraph.evaluation.trials import Trial, Truth
from paraph.signatures import Floats

Picks = NDArray[np.int64]  # (resamples, writers)

RESAMPLES = 500
TAILS = (2.5, 97.5)  # per cent
LEAST_WRITERS = 5  # resampling fewer says nothing about others
VARYING = ("eer_global", "eer_writer", "auc", "auc_writer")


def deviations(trials: Sequence[Trial]) -> dict[str, float]:
    """The standard deviation of some figures over the draws, where there are several."""
    draws = [summarise("", draw) for draw in group(trials, "draw")]
    values = {name: [getattr(figures, name) for figures in draws] for name in VARYING}
    return {f"{name}_deviation": stdev(each) for name, each in values.items() if len(each) > 1 and None not in each}


def intervals(trials: Sequence[Trial]) -> dict[str, list[float]]:
    """95% confidence intervals in per cent. Whole writers are resampled, as one's attempts go wrong together."""
    writers = group(trials, "writer")
    if len(writers) < LEAST_WRITERS:
        return {}
    picks = np.random.default_rng(0).integers(len(writers), size=(RESAMPLES, len(writers)))
    resampled = {
        "eer_global": _global_rates(writers, picks),
        "eer_writer": _pooled_means(list(map(_own_rates, writers)), picks),
    }
    resampled |= {name: _pooled_means([hits(writer, name) for writer in writers], picks) for name in SHARES}
    ranges = {name: np.percentile(100 * rates, TAILS) for name, rates in resampled.items() if rates.size}
    return {f"{name}_interval": ends.tolist() for name, ends in ranges.items()}


def _global_rates(writers: Sequence[Sequence[Trial]], picks: Picks) -> Floats:
    draws = [
        [[np.array(scores(own, truth)) for own in draw] for truth in (Truth.GENUINE, Truth.FORGED)]
        for draw in zip(*(group(writer, "draw") for writer in writers), strict=True)
    ]
    rates = []
    for pick in picks.tolist():
        pairs = [[np.concatenate([side[writer] for writer in pick]) for side in draw] for draw in draws]
        if pairs[0][1].size:
            rates.append(np.mean([equal_error_rate(*pair) for pair in pairs]))
    return np.array(rates)


def _own_rates(trials: Sequence[Trial]) -> list[float]:
    """The equal error rate of each trial that has forgeries."""
    pairs = [(scores([trial], Truth.GENUINE), scores([trial], Truth.FORGED)) for trial in trials]
    return [equal_error_rate(genuine, forged) for genuine, forged in pairs if forged]


def _pooled_means(values: Sequence[Sequence[float]], picks: Picks) -> Floats:
    """For each row of `picks`, the mean of those writers' values, if they have any."""
    totals, counts = np.array([(sum(own), len(own)) for own in values])[picks].sum(1).T
    return totals[counts > 0] / counts[counts > 0]
