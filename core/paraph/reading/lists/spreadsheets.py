"""CSV as spreadsheets write it, and as they read it."""

import csv
import io
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence, Set
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path

from paraph.errors import ParaphError, UnreadableFileError
from paraph.reading.files import StrPath, read_bytes

MOST_ROWS = 100_000
MOST_LINES = 2_000_000  # with the empty ones, of which a spreadsheet may save a million
LONGEST_ROW = 2**18  # characters
SAMPLE_ROWS = 1000  # by which the separator is told, if there are no headings
END = "\uffff"  # no character; put on a last line, it lands in a cell only if a quotation is left open
TITLE_ROWS = 20  # that may stand above the headings
SEPARATORS = ",;\t|"
FORMULA = re.compile(r"\s*[=+\-@＝＋－＠]|[\t\r\n']")  # noqa: RUF001

WRITER = ("writer", "writernumber", "writerid", "customer", "customernumber", "customerid")
FILE = ("file", "filename", "filepath", "path", "signature")
ACCOUNT = ("account", "accountnumber", "accountno", "accountid", "acct")

Cells = dict[str, str]
Lines = Iterator[tuple[int, list[str]]]  # each row's last line, and its cells


@dataclass(frozen=True)
class ListLayout:
    """`headings` has each column's names, in small letters with nothing else. The `required` ones tell the list.

    Without headings, a list that is `positional` has its columns in this order. In one that is `exact`, a row with
    more cells than headings is refused: a comma in an amount or a rule has cut it in two.
    """

    headings: Mapping[str, Sequence[str]]
    required: Set[str]
    positional: bool = False
    exact: bool = False

    def columns(self, cells: Sequence[str]) -> list[str]:
        """The column that each cell names, or an empty text. A unit in brackets is passed over."""
        names = (re.sub(r"\(.*\)|[\W_]", "", cell.casefold()) for cell in cells)
        return [next((column for column, own in self.headings.items() if name in own), "") for name in names]


def read_list(path: StrPath, *layouts: ListLayout) -> tuple[ListLayout, dict[int, Cells]]:
    """The first layout that fits, and each row's cells by the line on which it ends."""
    data = read_bytes(path)
    try:
        return _read_rows(data, str(path), layouts)
    except UnicodeDecodeError as error:
        raise UnreadableFileError(str(path), 'this is not UTF-8 text; save it as "CSV UTF-8"') from error
    except csv.Error as error:
        raise UnreadableFileError(str(path), f"this is not a CSV file ({error})") from error


def listed_path(list_path: StrPath, cell: str) -> Path:
    return Path(list_path).parent / cell.replace("\\", "/")


@contextmanager
def on_line(path: StrPath, line: int) -> Iterator[None]:
    """An error in this block refuses the whole list, and names the line."""
    try:
        yield
    except ParaphError as error:
        raise UnreadableFileError(str(path), f"line {line}: {str(error).removesuffix('.')}") from error


def encode_csv(headings: Sequence[str], rows: Iterable[Sequence[object]]) -> bytes:
    """Text that a spreadsheet would run as a formula gets a leading apostrophe, as does text that has one."""
    buffer = io.StringIO()
    writer = csv.writer(buffer, quoting=csv.QUOTE_NONNUMERIC)
    for row in chain([headings], rows):
        writer.writerow(f"'{cell}" if isinstance(cell, str) and FORMULA.match(cell) else cell for cell in row)
    return buffer.getvalue().encode("utf-8-sig")


def _read_rows(data: bytes, name: str, layouts: Sequence[ListLayout]) -> tuple[ListLayout, dict[int, Cells]]:
    """One row is parsed at a time, so a list that is too large costs no more than the largest that is allowed."""
    layout, columns, body = _find_headings(data, name, layouts) or _without_headings(data, name, layouts[0])
    if repeated := [column for column in layout.headings if columns.count(column) > 1]:
        raise UnreadableFileError(name, f"more than one column could be the {repeated[0]}")
    rows: dict[int, Cells] = {}
    has_pairs, cells = False, [""]
    for line, cells in body:
        has_pairs = has_pairs or len(cells) > 1
        if layout.columns(cells) == columns:  # headings come again where lists were joined
            continue
        if len(rows) == MOST_ROWS:
            raise UnreadableFileError(name, f"it has more than the limit of {MOST_ROWS:,} rows")
        if layout.exact and _is_cut(cells, len(columns)):
            problem = "has more cells than there are headings; put quotation marks around any value with a comma"
            raise UnreadableFileError(name, f"line {line} {problem}")
        rows[line] = dict.fromkeys(layout.headings, "") | dict(zip(columns, cells, strict=False))
    if not has_pairs:
        raise UnreadableFileError(name, f"it has no rows of {_needs(layout)}")
    if END in cells[-1]:
        raise UnreadableFileError(name, "a quotation mark is never closed, which joins the rows after it")
    return layout, rows


def _is_cut(cells: Sequence[str], width: int) -> bool:
    """Empty cells at the end are only stray separators, unless two cells look like the halves of a number."""
    return len(cells) > width and (any(cells[width:]) or bool(re.search(r"\d\0\d{2,3}(\.\d+)?\0", "\0".join(cells))))


def _lines(data: bytes, separator: str, name: str) -> Lines:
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


def _find_headings(data: bytes, name: str, layouts: Sequence[ListLayout]) -> tuple[ListLayout, list[str], Lines] | None:
    for lines in (_lines(data, separator, name) for separator in SEPARATORS):
        for _, cells in islice(lines, TITLE_ROWS):
            for layout in layouts:
                columns = layout.columns(cells)
                if layout.required <= set(columns) and len(set(columns) - {""}) > 1:
                    return layout, columns, lines
    return None


def _without_headings(data: bytes, name: str, layout: ListLayout) -> tuple[ListLayout, list[str], Lines]:
    def pairs(separator: str) -> int:
        return sum(len(cells) > 1 for _, cells in islice(_lines(data, separator, name), SAMPLE_ROWS))

    if not layout.positional:
        raise UnreadableFileError(name, f"it needs a row of headings, such as {', '.join(layout.headings)}")
    return layout, list(layout.headings), _lines(data, max(SEPARATORS, key=pairs), name)


def _needs(layout: ListLayout) -> str:
    columns = [column for column in layout.headings if column in layout.required]
    return " and ".join(f"{'an' if column[0] in 'aeiou' else 'a'} {column}" for column in columns)
