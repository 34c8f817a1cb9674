"""Drawing one step's images for the scan engine: episodes that rehearse verifications in changing pens."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import cv2
import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor

from paraph.scans.canvas import HEIGHT, WIDTH, Canvas
from paraph.scans.pens import Pen, random_pen, redraw
from paraph.scans.tones import to_ink
from paraph.training.samples import WriterSamples, chances, draw, shuffled
from paraph.training.scan import variation as vary

# An episode's images: the genuine, of which the first are references in one pen; the forged; and twins.
REFERENCES, GENUINE, FORGED = 4, 8, 6
TWINNED = [0, GENUINE]  # these come again at the end, alike in all but the pen
SIGNINGS = GENUINE + FORGED

ONE_SITTING = 0.4  # the share of episodes whose genuine signatures are neighbours in file order
IMITATED = 0.15  # the share of forgeries that are warped genuine signatures, where a writer has real ones
WORN = 0.6  # the share of the draws of a sample that has a worn form
AS_SCANNED = 0.7  # the share of episodes whose references keep their own pen
SAME_PEN = (0.0, 0.8)  # the chance that a query shares the references' pen, drawn for each episode
WIDTHS = (1.5, 11.0)  # from a fine pencil to a marker
RICH = 14  # signatures of either kind; a writer with fewer is drawn less often

Sample = tuple[Canvas, Canvas]  # as it is, and worn; the same array if it has no worn form


@dataclass(frozen=True)
class EpisodeBatch:
    """`images` is (episodes, images, 1, height, width). `signings` (episodes, `GENUINE`) is equal where a writer with
    few signatures has one drawn twice.
    """

    images: Tensor
    signings: Tensor


class Drawn(NamedTuple):
    """Episodes as the processor draws them: `canvases` in their pens, and which are yet to be `imitated`."""

    canvases: Tensor
    imitated: Tensor
    signings: Tensor


def draw_episodes(writers: Sequence[WriterSamples[Sample]], episodes: int, rng: Generator) -> Drawn:
    odds = chances(writers, _worth)
    chosen = rng.choice(len(writers), episodes, replace=episodes > int(np.count_nonzero(odds)), p=odds)
    casts, imitated = zip(*(_cast(writers[index], rng) for index in chosen), strict=True)
    canvases = np.stack([canvas for cast in casts for canvas in _penned(cast, rng)])
    signings = [[[id(one) for one in cast].index(id(sample)) for sample in cast[:GENUINE]] for cast in casts]
    return Drawn(torch.from_numpy(canvases), torch.tensor(imitated), torch.tensor(signings))


def varied(drawn: Drawn, device: torch.device) -> EpisodeBatch:
    canvases, imitated, signings = (part.to(device, non_blocking=True) for part in drawn)
    episodes = len(signings)
    grid = vary.invent_writer(vary.plain_grid(episodes, device)).repeat_interleave(SIGNINGS, 0)
    grid = vary.imitate(vary.sign_again(grid), imitated.flatten())
    grid = grid.unflatten(0, (episodes, -1))[:, [*range(SIGNINGS), *TWINNED]].flatten(0, 1)
    images = vary.resample(canvases[:, None] / 255, grid)
    return EpisodeBatch(vary.splice(vary.add_grain(images).unflatten(0, (episodes, -1))), signings)


def to_images(canvases: Sequence[Canvas], device: torch.device) -> Tensor:
    return torch.from_numpy(np.stack(canvases)).to(device)[:, None] / 255


def in_any_pen(sample: Sample, rng: Generator) -> Canvas:
    return _in_pen(sample[0], random_pen(rng) if rng.random() < 0.5 else None, rng)


def _worth(writer: WriterSamples[Sample]) -> float:
    return min(len(writer.genuine), RICH) ** 2 * math.sqrt(min(len(writer.forged) + 1, RICH))


def _cast(writer: WriterSamples[Sample], rng: Generator) -> tuple[list[Sample], list[bool]]:
    """An episode's samples, and which of them are yet to be turned into forgeries."""
    own = shuffled(writer.genuine, ONE_SITTING, rng)
    real = min(rng.binomial(FORGED, 1 - IMITATED), len(writer.forged))
    references = min(REFERENCES, len(own) - 1)
    queries = own[references:] if len(own) < GENUINE else shuffled(own[REFERENCES:], 0, rng)
    samples = draw(own[:references], REFERENCES, rng) + draw(queries, GENUINE - REFERENCES, rng)
    samples += draw(writer.forged, real, rng)
    return samples + draw(own[GENUINE:] or own, FORGED - real, rng), [False] * len(samples) + [True] * (FORGED - real)


def _penned(cast: Sequence[Sample], rng: Generator) -> list[Canvas]:
    """Forgers get their pens as the writer does, so that a pen tells nothing."""
    theirs, same = None if rng.random() < AS_SCANNED else random_pen(rng, WIDTHS), rng.uniform(*SAME_PEN)

    def other() -> Pen | None:
        return None if theirs and rng.random() < 0.5 else random_pen(rng, WIDTHS)

    pens = [theirs if place < REFERENCES or rng.random() < same else other() for place in range(SIGNINGS)]
    pens += [None if pens[place] else random_pen(rng, WIDTHS) for place in TWINNED]
    canvases = [worn if rng.random() < WORN else clean for clean, worn in cast]
    canvases += [canvases[place] for place in TWINNED]
    return [_in_pen(canvas, pen, rng) for canvas, pen in zip(canvases, pens, strict=True)]


def _in_pen(canvas: Canvas, pen: Pen | None, rng: Generator) -> Canvas:
    ink = to_ink(redraw(np.divide(canvas, 255, dtype=np.float32), pen, rng)) if pen else None
    return canvas if ink is None else np.asarray(cv2.convertScaleAbs(cv2.resize(ink, (WIDTH, HEIGHT)), alpha=255))
