import zipfile
from collections import Counter
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import paraph
from paraph.engines.engine import Engine
from paraph.evaluation.figures import summarise
from paraph.evaluation.slices import spread
from paraph.evaluation.stress.conditions import CHANGES, REAL_CHEQUE, SAME_SEAL
from paraph.evaluation.trials import Protocol, Truth, run_protocols

CLEAN = Protocol(references=2, repeats=2)


def splits(protocol, genuine=24):
    return [protocol.split(genuine, draw, 7, np.random.default_rng(draw)) for draw in range(protocol.draws("scan"))]


def test_the_vanilla_paper_draws_five_references_three_times_in_each_of_two_partitions():
    drawn = splits(Protocol(5, partitioned=True))
    assert sorted(Counter(tuple(queries) for _, queries in drawn).values()) == [3, 3]
    assert len({tuple(references) for references, _ in drawn}) == 6
    assert all(
        (len(references), len(queries), len({*references, *queries})) == (5, 12, 17) for references, queries in drawn
    )


@pytest.mark.parametrize("genuine", [20, 24])
def test_twelve_references_are_a_whole_part(genuine):
    drawn = splits(Protocol(12, partitioned=True), genuine)
    assert [(len(references), sorted(references + queries)) for references, queries in drawn] == 2 * [
        (12, list(range(genuine)))
    ]


@given(st.integers(0, 200), st.integers(1, 50))
def test_a_slice_is_evenly_spread(total, most):
    chosen = spread(range(total), most)
    assert len(set(chosen)) == min(total, most)
    assert len(set(np.diff([*chosen, total]))) <= 2


def test_stress_changes_only_queries_keeps_the_draws_and_describes_nothing_twice(verifier, traces, monkeypatch):
    described, describe = Counter(), Engine.describe

    def counting(engine, signatures):
        signatures = list(signatures)
        described.update((signature.name, signature.has_pressure) for signature in signatures)
        return describe(engine, signatures)

    monkeypatch.setattr(Engine, "describe", counting)
    protocols = [CLEAN, replace(CLEAN, change="no pressure")]
    clean, stressed = run_protocols(verifier.model("trace"), paraph.read_corpus(traces), protocols).values()
    assert set(described.values()) == {1}
    assert [trial.references for trial in clean] == [trial.references for trial in stressed]
    assert [a.file for a in stressed[0].attempts] == [a.file for a in clean[0].attempts if a.truth is not Truth.RANDOM]
    assert all("no pen pressure" in " ".join(a.verdict.reasons) for trial in stressed for a in trial.attempts)


@pytest.mark.parametrize(("change", "seals", "sealed"), [(SAME_SEAL, 2, 24), ("seal on the query", 14, 14)])
def test_only_the_same_seal_is_on_a_writers_references_too(
    verifier, make_corpus, tmp_path, monkeypatch, change, seals, sealed
):
    designs, corpus = [], paraph.read_corpus(make_corpus(tmp_path, "scan", [1, 2]))
    monkeypatch.setitem(CHANGES["scan"], change, lambda scan, rng: designs.append(rng.random()) or scan)
    run_protocols(verifier.model("scan"), corpus, [Protocol(first=True, change=change)])
    assert (len(set(designs)), len(designs)) == (seals, sealed)


def test_real_cheques_lend_their_paper(run_paraph, make_corpus, real_data, tmp_path):
    quick = ("evaluate", make_corpus(tmp_path / "hands", "scan", [1]), "--first", "--json", "--change", REAL_CHEQUE)
    with zipfile.ZipFile(real_data / "pages/cheques-dev.zip") as cheques:
        cheques.extract("309091.jpg", tmp_path / "cheques")
    _, stressed = run_paraph(*quick, "--cheques", tmp_path / "cheques").records
    assert (stressed["stress"], stressed["genuine_rejected"]) == (REAL_CHEQUE, 0)
    assert "is no change to scans" in run_paraph(*quick).err


def test_a_query_that_a_change_destroys_counts_as_rejected(verifier, traces, monkeypatch):
    monkeypatch.setitem(CHANGES["trace"], "dead pen", lambda trace, _: replace(trace, pressure=0 * trace.pressure))
    protocols = [replace(CLEAN, change="dead pen")]
    (trials,) = run_protocols(verifier.model("trace"), paraph.read_corpus(traces), protocols).values()
    figures = summarise("traces", trials)
    assert (figures.queries_refused, figures.genuine_rejected, figures.eer_global) == (100, 100, 50)


def test_stress_gives_a_line_or_a_row_for_each_change(run_paraph, traces):
    quick = ("evaluate", traces, "--first", "--references", 1, "--writers", 1)
    records = run_paraph(*quick, "--stress", "--json").records
    assert [(record["stress"], record["writers"]) for record in records] == [(c, 1) for c in (None, *CHANGES["trace"])]
    table = run_paraph(*quick, "--change", "60 Hz").out
    assert "60 Hz" in table and "clean" in table and "whole pixels" not in table


def test_several_jobs_give_the_figures_of_one(run_paraph, traces):
    quick = ("evaluate", traces, "--first", "--references", 2, "--json", "--jobs")
    (several,), (one,) = run_paraph(*quick, 2).records, run_paraph(*quick, 1).records
    assert several.pop("cllr") == pytest.approx(one.pop("cllr"), rel=1e-4)  # each job has fewer threads to sum on
    assert several == one


@pytest.mark.parametrize(
    ("options", "complaint"),
    [
        (("--change", "shadow"), "choose among '60 Hz'"),
        (("--protocol", "vanilla", "--first"), "--first has no meaning"),
        (("--protocol", "dacfrn", "--stress"), "--stress has no meaning"),
        (("--epochs", 3), "--epochs has no meaning"),
        (("--report", "missing/report.html"), "there is no folder"),
    ],
)
def test_options_that_cannot_be_followed_are_refused_at_once(run_paraph, traces, options, complaint):
    result = run_paraph("evaluate", traces, *options)
    assert result.status == 2
    assert complaint in result.err


def test_across_sheets_references_and_queries_never_share_one():
    names = ["w/pen-1.png", "w/pen-2.png", "w/pen-10.png", "w/pencil-1.png", "w/pencil-2.png", "w/felt.png"]
    assert list(Protocol(2, across=True).splits_across(names)) == [
        ([0, 1], [3, 4, 5]),
        ([3, 4], [0, 1, 2, 5]),
        ([0, 1], [5]),
    ]
    assert not list(Protocol(2, across=True).splits_across(names[:3]))
