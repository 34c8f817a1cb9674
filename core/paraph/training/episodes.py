"""What the default engines learn from: episodes that rehearse a verification, and a K+1 classifier beside them."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice
from typing import ClassVar, Generic, TypeVar

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from paraph.engines.description import Encoding
from paraph.engines.matcher import Input, Matcher, running_spreads
from paraph.reading.corpus import CorpusWriter

Sample = TypeVar("Sample")

LEAST_GENUINE, GENUINE_QUERIES = 3, 4


@dataclass(frozen=True)
class Hand(Generic[Sample]):
    """One writer's signatures, in the form that a recipe keeps them in."""

    genuine: Sequence[Sample]
    forged: Sequence[Sample]


@dataclass(frozen=True)
class Cast(Generic[Sample]):
    """Who appears in an episode. `imitated` are genuine signatures for the recipe to turn into forgeries."""

    references: list[Sample]
    genuine: list[Sample]
    imitated: list[Sample]
    others: list[Sample]

    @property
    def samples(self) -> list[Sample]:
        return self.references + self.genuine + self.imitated + self.others

    @property
    def imitations(self) -> slice:
        """Where `imitated` lie among `samples`."""
        start = len(self.references) + len(self.genuine)
        return slice(start, start + len(self.imitated))


@dataclass(frozen=True)
class Schedule:
    steps: int
    episodes: int
    learning_rate: float


class Recipe(ABC, Generic[Sample]):
    """How one kind of signature is loaded, varied and imitated."""

    count_weights: ClassVar[tuple[float, ...]]  # of the loss with one reference, with two, and so on
    forgeries: ClassVar[int]  # in an episode
    imitated: ClassVar[float]  # the share of those that are imitations, where a writer has real ones
    with_stranger: ClassVar[float]  # the share of episodes in which another writer's signature is a query too
    classifier_weight: ClassVar[float]
    weight_decay: ClassVar[float] = 0.05

    @abstractmethod
    def new_matcher(self) -> Matcher: ...

    @abstractmethod
    def schedule(self, fine_tuning: bool, device: torch.device) -> Schedule: ...

    @abstractmethod
    def load(self, writer: CorpusWriter, rng: np.random.Generator) -> Hand[Sample]: ...

    def worth(self, hand: Hand[Sample]) -> float:
        """A writer with more to teach is drawn more often."""
        return float(np.sqrt(len(hand.genuine) * (len(hand.forged) + 1)))

    @abstractmethod
    def encode_episodes(
        self, matcher: Matcher, casts: Sequence[Cast[Sample]], rng: np.random.Generator
    ) -> Sequence[Encoding]:
        """The samples of every cast, one after another, each cast turned into a new writer."""

    @abstractmethod
    def encode_singles(
        self, matcher: Matcher, samples: Sequence[Sample], rng: np.random.Generator
    ) -> Sequence[Encoding]:
        """Signatures varied so little that their writer can still be named."""

    @abstractmethod
    def negative(self, hand: Hand[Sample], rng: np.random.Generator) -> Input:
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
        worth = np.array([recipe.worth(hand) * (len(hand.genuine) >= LEAST_GENUINE) for hand in hands])
        self.chances = worth / worth.sum()

    def forward(self, rng: np.random.Generator) -> Tensor:
        losses = []
        for genuine, forged in self.scores(rng):
            by_count = (
                functional.softplus(1 - genuine).mean(1)
                + functional.softplus(1 + forged).mean(1)
                + functional.softplus(2 + forged[:, None] - genuine[:, :, None]).mean((1, 2))
            )
            weights = by_count.new_tensor(self.recipe.count_weights[: len(by_count)])
            losses.append(by_count @ weights / weights.sum())
        return torch.stack(losses).mean() + self.recipe.classifier_weight * self._classify(rng)

    def scores(self, rng: np.random.Generator) -> list[tuple[Tensor, Tensor]]:
        """For each episode its genuine and its forged scores, with a row for each number of references."""
        pairs = [rng.choice(len(self.hands), 2, replace=False, p=self.chances) for _ in range(self.episodes)]
        casts = [self._cast(self.hands[own], self.hands[other], rng) for own, other in pairs]
        encodings = iter(self.recipe.encode_episodes(self.matcher, casts, rng))
        results = []
        for cast in casts:
            references = list(islice(encodings, len(cast.references)))
            queries = list(islice(encodings, len(cast.samples) - len(references)))
            spreads = running_spreads(self.matcher.distances(references)).clamp(min=1e-3)
            scores = self.matcher.match(references, spreads, queries).scores
            results.append((scores[:, : len(cast.genuine)], scores[:, len(cast.genuine) :]))
        return results

    def _cast(self, hand: Hand[Sample], stranger: Hand[Sample], rng: np.random.Generator) -> Cast[Sample]:
        recipe, total = self.recipe, len(hand.genuine)
        count = min(len(recipe.count_weights), total - 1)
        # Neighbours in file order come from one sitting, as references do.
        order = np.roll(np.arange(total), rng.integers(total)) if rng.random() < 0.5 else rng.permutation(total)
        own = [hand.genuine[index] for index in order.tolist()]
        real = min(rng.binomial(recipe.forgeries, 1 - recipe.imitated), len(hand.forged))
        others = draw(hand.forged, real, rng) + draw(stranger.genuine, int(rng.random() < recipe.with_stranger), rng)
        genuine, imitated = draw(own[count:], GENUINE_QUERIES, rng), draw(own[count:], recipe.forgeries - real, rng)
        return Cast(own[:count], genuine, imitated, others)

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
