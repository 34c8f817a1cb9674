"""Stepping through the Lab's corpus, a genuine signature and a forgery at a time. Nothing here enters the vault."""

from dataclasses import replace
from typing import TYPE_CHECKING

from paraph.evaluation.protocol import LEAST_GENUINE_QUERIES, Protocol
from paraph.evaluation.slices import spread
from paraph.progress import Progress
from paraph.reading.corpora.corpus import Corpus
from paraph_desktop.models.exploring.lab import Lab, measure
from paraph_desktop.models.exploring.pairs import Distributions, Judged, distributions, judge_file
from paraph_desktop.models.shift import Shift
from paraph_desktop.models.tasks import Activity, explain
from paraph_desktop.models.view_model import ViewModel
from paraph_desktop.models.warming import import_engine

if TYPE_CHECKING:
    from paraph.engines.template import Template

MOST_WRITERS = 12  # so that a large corpus is scored while the audience waits


class Exhibition(ViewModel):
    """One corpus's part. A `pair` is genuine and forged. Its scores are among those of the `distributions`."""

    def __init__(self, shift: Shift, corpus: Corpus, references: int) -> None:
        self._settings, self.corpus, self._references = shift.vault.settings, corpus, references
        self.judging, self.measuring = Activity(shift.tasks), Activity(shift.tasks)
        self.pair: tuple[Judged, Judged] | None = None
        self.distributions: Distributions | None = None
        self.problem = self.measuring_problem = ""
        self._basis = ("", "")  # the model and the policy of the distributions
        self._templates: dict[tuple[str, int], Template] = {}

    def show(self, writer: int, turn: int) -> None:
        """The pair on show stays meanwhile."""

        def done(pair: tuple[Judged, Judged]) -> None:
            self.pair, self.problem = pair, ""
            if (basis := (pair[0].verdict.model, pair[0].verdict.policy)) != self._basis:
                self._basis = basis
                self._measured(None)
                self.measuring.start("Scoring writers", self._measure, self._measured, self._not_measured)
            self.changed.emit()

        def failed(error: Exception) -> None:
            self.pair, self.problem = None, explain(error)
            self.changed.emit()

        self.judging.start("Checking", lambda _: self._judge(writer, turn), done, failed)

    def _judge(self, index: int, turn: int) -> tuple[Judged, Judged]:
        import_engine()
        writer, model = self.corpus.writers[index], self._settings.verifier().model(self.corpus.kind)
        if (key := (model.engine.model, index)) not in self._templates:
            references = model.engine.describe(file.read() for file in writer.genuine[: self._references])
            self._templates[key] = model.engine.assemble_template(references)[0]
        genuine, forged = (
            judge_file(model, self._templates[key], files[turn % len(files)], self._settings.policy)
            for files in (writer.genuine[self._references :], writer.forged)
        )
        return genuine, forged

    def _measure(self, progress: Progress) -> Distributions:
        model = self._settings.verifier().model(self.corpus.kind)
        protocol = Protocol(self._references, first=True, policy=self._settings.policy)
        findings = measure(model, self.corpus, protocol, lambda _, *steps: progress("Scoring writers", *steps))
        return distributions(model, findings)

    def _measured(self, found: Distributions | None) -> None:
        self.distributions, self.measuring_problem = found, ""
        self.changed.emit()

    def _not_measured(self, error: Exception) -> None:
        self.measuring_problem = explain(error)
        self.changed.emit()


class Showcase(ViewModel):
    """`names` are the writers with forgeries and enough signatures. Each is enrolled from their first `references`."""

    def __init__(self, shift: Shift, lab: Lab) -> None:
        self._shift, self._lab = shift, lab
        self.exhibitions: list[Exhibition] = []
        self.names: list[str] = []
        self._arrange()

    @property
    def turns(self) -> int:
        """How many pairs this writer has."""
        writers = (one.corpus.writers[self.writer] for one in self.exhibitions)
        return max((min(len(w.genuine) - self.references, len(w.forged)) for w in writers), default=1)

    def open(self) -> None:
        """The Lab's corpus, the engine and the policy may all have changed since it was last seen."""
        if self._lab.twins != self._corpora:
            self._arrange()
        self.choose(self.writer, self.turn)

    def choose(self, writer: int, turn: int = 0) -> None:
        """Both go round."""
        if self.names:
            self.writer = writer % len(self.names)
            self.turn = turn % self.turns
        for one in self.exhibitions:
            one.show(self.writer, self.turn)
        self.changed.emit()

    def _arrange(self) -> None:
        self._corpora, self.writer, self.turn = self._lab.twins, 0, 0
        for one in self.exhibitions:
            one.judging.cancel()
            one.measuring.cancel()
        alike = zip(*(corpus.writers for corpus in self._corpora), strict=True)
        spare = [min(len(w.genuine) if w.forged else 0 for w in same) - LEAST_GENUINE_QUERIES for same in alike]
        self.references = max(1, min(Protocol.references, max(spare)))
        chosen = spread([index for index, count in enumerate(spare) if count >= self.references], MOST_WRITERS)
        self.names = [self._corpora[0].writers[index].name for index in chosen]
        self.exhibitions = [
            Exhibition(self._shift, replace(corpus, writers=tuple(corpus.writers[n] for n in chosen)), self.references)
            for corpus in self._corpora
            if chosen
        ]
