import csv
import io
import tracemalloc
from dataclasses import replace
from itertools import islice

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sqlalchemy import event
from sqlalchemy.engine import Engine

from paraph import Scan
from paraph.errors import ParaphError, UnreadableFileError
from paraph.reading.lists import spreadsheets
from paraph.reading.lists.spreadsheets import encode_csv
from paraph.vault import BatchRow, SignatureFile, TamperedError, Vault, Verification, read_batch
from paraph.vault.verifying import recording, scoring


@pytest.fixture
def listing(tmp_path, sure):
    for number, file in enumerate([*sure("accept")[:3], sure("reject")[0]]):
        (tmp_path / f"{number}.txt").write_bytes(file.data)
    (tmp_path / "junk.txt").write_text("Dear Sir")
    lines = [
        "C-1,0.txt",
        "C-404,1.txt",
        "C-1,missing.txt",
        "C-1,1.txt",
        "C-1,junk.txt",
        "C-1",
        "C-1,2.txt",
        "C-1,3.txt",
    ]
    (tmp_path / "list.csv").write_text("\n".join(["writer,file", *lines, "C-1,0.txt"]))
    return read_batch(tmp_path / "list.csv")


@pytest.fixture
def rows_of(tmp_path):
    """A list for C-1 of (file, reference, purpose), of which the last two may be left out."""

    def make(*items):
        for file, *_ in items:
            (tmp_path / file.name).write_bytes(file.data)
        return [BatchRow(n, "C-1", file.name, tmp_path / file.name, *rest) for n, (file, *rest) in enumerate(items)]

    return make


def outcomes(results):
    return [item.result.outcome if isinstance(item.result, Verification) else None for item in results]


def test_every_row_is_reported_and_a_stopped_batch_resumes(enrolled, listing, monkeypatch):
    monkeypatch.setattr("paraph.parallel.RUN", 4)
    assert outcomes(islice(enrolled.batch(listing), 4)) == ["accept", None, None, "accept"]
    steps = []
    results = list(enrolled.batch(listing, progress=lambda stage, done, total: steps.append((done, total))))

    assert outcomes(results) == ["accept", None, None, "accept", None, None, "accept", "reject", "review"]
    assert [item.row.line for item in results if item.resumed] == [2, 5]
    assert steps[-1] == (9, 9)
    assert len(enrolled.verifications.history("C-1")) == 5


def test_a_list_gets_from_workers_and_in_groups_what_its_rows_get_singly(tmp_path, hand, monkeypatch):
    monkeypatch.setattr("paraph.parallel.FEWEST_ITEMS", 0)
    one, other = hand(1, "scan"), hand(2, "scan")
    blank = hand.file(Scan(np.full((90, 200), 255, np.uint8)))
    files = [one.genuine(5), one.genuine(5), blank, one.genuine(0), hand(1).genuine(6), one.forged(0), one.genuine(6)]
    pairs = [("C-2", other.genuine(5)), *(("C-1", file) for file in files), ("C-404", one.genuine(7))]
    rows = [BatchRow(line, number, str(line), tmp_path / str(line)) for line, (number, _) in enumerate(pairs)]
    for row, (_, file) in zip(rows, pairs, strict=True):
        row.path.write_bytes(file.data)

    def singly(vault):
        for row in rows:
            try:
                yield vault.verifications.verify(row.writer, SignatureFile.read(row.path), attended=False).verification
            except ParaphError as error:
                yield error

    def run(name, verify):
        with Vault.create(tmp_path / name, "ada", "correct horse")[0] as vault:
            vault.specimens.enrol("C-1", one.specimens(3))
            vault.specimens.enrol("C-2", other.specimens(3))
            results = list(verify(vault))
            assert vault.audit.verify().ok
        return [
            (r.query, r.attempt, r.outcome, r.verdict.score, "is a copy" in r.verdict.reasons[0])
            if isinstance(r, Verification)
            else str(r)
            for r in results
        ]

    together = run("together", lambda vault: (item.result for item in vault.batch(rows)))
    assert together == run("singly", singly)
    assert [result[-1] for result in together[1:3]] == [False, True]
    assert "blank" in together[3]


