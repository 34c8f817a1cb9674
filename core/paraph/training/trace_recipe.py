"""How the default engine for traces is trained."""

from collections.abc import Sequence

import numpy as np
import torch

from paraph.engines.matcher import Encoding, Matcher
from paraph.engines.trace_matcher import TraceMatcher
from paraph.reading.corpus import CorpusFile, CorpusWriter
from paraph.signatures import Floats, Kind, Trace, require_kind
from paraph.traces.frames import to_frames
from paraph.traces.time_functions import PRESSURE_FUNCTIONS, time_functions
from paraph.training.episodes import Hand, Recipe, Schedule, draw
from paraph.training.trace_variation import imitate, invent_writer, sign_again

FORGERIES = 5
IMITATED = 0.3  # the share of forgeries that are imitations, where a writer has real ones
SLOWEST_FORGERY = 2.5  # times the genuine length; duration alone gives a slower one away
WITHOUT_PRESSURE, WITH_STRANGER = 0.3, 0.25  # shares of the episodes


class TraceRecipe(Recipe[Floats]):
    references, genuine = 3, 4
    classifier_weight = 0.2

    def new_matcher(self) -> Matcher:
        return TraceMatcher()

    def schedule(self, fine_tuning: bool, device: torch.device) -> Schedule:
        return Schedule(400, 2, 1e-3) if fine_tuning else Schedule(1500, 2, 4e-3)

    def load(self, writer: CorpusWriter, rng: np.random.Generator) -> Hand[Floats]:
        genuine = [_read_path(file) for file in writer.genuine]
        longest = SLOWEST_FORGERY * np.mean([len(path) for path in genuine])
        return Hand(genuine, [path for path in map(_read_path, writer.forged) if len(path) <= longest])

    def encode_episodes(
        self, matcher: Matcher, pairs: Sequence[tuple[Hand[Floats], Hand[Floats]]], rng: np.random.Generator
    ) -> Sequence[Encoding]:
        inputs = []
        for hand, stranger in pairs:
            paths = draw(hand.genuine, self.references + self.genuine, rng)
            real = min(rng.binomial(FORGERIES, 1 - IMITATED), len(hand.forged))
            paths += draw(hand.forged, real, rng)
            paths += [imitate(path, rng) for path in draw(hand.genuine, FORGERIES - real, rng)]
            if rng.random() < WITH_STRANGER:
                paths[-1] = draw(stranger.genuine, 1, rng)[0]
            with_pressure = rng.random() > WITHOUT_PRESSURE
            inputs += [_input(sign_again(path, rng), with_pressure) for path in invent_writer(paths, rng)]
        return matcher.encode(inputs)

    def encode_singles(
        self, matcher: Matcher, samples: Sequence[Floats], rng: np.random.Generator
    ) -> Sequence[Encoding]:
        return matcher.encode([_input(sign_again(path, rng), with_pressure=False) for path in samples])

    def negative(self, hand: Hand[Floats], rng: np.random.Generator) -> Floats:
        path = draw(hand.forged, 1, rng)[0] if hand.forged else imitate(draw(hand.genuine, 1, rng)[0], rng)
        return _input(sign_again(path, rng), with_pressure=False)


def _read_path(file: CorpusFile) -> Floats:
    trace = file.read()
    require_kind(trace, Kind.TRACE)
    assert isinstance(trace, Trace)
    frames = to_frames(trace)
    return np.column_stack([frames.xy, frames.pressure])


def _input(path: Floats, with_pressure: bool) -> Floats:
    functions = time_functions(path[:, :2], path[:, 2])
    functions[:, PRESSURE_FUNCTIONS] *= with_pressure
    return functions[None]
