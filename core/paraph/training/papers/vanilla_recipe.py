"""The vanilla networks' recipe, after sections 3.1 and 4.1 of their paper."""

from collections.abc import Callable, Iterator, Sequence
from copy import deepcopy
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import cv2
import numpy as np
import torch
from numpy.typing import NDArray
from sklearn.svm import SVC
from torch import Tensor, nn

from paraph.engines.matcher import Input, Matcher
from paraph.engines.papers.vanilla_matcher import VanillaMatcher
from paraph.engines.weights import load_matcher
from paraph.evaluation.slices import spread
from paraph.reading.corpora.corpus import CorpusFile, CorpusWriter
from paraph.scans.inversion import invert
from paraph.signatures import Floats, Kind, Scan, require_kind
from paraph.traces.raw_signals import raw_signals
from paraph.training.calibration.mirroring import mirror
from paraph.training.loop import constant, fit
from paraph.training.papers.classifier import BATCH, Classifier
from paraph.training.papers.crops import random_boxes, resized_crops
from paraph.training.recipe import Job
from paraph.training.samples import WriterSamples, draw
from paraph.training.settings import Labels, TrainingSettings

EPOCHS, SMOOTHING = 100, 0.1
LEARNING_RATE, FINE_TUNING_RATE = 1e-3, 1e-4  # the paper gives none; the first is Adam's usual one
FRESH_BATCH = 128  # from scratch it runs on a GPU, which a smaller batch leaves idle
KEPT_SIZE = (300, 600)  # of every scan, so that a batch is cropped at once
REVIEW_EPOCHS = 5
VALIDATION_WRITERS, VALIDATION_REFERENCES, VALIDATION_NEGATIVES = 50, 5, 250
VALIDATION_SHARE = 10  # without writers given for validation, one in so many is set aside


@dataclass(frozen=True, eq=False)
class VanillaSample:
    """`array` is an inverted scan at `KEPT_SIZE`, a byte a pixel, or a trace's raw signals. `shape` is its own."""

    file: CorpusFile
    array: NDArray[np.uint8] | Floats
    shape: tuple[int, ...] = ()


class VanillaRecipe:
    def __init__(
        self,
        matcher_type: type[VanillaMatcher],
        settings: TrainingSettings,
        start: Path | None = None,
        validation: Sequence[CorpusWriter] = (),
    ) -> None:
        settings.refuse("episodes", "rate")
        self.matcher_type, self.start, self.validation = matcher_type, start, validation
        self.steps, self.epochs = settings.steps, settings.epochs or EPOCHS
        self.labels = settings.labels or Labels.K_PLUS_ONE
        self.summary = (f"{self.steps} steps" if self.steps else f"{self.epochs} epochs") + f", {self.labels} labels"
        self.summary += "" if start else f", batches of {FRESH_BATCH}"

    def load(self, writer: CorpusWriter, rng: np.random.Generator) -> WriterSamples[VanillaSample]:
        return WriterSamples([*map(self._read, writer.genuine)], [*map(self._read, writer.forged)])

    def train(self, writers: Sequence[WriterSamples[VanillaSample]], job: Job) -> Matcher:
        """The network as it stood when it did best on the validation writers."""
        torch.manual_seed(job.seed)
        validation = self.validation
        if not validation:
            aside = range(VALIDATION_SHARE - 1, len(writers), VALIDATION_SHARE)[:VALIDATION_WRITERS]
            validation = [CorpusWriter("", _files(writers[i].genuine), _files(writers[i].forged)) for i in aside]
            writers = [writer for index, writer in enumerate(writers) if index not in aside]
        negatives = spread([file for writer in writers for file in _files(writer.forged)], VALIDATION_NEGATIVES)
        matcher = load_matcher(self.start) if self.start else self.matcher_type()
        matcher.to(memory_format=torch.channels_last)  # type: ignore[call-overload]
        examples = list(label(writers, self.labels))
        shapes = np.array([sample.shape for sample, _ in examples])

        def crop(images: Tensor, drawn: NDArray[np.int64], rng: np.random.Generator) -> Tensor:
            return resized_crops(images, random_boxes(shapes[drawn], rng))

        batch, rate = (BATCH, FINE_TUNING_RATE) if self.start else (FRESH_BATCH, LEARNING_RATE)
        arrays = [(sample.array, index) for sample, index in examples]
        classifier = Classifier(matcher, arrays, job, batch, SMOOTHING, crop if matcher.kind == Kind.SCAN else None)
        optimiser = torch.optim.Adam(classifier.parameters(), rate, fused=job.device.type == "cuda")
        prepare = cache(lambda file: matcher.prepare(file.read()))
        best = classifier.best = _Best(matcher)
        steps = self.steps or self.epochs * classifier.steps_an_epoch

        def review(done: int) -> None:
            if done == steps or done % (REVIEW_EPOCHS * classifier.steps_an_epoch) == 0:
                best.offer(matcher, validate(matcher, spread(validation, VALIDATION_WRITERS), negatives, prepare))

        fit(classifier, optimiser, job.run(steps), job.progress, constant, most_gradient=None, review=review)
        return best.matcher

    def negative(self, matcher: Matcher, writer: WriterSamples[VanillaSample], rng: np.random.Generator) -> Input:
        signature = draw(writer.forged or writer.genuine, 1, rng)[0].file.read()
        return matcher.prepare(signature if writer.forged else mirror(signature))

    def _read(self, file: CorpusFile) -> VanillaSample:
        signature = file.read()
        require_kind(signature, self.matcher_type.kind)
        if not isinstance(signature, Scan):
            return VanillaSample(file, raw_signals(signature))
        image = invert(signature)
        kept = cv2.resize(image, KEPT_SIZE[::-1], interpolation=cv2.INTER_AREA)
        return VanillaSample(file, np.asarray(kept, np.uint8), image.shape)