def test_a_damaged_writer_costs_no_other_row_its_verdict(enrolled, listing, hand, sql, monkeypatch):
    enrolled.specimens.enrol("C-404", hand(2).specimens(3))
    remember = recording.remember

    def fail_for_one(tx, stored, *arguments):
        if stored.writer.number == "C-404":
            raise TamperedError("a writer's earlier signatures are missing")
        remember(tx, stored, *arguments)

    monkeypatch.setattr(recording, "remember", fail_for_one)
    assert outcomes(enrolled.batch(listing[:4])) == ["accept", None, None, "accept"]
    assert sql("SELECT count(*) FROM signatures") == [(5 + 3 + 2,)]
    assert enrolled.audit.verify().ok


def test_a_batch_run_again_more_strictly_holds_no_copies(enrolled, listing):
    list(enrolled.batch(listing[:1]))
    [again] = enrolled.batch(listing[:1], "strict")
    assert (again.resumed, again.result.verdict.policy) == (False, "strict")
    assert "is a copy" not in again.result.verdict.reasons[0]


def test_another_list_or_a_changed_file_is_not_taken_as_done(enrolled, listing, sure):
    list(enrolled.batch(listing[:1]))
    assert outcomes(enrolled.batch(listing[:2]))[0] == "review"
    listing[0].path.write_bytes(sure("reject")[0].data)
    assert outcomes(enrolled.batch(listing[:1])) == ["reject"]


def test_a_repeated_row_is_a_second_presentation_however_the_list_is_run(enrolled, rows_of, sure, other_model):
    cheque, other = sure("accept")[:2]
    rows = rows_of((cheque, "317", "£25"), (other, "317", "£25"), (cheque, "317", "£25"))
    first, again = list(enrolled.batch(rows)), list(enrolled.batch(rows))
    assert outcomes(first) == ["accept", "accept", "review"]
    assert f"“317” (verification {first[0].result.id})" in first[2].result.reasons[0]
    assert again == [replace(item, resumed=True) for item in first]
    assert enrolled.verifications.verify("C-1", cheque, again=first[2].result.id).outcome == "review"

    assert outcomes(enrolled.batch(rows, "strict"))[2] == "review"
    assert outcomes(enrolled.batch(rows + rows[:1])) == ["accept", "accept", "review", "review"]
    enrolled.settings.set_engine(other_model)
    assert outcomes(enrolled.batch(rows)) == ["accept", "accept", "review"]


def test_another_engine_judges_a_list_again_and_each_resumes_its_own(enrolled, rows_of, sure, other_model):
    rows, runs = rows_of((sure("accept")[0],)), []
    for engine in ("default", other_model) * 2:
        enrolled.settings.trial_engine = engine
        runs += enrolled.batch(rows)

    assert [item.resumed for item in runs] == [False, False, True, True]
    assert outcomes(runs) == ["accept"] * 4
    assert runs[0].result.verdict.model != runs[1].result.verdict.model
    assert [item.result for item in runs[2:]] == [item.result for item in runs[:2]]


