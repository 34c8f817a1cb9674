"""The recipe of the default engine for traces."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch

from paraph.engines.matcher import Input, Matcher
from paraph.engines.trace.matcher import ConvolutionalTraceMatcher, TraceMatcher
from paraph.engines.weights import load_matcher
from paraph.reading.corpora.corpus import CorpusFile, CorpusWriter
from paraph.signatures import Floats, Kind, Trace, require_kind
from paraph.traces.frames import to_path
from paraph.training.recipe import Job
from paraph.training.samples import WriterSamples, draw
from paraph.training.schedule import Schedule
from paraph.training.settings import TrainingSettings
from paraph.training.trace.objective import TraceObjective, to_input
from paraph.training.trace.variation import imitate, sign_again

WEIGHT_DECAY = 0.25  # with less, the score learns the few writers that there are
FROM_SCRATCH, FINE_TUNING = Schedule(1000, 12, 1e-2, WEIGHT_DECAY), Schedule(100, 12, 1e-3, WEIGHT_DECAY)
SLOWEST_FORGERY = 1.8  # times the genuine length; duration alone gives a slower one away


class TraceRecipe:
    def __init__(self, settings: TrainingSettings, start: Path | None) -> None:
        self.start = start
        self.schedule = (FINE_TUNING if start else FROM_SCRATCH).adjusted(settings)
        self.summary = str(self.schedule)

    def load(self, writer: CorpusWriter, rng: np.random.Generator) -> WriterSamples[Floats]:
        genuine = [_read(file) for file in writer.genuine]
        longest = SLOWEST_FORGERY * np.mean([len(path) for path in genuine])
        return WriterSamples(genuine, [path for path in map(_read, writer.forged) if len(path) <= longest])

    def train(self, writers: Sequence[WriterSamples[Floats]], job: Job) -> Matcher:
        torch.manual_seed(job.seed)
        matcher = (load_matcher(self.start) if self.start else ConvolutionalTraceMatcher()).to(job.device)
        assert isinstance(matcher, TraceMatcher)
        objective = TraceObjective(matcher, writers, job.processes.share(self.schedule.episodes))
        if not self.start:
            objective.centre(np.random.default_rng(job.seed))
        self.schedule.follow(objective, matcher, job, FROM_SCRATCH.learning_rate)
        return matcher

    def negative(self, matcher: Matcher, writer: WriterSamples[Floats], rng: np.random.Generator) -> Input:
        path = draw(writer.forged, 1, rng)[0] if writer.forged else imitate(draw(writer.genuine, 1, rng)[0], rng)
        return to_input(sign_again(path, rng))


def _read(file: CorpusFile) -> Floats:
    trace = file.read()
    require_kind(trace, Kind.TRACE)
    assert isinstance(trace, Trace)
    return to_path(trace)
