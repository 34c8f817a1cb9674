import csv
import io
from itertools import islice

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from paraph import Scan
from paraph.errors import ParaphError, UnreadableFileError
from paraph.vault import BatchRow, SignatureFile, TamperedError, Vault, Verification, read_batch, settling
from paraph.vault.spreadsheets import encode_csv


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


def outcomes(results):
    return [item.result.outcome if isinstance(item.result, Verification) else None for item in results]


def test_every_row_is_reported_and_a_stopped_batch_resumes(enrolled, listing, monkeypatch):
    monkeypatch.setattr("paraph.verdicts.batches.batch_size", lambda _: 4)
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
                yield vault.verifications.verify(row.writer, SignatureFile.read(row.path)).verification
            except ParaphError as error:
                yield error

    def run(name, verify):
        with Vault.create(tmp_path / name, "ada", "correct horse")[0] as vault:
            vault.specimens.enrol("C-1", one.specimens(3))
            vault.specimens.enrol("C-2", other.specimens(3))
            results = list(verify(vault))
            assert vault.audit.verify().ok
        return [
            (r.id, r.attempt, r.outcome, r.verdict.score, len(r.verdict.reasons), "is a copy" in r.verdict.reasons[0])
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
    remember = settling.remember

    def fail_for_one(tx, dossier, *arguments):
        if dossier.writer.number == "C-404":
            raise TamperedError("a writer's earlier signatures are missing")
        remember(tx, dossier, *arguments)

    monkeypatch.setattr(settling, "remember", fail_for_one)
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
