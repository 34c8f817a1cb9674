"""How the default engine for traces is trained."""

from collections.abc import Sequence

import numpy as np
import torch

from paraph.engines.description import Encoding
from paraph.engines.matcher import Input, Matcher
from paraph.engines.trace_matcher import TraceMatcher
from paraph.reading.corpus import CorpusFile, CorpusWriter
from paraph.signatures import Floats, Kind, Trace, require_kind
from paraph.traces.frames import to_path
from paraph.traces.time_functions import PRESSURE, time_functions
from paraph.training.episodes import Cast, Hand, Recipe, Schedule, draw
from paraph.training.trace_variation import excerpt, hurry, imitate, invent_writer, sign_again

SLOWEST_FORGERY = 2.5  # times the genuine length; duration alone gives a slower one away
WITHOUT_PRESSURE, PRACTISED = 0.3, 0.5  # shares of the episodes
EXCERPT_FRAMES = (80, 400)


class TraceRecipe(Recipe[Floats]):
    count_weights = (3, 2, 3, 4, 8)
    forgeries, imitated, with_stranger = 5, 0.3, 0.25
    classifier_weight = 0.2

    def new_matcher(self) -> Matcher:
        return TraceMatcher()

    def schedule(self, fine_tuning: bool, device: torch.device) -> Schedule:
        return Schedule(200, 2, 1e-3) if fine_tuning else Schedule(1000, 2, 4e-3)

    def load(self, writer: CorpusWriter, rng: np.random.Generator) -> Hand[Floats]:
        genuine = [_read_path(file) for file in writer.genuine]
        longest = SLOWEST_FORGERY * np.mean([len(path) for path in genuine])
        return Hand(genuine, [path for path in map(_read_path, writer.forged) if len(path) <= longest])

    def encode_episodes(
        self, matcher: Matcher, casts: Sequence[Cast[Floats]], rng: np.random.Generator
    ) -> Sequence[Encoding]:
        inputs = []
        for cast in casts:
            paths, with_pressure = cast.samples, rng.random() > WITHOUT_PRESSURE
            paths[cast.imitations] = [imitate(path, rng) for path in cast.imitated]
            if rng.random() < PRACTISED:
                usual, forged = np.mean([len(path) for path in cast.references]), slice(cast.imitations.start, None)
                paths[forged] = [hurry(path, usual * rng.lognormal(0.1, 0.12)) for path in paths[forged]]
            if (frames := int(rng.integers(*EXCERPT_FRAMES))) < len(paths[0]):
                paths = excerpt(paths, frames, rng)
            inputs += [_input(sign_again(path, rng), with_pressure) for path in invent_writer(paths, rng)]
        return matcher(inputs)

    def encode_singles(
        self, matcher: Matcher, samples: Sequence[Floats], rng: np.random.Generator
    ) -> Sequence[Encoding]:
        return matcher([_input(sign_again(path, rng), with_pressure=False) for path in samples])

    def negative(self, hand: Hand[Floats], rng: np.random.Generator) -> Input:
        path = draw(hand.forged, 1, rng)[0] if hand.forged else imitate(draw(hand.genuine, 1, rng)[0], rng)
        return _input(sign_again(path, rng), with_pressure=False)


def _read_path(file: CorpusFile) -> Floats:
    trace = file.read()
    require_kind(trace, Kind.TRACE)
    assert isinstance(trace, Trace)
    return to_path(trace)


def _input(path: Floats, with_pressure: bool) -> Input:
    functions = time_functions(path)
    functions[:, PRESSURE:] *= with_pressure
    return {"views": functions[None]}
