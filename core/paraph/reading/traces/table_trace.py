"""From a table's rows to samples. It serves Paraph's trace file, the bare five columns and CSV with named columns."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from paraph.errors import UnreadableFileError
from paraph.reading.traces.columns import BARE_FIVE, Columns
from paraph.reading.traces.samples import PLAIN_MARKS, even_time, lift_pen, parse_numbers, unit_pressure
from paraph.reading.traces.table import NUMBER, Table
from paraph.reading.traces.timing import SECONDS, after_gaps, has_clock, read_clock, read_counter, steady
from paraph.signatures import Floats

PEN_DOWN = re.compile(r".*(down|start|begin)|true|yes|on|contact|touch")
PEN_UP = re.compile(r".*(up|end|cancel|hover.*)|false|no|off|air")
LEAST_TOUCHING = 0.2  # of the rows; a button that is pressed less often is on the pen's side


@dataclass(frozen=True)
class Timing:
    seconds: Floats
    started: datetime | None


class TableReader:
    """Reads a table's columns by role.

    A date or a time may hold the separator (`Jan 2, 2027`, `9:30:01 AM`), so cells beyond the header's belong to
    them, and the columns to their right are counted from the row's end.
    """

    def __init__(self, table: Table, columns: Columns, name: str) -> None:
        self.table, self.columns, self.name, self.index = table, columns, name, columns.index
        stamp = sorted(self.index[role] for role in ("date", "time") if role in self.index)
        if len(stamp) == 2 and stamp[1] - stamp[0] > 1:
            stamp = [self.index["time"]]
        self.first, self.last = (stamp[0], stamp[-1]) if stamp else (columns.width,) * 2
        self.rows = [row if len(row) == columns.width else self._fit(at) for at, row in enumerate(table.rows)]

    def cells(self, role: str) -> list[str]:
        column = self.index[role]
        return [row[column] for row in self.rows]

    def has(self, role: str) -> bool:
        return role in self.index and any(row[self.index[role]].strip() for row in self.rows)

    def numbers(self, role: str) -> Floats:
        column = parse_numbers(self.cells(role), self.name, self.table.place)
        # 998, 999, then "1,002": whole numbers up to a thousand, among fractions that are all small.
        broken = np.abs(column[column % 1 != 0])
        if broken.size and 1 <= broken.min() <= broken.max() < 100 and np.abs(column).max() >= 500:
            at = int(np.argmax(column % 1 != 0))
            raise UnreadableFileError(
                self.name,
                f"{self.table.place(at)} has {self.cells(role)[at].strip()!r}, which seems to group thousands: "
                "save the numbers without that mark",
            )
        return column

    def timing(self) -> Timing | None:
        """None if the table has no times."""
        place = self.table.place
        joint = "," if self.table.separator == "," else " "
        stamps = [joint.join(row[self.first : self.last + 1]) for row in self.rows]
        if has_clock(stamps[0]) or has_clock(stamps[len(stamps) // 2]):
            seconds, started = read_clock(stamps, self.name, place)
            return Timing(steady(seconds, self.name, place), started)
        role = "date" if self.columns is BARE_FIVE and not self.has("time") else "time"
        if not self.has(role) or not np.ptp(counter := self.numbers(role)):
            return None
        return Timing(*read_counter(counter, self.name, place, SECONDS.get(self.columns.units.get(role, ""))))

    def samples(self, timing: Timing | None) -> Floats:
        """Rows of x, y, pressure and seconds, with every lift marked, however the table shows it."""
        count = len(self.rows)
        pressure = self.numbers("pressure") if self.has("pressure") else np.ones(count)
        xy, touching = np.c_[self.numbers("x"), self.numbers("y")], self._touching()
        marks_starts = _marks_starts(~touching, xy)
        pressure = unit_pressure(pressure, self.name, self.table.place) * (touching | marks_starts)
        samples = np.c_[xy, pressure, timing.seconds if timing else even_time(count)]
        if self.has("stroke"):
            return lift_pen(samples, np.array([True, *(a != b for a, b in pairwise(self.cells("stroke")))]))
        if marks_starts:
            return lift_pen(samples, ~touching)
        if not np.trim_zeros(pressure).all():
            return samples
        if timing:
            return lift_pen(samples, after_gaps(timing.seconds))
        after_blank = np.diff(self.table.lines, prepend=0) > 1
        return lift_pen(samples, after_blank & (after_blank.mean() < 0.5))

    def _fit(self, at: int) -> list[str]:
        """A row with one cell for each column."""
        row, width = list(self.table.rows[at]), self.columns.width
        while len(row) > width and not row[-1].strip():
            row.pop()
        if len(row) <= width:
            return row + [""] * (width - len(row))
        if self.first == width:
            raise UnreadableFileError(self.name, f"{self.table.place(at)} has {len(row)} values where {width} belong")
        end = self.last + 1 + len(row) - width
        return [*row[: self.last], self.table.separator.join(row[self.last : end]), *row[end:]]

    def _touching(self) -> NDArray[np.bool_]:
        for role in ("touch", "lift"):
            if self.has(role) and (touching := _switch(self.cells(role)) == (role == "touch")).mean() > LEAST_TOUCHING:
                return touching
        return np.ones(len(self.rows), bool)


def _marks_starts(off: NDArray[np.bool_], xy: Floats) -> bool:
    """Whether a button is off for the first sample of each stroke, as many phones write it, and not in the air."""
    steps = np.hypot(*np.diff(xy, axis=0).T)
    is_alone = 4 * (off[1:] & off[:-1]).sum() < off.sum()
    return bool(off[0] and is_alone and steps[off[1:]].sum() >= steps[1:][off[1:-1]].sum())


def _switch(cells: Sequence[str]) -> NDArray[np.bool_]:
    """A column of 0 and 1, of true and false, or of events, among which `move` leaves the pen as it was."""
    states, state = [], True
    for cell in (cell.strip().lower() for cell in cells):
        if NUMBER.fullmatch(cell):
            state = float(cell.translate(PLAIN_MARKS)) != 0
        elif PEN_DOWN.fullmatch(cell) or PEN_UP.fullmatch(cell):
            state = bool(PEN_DOWN.fullmatch(cell))
        states.append(state)
    return np.array(states)
