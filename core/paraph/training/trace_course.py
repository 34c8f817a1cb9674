"""How the default engine for traces is taught."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch

from paraph.engines.matcher import Input, Matcher
from paraph.engines.trace_matcher import ConvolutionalTraceMatcher, TraceMatcher
from paraph.engines.weights import load_matcher
from paraph.reading.corpus import CorpusFile, CorpusWriter
from paraph.signatures import Floats, Kind, Trace, require_kind
from paraph.traces.frames import to_path
from paraph.training.course import Lesson
from paraph.training.hands import Hand, draw
from paraph.training.schedule import Schedule
from paraph.training.settings import Settings
from paraph.training.trace_objective import TraceObjective, to_input
from paraph.training.trace_variation import imitate, sign_again

WEIGHT_DECAY = 0.25  # with less, the score learns the few writers that there are
FROM_SCRATCH, FINE_TUNING = Schedule(1000, 12, 1e-2, WEIGHT_DECAY), Schedule(100, 12, 1e-3, WEIGHT_DECAY)
SLOWEST_FORGERY = 1.8  # times the genuine length; duration alone gives a slower one away


class TraceCourse:
    def __init__(self, settings: Settings, start: Path | None) -> None:
        self.start = start
        self.schedule = (FINE_TUNING if start else FROM_SCRATCH).adjusted(settings)
        self.summary = str(self.schedule)

    def load(self, writer: CorpusWriter, rng: np.random.Generator) -> Hand[Floats]:
        genuine = [_read(file) for file in writer.genuine]
        longest = SLOWEST_FORGERY * np.mean([len(path) for path in genuine])
        return Hand(genuine, [path for path in map(_read, writer.forged) if len(path) <= longest])

    def teach(self, hands: Sequence[Hand[Floats]], lesson: Lesson) -> Matcher:
        torch.manual_seed(lesson.seed)
        matcher = (load_matcher(self.start) if self.start else ConvolutionalTraceMatcher()).to(lesson.device)
        assert isinstance(matcher, TraceMatcher)
        objective = TraceObjective(matcher, hands, lesson.team.share(self.schedule.episodes))
        if not self.start:
            objective.centre(np.random.default_rng(lesson.seed))
        self.schedule.follow(objective, matcher, lesson, FROM_SCRATCH.learning_rate)
        return matcher

    def negative(self, matcher: Matcher, hand: Hand[Floats], rng: np.random.Generator) -> Input:
        path = draw(hand.forged, 1, rng)[0] if hand.forged else imitate(draw(hand.genuine, 1, rng)[0], rng)
        return to_input(sign_again(path, rng))


def _read(file: CorpusFile) -> Floats:
    trace = file.read()
    require_kind(trace, Kind.TRACE)
    assert isinstance(trace, Trace)
    return to_path(trace)
