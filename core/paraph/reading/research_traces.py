"""The trace formats of SVC2004 and the SigComp competitions. In all three y points up."""

import re
from collections.abc import Sequence
from itertools import islice

import numpy as np

from paraph.errors import UnreadableFileError
from paraph.reading.samples import lift_pen, make_trace, parse_numbers, require_sample_count
from paraph.signatures import Floats, Trace

Row = tuple[int, Sequence[str]]  # a line's number and its fields

FULL_PRESSURE = 1023
SVC_PERIOD = 0.01
SIGCOMP_PERIOD = 0.005

SVC_HEADER = re.compile(r"\d{1,9}", re.ASCII)
SIGCOMP_2009_HEADER = re.compile(r"[A-Za-z]\S* \d{1,9}", re.ASCII)
SIGCOMP_2011_ROW = re.compile(r"-?\d+ -?\d+ \d+", re.ASCII)
NOT_OF_A_ROW = re.compile(r"[^-.\d\s]|\d-")  # under a title such as "Signature 1", a table's header or date has these


def parse_research_trace(lines: Sequence[str], name: str) -> Trace | None:
    """The trace in these lines, or None if the first lines are not of one of these formats."""
    first, second, *_ = *islice((" ".join(line.split()) for line in lines if line.strip()), 2), "", ""
    if NOT_OF_A_ROW.search(second):
        return None
    for pattern, parse in (
        (SVC_HEADER, _svc2004),
        (SIGCOMP_2009_HEADER, _sigcomp2009),
        (SIGCOMP_2011_ROW, _sigcomp2011),
    ):
        if pattern.fullmatch(first):
            require_sample_count(sum(1 for line in lines if line.strip()) - (parse is not _sigcomp2011), name)
            rows = [(number, line.split()) for number, line in enumerate(lines, 1) if line.strip()]
            return make_trace(parse(rows, name) * [1, -1, 1, 1], name, {"tool": "stylus"})
    return None


def _svc2004(rows: Sequence[Row], name: str) -> Floats:
    """`x y milliseconds button [azimuth altitude pressure]`, where an even button starts a stroke."""
    table = _counted_table(rows, 4 if len(rows) > 1 and len(rows[1][1]) == 4 else 7, name)
    starts = table[:, 3] % 2 == 0
    # The stamps repeat and step back, but the tablet ticked evenly: only lifts take their time from them.
    steps = np.where(starts, np.diff(table[:, 2], prepend=table[0, 2]) / 1000, 0)
    time = np.cumsum(np.maximum(steps, SVC_PERIOD))
    pressure = table[:, 6] if table.shape[1] == 7 else np.full(len(table), FULL_PRESSURE)
    return lift_pen(np.c_[table[:, :2], pressure.clip(1, FULL_PRESSURE) / FULL_PRESSURE, time], starts)


def _sigcomp2009(rows: Sequence[Row], name: str) -> Floats:
    """`x y pressure azimuth altitude`. A row at the origin means that the pen was out of range."""
    table = _counted_table(rows, 5, name)
    in_range = table[:, :2].any(axis=1) | (table[:, 2] > 0)
    if not in_range.any():
        raise UnreadableFileError(name, "the pen never came near the tablet")
    return _evenly_timed(table[in_range])


def _sigcomp2011(rows: Sequence[Row], name: str) -> Floats:
    """`x y pressure`, with no header."""
    table = _numbers(rows, 3, name)
    if table[:, 2].max() > FULL_PRESSURE + 1:
        raise UnreadableFileError(name, f"the third column is no pressure from 0 to {FULL_PRESSURE}")
    return _evenly_timed(table)


def _evenly_timed(table: Floats) -> Floats:
    pressure = (table[:, 2] / FULL_PRESSURE).clip(0, 1)
    return np.c_[table[:, :2], pressure, np.arange(len(table)) * SIGCOMP_PERIOD]


def _counted_table(rows: Sequence[Row], width: int, name: str) -> Floats:
    """The rows under a header line that ends in their number."""
    count = int(rows[0][1][-1])
    if not count or count != len(rows) - 1:
        raise UnreadableFileError(
            name, f"the trace is damaged or cut short: it announces {count} samples and has {len(rows) - 1}"
        )
    return _numbers(rows[1:], width, name)


def _numbers(rows: Sequence[Row], width: int, name: str) -> Floats:
    """The rows as a (rows, width) array."""
    for line, fields in rows:
        if len(fields) != width:
            raise UnreadableFileError(name, f"line {line} has {len(fields)} values where {width} belong")
    fields = [field for _, row in rows for field in row]
    return parse_numbers(fields, name, lambda index: f"line {rows[index // width][0]}").reshape(-1, width)
