"""The trace file: `# key: value` lines, then a row of x, y, pressure, date and time for each sample."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from itertools import takewhile

VERSION_KEY, VERSION = "paraph-trace", "1"
FIRST_LINE = f"# {VERSION_KEY}: {VERSION}"
COLUMNS = ("x", "y", "pressure", "date", "time")
MAX_HEADER_BYTES = 4096

Rows = Iterable[Sequence[float]]
"""For each sample: x, y (down), pressure (0 to 1), and seconds since the first sample."""


@dataclass(frozen=True)
class NumberFormats:
    """Python format specifications, such as `.3f`. `position` is for x and y."""

    position: str
    pressure: str


def encode(header: Mapping[str, str], rows: Rows, started: datetime, formats: NumberFormats) -> bytes:
    """The file's bytes. `started` is the local time of the first sample, with no time zone."""
    comments = (_one_line(f"# {key}:") + " " + _one_line(value) for key, value in header.items())
    return encode_lines([FIRST_LINE, *comments, *table_lines(rows, started, formats)])


def table_lines(rows: Rows, started: datetime, formats: NumberFormats, separator: str = " ") -> list[str]:
    """The names of the five columns, then a line for each sample. `separator` is one character."""
    lines = [separator.join(COLUMNS)]
    for x, y, pressure, seconds in rows:
        moment = (started + timedelta(seconds=seconds)).isoformat(separator, "microseconds")
        cells = format(x, formats.position), format(y, formats.position), format(pressure, formats.pressure), moment
        lines.append(separator.join(cells))
    return lines


def encode_lines(lines: Iterable[str]) -> bytes:
    """UTF-8, with a line feed after each line. A character that UTF-8 cannot hold becomes `?`."""
    return "\n".join([*lines, ""]).encode(errors="replace")


def read_header(data: bytes) -> dict[str, str]:
    """What a trace file says of itself. Empty for any other file."""
    first, *lines = data[:MAX_HEADER_BYTES].decode(errors="replace").split("\n")
    comments = takewhile(lambda line: line.startswith("# "), lines if first == FIRST_LINE else [])
    return {key: value for key, _, value in (line[2:].partition(": ") for line in comments)}


def _one_line(value: object) -> str:
    """A line break in a device's name would end the header."""
    return " ".join(str(value).split())
