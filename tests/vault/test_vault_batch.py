import csv
import io
from itertools import islice

import pytest
from hypothesis import given
from hypothesis import strategies as st

from paraph.errors import UnreadableFileError
from paraph.vault import Verification, encode_csv, read_batch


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


def test_every_row_is_reported_and_a_stopped_batch_resumes(enrolled, listing):
    assert outcomes(islice(enrolled.batch(listing), 4)) == ["accept", None, None, "accept"]
    steps = []
    results = list(enrolled.batch(listing, progress=lambda stage, done, total: steps.append((done, total))))

    assert outcomes(results) == ["accept", None, None, "accept", None, None, "accept", "reject", "review"]
    assert [item.row.line for item in results if item.resumed] == [2, 5]
    assert steps[-1] == (9, 9)
    assert len(enrolled.verifications.history("C-1")) == 5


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
