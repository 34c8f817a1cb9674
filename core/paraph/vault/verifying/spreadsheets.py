"""CSV as spreadsheets write it, and as they read it."""

import csv
import io
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path

from paraph.errors import UnreadableFileError
from paraph.reading.files import StrPath, read_bytes

MOST_ROWS = 100_000
MOST_LINES = 2_000_000  # with the empty ones, of which a spreadsheet may save a million
LONGEST_ROW = 2**18  # characters
SAMPLE_ROWS = 1000  # by which the separator is told, if there are no headings
END = "\uffff"  # no character; put on a last line, it lands in a cell only if a quotation is left open
TITLE_ROWS = 20  # that may stand above the headings
SEPARATORS = ",;\t|"
HEADINGS = {
    "writer": ("writer", "writernumber", "writerid", "customer", "customernumber", "customerid"),
    "file": ("file", "filename", "filepath", "path", "signature"),
    "reference": ("reference", "transactionreference", "transaction"),
    "purpose": ("purpose",),
}
COLUMN_OF = {heading: column for column, headings in HEADINGS.items() for heading in headings}
FORMULA = re.compile(r"\s*[=+\-@＝＋－＠]|[\t\r\n']")  # noqa: RUF001


@dataclass(frozen=True)
class BatchRow:
    """`line` is where it ends in the CSV file. `file` is as written there, and `path` where that leads."""

    line: int
    writer: str
    file: str
    path: Path
    reference: str = ""
    purpose: str = ""


def read_batch(path: StrPath) -> list[BatchRow]:
    """Rows of writer, file and perhaps reference and purpose: under headings, or else in that order."""
    data = read_bytes(path)
    try:
        return _read_rows(data, Path(path))
    except UnicodeDecodeError as error:
        raise UnreadableFileError(str(path), 'this is not UTF-8 text; save it as "CSV UTF-8"') from error
    except csv.Error as error:
        raise UnreadableFileError(str(path), f"this is not a CSV file ({error})") from error


def encode_csv(headings: Sequence[str], rows: Iterable[Sequence[object]]) -> bytes:
    """Text that a spreadsheet would run as a formula gets a leading apostrophe, as does text that has one."""
    buffer = io.StringIO()
    writer = csv.writer(buffer, quoting=csv.QUOTE_NONNUMERIC)
    for row in (headings, *rows):
        writer.writerow(f"'{cell}" if isinstance(cell, str) and FORMULA.match(cell) else cell for cell in row)
    return buffer.getvalue().encode("utf-8-sig")


Table = Iterator[tuple[int, list[str]]]  # each row's last line, and its cells


def _read_rows(data: bytes, path: Path) -> list[BatchRow]:
    """One row is parsed at a time, so a list that is too large costs no more than the largest that is allowed."""

    def table(separator: str) -> Table:
        return _table(data, separator, str(path))

    def pairs(separator: str) -> int:
        return sum(len(cells) > 1 for _, cells in islice(table(separator), SAMPLE_ROWS))

    columns, body = _find_headings(map(table, SEPARATORS)) or (list(HEADINGS), table(max(SEPARATORS, key=pairs)))
    if repeated := [column for column in HEADINGS if columns.count(column) > 1]:
        raise UnreadableFileError(str(path), f"more than one column could be the {repeated[0]}")
    rows: list[BatchRow] = []
    has_pairs, cells = False, [""]
    for line, cells in body:
        has_pairs = has_pairs or len(cells) > 1
        if _columns(cells) == columns:  # headings come again where lists were joined
            continue
        if len(rows) == MOST_ROWS:
            raise UnreadableFileError(str(path), f"it has more than the limit of {MOST_ROWS:,} rows")
        row = dict.fromkeys(HEADINGS, "") | dict(zip(columns, cells, strict=False))
        file = path.parent / row["file"].replace("\\", "/")
        rows.append(BatchRow(line, row["writer"], row["file"], file, row["reference"], row["purpose"]))
    if not has_pairs:
        raise UnreadableFileError(str(path), "it has no rows of a writer and a file")
    if END in cells[-1]:
        raise UnreadableFileError(str(path), "a quotation mark is never closed, which joins the rows after it")
    return rows


def _table(data: bytes, separator: str, name: str) -> Table:
    """The rows that are not empty."""
    text, room = io.TextIOWrapper(io.BytesIO(data), "utf-8-sig", newline=""), LONGEST_ROW

    def lines() -> Iterator[str]:
        nonlocal room
        while line := text.readline(room + 1):
            if (room := room - len(line)) < 0:
                raise UnreadableFileError(name, f"a row is longer than the limit of {LONGEST_ROW:,} characters")
            if reader.line_num >= MOST_LINES:
                raise UnreadableFileError(name, f"it has more than the limit of {MOST_LINES:,} lines")
            yield line

    reader = csv.reader(chain(lines(), [END]), delimiter=separator, skipinitialspace=True)
    for raw in reader:
        room, cells = LONGEST_ROW, [cell.strip() for cell in raw]
        if any(cells) and cells != [END]:
            yield reader.line_num, cells


def _find_headings(readings: Iterable[Table]) -> tuple[list[str], Table] | None:
    for table in readings:
        for _, cells in islice(table, TITLE_ROWS):
            if {"writer", "file"} <= set(columns := _columns(cells)):
                return columns, table
    return None


def _columns(cells: Sequence[str]) -> list[str]:
    return [COLUMN_OF.get(re.sub(r"[\W_]", "", cell.casefold()), "") for cell in cells]
