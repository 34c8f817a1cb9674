"""Ways in which a corpus lets a model look better than it is."""

import hashlib
from collections import defaultdict
from collections.abc import Iterator, Sequence, Set
from dataclasses import dataclass

import cv2
import numpy as np

from paraph.evaluation.metrics import equal_error_rate
from paraph.evaluation.provenance import fingerprint
from paraph.evaluation.slices import spread
from paraph.parallel import Workers
from paraph.progress import Progress, silent, track
from paraph.reading.corpora.corpus import Corpus, CorpusFile
from paraph.signatures import Trace

TELLING_RATE = 0.15  # an equal error rate that no single number should reach against skilled forgers
LEAST_QUERIES = 20  # of either kind; fewer can part by chance
REFERENCES = 5


@dataclass(frozen=True)
class Leak:
    """`cause` is `duplicates`, `training`, `paper tone`, `ink tone` or `duration`."""

    cause: str
    message: str


@dataclass(frozen=True)
class _Glance:
    name: str
    content: bytes
    cues: dict[str, list[float]]


Glances = Sequence[tuple[Sequence[_Glance], Sequence[_Glance]]]  # each writer's genuine and forged


def find_leaks(corpus: Corpus, trained_on: Set[str] = frozenset(), progress: Progress = silent) -> list[Leak]:
    """`trained_on` is the model's provenance."""
    files = [file for writer in corpus.writers for file in (*writer.genuine, *writer.forged)]
    with Workers(len(files)) as workers:
        glances = workers.map(_glance, files)
        writers = [
            ([next(glances) for _ in writer.genuine], [next(glances) for _ in writer.forged])
            for writer in track(corpus.writers, "Looking for leaks", progress)
        ]
    return [*_duplicates(writers), *_trained_on(corpus, trained_on), *_shortcuts(writers)]


def _glance(file: CorpusFile) -> _Glance:
    signature = file.read()
    if isinstance(signature, Trace):
        content = signature.xy.tobytes() + signature.pressure.tobytes()
        cues = {"duration": [float(np.log(signature.duration + 0.01))]}
    else:
        content = signature.grey.tobytes()
        ink = cv2.threshold(signature.grey, 0, 1, cv2.THRESH_OTSU | cv2.THRESH_BINARY_INV)[1]
        paper, pen = (np.ravel(cv2.meanStdDev(signature.grey, mask=mask)).tolist() for mask in (1 - ink, ink))
        cues = {"paper tone": paper, "ink tone": pen}  # the mean level, and how even it is
    return _Glance(file.name, hashlib.sha256(content).digest(), cues)


def _duplicates(writers: Glances) -> Iterator[Leak]:
    """One file may be a writer's own and stand in for a namesake's forgery. That is no repeat."""
    names = defaultdict(list)
    for glance in {one.name: one for genuine, forged in writers for one in (*genuine, *forged)}.values():
        names[glance.content].append(glance.name)
    if copies := [(same[0], name) for same in names.values() for name in same[1:]]:
        original, copy = copies[0]
        yield Leak("duplicates", f"{len(copies)} of its files repeat another, as {copy} does {original}.")


def _trained_on(corpus: Corpus, trained_on: Set[str]) -> Iterator[Leak]:
    if seen := [writer.name for writer in corpus.writers if any(fingerprint(f) in trained_on for f in writer.genuine)]:
        yield Leak("training", f"The model was trained on {len(seen)} of its writers, such as {seen[0]}.")


def _shortcuts(writers: Glances) -> Iterator[Leak]:
    """A cue may be higher in forgeries, lower, or just unlike the writer's own."""
    for cue in writers[0][0][0].cues:
        sides: tuple[list[list[float]], ...] = ([], [])
        for genuine, forged in writers:
            references = spread(genuine, min(REFERENCES, (len(genuine) + 1) // 2))
            usual = np.mean([glance.cues[cue] for glance in references], axis=0)
            for side, queries in zip(sides, (genuine, forged), strict=True):
                values = (np.array(glance.cues[cue]) for glance in queries if forged and glance not in references)
                side += ([*v, *-v, *(v - usual), *(usual - v), *-abs(v - usual)] for v in values)
        if min(map(len, sides)) >= LEAST_QUERIES:
            rate = min(map(equal_error_rate, *(np.transpose(side) for side in sides)))
            if rate <= TELLING_RATE:
                yield Leak(cue, f"{cue.capitalize()} alone tells its forgeries apart, at an EER of {rate:.1%}.")
