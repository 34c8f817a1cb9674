"""The trace formats of SVC2004 and the SigComp competitions. In all three y points up.

Their files name no columns, and each format implies a sampling rate. So a file must have all of a format's marks.
"""

import re
from collections.abc import Sequence
from itertools import islice

import numpy as np

from paraph.errors import UnreadableFileError
from paraph.reading.traces.samples import lift_pen, make_trace, parse_numbers, require_sample_count
from paraph.reading.traces.timing import is_clock, runs_onward
from paraph.reading.traces.unnamed_columns import MOST_BUTTON, is_pressure
from paraph.signatures import Floats, Trace
from paraph_common.tools import Tool

Row = tuple[int, Sequence[str]]  # a line's number and its fields

FULL_PRESSURE = 1023
SVC_PERIOD = 0.01
SIGCOMP_PERIOD = 0.005
SVC_WIDTHS = (4, 7)
MOST_SVC_ANGLES = (3600, 900)  # azimuth and altitude, in tenths of a degree
MOST_SVC_HOVER = 0.04  # of the rows; SVC2004 has none in the air, and 0 follows 0 only after a stroke of one point
# SigComp's tablets count hundredths of a millimetre and ten bits of pressure. No signature there comes near these.
LEAST_SIGCOMP_SIZE, LEAST_SIGCOMP_PRESSURE, LEAST_SIGCOMP_LEVELS = 500, 101, 10

SVC_HEADER = re.compile(r"\d{1,9}", re.ASCII)
SIGCOMP_2009_HEADER = re.compile(r"[A-Za-z]\S* \d{1,9}", re.ASCII)
SIGCOMP_2011_ROW = re.compile(r"-?\d+ -?\d+ \d+", re.ASCII)
NOT_OF_A_ROW = re.compile(r"[^-.\d\s]|\d-")  # under a title such as "Signature 1", a table's header or date has these


def parse_research_trace(lines: Sequence[str], name: str) -> Trace | None:
    """The trace in these lines, or None if they lack a mark of each of these formats."""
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
            samples = parse(rows, name)
            return None if samples is None else make_trace(samples * [1, -1, 1, 1], name, {"tool": Tool.STYLUS.value})
    return None


def _svc2004(rows: Sequence[Row], name: str) -> Floats | None:
    """`x y milliseconds button [azimuth altitude pressure]`, where an even button starts a stroke."""
    _require_count(rows, name)
    table = _whole_numbers(rows[1:], SVC_WIDTHS, name)
    if table is None or not _is_svc2004(table):
        return None
    starts = table[:, 3] % 2 == 0
    # The stamps repeat and step back, but the tablet ticked evenly: only lifts take their time from them.
    steps = np.where(starts, np.diff(table[:, 2], prepend=table[0, 2]) / 1000, 0)
    time = np.cumsum(np.maximum(steps, SVC_PERIOD))
    pressure = table[:, 6] if table.shape[1] == 7 else np.full(len(table), FULL_PRESSURE)
    return lift_pen(np.c_[table[:, :2], pressure.clip(1, FULL_PRESSURE) / FULL_PRESSURE, time], starts)


def _is_svc2004(table: Floats) -> bool:
    button, rest = table[:, 3], table[:, 3:]
    steps = np.diff(table[:, 2])[button[1:] % 2 == 1]
    return bool(
        (rest >= 0).all()
        and (rest <= (MOST_BUTTON, *MOST_SVC_ANGLES, FULL_PRESSURE + 1)[: rest.shape[1]]).all()
        and button[0] % 2 == 0
        and 2 * len(steps) >= len(table)
        and np.median(steps) == 1000 * SVC_PERIOD
        and (button[1:] + button[:-1] == 0).mean() <= MOST_SVC_HOVER
    )


def _sigcomp2009(rows: Sequence[Row], name: str) -> Floats | None:
    """`x y pressure azimuth altitude`. A row at the origin means that the pen was out of range."""
    table = _whole_numbers(rows[1:], (5,), name)
    if table is None or not _is_sigcomp(table):
        return None
    if not (np.diff(table[:, 3:], axis=0) < 0).any(axis=0).all():  # angles sway, unlike a clock or a constant
        return None
    _require_count(rows, name)
    return _evenly_timed(table[table[:, :2].any(axis=1) | (table[:, 2] > 0)])


def _sigcomp2011(rows: Sequence[Row], name: str) -> Floats | None:
    """`x y pressure`, with no header. The tablet also follows the pen through the air."""
    table = _whole_numbers(rows, (3,), name)
    if table is None or not _is_sigcomp(table):
        return None
    up = table[:, 2] == 0
    return _evenly_timed(table) if (up[1:] & up[:-1] & np.diff(table[:, :2], axis=0).any(axis=1)).any() else None


def _is_sigcomp(table: Floats) -> bool:
    pressure = table[:, 2]
    return bool(
        np.ptp(table[:, :2], axis=0).max() >= LEAST_SIGCOMP_SIZE
        and LEAST_SIGCOMP_PRESSURE <= pressure.max() <= FULL_PRESSURE + 1
        and len(np.unique(pressure)) >= LEAST_SIGCOMP_LEVELS
        and is_pressure(pressure.clip(0))
        and not runs_onward(pressure)
        and not is_clock(table[:, 0])
    )


def _evenly_timed(table: Floats) -> Floats:
    pressure = (table[:, 2] / FULL_PRESSURE).clip(0, 1)
    return np.c_[table[:, :2], pressure, np.arange(len(table)) * SIGCOMP_PERIOD]


def _require_count(rows: Sequence[Row], name: str) -> None:
    """The first line ends in the number of rows under it."""
    count = int(rows[0][1][-1])
    if not count or count != len(rows) - 1:
        raise UnreadableFileError(
            name, f"the trace is damaged or cut short: it announces {count} samples and has {len(rows) - 1}"
        )


def _whole_numbers(rows: Sequence[Row], widths: Sequence[int], name: str) -> Floats | None:
    """The rows as an array, if they all have one of these widths and hold only whole numbers."""
    width = len(rows[0][1]) if rows else 0
    if width not in widths or any(len(fields) != width for _, fields in rows):
        return None
    fields = [field for _, row in rows for field in row]
    table = parse_numbers(fields, name, lambda index: f"line {rows[index // width][0]}").reshape(-1, width)
    return None if (table % 1).any() else table
