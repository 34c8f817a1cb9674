"""The vanilla networks' recipe, after sections 3.1 and 4.1 of their paper."""

from collections.abc import Iterator, Sequence
from copy import deepcopy
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np
import torch
from numpy.typing import NDArray
from PIL import Image
from sklearn.svm import SVC
from torch import nn

from paraph.engines.engine import describe, features
from paraph.engines.matcher import Input, Matcher
from paraph.engines.papers.vanilla_matcher import VanillaMatcher
from paraph.engines.weights import load_matcher
from paraph.evaluation.slices import spread
from paraph.reading.corpora.corpus import CorpusFile, CorpusWriter
from paraph.scans.inversion import invert
from paraph.signatures import Floats, Scan, require_kind
from paraph.traces.raw_signals import raw_signals
from paraph.training.calibration.mirroring import mirror
from paraph.training.loop import constant, fit
from paraph.training.papers.classifier import Classifier
from paraph.training.recipe import Job
from paraph.training.samples import WriterSamples, draw
from paraph.training.settings import Labels, TrainingSettings

EPOCHS, SMOOTHING = 100, 0.1
LEARNING_RATE, FINE_TUNING_RATE = 1e-3, 1e-4  # the paper gives none; the first is Adam's usual one
CROP_SIZE, CROP_AREAS, CROP_RATIOS, CROP_TRIES = (150, 220), (0.2, 1), (3 / 4, 4 / 3), 10
KEPT_PIXELS = 200_000  # of a scan; even the smallest crop of so many fills the network's input
REVIEW_EPOCHS = 5
VALIDATION_WRITERS, VALIDATION_REFERENCES, VALIDATION_NEGATIVES = 50, 5, 250
VALIDATION_SHARE = 10  # without writers given for validation, one in so many is set aside


@dataclass(frozen=True, eq=False)
class VanillaSample:
    """`array` is an inverted scan in its own proportions, a byte a pixel, or a trace's raw signals."""

    file: CorpusFile
    array: NDArray[np.uint8] | Floats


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
        classifier = Classifier(matcher, list(label(writers, self.labels)), _view, job, SMOOTHING)
        optimiser = torch.optim.Adam(classifier.parameters(), FINE_TUNING_RATE if self.start else LEARNING_RATE)
        best = classifier.best = _Best(matcher)
        steps = self.steps or self.epochs * classifier.steps_an_epoch

        def review(done: int) -> None:
            if done == steps or done % (REVIEW_EPOCHS * classifier.steps_an_epoch) == 0:
                best.offer(matcher, validate(matcher, spread(validation, VALIDATION_WRITERS), negatives))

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
        factor = min(1, (KEPT_PIXELS / image.size) ** 0.5)
        return VanillaSample(file, np.asarray(cv2.resize(image, None, None, factor, factor, cv2.INTER_AREA), np.uint8))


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


def validate(matcher: Matcher, writers: Sequence[CorpusWriter], negatives: Sequence[CorpusFile]) -> float:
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
        rows = [features(describe(frozen, [file.read()]))[0] for file, _ in pairs]
        return np.stack(rows), [label for _, label in pairs]

    return float(SVC(kernel="linear").fit(*examples(known)).score(*examples(asked)))


def random_resized_crop(image: NDArray[np.uint8], rng: np.random.Generator) -> Floats:
    """As torchvision's `RandomResizedCrop` with the paper's Table 1. Where no drawn crop fits, the middle is taken."""
    shape = np.array(image.shape)
    for _ in range(CROP_TRIES):
        ratio = np.exp(rng.uniform(*np.log(CROP_RATIOS)))
        size = np.sqrt(image.size * rng.uniform(*CROP_AREAS) * np.array([1 / ratio, ratio])).round().astype(int)
        if (size <= shape).all():
            corner = rng.integers(shape - size + 1)
            break
    else:
        size = np.minimum(shape, shape[::-1] * [1 / CROP_RATIOS[0], CROP_RATIOS[1]]).astype(int)
        corner = (shape - size) // 2
    crop = image[corner[0] : corner[0] + size[0], corner[1] : corner[1] + size[1]]
    return np.asarray(Image.fromarray(crop).resize(CROP_SIZE[::-1], Image.Resampling.BILINEAR), np.float32) / 255


def _view(sample: VanillaSample, rng: np.random.Generator) -> Floats:
    """Traces are not augmented."""
    array = sample.array
    return random_resized_crop(array.view(np.uint8), rng) if array.dtype == np.uint8 else array.view(np.float32)


def _files(samples: Sequence[VanillaSample]) -> tuple[CorpusFile, ...]:
    return tuple(sample.file for sample in samples)
