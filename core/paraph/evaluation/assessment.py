"""A whole evaluation of one corpus: what `paraph evaluate` prints and reports."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field
from typing import Any

from paraph.evaluation.figures import summarise
from paraph.evaluation.leaks import Leak, find_leaks
from paraph.evaluation.omissions import left_out
from paraph.evaluation.provenance import read_provenance
from paraph.evaluation.stress.conditions import Change
from paraph.evaluation.trials import Protocol, Trial, run_protocols
from paraph.evaluation.uncertainty import deviations, intervals
from paraph.progress import Progress, silent
from paraph.reading.corpora.corpus import Corpus
from paraph.signatures import Kind
from paraph.verdicts.model import find_model
from paraph.verdicts.verifier import Verifier

Record = dict[str, Any]
"""The figures of one protocol on one corpus, as a line of JSON holds them."""


@dataclass(frozen=True)
class Assessment:
    corpus: Corpus = field(repr=False)
    model: str
    trials: dict[Protocol, list[Trial]] = field(repr=False)
    records: list[Record]
    leaks: list[Leak]


def assess(
    verifier: Verifier,
    corpus: Corpus,
    protocols: Sequence[Protocol],
    progress: Progress = silent,
    jobs: int = 1,
    changes: Mapping[str, Change] | None = None,
) -> Assessment:
    model = verifier.model(corpus.kind)
    trials = run_protocols(model, corpus, protocols, progress, jobs, changes)
    leaks = find_leaks(corpus, read_provenance(find_model(verifier.engine, corpus.kind)), progress)
    records = [
        asdict(summarise(corpus.name, own))
        | deviations(own)
        | intervals(own)
        | protocol_facts(protocol, corpus.kind)
        | {"model": model.engine.model, "leaks": [leak.cause for leak in leaks], "left_out": left_out(corpus, protocol)}
        for protocol, own in trials.items()
    ]
    return Assessment(corpus, model.engine.model, trials, records, leaks)


def protocol_facts(protocol: Protocol, kind: Kind) -> Record:
    return {
        "protocol": protocol.name,
        "references": protocol.references,
        "draws": protocol.draws(kind),
        "policy": protocol.policy,
        "stress": protocol.change,
    }
