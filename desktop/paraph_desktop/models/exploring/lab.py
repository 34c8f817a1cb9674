"""Running a corpus through the engine, to see its scores and its mistakes. Nothing here enters the vault."""

from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from paraph.errors import ParaphError
from paraph.evaluation.omissions import left_out, omissions_in_words
from paraph.evaluation.protocol import Protocol
from paraph.progress import Progress
from paraph.reading.corpora.corpus import Corpus, read_corpus
from paraph.signatures import Floats, Kind
from paraph_desktop.models.exploring.demo import Demo, synthetic_corpus
from paraph_desktop.models.shift import Shift
from paraph_desktop.models.tasks import Activity
from paraph_desktop.models.view_model import ViewModel
from paraph_desktop.models.warming import import_engine

if TYPE_CHECKING:
    from paraph.evaluation.figures import Figures
    from paraph.evaluation.trials import Attempt, Trial, Truth
    from paraph.verdicts.model import Model

MOST_MISTAKES = 100


class Experiment(StrEnum):
    SCORES = "Scores and mistakes"
    PLOTS = "Plot traces"
    FORGE = "Try to forge it"


@dataclass(frozen=True)
class Scored:
    trial: "Trial"
    attempt: "Attempt"
    is_genuine: bool


@dataclass(frozen=True, eq=False)
class Findings:
    """At each of the falling `thresholds`, the shares of forgeries `accepted` and of genuine signatures `rejected`."""

    corpus: Corpus
    protocol: Protocol
    trials: list["Trial"]
    impostor: "Truth"
    figures: "Figures"
    scored: list[Scored]
    genuine: Floats
    forged: Floats
    thresholds: Floats
    accepted: Floats
    rejected: Floats

    @property
    def omissions(self) -> list[str]:
        return omissions_in_words(left_out(self.corpus, self.protocol))

    @cached_property
    def span(self) -> tuple[float, float]:
        """From below the lowest score to above the highest. A query in which no signature was found has none."""
        scores = np.array([s.attempt.verdict.score for s in self.scored if s.attempt.feature is not None])
        margin = 0.03 * float(np.ptp(scores)) + 1e-6
        return float(scores.min()) - margin, float(scores.max()) + margin

    @property
    def balance(self) -> float:
        """The threshold at which both errors are equally common, midway between two scores."""
        best = max(int(np.abs(self.accepted - self.rejected).argmin()), 1)
        return float(self.thresholds[best : best + 2].mean())

    def errors(self, threshold: float) -> tuple[int, int]:
        """How many forgeries are accepted, and how many genuine signatures rejected."""
        return int((self.forged >= threshold).sum()), int((self.genuine < threshold).sum())

    def mistakes(self, threshold: float) -> list[Scored]:
        """The worst first."""
        wrong = [s for s in self.scored if (s.attempt.verdict.score >= threshold) != s.is_genuine]
        return sorted(wrong, key=lambda s: -abs(s.attempt.verdict.score - threshold))[:MOST_MISTAKES]


class Lab(ViewModel):
    def __init__(self, shift: Shift, demo: Demo | None) -> None:
        self._shift = shift
        self.activity = Activity(shift.tasks)
        self.corpora = list(demo.corpora) if demo else [synthetic_corpus(kind) for kind in Kind]
        self.corpus = self.corpora[0]
        self.findings: Findings | None = None
        self.threshold, self.experiment = 0.0, Experiment.SCORES

    @property
    def twins(self) -> list[Corpus]:
        """The corpus, and one of the other kind by the same writers if there is one. Scans come first."""
        names = [writer.name for writer in self.corpus.writers]
        same = {c.kind: c for c in (*self.corpora, self.corpus) if [writer.name for writer in c.writers] == names}
        return [same[kind] for kind in Kind if kind in same]

    def turn_to(self, experiment: Experiment) -> None:
        self.experiment = experiment
        self.changed.emit()

    def load(self, path: Path) -> None:
        def add(corpus: Corpus) -> None:
            self.corpora.append(corpus)
            self.run(corpus)

        self.activity.start("Reading the corpus", lambda _: read_corpus(path), add)

    def run(self, corpus: Corpus) -> None:
        def show(findings: Findings) -> None:
            self.findings = findings
            self.set_threshold(findings.balance)

        self.corpus, self.findings = corpus, None
        self.activity.start("Scoring", lambda progress: self._measure(corpus, progress), show)
        self.changed.emit()

    def set_threshold(self, threshold: float) -> None:
        self.threshold = threshold
        self.changed.emit()

    def _measure(self, corpus: Corpus, progress: Progress) -> Findings:
        import_engine()
        settings = self._shift.vault.settings
        protocol = Protocol(repeats=1, policy=settings.policy)
        return measure(settings.verifier().model(corpus.kind), corpus, protocol, progress)


def measure(model: "Model", corpus: Corpus, protocol: Protocol, progress: Progress) -> Findings:
    from paraph.evaluation.figures import summarise
    from paraph.evaluation.metrics import error_curve
    from paraph.evaluation.trials import Truth, run_trials

    trials = run_trials(model, corpus, protocol, progress)
    figures = summarise(corpus.name, trials)
    impostor = Truth.RANDOM if figures.eer_global is None else Truth.FORGED
    scored = [
        Scored(trial, attempt, attempt.truth is Truth.GENUINE)
        for trial in trials
        for attempt in trial.attempts
        if attempt.truth in (Truth.GENUINE, impostor)
    ]
    genuine, forged = (
        np.array([s.attempt.verdict.score for s in scored if s.is_genuine is truth]) for truth in (True, False)
    )
    if not forged.size:
        raise ParaphError(f"{corpus.name} has nothing to tell apart. Load one with forgeries or more writers.")
    return Findings(corpus, protocol, trials, impostor, figures, scored, genuine, forged, *error_curve(genuine, forged))
