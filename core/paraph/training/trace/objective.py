"""What the trace engine learns from a step: to verify, and to name writers."""

from collections.abc import Sequence
from itertools import islice

import numpy as np
import torch
from torch import Tensor, nn

from paraph.engines.matcher import Input, running_spreads
from paraph.engines.trace.matcher import TraceMatcher
from paraph.signatures import Floats
from paraph.traces.frames import resample
from paraph.traces.network_input import path_input
from paraph.training.losses import classification, separation
from paraph.training.samples import WriterSamples, chances, draw_singles
from paraph.training.trace.episodes import draw_cast, vary, worth
from paraph.training.trace.variation import sign_again

COUNT_WEIGHTS = (3, 2, 3, 4, 8)  # of the loss with one reference, with two, and so on
SINGLES = 6  # for each episode
CLASSIFIER_WEIGHT = 0.2
HELP = 0.5  # the share of the hand-made score that the learned one starts from, so it learns what that one misses


class TraceObjective(nn.Module):
    def __init__(self, matcher: TraceMatcher, writers: Sequence[WriterSamples[Floats]], episodes: int) -> None:
        super().__init__()
        self.matcher, self.writers, self.episodes, self.chances = matcher, writers, episodes, chances(writers, worth)
        self.classifier = nn.Linear(matcher.feature_size, len(writers) + 1, device=matcher.device)

    def forward(self, rng: np.random.Generator) -> Tensor:
        losses = []
        for genuine, forged in self._scores(rng):
            weights = genuine.new_tensor(COUNT_WEIGHTS[: genuine.shape[1]])
            losses.append(separation(genuine, forged).sum(0) @ weights / weights.sum())
        paths, labels = draw_singles(self.writers, SINGLES * self.episodes, rng)
        features = torch.stack([one["feature"] for one in self.matcher([to_input(sign_again(p, rng)) for p in paths])])
        naming = classification(self.classifier(features), torch.tensor(labels, device=features.device))
        return torch.stack(losses).mean() + CLASSIFIER_WEIGHT * naming

    @torch.no_grad()
    def centre(self, rng: np.random.Generator) -> None:
        """Move the offset so that the first scores average zero."""
        self.matcher.get_parameter("offset").sub_(
            torch.cat([side[0, -1] for pair in self._scores(rng) for side in pair]).mean()
        )

    def _scores(self, rng: np.random.Generator) -> list[tuple[Tensor, Tensor]]:
        """For each episode its genuine and its forged scores, as (opinions, number of references, queries)."""
        pairs = [rng.choice(len(self.writers), 2, replace=False, p=self.chances) for _ in range(self.episodes)]
        casts = [draw_cast(self.writers[own], self.writers[other], rng) for own, other in pairs]
        encodings = iter(self.matcher([to_input(path) for cast in casts for path in vary(cast, rng)]))
        results = []
        for cast in casts:
            references = list(islice(encodings, len(cast.references)))
            queries = list(islice(encodings, len(cast.samples) - len(references)))
            spreads = running_spreads(self.matcher.distances(references)).clamp(min=1e-3)
            (hand_made, *learned), _ = self.matcher.opinions(references, spreads, queries)
            scores = torch.stack([hand_made, *(one + HELP * hand_made.detach() for one in learned)])
            results.append((scores[..., : len(cast.genuine)], scores[..., len(cast.genuine) :]))
        return results


def to_input(path: Floats) -> Input:
    return path_input(resample(path))
