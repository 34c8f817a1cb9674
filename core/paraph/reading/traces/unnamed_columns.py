"""Which column of a table holds what, where no header says: by what the columns hold."""

from collections.abc import Sequence
from enum import Enum

import numpy as np

from paraph.errors import UnreadableFileError
from paraph.reading.traces.columns import Columns
from paraph.reading.traces.samples import parse_numbers
from paraph.reading.traces.table import NUMBER, Table
from paraph.reading.traces.table_trace import LEAST_TOUCHING, PEN_DOWN, PEN_UP
from paraph.reading.traces.timing import has_clock, is_clock, runs_onward
from paraph.signatures import Floats

MOST_BUTTON = 7  # the tip's bit and two more for the pen's side, or an event's code
LEAST_SMOOTHNESS = 0.3  # the correlation of a pressure with the next one
MOST_ASPECT = 50  # x and y share a unit, so a column with a much smaller range is neither
LEAST_COUNTING = 0.8  # the share of steps of 1 in a count, which may skip or start anew at a lift
CURE = "add a header row that names the columns, such as x, y, time, pressure"


class Content(Enum):
    NOTHING = "nothing"  # a constant, a remark or a count of the rows
    TIME = "time"
    STROKE = "stroke"
    TOUCH = "touch"
    LIFT = "lift"
    CURVE = "curve"  # a position, a pressure or an angle


WORDS = {Content.STROKE: "number of the stroke", Content.TOUCH: "button", Content.LIFT: "button"}
# Tablets of Wacom's kind are often saved so: x, y, time, button, azimuth, altitude, pressure.
WITH_ANGLES = [Content.CURVE, Content.CURVE, Content.TIME, Content.TOUCH, *[Content.CURVE] * 3]


def infer_columns(table: Table, name: str) -> Columns:
    """x and y are the first two curves, and a third is the pressure. A table that leaves a doubt is refused."""
    cells = _columns(table, name)
    numbers = {at: parse_numbers(column, name, table.place) for at, column in enumerate(cells) if _is_numeric(column)}
    contents: list[Content] = []
    for at, column in enumerate(cells):
        may_be_position = contents.count(Content.CURVE) < 2
        contents.append(_of_numbers(numbers[at], may_be_position) if at in numbers else _of_text(column))
    found = {content: [at for at, held in enumerate(contents) if held is content] for content in Content}
    curves = found.pop(Content.CURVE)
    del found[Content.NOTHING]

    def doubt(problem: str) -> UnreadableFileError:
        return UnreadableFileError(name, f"{problem}: {CURE}")

    ranges = [np.ptp(numbers[at]) for at in curves[:2]]
    if len(curves) < 2 or curves[1] - curves[0] > 1 or max(ranges) > MOST_ASPECT * min(ranges):
        raise doubt("it is unclear which columns are x and y")
    if len(curves) > 2 and not found[Content.TIME] and (np.diff(numbers[curves[0]]) >= 0).all():
        raise doubt(f"column {curves[0] + 1} could be the time or x")
    for content, places in found.items():
        if len(places) > 1:
            raise doubt(f"{_either(places)} could be the {WORDS.get(content, content.value)}")
    index = {"x": curves[0], "y": curves[1]} | {content.value: places[0] for content, places in found.items() if places}
    pressures = curves[2:]
    if contents == WITH_ANGLES and _swing(numbers[curves[-1]]) > max(_swing(numbers[at]) for at in curves[2:-1]):
        pressures = curves[-1:]
    if len(pressures) > 1:
        raise doubt(f"{_either(pressures)} could be the pressure")
    for at in pressures:
        if not is_pressure(numbers[at]):
            raise doubt(f"column {at + 1} is neither a time, a pressure nor a button")
        index["pressure"] = at
    return Columns(index, len(cells))


def is_pressure(values: Floats) -> bool:
    """Whether these change as smoothly as a hand presses. In the air, some tablets give a little less than 0."""
    felt = values[values > 0]
    if len(felt) < 2 or values.min() < -0.01 * values.max():
        return False
    return bool(np.mean(np.diff(felt) ** 2) <= 2 * (1 - LEAST_SMOOTHNESS) * felt.var())


def _columns(table: Table, name: str) -> list[Sequence[str]]:
    width = len(table.rows[len(table.rows) // 2])
    for at, row in enumerate(table.rows):
        if len(row) != width:
            raise UnreadableFileError(name, f"{table.place(at)} has {len(row)} values where {width} belong")
    return list(zip(*table.rows, strict=True))


def _is_numeric(cells: Sequence[str]) -> bool:
    """By most of a few cells, so that a damaged one is named later."""
    return sum(bool(NUMBER.fullmatch(cells[at])) for at in (0, len(cells) // 2, -1)) > 1


def _of_text(cells: Sequence[str]) -> Content:
    if has_clock(cells[len(cells) // 2]):
        return Content.TIME
    words = {cell.strip().lower() for cell in cells}
    is_switch = len(words) > 1 and any(PEN_DOWN.fullmatch(word) or PEN_UP.fullmatch(word) for word in words)
    return Content.TOUCH if is_switch else Content.NOTHING


def _of_numbers(values: Floats, may_be_position: bool) -> Content:
    steps, whole = np.diff(values), not (values % 1).any()
    if not steps.any():
        return Content.NOTHING
    if whole and values.min() >= 0 and values.max() <= MOST_BUTTON and (steps < 0).any():
        return Content.TOUCH if (values > 0).mean() > LEAST_TOUCHING else Content.LIFT
    if whole and values[0] == 0 and (values[1:] == 1).all():  # only the start of the one stroke is marked
        return Content.TOUCH
    if whole and (steps == 1).mean() > LEAST_COUNTING:
        return Content.NOTHING
    if values[0] in (0, 1) and np.isin(steps, (0, 1)).all():
        return Content.STROKE
    return Content.TIME if (is_clock if may_be_position else runs_onward)(values) else Content.CURVE


def _swing(values: Floats) -> float:
    """The range as a share of the largest value. Pressure falls off at a lift, but a hand keeps its angles."""
    return float(np.ptp(values) / np.abs(values).max())


def _either(places: Sequence[int]) -> str:
    return f"column {', '.join(str(at + 1) for at in places[:-1])} or {places[-1] + 1}"
