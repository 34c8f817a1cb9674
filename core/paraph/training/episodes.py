"""What the default engines learn from: episodes that rehearse a verification, and a K+1 classifier beside them."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar, Generic, TypeVar

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from paraph.engines.matcher import Encoding, Matcher, running_spreads
from paraph.reading.corpus import CorpusWriter
from paraph.signatures import Floats

Sample = TypeVar("Sample")


@dataclass(frozen=True)
class Hand(Generic[Sample]):
    """One writer's signatures, in the form that a recipe keeps them in."""

    genuine: Sequence[Sample]
    forged: Sequence[Sample]


@dataclass(frozen=True)
class Schedule:
    steps: int
    episodes: int
    learning_rate: float


class Recipe(ABC, Generic[Sample]):
    """How one kind of signature is loaded, varied and imitated. An episode is a list of inputs:
    `references` of them, then `genuine` queries, then forgeries.
    """

    references: ClassVar[int]
    genuine: ClassVar[int]
    classifier_weight: ClassVar[float]

    @abstractmethod
    def new_matcher(self) -> Matcher: ...

    @abstractmethod
    def schedule(self, fine_tuning: bool, device: torch.device) -> Schedule: ...

    @abstractmethod
    def load(self, writer: CorpusWriter, rng: np.random.Generator) -> Hand[Sample]: ...

    @abstractmethod
    def encode_episodes(
        self, matcher: Matcher, pairs: Sequence[tuple[Hand[Sample], Hand[Sample]]], rng: np.random.Generator
    ) -> Sequence[Encoding]:
        """An episode for the first writer of each pair, one after another. The second is a stranger."""

    @abstractmethod
    def encode_singles(
        self, matcher: Matcher, samples: Sequence[Sample], rng: np.random.Generator
    ) -> Sequence[Encoding]:
        """Signatures varied so little that their writer can still be named."""

    @abstractmethod
    def negative(self, hand: Hand[Sample], rng: np.random.Generator) -> Floats:
        """The matcher's input for a forgery of this writer, or for an imitation if there is none."""


class EpisodeLoss(nn.Module, Generic[Sample]):
    """Pushes genuine scores above 1 and forged ones below −1, and each genuine score 2 above each forged one.

    The K+1 head names the writer of a genuine signature, with one more class for all forgeries.
    """

    SINGLES = 6  # for each episode

    def __init__(self, matcher: Matcher, recipe: Recipe[Sample], hands: Sequence[Hand[Sample]], episodes: int):
        super().__init__()
        self.matcher, self.recipe, self.hands, self.episodes = matcher, recipe, hands, episodes
        self.head = nn.Linear(matcher.feature_size, len(hands) + 1, device=matcher.device)
        # A writer with more to teach is drawn more often.
        pairs = np.sqrt([len(hand.genuine) * (len(hand.forged) + 1) for hand in hands])
        self.chances = pairs / pairs.sum()

    def forward(self, rng: np.random.Generator) -> Tensor:
        genuine, forged = self.scores(rng)
        matching = (
            functional.softplus(1 - genuine).mean()
            + functional.softplus(1 + forged).mean()
            + functional.softplus(2 + forged[:, None] - genuine[:, :, None]).mean()
        )
        return matching + self.recipe.classifier_weight * self._classify(rng)

    def scores(self, rng: np.random.Generator) -> tuple[Tensor, Tensor]:
        """Genuine and forged scores, with a row for each episode."""
        pairs = [rng.choice(len(self.hands), 2, replace=False, p=self.chances) for _ in range(self.episodes)]
        encodings = self.recipe.encode_episodes(self.matcher, [(self.hands[a], self.hands[b]) for a, b in pairs], rng)
        size, rows = len(encodings) // self.episodes, []
        for start in range(0, len(encodings), size):
            split = start + self.recipe.references
            references, queries = encodings[start:split], encodings[split : start + size]
            spreads = running_spreads(self.matcher.distances(references)).clamp(min=1e-3)
            rows.append(self.matcher.match(references, spreads, queries).scores[-1])
        scores = torch.stack(rows)
        return scores[:, : self.recipe.genuine], scores[:, self.recipe.genuine :]

    def _classify(self, rng: np.random.Generator) -> Tensor:
        samples, labels = [], []
        for writer in rng.integers(len(self.hands), size=self.SINGLES * self.episodes):
            hand = self.hands[writer]
            forged = bool(hand.forged) and rng.random() < 0.3
            samples += draw(hand.forged if forged else hand.genuine, 1, rng)
            labels.append(len(self.hands) if forged else writer)
        features = torch.stack([e["feature"] for e in self.recipe.encode_singles(self.matcher, samples, rng)])
        targets = torch.tensor(labels, device=features.device)
        return functional.cross_entropy(self.head(features), targets, label_smoothing=0.1)


def draw(samples: Sequence[Sample], count: int, rng: np.random.Generator) -> list[Sample]:
    """Without repeats, for as long as there are enough."""
    return [samples[index] for index in np.resize(rng.permutation(len(samples)), count).tolist()]
