"""Calibrating the scan engine across kinds: paper against traces drawn as ink, and the reverse."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import PurePath

from paraph.engines.choice import for_engine
from paraph.engines.description import Description
from paraph.engines.engine import Engine
from paraph.errors import ParaphError
from paraph.evaluation.metrics import equal_error_rate
from paraph.progress import Progress, track
from paraph.reading.corpora.corpus import Corpus, CorpusFile, CorpusWriter
from paraph.signatures import Kind
from paraph.training.calibration.held_out import HeldOut
from paraph.training.calibration.scale_fitting import USUAL_REFERENCES, fit_calibration, score_rounds
from paraph.verdicts.calibration import Calibration

MOST_QUERIES = 10  # genuine ones, and as many forgeries, for each writer and kind


@dataclass(frozen=True)
class Across:
    """`equal_error_rate` is a share, with the most references that the writers allowed, up to five."""

    calibration: Calibration
    equal_error_rate: float


def fit_across(engine: Engine, scans: Sequence[Corpus], traces: Sequence[Corpus], progress: Progress) -> Across:
    """Corpora pair up in order, and their writers by name. Two files of one stem are one signing, never compared."""
    if len(scans) != len(traces) or {c.kind for c in scans} != {Kind.SCAN} or {c.kind for c in traces} != {Kind.TRACE}:
        raise ParaphError("Calibrating across kinds needs one corpus of traces for each corpus of scans.")
    pairs = []
    for on_paper, on_tablet in zip(scans, traces, strict=True):
        by_name = {writer.name: writer for writer in on_tablet.writers}
        pairs += [(on_paper.name, w, by_name[w.name]) for w in on_paper.writers if w.forged and w.name in by_name]
    writers = [crossed for pair in track(pairs, "Describing both kinds", progress) for crossed in _cross(engine, *pair)]
    rounds = score_rounds(writers, engine.guard, progress)
    calibration = fit_calibration(rounds, engine.svm_weight)
    return Across(calibration, equal_error_rate(*(side.scores(engine.svm_weight) for side in rounds[-1])))


def _cross(engine: Engine, corpus: str, *both: CorpusWriter) -> Iterator[HeldOut]:
    def describe(files: Sequence[CorpusFile]) -> list[Description]:
        return engine.describe(for_engine(Kind.SCAN, file.read()) for file in files)

    for enrolled, asked in (both, both[::-1]):
        references = enrolled.genuine[:USUAL_REFERENCES]
        signings = {PurePath(file.name).stem for file in references}
        later = [file for file in asked.genuine[USUAL_REFERENCES:] if PurePath(file.name).stem not in signings]
        genuine, forged = describe(later[-MOST_QUERIES:]), describe(asked.forged[:MOST_QUERIES])
        yield HeldOut(corpus, engine.matcher, engine.negatives, genuine, forged, describe(references))
