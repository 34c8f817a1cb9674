import csv
import io
import re

import pytest


@pytest.fixture
def paraph(run_paraph, monkeypatch, tmp_path, location, hand):
    """The command line at a new vault, with writer 1 enrolled as C-1 and the recovery key in the environment."""
    monkeypatch.chdir(tmp_path)
    for name, value in {"VAULT": location, "OPERATOR": "ada", "PASSWORD": "correct horse"}.items():
        monkeypatch.setenv(f"PARAPH_{name}", value)
    monkeypatch.setenv("PARAPH_RECOVERY_KEY", re.search(r"Recovery key: (\S+)", run_paraph("init").out)[1])
    (tmp_path / "specimens").mkdir()
    for file in hand(1).specimens():
        (tmp_path / "specimens" / file.name).write_bytes(file.data)
    enrolled = run_paraph("enroll", "C-1", "specimens", "--name", "[b]O'Brien-Şahin", "--account", "12-1")
    assert (enrolled.status, enrolled.out[:23]) == (0, "Enrolled C-1: 5 traces,")
    return run_paraph


@pytest.fixture
def queries(tmp_path, sure):
    for name, file in {"good": sure("accept")[0], "fine": sure("accept")[1], "forged": sure("reject")[0]}.items():
        (tmp_path / name).write_bytes(file.data)


def test_verify_gives_a_record_a_file_and_the_exit_status(paraph, queries):
    assert paraph("verify", "C-1", "good", "--reference", "317").status == 0
    assert paraph("verify", "C-1", "forged").status == 1
    mixed = paraph("verify", "C-1", "missing", "good", "--json")
    assert mixed.status == 2
    error, copy = mixed.records
    assert set(error) == {"file", "error"}
    assert {"file", "verdict", "score", "likelihood_ratio", "reasons"} <= set(copy)
    assert [attempt["outcome"] for attempt in copy["recent"]] == ["reject", "accept"]
    assert "error" in paraph("verify", "C-404", "good", "--json").records[0]

    assert [record["verification"] for record in paraph("reviews", "--json").records] == [copy["verification"]]
    assert paraph("decide", copy["verification"], "reject", "--note", "Seen before.").status == 0
    assert "Seen before." in paraph("audit", "--writer", "C-1", "--action", "decide").out


def test_batch_reports_each_row_and_resumes(paraph, queries, tmp_path):
    (tmp_path / "list.csv").write_text("writer,file,reference\nC-1,good,=1+1\nC-404,fine,\nC-1,forged,\n")
    for resumed in (False, True):
        finished = paraph("batch", "list.csv", "--json", "--out", "results.csv")
        assert [record.get("verdict") for record in finished.records] == ["accept", None, "reject"]
        assert (finished.status, finished.records[0]["resumed"]) == (2, resumed)
    assert '"good","\'=1+1","","accept"' in (tmp_path / "results.csv").read_text("utf-8-sig")


def test_a_batch_run_again_gives_the_standing_outcome_with_the_engines_beside_it(
    paraph, queries, tmp_path, other_model
):
    (tmp_path / "list.csv").write_text("C-1,good,317\n")
    first = paraph("batch", "list.csv", "--json")
    assert first.status == paraph("decide", first.records[0]["verification"], "reject").status == 0

    again = paraph("batch", "list.csv", "--json", "--out", "results.csv")
    [saved] = csv.DictReader((tmp_path / "results.csv").read_text("utf-8-sig").splitlines())
    for record in (again.records[0], saved):
        assert (record["verdict"], record["engine_verdict"], record["decided_by"]) == ("reject", "accept", "ada")
    table = paraph("batch", "list.csv")
    assert re.search(r"good +reject .*Rejected by ada; Paraph's verdict was accept\.", table.out)
    assert again.status == table.status == 1

    [trial] = paraph("batch", "list.csv", "--json", "--engine", other_model).records
    assert (trial["verdict"], trial["resumed"]) == ("reject", False)
    assert trial["model"] != first.records[0]["model"]
    assert paraph("verify", "C-1", "good", "--reference", "317", "--json").records[0]["verdict"] == "reject"


def test_a_writers_life_from_search_to_erasure(paraph, queries, tmp_path):
    assert "[b]O'Brien-Şahin" in paraph("writers", "sahin").out
    assert paraph("identify", "good", "--json").records[0]["writer"] == "C-1"
    assert paraph("amend", "C-1", "--add", "fine", "--retire", 4, "--account", "12-2").status == 0
    [writer] = paraph("writers", "--json").records
    assert (writer["accounts"], writer["specimens"]) == (["12-2"], {"trace": 5})
    for command in (["export", "C-1"], ["backup", "kept"], ["erase", "C-1"], ["audit", "--verify", "--csv", "a.csv"]):
        assert paraph(*command).status == 0
    assert paraph("writers", "--json").records == []
    assert paraph("restore", "kept", "--vault", "second.db").status == 0
    assert paraph("writers", "--json", "--vault", "second.db").records == [writer]


def test_supervision_and_refusals(paraph, monkeypatch, sql):
    monkeypatch.setenv("PARAPH_NEW_PASSWORD", "another password")
    assert paraph("operators", "add", "bo").status == paraph("operators", "recover", "cy").status == 0
    assert paraph("operators", "set-role", "cy").status == 2
    assert [record["role"] for record in paraph("operators", "--json").records] == ["supervisor", "clerk", "supervisor"]
    assert "Policy: strict" in paraph("settings", "--policy", "strict").out
    assert "Recovery key" in paraph("operators", "rotate-key").out
    assert paraph("init").status == 2

    sql("DELETE FROM audit WHERE number = 2")
    tampered = paraph("audit", "--verify")
    assert (tampered.status, tampered.err) == (2, "Entries are missing between 1 and 3.\n")

    monkeypatch.delenv("PARAPH_OPERATOR")
    monkeypatch.delenv("PARAPH_PASSWORD")
    for typed, complaint in [
        ("bo\nanother password\n", "Only a supervisor"),
        ("bo\nguess\n", "wrong"),
        ("", "Nothing"),
    ]:
        monkeypatch.setattr("sys.stdin", io.StringIO(typed))
        refused = paraph("erase", "C-1")
        assert refused.status == 2
        assert complaint in refused.err


def test_verify_prints_the_number_that_decide_takes(paraph, queries):
    number = re.search(r"verification\D+(\d+)", paraph("verify", "C-1", "good").out)[1]
    assert paraph("decide", number, "reject").out == f"Verification {number}: reject.\n"


def test_a_corpus_writers_folder_is_answered_with_the_subfolder_to_name(paraph, tmp_path):
    (tmp_path / "writer" / "genuine").mkdir(parents=True)
    assert "name its subfolder" in paraph("enroll", "C-2", "writer").err


@pytest.mark.parametrize("location", ["sqlite"], indirect=True)
def test_a_batchs_results_replace_nothing_but_earlier_results(paraph, queries, location, tmp_path):
    (tmp_path / "list.csv").write_text("writer,file\nC-1,good\n")
    for out in (location, f"{location}-wal", f"{location}.checkpoints", "list.csv", "good"):
        refused = paraph("batch", "list.csv", "--out", out)
        assert (refused.status, refused.out) == (2, "")
    assert paraph("audit", "--action", "verify", "--json").records == []
    assert [paraph("batch", "list.csv", "--out", "results.csv").status for _ in range(2)] == [0, 0]
