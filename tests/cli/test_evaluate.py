import csv
import shutil
from collections import defaultdict
from statistics import fmean

import pytest

import paraph
from paraph.evaluation.metrics import area_under_curve, cllr, equal_error_rate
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


def figures_of(rows):
    def mean(metric, by, value="score", against="forged"):
        groups = defaultdict(lambda: defaultdict(list))
        for row in rows:
            groups[row[by]][row["truth"]].append(row[value])
        return fmean(metric(group["genuine"], group[against]) for group in groups.values())

    def share(truth, verdict):
        return 100 * fmean(row["verdict"] == verdict for row in rows if row["truth"] == truth)

    return {
        "writers": len({row["writer"] for row in rows}),
        "eer_global": 100 * mean(equal_error_rate, "draw"),
        "eer_writer": 100 * mean(equal_error_rate, "trial"),
        "eer_without_svm": 100 * mean(equal_error_rate, "draw", "score_without_svm"),
        "auc": 100 * mean(area_under_curve, "draw"),
        "cllr": mean(cllr, "draw", "likelihood_ratio"),
        "forgeries_accepted": share("forged", "accept"),
        "genuine_rejected": share("genuine", "reject"),
        "genuine_reviewed": share("genuine", "review"),
        "enrolments_refused": 100 * fmean({row["trial"]: row["enrolment_refused"] for row in rows}.values()),
        "queries_refused": 100 * fmean(row["query_refused"] for row in rows),
    }


def test_the_figures_can_be_computed_again_from_the_scores(run_paraph, corpus, tmp_path):
    corpus = shutil.copytree(corpus, tmp_path / "corpus")
    writer = (corpus / "writer-0").rename(corpus / "=1+1")
    min((writer / "forged").iterdir()).rename(writer / "genuine" / "mislabelled.txt")  # so that there are errors
    options = ("--repeats", 2, "--references", 2, "--change", "60 Hz", "--scores", tmp_path / "scores.csv")
    records = run_paraph("evaluate", corpus, *options, "--json").records
    with (tmp_path / "scores.csv").open(encoding="utf-8-sig", newline="") as file:
        rows = list(csv.DictReader(file, quoting=csv.QUOTE_NONNUMERIC))

    assert len(records) == 2 and records[0]["eer_global"] > 0
    for record in records:
        again = figures_of([row for row in rows if row["stress"] == (record["stress"] or "")])
        assert again == pytest.approx({key: record[key] for key in again})
    assert {row["writer"] for row in rows} == {"'=1+1", "writer-1", "writer-2"}
    assert sum(row["truth"] == "random" for row in rows) == 2 * 3 * 2


def test_scores_replace_no_other_file(run_paraph, tmp_path):
    (tmp_path / "mine.csv").write_text("writer,file")
    refused = run_paraph("evaluate", "no such corpus", "--scores", tmp_path / "mine.csv")
    assert refused.status == 2 and "is not a file of scores that Paraph wrote" in refused.err
    both = run_paraph("evaluate", "no such corpus", "--scores", tmp_path / "out", "--report", tmp_path / "out")
    assert both.status == 2 and "the same file" in both.err


def test_evaluate_says_whom_it_left_out_and_why(run_paraph, corpus, tmp_path):
    corpus = shutil.copytree(corpus, tmp_path / "corpus")
    first, _, short = (sorted((writer / "genuine").iterdir()) for writer in sorted(corpus.iterdir()))
    for number, file in enumerate(first[:2]):
        file.rename(file.with_name(f"later-{number}.txt"))
    for file in short[5:]:
        file.unlink()
    reason = "only 5 of the 8 genuine signatures needed"

    text = run_paraph("evaluate", corpus, "--first", "--report", tmp_path / "page.html", "--scores", tmp_path / "s.csv")
    (across,) = run_paraph("evaluate", corpus, "--protocol", "across", "--json", "--scores", tmp_path / "s.csv").records

    for said in (text.out, (tmp_path / "page.html").read_text("utf-8")):
        assert f"corpus, 5 references. Left out, with {reason}: writer-2." in said
    reasons = {one["writer"]: one["reason"] for one in across["left_out"]}
    assert (across["writers"], len(reasons)) == (1, 2)
    assert "5 of the 6" in reasons["writer-2"] and "only one sheet" in reasons["writer-1"]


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
