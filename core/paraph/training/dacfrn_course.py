"""How DACFRN is taught: to name the writers of genuine traces, by its paper's augmentation and schedule."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import torch

from paraph.engines.dacfrn_matcher import DacfrnMatcher, to_input
from paraph.engines.matcher import Input, Matcher
from paraph.reading.corpus import CorpusFile, CorpusWriter
from paraph.signatures import Floats, Kind, Trace, require_kind
from paraph.traces.frames import to_frames
from paraph.training.classifier import Classifier
from paraph.training.course import Lesson
from paraph.training.hands import Hand, draw
from paraph.training.loop import constant, fit
from paraph.training.settings import Settings

EPOCHS, LEARNING_RATE, MOMENTUM, WEIGHT_DECAY = 200, 0.005, 0.9, 0.00025
COPIES = 4
SLIGHTLY = 0.03  # the paper's copies are "slightly changed"; this is the standard deviation, as a share


class DacfrnCourse:
    """It always starts afresh, as its network belongs to one set of writers."""

    start = None

    def __init__(self, settings: Settings) -> None:
        settings.refuse("episodes", "rate", "labels")
        self.steps, self.epochs = settings.steps, settings.epochs or EPOCHS
        self.summary = f"{self.steps} steps" if self.steps else f"{self.epochs} epochs"

    def load(self, writer: CorpusWriter, rng: np.random.Generator) -> Hand[Trace]:
        return Hand([*map(_read, writer.genuine)], [*map(_read, writer.forged)])

    def teach(self, hands: Sequence[Hand[Trace]], lesson: Lesson) -> Matcher:
        return self.fit_classifier(augmented(hands, lesson.seed), lesson).matcher

    def fit_classifier(self, examples: Sequence[tuple[Floats, int]], lesson: Lesson) -> Classifier[Floats]:
        torch.manual_seed(lesson.seed)
        matcher = DacfrnMatcher()
        matcher.standardise(torch.from_numpy(np.stack([array for array, _ in examples])))
        classifier = Classifier(matcher, examples, lambda array, _: array, lesson)
        optimiser = torch.optim.SGD(
            classifier.parameters(), LEARNING_RATE, MOMENTUM, weight_decay=WEIGHT_DECAY, fused=True
        )
        steps = self.steps or self.epochs * classifier.steps_an_epoch
        fit(classifier, optimiser, lesson.run(steps), lesson.progress, constant, most_gradient=None)
        return classifier.eval()

    def negative(self, matcher: Matcher, hand: Hand[Trace], rng: np.random.Generator) -> Input:
        """Without forgeries, each writer stands against all the others, which suits identification."""
        return matcher.prepare(draw(hand.forged or hand.genuine, 1, rng)[0])


def augmented(hands: Sequence[Hand[Trace]], seed: int) -> list[tuple[Floats, int]]:
    """The network's input for every genuine trace and its copies, each with its writer's index."""
    rng = np.random.default_rng(seed)
    return [
        (to_input(copy), writer)
        for writer, hand in enumerate(hands)
        for trace in hand.genuine
        for copy in (trace, *(_vary(trace, rng) for _ in range(COPIES)))
    ]


def _vary(trace: Trace, rng: np.random.Generator) -> Trace:
    """Another width, height, place and tempo."""
    centre, size = trace.xy.mean(0), np.ptp(trace.xy, axis=0)
    xy = (trace.xy - centre) * rng.lognormal(0, SLIGHTLY, 2) + centre + size * rng.normal(0, SLIGHTLY, 2)
    return replace(trace, xy=xy, time=trace.time * rng.lognormal(0, SLIGHTLY))


def _read(file: CorpusFile) -> Trace:
    trace = file.read()
    require_kind(trace, Kind.TRACE)
    assert isinstance(trace, Trace)
    to_frames(trace)  # refuses what is no signature
    return trace
