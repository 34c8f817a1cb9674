"""Writers that a matcher never saw, as that matcher describes them. All calibration is fitted to these."""

import math
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from statistics import median

import numpy as np

from paraph.engines.description import Description
from paraph.engines.engine import describe
from paraph.engines.matcher import Matcher
from paraph.errors import NotASignatureError
from paraph.progress import Progress, track
from paraph.reading.corpus import Corpus
from paraph.signatures import Floats, Signature, Trace


@dataclass(frozen=True, eq=False)
class HeldOut:
    """Under cross-validation each fold has a matcher and negatives of its own.

    The references are the earliest of `genuine`, unless they are given apart.
    """

    corpus: str
    matcher: Matcher
    negatives: Floats
    genuine: Sequence[Description]
    forged: Sequence[Description]
    references: Sequence[Description] = ()


def hold_out(matcher: Matcher, negatives: Floats, corpora: Sequence[Corpus], progress: Progress) -> list[HeldOut]:
    writers = [(corpus.name, writer) for corpus in corpora for writer in corpus.writers]
    held_out = []
    for corpus, writer in track(writers, "Describing held-out writers", progress):
        genuine = describe(matcher, (file.read() for file in writer.genuine))
        forged = []
        for file in writer.forged:
            with suppress(NotASignatureError):  # it would never get a score
                forged += describe(matcher, [with_practice(file.read(), genuine)])
        held_out.append(HeldOut(corpus, matcher, negatives, genuine, forged))
    return held_out


def with_practice(forgery: Signature, genuine: Sequence[Description]) -> Signature:
    """A forgery as calibration should see it: a trace is hurried to the pace of the genuine ones.

    Volunteers forge slowly, and thresholds fitted to them would let quick forgers in.
    """
    usual = median([one.manner.seconds for one in genuine if one.manner] or [math.inf])
    if isinstance(forgery, Trace) and forgery.duration > usual:
        return replace(forgery, time=forgery.time * usual / forgery.duration)
    return forgery


def equal_weights(groups: Sequence[str]) -> Floats:
    """A weight for each item, so that every group weighs the same and all together weigh 1."""
    sizes = Counter(groups)
    return np.array([1 / (sizes[group] * len(sizes)) for group in groups])


def quantile(values: Floats, share: float, weights: Floats) -> float:
    """A value that occurs, with at most `share` of the weight below it and at most the rest above."""
    return float(np.quantile(values, share, weights=weights, method="inverted_cdf"))
