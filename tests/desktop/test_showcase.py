from dataclasses import replace
from threading import Event

import numpy as np
import pytest

from paraph.signatures import Kind
from paraph_desktop.models import workspace
from paraph_desktop.models.exploring.demo import Demo, synthetic_corpus
from paraph_desktop.models.wording import OUTCOMES
from paraph_desktop.widgets.exploring.marked_paper import MarkedPaper
from paraph_desktop.widgets.exploring.score_scale import ScoreScale

from .clerk import PATIENCE_SECONDS, Clerk


def small_corpus(kind, forged):
    corpus = synthetic_corpus(kind, writers=2)
    writers = (replace(writer, genuine=writer.genuine[:6], forged=writer.forged[:forged]) for writer in corpus.writers)
    return replace(corpus, writers=tuple(writers))


@pytest.fixture
def loaded(monkeypatch):
    """The engine loads until this is set."""
    event = Event()
    monkeypatch.setattr(workspace, "warm_engine", lambda *_: event.wait(PATIENCE_SECONDS))
    return event


def test_the_demo_opens_on_a_pair_whose_scores_are_among_those_of_its_distributions(loaded, tmp_path):
    demo = Demo(tmp_path, [small_corpus(kind, forged=2) for kind in Kind])
    with Clerk(tmp_path, demo=demo) as clerk:
        clerk.see("Getting ready")
        clerk.go("Verify")
        clerk.see("Preparing the demo")
        clerk.go("Showcase")
        loaded.set()
        clerk.wait_for_work()
        clerk.press("Next writer")
        clerk.press("Next pair")
        clerk.see("Pair 2 of 2")
        clerk.wait_for_work()

        exhibitions = clerk.workspace.showcase.exhibitions
        assert [one.corpus.kind for one in exhibitions] == [Kind.SCAN, Kind.TRACE]
        for one in exhibitions:
            writer, scored = one.corpus.writers[1], one.distributions.findings.scored
            verdicts = {each.attempt.file: each.attempt.verdict for each in scored}
            expected = [verdicts[writer.genuine[4]], verdicts[writer.forged[1]]]
            assert pytest.approx([v.score for v in expected], abs=0.05) in [s.pins for s in clerk.all(ScoreScale)]
            assert {OUTCOMES[judged.verdict.outcome] for judged in one.pair} <= set(clerk.texts())
        genuine, forged = exhibitions[1].pair
        assert forged.marks.mean() > genuine.marks.mean()

        clerk.press("Replay")
        pens = [paper for paper in clerk.all(MarkedPaper) if paper.judged in (genuine, forged)]
        assert pens[0].until == pens[1].until < np.inf


def test_a_corpus_without_forgeries_opens_at_the_counter_and_the_showcase_says_why(loaded, tmp_path):
    loaded.set()
    with Clerk(tmp_path, demo=Demo(tmp_path, [small_corpus(Kind.TRACE, forged=0)])) as clerk:
        clerk.see("Verify a signature")
        clerk.go("Showcase")
        clerk.see("It needs a writer with forgeries")
