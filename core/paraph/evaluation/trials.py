"""Running a corpus through a model: draw each writer's references, and judge everything else."""

import zlib
from collections.abc import Callable, Generator, Iterable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass, field
from enum import Enum
from functools import cache, partial
from itertools import chain, islice, starmap
from typing import TypeVar

import numpy as np
import torch
from joblib import Parallel, delayed

from paraph.engines.description import Description
from paraph.engines.engine import describe_files
from paraph.engines.preparation import Prepared, Preparer
from paraph.engines.template import Template
from paraph.errors import NotASignatureError, ParaphError
from paraph.evaluation.protocol import Protocol as Protocol
from paraph.evaluation.stress.conditions import SAME_SEAL, Change, changes_for
from paraph.parallel import Workers
from paraph.progress import Progress, silent, track
from paraph.reading.corpora.corpus import Corpus, CorpusFile
from paraph.signatures import Floats, require_kind
from paraph.verdicts.model import Model
from paraph.verdicts.reasons import Code, Reason
from paraph.verdicts.verdict import Outcome, Verdict
from paraph.verdicts.verifier import decide

T = TypeVar("T")
Random = np.random.Generator

STRANGERS = 20  # other writers who try their own signature, in each trial
NO_SCORE = -1e6  # below any that an engine gives


class Truth(Enum):
    GENUINE = "genuine"
    FORGED = "forged"
    RANDOM = "random"  # another writer's own signature


@dataclass(frozen=True)
class Attempt:
    """`matching` is the score without the SVM.

    A query that a change has left no signature has no `feature`. It counts as rejected, or the change would flatter.
    """

    file: CorpusFile
    truth: Truth
    verdict: Verdict
    matching: float
    feature: Floats | None = field(default=None, repr=False, compare=False)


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
    return run_protocols(model, corpus, [protocol], progress)[protocol]


def run_protocols(
    model: Model,
    corpus: Corpus,
    protocols: Sequence[Protocol],
    progress: Progress = silent,
    jobs: int = 1,
    changes: Mapping[str, Change] | None = None,
) -> dict[Protocol, list[Trial]]:
    """The trials of several protocols, which share descriptions and templates. `jobs` writers run at a time."""
    changes = changes or changes_for(corpus.kind)
    for protocol in protocols:
        _require_fit(corpus, protocol, changes)
    trials: dict[Protocol, list[Trial]] = {protocol: [] for protocol in protocols}
    firsts = [writer.genuine[0] for writer in corpus.writers]
    described = dict(zip(firsts, describe_files(model.engine.matcher, firsts), strict=True))
    run = partial(_writer_trials, model, corpus, list(trials), changes, described)
    with closing(_prepared(model, corpus, protocols)) as prepared, _fanned_out(run, prepared, jobs) as results:
        for _ in track(corpus.writers, corpus.name, progress):
            for protocol, trial in next(results):
                trials[protocol].append(trial)
    return trials


def _require_fit(corpus: Corpus, protocol: Protocol, changes: Mapping[str, Change]) -> None:
    if all(len(writer.genuine) < protocol.least_genuine for writer in corpus.writers):
        raise ParaphError(
            f"{corpus.name}: no writer has the {protocol.least_genuine} genuine signatures "
            f"that {protocol.references} references need."
        )
    if protocol.across and not any(any(protocol.splits_across([f.name for f in w.genuine])) for w in corpus.writers):
        raise ParaphError(f"{corpus.name}: no writer has files from two sheets, named such as pen-1 and pencil-1.")
    if protocol.change not in (None, *changes):
        choices = ", ".join(map(repr, changes))
        raise ParaphError(f"{protocol.change!r} is no change to {corpus.kind}s; choose among {choices}.")


def _prepared(model: Model, corpus: Corpus, protocols: Sequence[Protocol]) -> Generator[list[Prepared], None, None]:
    """Each writer's files after the first, from workers. Those of a writer whom no protocol can use stay unread."""
    least = min(protocol.least_genuine for protocol in protocols)
    by_writer = [(*w.genuine[1:], *w.forged) if len(w.genuine) >= least else () for w in corpus.writers]
    with Workers(sum(map(len, by_writer))) as workers:
        prepared = workers.map(Preparer.of(model.engine.matcher).read, chain.from_iterable(by_writer))
        yield from (list(islice(prepared, len(files))) for files in by_writer)


