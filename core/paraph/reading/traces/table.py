"""Finding the table in a text file: its separator, its header and its rows, among comments and titles."""

import csv
import re
from collections.abc import Sequence
from dataclasses import dataclass

from paraph.errors import UnreadableFileError
from paraph.reading.traces.columns import BARE_FIVE, Columns, name_columns
from paraph.reading.traces.samples import PLAIN_MARKS, require_sample_count
from paraph.reading.traces.timing import EPOCH_SECONDS, has_clock

NUMBER = re.compile(r"\s*[-+−]?(\d+([.,]\d*)?|[.,]\d+)([eE][-+]?\d+)?\s*")
DIGIT = re.compile(r"\d")
COMMENT = re.compile(r"""\s*"?(//|#(?!N/A|[A-Z/0]+[!?]|#{2,}"?[,;\t]"?[-\d]))""")  # not a spreadsheet's #DIV/0! or ####
BLANK = ' \t\xa0,;|"\0\x1a'  # a line of only these is a spreadsheet's empty row
MOST_TITLE_LINES = 100


@dataclass(frozen=True)
class Table:
    """`lines` has each row's line number. `columns` is None if no header names them and they are not the bare five."""

    rows: list[list[str]]
    lines: list[int]
    columns: Columns | None
    separator: str

    def place(self, row: int) -> str:
        return f"line {self.lines[row]}"


def read_comments(lines: Sequence[str]) -> dict[str, str]:
    """The `# key: value` lines."""
    pairs = (line.strip(BLANK)[1:].partition(":") for line in lines if "#" in line and line.lstrip(BLANK)[0] == "#")
    return {key.strip(): value.strip() for key, colon, value in pairs if colon}


def find_table(lines: Sequence[str], name: str) -> Table | None:
    """The table in these lines, or None if they have neither a header with x and y nor rows of numbers."""
    filled = [(number, line) for number, line in enumerate(lines, 1) if line.strip(BLANK)]
    body = [(number, line) for number, line in filled if not COMMENT.match(line)]
    while body and not DIGIT.search(body[-1][1]):
        body.pop()
    separator = _separator(body[len(body) * 2 // 3][1]) if body else " "
    headers = {number: named for number, line in filled[:MOST_TITLE_LINES] if (named := _header(line))}
    below = min(headers, default=0)
    candidates = enumerate(body[: MOST_TITLE_LINES + 1])
    start = next((at for at, (number, line) in candidates if number > below and _is_row(line, separator)), None)
    columns = next((headers[at] for at in reversed(headers) if start is None or at < body[start][0]), None)
    if start is None:
        if columns:
            raise UnreadableFileError(name, "the trace has no samples")
        return None
    require_sample_count(len(body) - start, name)
    rows = _split([line for _, line in body[start:]], separator)
    numbers = [number for number, _ in body[start:]]
    if not columns and (above := [line for number, line in filled[:MOST_TITLE_LINES] if number < numbers[0]]):
        columns = _header(above[-1], qualified=True)
    # A header that names no time may stand over the five columns all the same, in another language.
    may_be_five = not columns or ("time" not in columns.index and columns.index.items() <= BARE_FIVE.index.items())
    return Table(rows, numbers, BARE_FIVE if may_be_five and _is_bare_five(rows) else columns, separator)


def _separator(row: str) -> str:
    """Commas separate values unless something else already does; then they are decimal marks."""
    row = row.strip()
    if other := next((mark for mark in ";|\t" if mark in row), None):
        return other
    words = row.replace('"', "").split()
    between = any(word.count(",") > 1 for word in words) or sum("," in (word[0], word[-1]) for word in words) > 1
    return "," if between or ("," in row and sum(bool(NUMBER.fullmatch(word)) for word in words) < 2) else " "


def _split(lines: Sequence[str], separator: str) -> list[list[str]]:
    if not any('"' in line for line in lines):
        return [line.split(None if separator == " " else separator) for line in lines]
    # A reader for each line, so that a stray quote cannot swallow the lines after it.
    tidy = (" ".join(line.split()) if separator == " " else line for line in lines)
    return [next(csv.reader([line], delimiter=separator, skipinitialspace=True)) for line in tidy]


def _is_row(line: str, separator: str) -> bool:
    """Whether this is a sample, perhaps a damaged one, rather than a title such as `Signed 2 January 2027`."""
    cells = [cell for cell in _split([line], separator)[0] if cell.strip()]
    numeric = [bool(NUMBER.fullmatch(cell)) for cell in cells]
    if separator == " " and cells and not DIGIT.search(cells[0]):
        return numeric[1:3] == [True, True]
    return sum(numeric) >= 2


def _header(line: str, qualified: bool = False) -> Columns | None:
    if "x" not in line.lower() or "\0" in line.strip(BLANK):
        return None
    line = line.lstrip("#/ ")
    separator = next((mark for mark in ";|\t," if mark in line), " ")
    columns = name_columns(_split([re.sub(r" (?=[(\[])", "", line)], separator)[0], qualified)
    # A sentence such as "x and y are in mm" is no header.
    if columns and separator == " " and 2 * len(columns.index) <= columns.width and columns.index["y"] != 1:
        return None
    return columns


def _is_bare_five(rows: Sequence[Sequence[str]]) -> bool:
    """Whether x, y and pressure are followed by a clock, by a date and a numeric time, or by an epoch time."""
    first, middle = rows[0], rows[len(rows) // 2]
    if any(
        has_clock(" ".join(row[3:])) and (NUMBER.fullmatch(row[2]) or not row[2].strip()) for row in (first, middle)
    ):
        return True
    if len(first) < 4:
        return False
    if any(cell.strip() for cell in first[4:]):
        return len({tuple(row[3:4]) for row in rows}) <= 2 and sum(map(str.isdigit, first[3])) >= 4
    if not NUMBER.fullmatch(first[3]) or _number(first[3]) <= EPOCH_SECONDS[0]:
        return False
    return not any(_only_rises([cell for row in rows for cell in row[column : column + 1]]) for column in (0, 2))


def _only_rises(cells: Sequence[str]) -> bool:
    """As a count or a second clock does, and neither x nor a pressure."""
    values = [_number(cell) for cell in cells if NUMBER.fullmatch(cell)]
    return len(set(values)) > 2 and values == sorted(values)


def _number(cell: str) -> float:
    return float(cell.translate(PLAIN_MARKS))