def test_a_persons_word_on_a_row_stands_under_any_engine_and_policy(enrolled, rows_of, sure, hand, other_model):
    rows = rows_of((sure("accept")[0],), (sure("reject")[0],), (hand(1).genuine(0),))
    first = list(enrolled.batch(rows))
    cheque, forgery, copy = (item.result.id for item in first)
    enrolled.verifications.decide(cheque, "reject")
    enrolled.verifications.override(forgery, "accept", "Wrist in plaster.")
    enrolled.verifications.decide(copy, "reject")

    assert outcomes(enrolled.verifications.refresh(first)) == ["reject", "accept", "reject"]
    for engine, policy in [("default", None), ("default", "strict"), (other_model, None)]:
        enrolled.settings.trial_engine = engine
        results = list(enrolled.batch(rows, policy))
        assert outcomes(results) == ["reject", "accept", "reject"]
        assert results[1].result.reasons[0] == "Accepted by ada; Paraph's verdict was reject."
    assert enrolled.verifications.queue() == []

    enrolled.verifications.override(results[1].result.id, "reject", "The plaster was false.")
    enrolled.settings.trial_engine = None
    assert outcomes(enrolled.batch(rows)) == ["reject"] * 3
    assert enrolled.audit.verify().ok


def test_a_list_never_resumes_an_accept_that_a_person_rejected_on_another_check(enrolled, rows_of, sure, monkeypatch):
    """A vault of version 0.1.0 has such a decision on that other check only."""
    cheque = sure("accept")[0]
    rows = rows_of((cheque, "317"))
    list(enrolled.batch(rows))
    monkeypatch.setattr("paraph.vault.verifying.decisions.checks_of", lambda *_: [])
    at_the_counter = enrolled.verifications.verify("C-1", cheque, reference="317").verification
    enrolled.verifications.decide(at_the_counter.id, "reject")

    runs = [*enrolled.batch(rows), *enrolled.batch(rows)]
    assert (outcomes(runs), runs[1].resumed) == (["review"] * 2, True)


def test_two_runs_of_a_list_at_once_record_each_row_once(enrolled, clerk, rows_of, sure, monkeypatch):
    rows, judge = rows_of((sure("accept")[0],)), scoring._judge

    def meanwhile(*arguments):
        monkeypatch.setattr(scoring, "_judge", judge)
        list(clerk.batch(rows))
        return judge(*arguments)

    monkeypatch.setattr(scoring, "_judge", meanwhile)
    assert [item.result for item in enrolled.batch(rows)] == enrolled.verifications.history("C-1")


@pytest.mark.parametrize("group", [1, 16])
def test_a_batch_mentions_rejects_and_is_not_held_back_by_them(enrolled, rows_of, sure, wait, group, monkeypatch):
    monkeypatch.setattr("paraph.parallel.RUN", group)
    forged, genuine = sure("reject"), sure("accept")
    for file in forged[:2]:
        enrolled.verifications.verify("C-1", file)
    results = list(enrolled.batch(rows_of((genuine[0],), (forged[2],), (genuine[1],))))

    assert outcomes(results) == ["accept", "reject", "accept"]
    assert [item.result.reasons[-1] for item in results] == [
        f"{count} other signatures in this name were rejected in the last 24 hours." for count in (2, 2, 3)
    ]
    wait(hours=25)
    [later] = enrolled.batch(rows_of((genuine[2],)))
    assert "24 hours" not in " ".join(later.result.reasons)


def test_a_batchs_rows_are_no_attempts_at_the_counter_even_if_a_person_rejects_them(enrolled, rows_of, sure):
    results = list(enrolled.batch(rows_of(*((file,) for file in sure("reject")[:2]))))
    assert enrolled.verifications.verify("C-1", sure("accept")[0]).outcome == "accept"
    for item in results:
        enrolled.verifications.decide(item.result.id, "reject")
    assert enrolled.verifications.verify("C-1", sure("accept")[1]).outcome == "accept"


@pytest.mark.parametrize("location", ["sqlite"], indirect=True)
def test_a_repeated_cheque_reads_little_more_in_a_long_history_than_in_a_short_one(enrolled, rows_of, sure):
    cheque, fetched = sure("accept")[0], []

    def count(connection, cursor, *_):
        cursor.row_factory = lambda _, row: fetched.append(1) or row

    def rows_read_after(repeats):
        list(enrolled.batch(rows_of(*[(cheque,)] * repeats)))
        fetched.clear()
        event.listen(Engine, "before_cursor_execute", count)
        try:
            assert enrolled.verifications.verify("C-1", cheque).outcome == "review"
        finally:
            event.remove(Engine, "before_cursor_execute", count)
        return len(fetched)

    short = rows_read_after(70)
    assert 0 < rows_read_after(70) < short + 10


