import re
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest

from paraph import Scan
from paraph.synthetic import SyntheticWriter

WRITER = SyntheticWriter(1)


@pytest.fixture
def references(tmp_path, save):
    for number in range(5):
        save(WRITER.genuine_trace(number), tmp_path / "references")
    return tmp_path / "references"


def test_a_genuine_signature_exits_0_and_a_forgery_1(run_paraph, signer, save, tmp_path):
    files = [save(reference, tmp_path / "references") for reference in signer.references()]
    accepted = run_paraph("compare", save(signer.genuine(5), tmp_path), "--references", files[0].parent, "--json")
    one_by_one = [f"--references={file}" for file in files]
    forged = run_paraph("compare", save(signer.forged(0), tmp_path), *one_by_one)
    rejected = run_paraph("compare", save(signer.other(2).genuine(0), tmp_path), *one_by_one)
    assert (accepted.status, forged.status, rejected.status) == (0, 1, 1)
    assert accepted.records[0].keys() >= {"file", "verdict", "score", "likelihood_ratio", "reasons"}
    assert "reject" in rejected.out


def test_a_bad_query_gets_an_error_and_the_others_still_run(run_paraph, references, save, tmp_path):
    queries = [
        save(Scan(np.full((90, 200), 255, np.uint8)), tmp_path),
        tmp_path / "gone.txt",
        save(WRITER.genuine_trace(5), tmp_path),
    ]
    result = run_paraph("compare", *queries, "--references", references, "--json")
    assert result.status == 2
    assert [record["file"] for record in result.records] == list(map(str, queries))
    assert [record.get("verdict") for record in result.records] == [None, None, "accept"]
    assert str(queries[0]) in result.records[0]["error"]


def test_workers_change_neither_verdicts_nor_errors(run_paraph, signer, save, tmp_path, monkeypatch):
    references = [f"-r{save(reference, tmp_path)}" for reference in signer.references(3)]
    blank = Scan(np.full((90, 200), 255, np.uint8))
    queries = [save(query, tmp_path) for query in (signer.genuine(5), blank, signer.forged(0), WRITER.genuine_trace(6))]
    arguments = ["compare", "--json", tmp_path / "gone.png", *queries, *references]
    alone = run_paraph(*arguments)
    monkeypatch.setattr("paraph.parallel.FEWEST_ITEMS", 0)
    together = run_paraph(*arguments)
    assert (together.status, together.err) == (alone.status, alone.err)
    for key in ("verdict", "reasons", "error", "score"):  # the size of a batch changes a score's last bits
        assert [one.get(key) for one in together.records] == [
            pytest.approx(one[key], abs=1e-4) if key == "score" and key in one else one.get(key)
            for one in alone.records
        ]
    assert ["error" in record for record in alone.records] == [True, False, True, False, False]


def test_a_bad_reference_gets_one_sentence_and_no_verdict(run_paraph, references, save, tmp_path):
    (references / "cut.txt").write_text("3\n1 2 3 0\n")
    result = run_paraph("compare", save(WRITER.genuine_trace(5), tmp_path), "--references", references)
    assert (result.status, result.out) == (2, "")
    assert result.err.startswith(str(references / "cut.txt"))
    assert result.err.count("\n") == 1


def test_a_file_name_stays_text(run_paraph, references, save, tmp_path):
    query = save(replace(WRITER.genuine_trace(5), name="[red]\x9b2J"), tmp_path)  # Windows allows no \x1b in a name
    assert "[red]\\x9b2J" in run_paraph("compare", query, "--references", references).out


@pytest.mark.parametrize("option", ["--engine=nowhere", "--device=abacus"])
def test_a_wrong_option_is_explained(run_paraph, references, option):
    result = run_paraph("compare", references, "--references", references, option)
    assert result.status == 2
    assert option.split("=")[1] in result.err
    assert "Traceback" not in result.err


def test_help_imports_nothing_heavy():
    command = [sys.executable, "-X", "importtime", "-m", "paraph", "--help"]
    imports = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    assert "typer" in imports
    assert not [name for name in ("torch", "sklearn", "sqlalchemy", "PySide6") if name in imports]


def test_paper_is_checked_against_traces_but_never_accepted(run_paraph, references, save, tmp_path):
    queries = save(WRITER.genuine_scan(5), tmp_path), save(SyntheticWriter(4).genuine_scan(6), tmp_path)
    own, stranger = run_paraph("compare", *queries, "--references", references, "--json").records
    assert own["verdict"] == "review" and "drawn as ink" in own["reasons"][0]
    assert own["score"] > stranger["score"]


def test_no_odds_are_shown_for_a_copy(run_paraph, references, save, tmp_path):
    tables = [run_paraph("compare", save(WRITER.genuine_trace(n), tmp_path), "-r", references).out for n in (0, 5)]
    assert [bool(re.search(r"\d:1\b", table)) for table in tables] == [False, True]


def test_several_queries_end_with_their_totals(run_paraph, save, tmp_path):
    references = tmp_path / "references"
    for number in range(5):
        save(WRITER.genuine_trace(number), references)
    (tmp_path / "empty.png").touch()
    queries = save(WRITER.genuine_trace(5), tmp_path), tmp_path / "empty.png"
    result = run_paraph("compare", *queries, "-r", references)
    assert (result.status, result.out.splitlines()[-1]) == (2, "In all: 1 accept, 1 in error.")
