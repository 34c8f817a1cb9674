"""CSV as spreadsheets write it, and as they read it."""

import csv
import io
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from paraph.errors import UnreadableFileError
from paraph.reading.files import StrPath, read_bytes

MOST_ROWS = 100_000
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
    try:
        text = read_bytes(path).decode("utf-8-sig")
        readings = [_table(text, separator) for separator in SEPARATORS]
    except UnicodeDecodeError as error:
        raise UnreadableFileError(str(path), 'this is not UTF-8 text; save it as "CSV UTF-8"') from error
    except csv.Error as error:
        raise UnreadableFileError(str(path), f"this is not a CSV file ({error})") from error
    columns, table = _find_headings(readings) or (list(HEADINGS), max(readings, key=_rows_with_two_cells))
    if not _rows_with_two_cells(table):
        raise UnreadableFileError(str(path), "it has no rows of a writer and a file")
    if END in table[-1][1][-1]:
        raise UnreadableFileError(str(path), "a quotation mark is never closed, which joins the rows after it")
    if len(table) > MOST_ROWS:
        raise UnreadableFileError(str(path), f"it has more than the limit of {MOST_ROWS:,} rows")
    if repeated := [column for column in HEADINGS if columns.count(column) > 1]:
        raise UnreadableFileError(str(path), f"more than one column could be the {repeated[0]}")
    rows = []
    for line, cells in table:
        if _columns(cells) != columns:  # headings come again where lists were joined
            row = dict.fromkeys(HEADINGS, "") | dict(zip(columns, cells, strict=False))
            file = Path(path).parent / row["file"].replace("\\", "/")
            rows.append(BatchRow(line, row["writer"], row["file"], file, row["reference"], row["purpose"]))
    return rows


def encode_csv(headings: Sequence[str], rows: Iterable[Sequence[str | float | None]]) -> bytes:
    """Text that a spreadsheet would run as a formula gets a leading apostrophe, as does text that has one."""
    buffer = io.StringIO()
    writer = csv.writer(buffer, quoting=csv.QUOTE_NONNUMERIC)
    for row in (headings, *rows):
        writer.writerow(f"'{cell}" if isinstance(cell, str) and FORMULA.match(cell) else cell for cell in row)
    return buffer.getvalue().encode("utf-8-sig")


Table = list[tuple[int, list[str]]]


def _table(text: str, separator: str) -> Table:
    reader = csv.reader(io.StringIO(f"{text}\n{END}", newline=""), delimiter=separator, skipinitialspace=True)
    rows = ((reader.line_num, [cell.strip() for cell in cells]) for cells in reader)
    return [(line, cells) for line, cells in rows if any(cells) and cells != [END]]


def _find_headings(readings: Sequence[Table]) -> tuple[list[str], Table] | None:
    for table in readings:
        for place, (_, cells) in enumerate(table[:TITLE_ROWS]):
            if {"writer", "file"} <= set(columns := _columns(cells)):
                return columns, table[place + 1 :]
    return None


def _columns(cells: Sequence[str]) -> list[str]:
    return [COLUMN_OF.get(re.sub(r"[\W_]", "", cell.casefold()), "") for cell in cells]


def _rows_with_two_cells(table: Table) -> int:
    return sum(len(cells) > 1 for _, cells in table)
