"""Writers that a matcher never saw, as that matcher describes them. All calibration is fitted to these."""

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from statistics import median

import numpy as np

from paraph.engines.description import Description
from paraph.engines.engine import describe
from paraph.engines.matcher import Matcher
from paraph.errors import NotASignatureError
from paraph.progress import Progress, track
from paraph.reading.corpora.corpus import Corpus
from paraph.scans.pens import in_another_pen
from paraph.signatures import Floats, Scan, Signature, Trace


@dataclass(frozen=True, eq=False)
class HeldOut:
    """Under cross-validation each fold has a matcher and negatives of its own.

    The references are the earliest of `genuine`, unless they are given apart. `redrawn` holds every other scan in
    another pen, which takes the place of the one that it was made from wherever that is a query.
    """

    corpus: str
    matcher: Matcher
    negatives: Floats
    genuine: Sequence[Description]
    forged: Sequence[Description]
    references: Sequence[Description] = ()
    redrawn: Mapping[Description, Description] = field(default_factory=dict)

    def as_queries(self, signatures: Sequence[Description]) -> list[Description]:
        return [self.redrawn.get(one, one) for one in signatures]


def hold_out(matcher: Matcher, negatives: Floats, corpora: Sequence[Corpus], progress: Progress) -> list[HeldOut]:
    writers = [(corpus.name, writer) for corpus in corpora for writer in corpus.writers]
    held_out, rng = [], np.random.default_rng(0)
    for corpus, writer in track(writers, "Describing held-out writers", progress):
        genuine = describe(matcher, (file.read() for file in writer.genuine))
        forged = []
        for file in writer.forged:
            with suppress(NotASignatureError):  # it would never get a score
                forged += describe(matcher, [with_practice(file.read(), genuine)])
        redrawn = {}
        for one in (*genuine[1::2], *forged[1::2]):
            if isinstance(one.signature, Scan):
                with suppress(NotASignatureError):
                    (redrawn[one],) = describe(matcher, [in_another_pen(one.signature, rng)])
        held_out.append(HeldOut(corpus, matcher, negatives, genuine, forged, redrawn=redrawn))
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