@pytest.mark.parametrize(
    ("row", "complaint"), [(b"ab,cd\n", "limit of 100 rows"), (b"ab,", "row is longer"), (b'"\n",', "row is longer")]
)
def test_too_large_a_list_is_refused_before_it_is_parsed(tmp_path, monkeypatch, row, complaint):
    monkeypatch.setattr(spreadsheets, "MOST_ROWS", 100)
    monkeypatch.setattr(spreadsheets, "LONGEST_ROW", 1000)
    monkeypatch.setattr(spreadsheets, "read_bytes", lambda _, data=row * 10**6: data)
    tracemalloc.start()
    try:
        with pytest.raises(UnreadableFileError, match=complaint):
            read_batch(tmp_path / "list.csv")
        assert tracemalloc.get_traced_memory()[1] < 10**6
    finally:
        tracemalloc.stop()


CELLS = st.text('ab1 ,;|\t"\nŞ', min_size=1, max_size=6).map(lambda text: f"x{text}x")


@given(st.lists(st.tuples(CELLS, CELLS, CELLS), min_size=1, max_size=5), st.sampled_from(",;\t|"))
def test_any_list_that_a_spreadsheet_writes_is_read_back(tmp_path_factory, listed, separator):
    path = tmp_path_factory.getbasetemp() / "written.csv"
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file, delimiter=separator).writerows([("purpose", "writer", "file"), *listed])
    assert [(row.purpose, row.writer, row.file) for row in read_batch(path)] == listed


@pytest.mark.parametrize(
    "text",
    [
        "writer,file,reference\n007,in/a b.png,317\n",
        "007,in/a b.png,317",
        '\ufeffsep=;\r\nCheques, March\r\n\r\n"Reference";Customer number;Branch;File name\r\n'
        "317; 007 ;2;in\\a b.png\r\n;;;\r\n",
        "Writer\tFile\tReference\r007\tin/a b.png\t317\rWriter\tFile\tReference\r",
    ],
)
def test_a_list_reads_the_same_however_it_was_saved(tmp_path, text):
    (tmp_path / "list.csv").write_bytes(text.encode())
    rows = read_batch(tmp_path / "list.csv")
    assert [(row.writer, row.path, row.reference) for row in rows] == [("007", tmp_path / "in" / "a b.png", "317")]


@pytest.mark.parametrize(
    ("data", "complaint"),
    [
        (b"", "no rows"),
        (b"writer,file\n", "no rows"),
        (b"writer,file\nM\xfcller,a.png", "CSV UTF-8"),
        ("writer\tfile\r\n1\ta.png".encode("utf-16"), "CSV UTF-8"),
        (b"writer,file,path\n1,a,b", "more than one column"),
        (b'writer,file,purpose\n1,a,"rent\n2,b,fees\n', "never closed"),
        (b'1,a,"rent', "never closed"),
    ],
)
def test_a_list_that_cannot_be_read_says_why(tmp_path, data, complaint):
    (tmp_path / "list.csv").write_bytes(data)
    with pytest.raises(UnreadableFileError, match=complaint):
        read_batch(tmp_path / "list.csv")


@given(st.text("=+-@'\"\t\r\n ,;1aŞ＝"))  # noqa: RUF001
def test_any_text_survives_csv_and_never_starts_a_formula(text):
    [_, [cell]] = csv.reader(io.StringIO(encode_csv(["name"], [[text]]).decode("utf-8-sig"), newline=""))
    assert cell.removeprefix("'") == text
    assert not cell.lstrip().startswith(tuple("=+-@"))
