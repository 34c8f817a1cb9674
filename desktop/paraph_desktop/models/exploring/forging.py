"""Try to forge it: a visitor imitates a writer of the Lab's corpus. Nothing here enters the vault."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

from paraph.reading.corpora.corpus import Corpus
from paraph.signatures import Signature, Trace
from paraph.vault import WANTED_SPECIMENS
from paraph.verdicts.verdict import Verdict
from paraph_desktop.models.exploring.lab import Lab
from paraph_desktop.models.shift import Shift
from paraph_desktop.models.tasks import Activity
from paraph_desktop.models.view_model import ViewModel
from paraph_desktop.models.warming import import_engine

if TYPE_CHECKING:
    from paraph.engines.template import Template


@dataclass(frozen=True)
class Target:
    name: str
    shown: Signature
    template: "Template"


class Forging(ViewModel):
    def __init__(self, shift: Shift, lab: Lab) -> None:
        self._settings, self._lab = shift.vault.settings, lab
        self.activity = Activity(shift.tasks)
        self.target: Target | None = None
        self.verdict: Verdict | None = None
        self._turn = -1

    def next_target(self) -> None:
        def show(target: Target | None) -> None:
            self.target, self.verdict = target, None
            self.changed.emit()

        self._turn += 1
        corpus, turn = self._lab.twins[-1], self._turn  # a pen's timing makes the better game
        show(None)
        self.activity.start("Choosing a signature", lambda _: self._target(corpus, turn), show)

    def score(self, attempt: Trace) -> None:
        def judge(target: Target) -> Verdict:
            return self._settings.verifier().verify(target.template, attempt, self._settings.policy)

        def show(verdict: Verdict) -> None:
            self.verdict = verdict
            self.changed.emit()

        if target := self.target:
            self.activity.start("Scoring", lambda _: judge(target), show)

    def _target(self, corpus: Corpus, turn: int) -> Target:
        import_engine()
        writer = corpus.writers[turn % len(corpus.writers)]
        references = [file.read() for file in writer.genuine[:WANTED_SPECIMENS]]
        engine = self._settings.verifier().model(corpus.kind).engine
        return Target(writer.name, references[0], engine.assemble_template(engine.describe(references))[0])
