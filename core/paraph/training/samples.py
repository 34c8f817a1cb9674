"""Writers as training holds them, and drawing from them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Generic, TypeVar

import numpy as np

from paraph.signatures import Floats

Sample = TypeVar("Sample")

LEAST_GENUINE = 3
FORGED_SINGLES = 0.3


@dataclass(frozen=True)
class WriterSamples(Generic[Sample]):
    """One writer's signatures, in the form that a recipe keeps them in."""

    genuine: Sequence[Sample]
    forged: Sequence[Sample]


def chances(writers: Sequence[WriterSamples[Sample]], worth: Callable[[WriterSamples[Sample]], float]) -> Floats:
    """Of each writer to be an episode's. One with more to teach is drawn more often."""
    worths = np.array([worth(writer) * (len(writer.genuine) >= LEAST_GENUINE) for writer in writers])
    return worths / worths.sum()


def draw(samples: Sequence[Sample], count: int, rng: np.random.Generator) -> list[Sample]:
    """Without repeats, for as long as there are enough."""
    return [samples[index] for index in np.resize(rng.permutation(len(samples)), count).tolist()]


def shuffled(samples: Sequence[Sample], one_sitting: float, rng: np.random.Generator) -> list[Sample]:
    """This share of the time the order is only rolled: neighbours come from one sitting, as references do."""
    total = len(samples)
    order = np.roll(np.arange(total), rng.integers(total)) if rng.random() < one_sitting else rng.permutation(total)
    return [samples[index] for index in order.tolist()]


def draw_singles(
    writers: Sequence[WriterSamples[Sample]], count: int, rng: np.random.Generator
) -> tuple[list[Sample], list[int]]:
    """Samples and their K+1 classes: the writer of a genuine signature, and one more class for all forgeries."""
    samples, labels = [], []
    for index in rng.integers(len(writers), size=count).tolist():
        writer = writers[index]
        forged = bool(writer.forged) and rng.random() < FORGED_SINGLES
        samples += draw(writer.forged if forged else writer.genuine, 1, rng)
        labels.append(len(writers) if forged else index)
    return samples, labels
