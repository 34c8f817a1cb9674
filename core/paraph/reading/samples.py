"""What all trace formats share: rows of numbers, checked, become a trace."""

import math
from collections.abc import Mapping, Sequence

import numpy as np
from numpy.typing import NDArray

from paraph.errors import UnreadableFileError
from paraph.reading.limits import MAX_SAMPLES
from paraph.signatures import Floats, Trace

Row = tuple[int, Sequence[str]]  # a line's number and its fields

LARGEST_VALUE = 1e15  # above any coordinate or epoch time, and safe to square


def parse_numbers(rows: Sequence[Row], width: int, name: str) -> Floats:
    """The rows as a (rows, width) array of finite numbers."""
    if len(rows) > MAX_SAMPLES:
        raise UnreadableFileError(name, f"the trace has more than the limit of {MAX_SAMPLES:,} samples")
    table = np.empty((len(rows), width))
    for index, (line, fields) in enumerate(rows):
        if len(fields) != width:
            raise UnreadableFileError(name, f"line {line} has {len(fields)} values where {width} belong")
        table[index] = [_number(field, line, name) for field in fields]
    return table


def lift_pen(samples: Floats, before: NDArray[np.bool_]) -> Floats:
    """Rows of x, y, pressure and time, with a pen-up row put before each marked row and at the end."""
    last = np.flatnonzero(np.append(before[1:], True) & (samples[:, 2] > 0))
    return np.insert(samples, last + 1, samples[last] * [1, 1, 0, 1], axis=0)


def make_trace(samples: Floats, name: str, metadata: Mapping[str, str]) -> Trace:
    """A trace from rows of x, y (down), pressure and seconds."""
    return Trace(samples[:, :2], samples[:, 3] - samples[0, 3], samples[:, 2], name, metadata)


def _number(field: str, line: int, name: str) -> float:
    try:
        value = float(field)
    except ValueError:
        value = math.nan
    if not abs(value) < LARGEST_VALUE:
        raise UnreadableFileError(name, f"line {line} has {field[:20]!r} where a number belongs")
    return value
