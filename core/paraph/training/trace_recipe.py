"""How the default engine for traces is trained."""

import math
from collections.abc import Sequence
from dataclasses import replace
from statistics import median

import numpy as np
import torch

from paraph.engines.description import Description, Encoding
from paraph.engines.matcher import Input, Matcher
from paraph.engines.trace_matcher import TraceMatcher
from paraph.reading.corpus import CorpusFile, CorpusWriter
from paraph.signatures import Floats, Kind, Signature, Trace, require_kind
from paraph.traces.frames import resample, to_path
from paraph.traces.network_input import path_input
from paraph.training.episodes import Cast, Hand, Recipe, Schedule, draw
from paraph.training.trace_variation import (
    add_or_omit,
    another_sitting,
    change_tablet,
    duration,
    excerpt,
    hurry,
    imitate,
    invent_writer,
    sign_again,
    without_pressure,
)

SLOWEST_FORGERY = 1.8  # times the genuine length; duration alone gives a slower one away
WITHOUT_PRESSURE, PRACTISED, OTHER_SITTING, OTHER_TABLET = 0.3, 0.5, 0.4, 0.25  # shares of the episodes
ALTERED = 0.05  # the share of queries, genuine or not, that add or omit a part
AMPLE = 20  # signatures of a writer; more make that writer no more likely to be drawn
EXCERPT_FRAMES = (120, 600)


class TraceRecipe(Recipe[Floats]):
    count_weights = (3, 2, 3, 4, 8)
    forgeries, imitated, with_stranger = 4, 0.0, 0.25
    classifier_weight = 0.2
    weight_decay = 0.25  # with less, the score learns the few writers that there are

    def new_matcher(self) -> Matcher:
        return TraceMatcher()

    def schedule(self, fine_tuning: bool, device: torch.device) -> Schedule:
        return Schedule(100, 12, 1e-3) if fine_tuning else Schedule(1000, 12, 1e-2)

    def load(self, writer: CorpusWriter, rng: np.random.Generator) -> Hand[Floats]:
        genuine = [_read_path(file) for file in writer.genuine]
        longest = SLOWEST_FORGERY * np.mean([len(path) for path in genuine])
        return Hand(genuine, [path for path in map(_read_path, writer.forged) if len(path) <= longest])

    def worth(self, hand: Hand[Floats]) -> float:
        """Real forgeries teach far more than imitations do."""
        return min(len(hand.genuine), AMPLE) * (min(len(hand.forged), AMPLE) + 0.5)

    def encode_episodes(
        self, matcher: Matcher, casts: Sequence[Cast[Floats]], rng: np.random.Generator
    ) -> Sequence[Encoding]:
        return matcher([_input(path) for cast in casts for path in _vary(cast, rng)])

    def encode_singles(
        self, matcher: Matcher, samples: Sequence[Floats], rng: np.random.Generator
    ) -> Sequence[Encoding]:
        return matcher([_input(sign_again(path, rng)) for path in samples])

    def negative(self, hand: Hand[Floats], rng: np.random.Generator) -> Input:
        path = draw(hand.forged, 1, rng)[0] if hand.forged else imitate(draw(hand.genuine, 1, rng)[0], rng)
        return _input(sign_again(path, rng))


def with_practice(forgery: Signature, genuine: Sequence[Description]) -> Signature:
    """A forgery as calibration should see it: a trace is hurried to the pace of the genuine ones.

    Volunteers forge slowly, and thresholds fitted to them would let quick forgers in.
    """
    usual = median([one.manner.seconds for one in genuine if one.manner] or [math.inf])
    if isinstance(forgery, Trace) and forgery.duration > usual:
        return replace(forgery, time=forgery.time * usual / forgery.duration)
    return forgery


def _vary(cast: Cast[Floats], rng: np.random.Generator) -> list[Floats]:
    """The samples of a cast, as a new writer's."""
    paths = cast.samples
    references, queries = slice(len(cast.references)), slice(len(cast.references), None)
    forged = slice(cast.imitations.start, None)
    paths[cast.imitations] = [imitate(path, rng) for path in cast.imitated]
    if rng.random() < PRACTISED:
        usual = np.mean([duration(path) for path in cast.references])
        paths[forged] = [hurry(path, usual * rng.lognormal(0.05, 0.2)) for path in paths[forged]]
    if (frames := int(rng.integers(*EXCERPT_FRAMES))) < len(paths[0]):
        paths = excerpt(paths, frames, rng)
    paths = [sign_again(path, rng) for path in invent_writer(paths, rng)]
    if rng.random() < OTHER_SITTING:
        paths[references] = another_sitting(paths[references], rng)
    paths[queries] = [add_or_omit(path, rng) if rng.random() < ALTERED else path for path in paths[queries]]
    if rng.random() < OTHER_TABLET:
        side = queries if rng.random() < 0.5 else references
        paths[side] = change_tablet(paths[side], rng)
    return [without_pressure(path) for path in paths] if rng.random() < WITHOUT_PRESSURE else paths


def _read_path(file: CorpusFile) -> Floats:
    trace = file.read()
    require_kind(trace, Kind.TRACE)
    assert isinstance(trace, Trace)
    return to_path(trace)


def _input(samples: Floats) -> Input:
    return path_input(resample(samples))
