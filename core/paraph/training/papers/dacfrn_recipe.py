"""DACFRN's recipe: to name the writers of genuine traces, by its paper's augmentation and schedule."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import torch

from paraph.engines.matcher import Input, Matcher
from paraph.engines.papers.dacfrn_matcher import OrderedDacfrnMatcher, to_input
from paraph.evaluation.slices import spread
from paraph.reading.corpora.corpus import CorpusFile, CorpusWriter
from paraph.signatures import Floats, Kind, Trace, require_kind
from paraph.traces.frames import to_frames
from paraph.training.loop import constant, fit
from paraph.training.papers.classifier import Classifier
from paraph.training.recipe import Job
from paraph.training.samples import WriterSamples, draw
from paraph.training.settings import TrainingSettings

EPOCHS, LEARNING_RATE, MOMENTUM, WEIGHT_DECAY = 200, 0.005, 0.9, 0.00025
SIGNATURES, COPIES = 5, 4
# The paper's copies are "slightly changed". These are standard deviations, as shares of the size or the duration.
SLIGHTLY, SHIFT = 0.1, 0.3


class DacfrnRecipe:
    """It always starts afresh, as its network belongs to one set of writers."""

    start = None

    def __init__(self, settings: TrainingSettings) -> None:
        settings.refuse("episodes", "rate", "labels")
        self.steps, self.epochs = settings.steps, settings.epochs or EPOCHS
        self.summary = f"{self.steps} steps" if self.steps else f"{self.epochs} epochs"
        self.summary += f" on {SIGNATURES} signatures a writer"

    def load(self, writer: CorpusWriter, rng: np.random.Generator) -> WriterSamples[Trace]:
        return WriterSamples([*map(_read, writer.genuine)], [*map(_read, writer.forged)])

    def train(self, writers: Sequence[WriterSamples[Trace]], job: Job) -> Matcher:
        """The network learns from as many signatures as the paper's. All of them show how a writer varies."""
        matcher = self.fit_classifier(
            augmented([WriterSamples(spread(writer.genuine, SIGNATURES), ()) for writer in writers], job.seed), job
        ).matcher
        assert isinstance(matcher, OrderedDacfrnMatcher)
        arrays, indices = zip(*augmented(writers, job.seed + 1), strict=True)
        matcher.whiten(torch.from_numpy(np.stack(arrays)), torch.tensor(indices))
        return matcher

    def fit_classifier(self, examples: Sequence[tuple[Floats, int]], job: Job) -> Classifier:
        torch.manual_seed(job.seed)
        matcher = OrderedDacfrnMatcher()
        matcher.standardise(torch.from_numpy(np.stack([array for array, _ in examples])))
        classifier = Classifier(matcher, examples, job)
        torch.nn.init.xavier_uniform_(classifier.head.weight)  # as Keras does
        torch.nn.init.zeros_(classifier.head.bias)
        if job.device.type == "cuda" and job.processes.size == 1:
            with torch.cuda.device(job.device):
                classifier.record()
        optimiser = torch.optim.SGD(
            classifier.parameters(), LEARNING_RATE, MOMENTUM, weight_decay=WEIGHT_DECAY, fused=True
        )
        steps = self.steps or self.epochs * classifier.steps_an_epoch
        fit(classifier, optimiser, job.run(steps), job.progress, constant, most_gradient=None)
        return classifier.eval()

    def negative(self, matcher: Matcher, writer: WriterSamples[Trace], rng: np.random.Generator) -> Input:
        """Without forgeries, each writer stands against all the others, which suits identification."""
        return matcher.prepare(draw(writer.forged or writer.genuine, 1, rng)[0])


def augmented(writers: Sequence[WriterSamples[Trace]], seed: int) -> list[tuple[Floats, int]]:
    """The network's input for every genuine trace and its copies, each with its writer's index."""
    rng = np.random.default_rng(seed)
    return [
        (to_input(copy), index)
        for index, writer in enumerate(writers)
        for trace in writer.genuine
        for copy in (trace, *(_vary(trace, rng) for _ in range(COPIES)))
    ]


def _vary(trace: Trace, rng: np.random.Generator) -> Trace:
    """Another width, height, place and tempo."""
    centre, size = trace.xy.mean(0), np.ptp(trace.xy, axis=0)
    xy = (trace.xy - centre) * rng.lognormal(0, SLIGHTLY, 2) + centre + size * rng.normal(0, SHIFT, 2)
    return replace(trace, xy=xy, time=trace.time * rng.lognormal(0, SLIGHTLY))


def _read(file: CorpusFile) -> Trace:
    trace = file.read()
    require_kind(trace, Kind.TRACE)
    assert isinstance(trace, Trace)
    to_frames(trace)  # refuses what is no signature
    return trace
