"""Running a corpus through a model: draw each writer's references, and judge everything else."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import Enum

import numpy as np

from paraph.engines.description import Description
from paraph.errors import ParaphError
from paraph.progress import Progress, silent, track
from paraph.reading.corpus import Corpus, CorpusFile
from paraph.signatures import Kind
from paraph.verdicts.model import Model
from paraph.verdicts.verdict import Policy, Verdict
from paraph.verdicts.verifier import decide

LEAST_GENUINE_QUERIES = 3
STRANGERS = 20  # other writers who try their own signature, in each trial
USUAL_REPEATS = {Kind.SCAN: 3, Kind.TRACE: 10}


class Truth(Enum):
    GENUINE = "genuine"
    FORGED = "forged"
    RANDOM = "random"  # another writer's own signature


@dataclass(frozen=True)
class Protocol:
    """References are drawn at random `repeats` times, or are once the `first` ones, as people enrol."""

    references: int = 5
    repeats: int | None = None
    first: bool = False
    policy: Policy = Policy.STANDARD

    def draws(self, kind: Kind) -> int:
        return 1 if self.first else self.repeats or USUAL_REPEATS[kind]


@dataclass(frozen=True)
class Attempt:
    """`matching` is the score without the SVM."""

    file: CorpusFile
    truth: Truth
    verdict: Verdict
    matching: float


@dataclass(frozen=True)
class Trial:
    """One draw of one writer. `refused` says that enrolment would have found an outlier among the references."""

    writer: str
    draw: int
    references: tuple[CorpusFile, ...]
    attempts: tuple[Attempt, ...]
    refused: bool


def run_trials(model: Model, corpus: Corpus, protocol: Protocol, progress: Progress = silent) -> list[Trial]:
    """Writers with too few genuine signatures are left out."""
    needed = protocol.references + LEAST_GENUINE_QUERIES
    enrolled = [index for index, writer in enumerate(corpus.writers) if len(writer.genuine) >= needed]
    if not enrolled:
        raise ParaphError(
            f"{corpus.name}: no writer has the {needed} genuine signatures that {protocol.references} references need."
        )
    firsts = _describe(model, [writer.genuine[0] for writer in corpus.writers])
    return [
        trial
        for index in track(enrolled, corpus.name, progress)
        for trial in _writer_trials(model, corpus, index, firsts, protocol)
    ]


def _writer_trials(
    model: Model, corpus: Corpus, index: int, firsts: Sequence[tuple[CorpusFile, Description]], protocol: Protocol
) -> Iterator[Trial]:
    writer = corpus.writers[index]
    genuine, forged = _describe(model, writer.genuine), _describe(model, writer.forged)
    others = [*firsts[:index], *firsts[index + 1 :]]
    for draw in range(protocol.draws(corpus.kind)):
        rng = np.random.default_rng([draw, index])
        order = np.arange(len(genuine)) if protocol.first else rng.permutation(len(genuine))
        references = [genuine[i] for i in sorted(order[: protocol.references])]
        queries = [
            *((*genuine[i], Truth.GENUINE) for i in sorted(order[protocol.references :])),
            *((*forgery, Truth.FORGED) for forgery in forged),
            *((*others[i], Truth.RANDOM) for i in rng.permutation(len(others))[:STRANGERS]),
        ]
        files, descriptions, truths = zip(*queries, strict=True)
        template, outlier = model.engine.assemble_template([description for _, description in references])
        scores = model.engine.score(template, descriptions)
        verdicts = decide(model, template, descriptions, scores, protocol.policy)
        attempts = tuple(map(Attempt, files, truths, verdicts, scores.matching.tolist()))
        yield Trial(writer.name, draw, tuple(file for file, _ in references), attempts, outlier is not None)


def _describe(model: Model, files: Sequence[CorpusFile]) -> list[tuple[CorpusFile, Description]]:
    return list(zip(files, model.engine.describe(file.read() for file in files), strict=True))
