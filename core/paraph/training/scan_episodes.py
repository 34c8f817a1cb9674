"""Drawing one step's images for the scan engine: episodes that rehearse verifications, and singles to classify."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from paraph.scans.canvas import Canvas
from paraph.training import scan_variation as vary
from paraph.training.hands import Hand, chances, draw, draw_singles, shuffled

GENUINE, FORGED = 7, 6  # in an episode
SINGLES = 5  # for each episode
ONE_SITTING = 0.4  # the share of episodes whose genuine signatures are neighbours in file order
IMITATED = 0.15  # the share of forgeries that are warped genuine signatures, where a writer has real ones
WORN = 0.25

Sample = tuple[Canvas, Canvas]  # as it is, and worn


@dataclass(frozen=True)
class Step:
    """`images` (n, 1, height, width) holds the episodes, each its genuine and then its forged, and then the singles.

    `labels` are the singles' classes.
    """

    images: Tensor
    episodes: int
    labels: Tensor

    def by_episode(self, values: Tensor) -> Tensor:
        """From a row for each image to (episodes, images, ...). Each episode ends with another writer's signature."""
        own = values[: -len(self.labels)].unflatten(0, (self.episodes, -1))
        return torch.cat([own, own[:, :1].roll(self.episodes // 2, 0)], 1) if self.episodes > 1 else own


def draw_step(hands: Sequence[Hand[Sample]], episodes: int, rng: np.random.Generator, device: torch.device) -> Step:
    odds = chances(hands, _worth)
    writers = rng.choice(len(hands), episodes, replace=episodes > int(np.count_nonzero(odds)), p=odds)
    casts, imitated = zip(*(_cast(hands[writer], rng) for writer in writers), strict=True)
    grid = vary.invent_writer(vary.plain_grid(episodes, device)).repeat_interleave(GENUINE + FORGED, 0)
    grid = vary.imitate(vary.sign_again(grid), torch.tensor(imitated, device=device).flatten())
    images = vary.resample(to_images([sample for cast in casts for sample in cast], rng, device), grid)
    images = vary.splice(images.unflatten(0, (episodes, -1))).flatten(0, 1)

    samples, labels = draw_singles(hands, SINGLES * episodes, rng)
    grid = vary.sign_again(vary.crop(vary.plain_grid(len(samples), device)))
    singles = vary.resample(to_images(samples, rng, device), grid)
    return Step(vary.add_grain(torch.cat([images, singles])), episodes, torch.tensor(labels, device=device))


def to_images(samples: Sequence[Sample], rng: np.random.Generator, device: torch.device) -> Tensor:
    canvases = np.stack([worn if rng.random() < WORN else clean for clean, worn in samples])
    return torch.from_numpy(canvases).to(device)[:, None] / 255


def _worth(hand: Hand[Sample]) -> float:
    return math.sqrt(len(hand.genuine) * (len(hand.forged) + 1))


def _cast(hand: Hand[Sample], rng: np.random.Generator) -> tuple[list[Sample], list[bool]]:
    """An episode's samples, and which of them are yet to be turned into forgeries."""
    own = shuffled(hand.genuine, ONE_SITTING, rng)
    real = min(rng.binomial(FORGED, 1 - IMITATED), len(hand.forged))
    samples = draw(own[:GENUINE], GENUINE, rng) + draw(hand.forged, real, rng)
    return samples + draw(own[GENUINE:] or own, FORGED - real, rng), [False] * len(samples) + [True] * (FORGED - real)
