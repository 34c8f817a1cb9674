import pytest

import paraph
from paraph.evaluation.trials import Protocol, run_trials


@pytest.fixture(scope="module")
def corpus(tmp_path_factory, make_corpus):
    return make_corpus(tmp_path_factory.mktemp("corpus"), "trace", range(3))


def test_figures_come_as_json_or_as_a_table(run_paraph, corpus):
    (figures,) = run_paraph("evaluate", corpus, "--repeats", 2, "--json").records
    assert (figures["corpus"], figures["writers"]) == (corpus.name, 3)
    assert figures["eer_global"] < 10 and figures["auc"] > 90 and figures["cllr"] < 0.5
    assert f"{figures['cllr']:.2f}" in run_paraph("evaluate", corpus, "--repeats", 2).out


def test_evaluate_scores_as_compare_does(run_paraph, verifier, corpus):
    trial = run_trials(verifier.model("trace"), paraph.read_corpus(corpus), Protocol(references=3, first=True))[0]
    assert [file.name[-6:] for file in trial.references] == ["00.txt", "01.txt", "02.txt"]
    references = [f"--references={file.name}" for file in trial.references]
    records = run_paraph("compare", *(attempt.file.name for attempt in trial.attempts), *references, "--json").records
    assert [r["score"] for r in records] == pytest.approx([a.verdict.score for a in trial.attempts], abs=0.01)
    assert [r["verdict"] for r in records] == [a.verdict.outcome for a in trial.attempts]


def test_without_forgeries_only_random_ones_are_measured(run_paraph, make_corpus, tmp_path):
    (figures,) = run_paraph("evaluate", make_corpus(tmp_path, "trace", range(2), forged=0), "--first", "--json").records
    assert (figures["eer_global"], figures["eer_random"]) == (None, 0)


def test_too_few_genuine_signatures_are_explained(run_paraph, corpus):
    result = run_paraph("evaluate", corpus, "--references", 12)
    assert result.status == 2
    assert "15 genuine signatures" in result.err


def test_a_report_replaces_an_earlier_report_and_nothing_else(run_paraph, corpus, tmp_path):
    (tmp_path / "page.html").write_text("<!DOCTYPE html><title>Mine</title>")
    refused = run_paraph("evaluate", "no such corpus", "--report", tmp_path / "page.html")
    assert refused.status == 2 and "is not an evaluation that Paraph wrote" in refused.err
    for _ in range(2):
        assert run_paraph("evaluate", corpus, "--first", "--writers", 2, "--report", tmp_path / "new.html").status == 0


def test_the_counters_protocol_enrols_the_earliest_and_asks_in_other_pens(run_paraph, make_corpus, tmp_path):
    scans = make_corpus(tmp_path, "scan", range(2), genuine=6, forged=2)
    own, other = run_paraph("evaluate", scans, "--protocol", "counter", "--references", 3, "--json").records
    assert [(one["protocol"], one["stress"]) for one in (own, other)] == [("first", None), ("first", "other pens")]
    assert own["cllr"] != other["cllr"] and other["forgeries_accepted"] == 0


def test_a_corpus_of_one_sheet_cannot_be_measured_across_sheets(run_paraph, corpus):
    result = run_paraph("evaluate", corpus, "--protocol", "across")
    assert result.status == 2 and "two sheets" in result.err
