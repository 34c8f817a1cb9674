"""Every comparison of an evaluation as CSV, from which all its figures can be computed again."""

import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import PurePath

from paraph.evaluation.protocol import Protocol
from paraph.evaluation.trials import Trial
from paraph.reading.lists.spreadsheets import encode_csv
from paraph.storage import Output, starts_with

SETTING = ("corpus", "protocol", "references", "stress", "policy", "model")
TRIAL = ("draw", "trial", "writer", "reference_files", "enrolment_refused")
QUERY = ("file", "truth", "score", "score_without_svm", "likelihood_ratio", "verdict", "query_refused")
SCORES = Output("a file of scores", starts_with(re.escape(encode_csv(SETTING, []).rstrip())), 0o666)


def encode_comparisons(runs: Iterable[tuple[str, Protocol, Sequence[Trial]]]) -> bytes:
    """Each run is a corpus's name, a protocol and its trials."""
    rows = ([legible(cell) for cell in row] for run in runs for row in _rows(*run))
    return encode_csv(SETTING + TRIAL + QUERY, rows)


def legible(cell: object) -> object:
    """A file's name may hold bytes that are no text."""
    return cell.encode(errors="replace").decode() if isinstance(cell, str) else cell


def _rows(corpus: str, protocol: Protocol, trials: Sequence[Trial]) -> Iterator[tuple[object, ...]]:
    setting = corpus, protocol.name, protocol.references, protocol.change or "", protocol.policy
    for number, trial in enumerate(trials, 1):
        references = " | ".join(PurePath(file.name).name for file in trial.references)
        enrolment = trial.draw + 1, number, trial.writer, references, int(trial.refused)
        for attempt in trial.attempts:
            verdict, query = attempt.verdict, (attempt.file.name, attempt.truth.value)
            result = verdict.score, attempt.matching, verdict.likelihood_ratio, verdict.outcome
            yield *setting, verdict.model, *enrolment, *query, *result, int(attempt.feature is None)