@contextmanager
def _fanned_out(
    run: Callable[[int, list[Prepared]], T], writers: Iterable[list[Prepared]], jobs: int
) -> Iterator[Iterator[T]]:
    """Threads share the model, and the heavy work runs outside Python's lock."""
    if jobs == 1:
        yield starmap(run, enumerate(writers))
        return
    threads = torch.get_num_threads()
    torch.set_num_threads(max(1, threads // jobs))
    try:
        parallel = Parallel(jobs, require="sharedmem", return_as="generator")
        with closing(parallel(starmap(delayed(run), enumerate(writers)))) as results:
            yield results
    finally:
        torch.set_num_threads(threads)


def _writer_trials(
    model: Model,
    corpus: Corpus,
    protocols: Sequence[Protocol],
    changes: Mapping[str, Change],
    firsts: dict[CorpusFile, Description],
    index: int,
    prepared: Sequence[Prepared],
) -> list[tuple[Protocol, Trial]]:
    writer = corpus.writers[index]
    files, own = (*writer.genuine, *writer.forged), len(writer.genuine)
    strangers = [file for file in firsts if file is not files[0]]
    for one in prepared:
        require_kind(one.signature, corpus.kind)
    described, refused = model.engine.describe_each(prepared)
    if errors := [refused[one] for one in prepared[: own - 1] if one in refused]:
        raise errors[0]  # any genuine signature may be drawn as a reference
    clean = [firsts[files[0]], *map(described.get, prepared)]

    @cache
    def enrol(change: str | None, *references: int) -> tuple[Template, int | None]:
        """A reference in which no signature is found is signed again, without the change."""
        return model.engine.assemble_template(
            [one for number in references if (one := arrived(number, change) or clean[number])]
        )

    @cache
    def arrived(number: int, change: str | None) -> Description | None:
        if change is None or (original := clean[number]) is None:
            return clean[number]
        rng = np.random.default_rng([zlib.crc32(change.encode()), index, 0 if change == SAME_SEAL else number])
        signature = changes[change](original.signature or files[number].read(), rng)
        try:
            return model.engine.describe([signature])[0]
        except NotASignatureError:
            return None

    def trials(protocol: Protocol, draw: int) -> Iterator[Trial]:
        rng = np.random.default_rng([draw, index])
        names = [file.name for file in writer.genuine]
        for split in protocol.splits_across(names) if protocol.across else [protocol.split(own, draw, index, rng)]:
            yield trial(protocol, draw, *split, rng)

    def trial(protocol: Protocol, draw: int, references: list[int], genuine: list[int], rng: Random) -> Trial:
        queries = [
            (files[number], Truth.GENUINE if number < own else Truth.FORGED, arrived(number, protocol.change))
            for number in (*genuine, *range(own, len(files)))
        ]
        if not protocol.change:
            others = [strangers[number] for number in rng.permutation(len(strangers))[:STRANGERS]]
            queries += [(file, Truth.RANDOM, firsts[file]) for file in others]
        template, outlier = enrol(SAME_SEAL if protocol.change == SAME_SEAL else None, *references)
        attempts = tuple(_judge(model, template, queries, protocol))
        return Trial(writer.name, draw, tuple(files[number] for number in references), attempts, outlier is not None)

    able = [protocol for protocol in protocols if own >= protocol.least_genuine]
    return [(one, done) for one in able for draw in range(one.draws(corpus.kind)) for done in trials(one, draw)]


def _judge(
    model: Model,
    template: Template,
    queries: Sequence[tuple[CorpusFile, Truth, Description | None]],
    protocol: Protocol,
) -> Iterator[Attempt]:
    if read := [description for _, _, description in queries if description]:
        scores = model.engine.score(template, read)
        results = zip(decide(model, template, read, scores, protocol.policy), scores.matching.tolist(), strict=True)
    refusal = Verdict(Outcome.REJECT, NO_SCORE, 1, (Reason(Code.NO_SIGNATURE),), protocol.policy, template.model)
    for file, truth, description in queries:
        if description:
            yield Attempt(file, truth, *next(results), description.feature)
        else:
            yield Attempt(file, truth, refusal, NO_SCORE)