class _Best(nn.Module):
    """A module, so that a checkpoint holds it. Among equals, the later network wins."""

    def __init__(self, matcher: Matcher) -> None:
        super().__init__()
        self.matcher = deepcopy(matcher).requires_grad_(False)
        self.accuracy = nn.Buffer(torch.zeros((), dtype=torch.float64, device=matcher.device))

    def offer(self, matcher: Matcher, accuracy: float) -> None:
        if accuracy >= self.accuracy:
            self.accuracy.fill_(accuracy)
            self.matcher.load_state_dict(matcher.state_dict())


def label(writers: Sequence[WriterSamples[VanillaSample]], labels: Labels) -> Iterator[tuple[VanillaSample, int]]:
    for index, writer in enumerate(writers):
        yield from ((sample, index) for sample in writer.genuine)
        if labels is not Labels.GENUINE:
            yield from ((sample, len(writers) + index * (labels is Labels.K_TIMES_TWO)) for sample in writer.forged)


def validate(
    matcher: Matcher,
    writers: Sequence[CorpusWriter],
    negatives: Sequence[CorpusFile],
    prepare: Callable[[CorpusFile], Input],
) -> float:
    """The accuracy of a linear SVM that knows five signatures of each writer, and `negatives` as one more class.

    It is asked about the writers' other signatures and their forgeries. With nothing to ask, the accuracy is 0.
    """
    known, asked = [(file, -1) for file in negatives], []
    for index, writer in enumerate(writers):
        count = min(VALIDATION_REFERENCES, (len(writer.genuine) + 1) // 2 + 1)
        known += [(file, index) for file in writer.genuine[:count]]
        asked += [(file, index) for file in writer.genuine[count:]] + [(f, -1) for f in writer.forged if negatives]
    if not asked or len(writers) + bool(negatives) < 2:
        return 0
    frozen = deepcopy(matcher)
    frozen.freeze()

    def examples(pairs: Sequence[tuple[CorpusFile, int]]) -> tuple[Floats, list[int]]:
        rows = [encoding["feature"] for encoding in frozen.encode([prepare(file) for file, _ in pairs])]
        return torch.stack(rows).numpy(force=True), [label for _, label in pairs]

    return float(SVC(kernel="linear").fit(*examples(known)).score(*examples(asked)))


def _files(samples: Sequence[VanillaSample]) -> tuple[CorpusFile, ...]:
    return tuple(sample.file for sample in samples)
