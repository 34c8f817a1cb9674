"""What all trace formats share: rows of x, y, pressure and time, checked, become a trace."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from datetime import datetime

import numpy as np
from numpy.typing import NDArray

from paraph.errors import UnreadableFileError
from paraph.reading.limits import MAX_SAMPLES
from paraph.signatures import Floats, Trace

Place = Callable[[int], str]  # from a sample's index to where the file has it, such as "line 12"

LARGEST_VALUE = 1e19  # above any coordinate or epoch time in nanoseconds, and safe to square
LONGEST_SIGNING = 86_400  # seconds
UNTIMED_PERIOD = 0.01  # stands in where a file has no timing
MILLIMETRES = {"mm": 1.0, "cm": 10.0, "m": 1000.0, "in": 25.4, "pt": 25.4 / 72, "pc": 25.4 / 6, "himetric": 0.01}
UNCALIBRATED_PRESSURE = 2  # Android's nominal 1 is often exceeded
FULL_SCALES = (100, *(2**bits - 1 for bits in range(8, 17)))
LIGHTEST_TOUCH = 1 / 1023
PLAIN_MARKS = str.maketrans(",\N{FULLWIDTH FULL STOP}−", "..-")

# Notes by which a file that Paraph writes keeps what its format cannot say.
UNTIMED, Y_UNKNOWN, NO_PRESSURE = ("time", "none"), ("y-axis", "unknown"), ("pressure", "none")


def sample_number(index: int) -> str:
    return f"sample {index + 1}"


def require_sample_count(count: int, name: str) -> None:
    if count > MAX_SAMPLES:
        raise UnreadableFileError(name, f"the trace has more than the limit of {MAX_SAMPLES:,} samples")


def parse_numbers(values: Sequence[object], name: str, place: Place = sample_number) -> Floats:
    """One column of finite numbers. As text, they may have a decimal comma."""
    with suppress(ValueError, TypeError):
        column = np.fromiter(map(float, values), np.float64, len(values))  # type: ignore[arg-type]
        if (np.abs(column) < LARGEST_VALUE).all():
            return column
    return np.array([_number(value, name, place, index) for index, value in enumerate(values)])


def unit_pressure(pressure: Floats, name: str, place: Place = sample_number, full: float = 0) -> Floats:
    """Pressure from 0 to 1. `full` is the device's full scale, if the file states it; else the usual one is taken."""
    down, most = pressure[pressure > 0], float(pressure.max())
    if not down.size and not np.ptp(pressure):
        return np.ones_like(pressure)  # the device senses none
    if full <= 0 and most > UNCALIBRATED_PRESSURE and np.median(down) > 1:
        full = next((scale for scale in FULL_SCALES if most <= scale + 1), most)
    elif full <= 0:
        require_pressure(pressure, UNCALIBRATED_PRESSURE, name, place)
        full = 1
    return (pressure / max(full, most)).clip(0, 1)


def require_pressure(pressure: Floats, most: float, name: str, place: Place) -> None:
    if (wrong := np.flatnonzero((pressure < 0) | (pressure > most))).size:
        raise UnreadableFileError(name, f"{place(int(wrong[0]))} has a pressure outside 0 to 1")


def keep_down(pressure: Floats) -> Floats:
    """The pressure of samples that are known to touch. A 0 among them is a touch too light to measure."""
    felt = pressure[pressure > 0]
    lightest = min(felt.min(), LIGHTEST_TOUCH) if felt.size and np.ptp(felt) else felt.max(initial=0) or 1
    return np.where(pressure > 0, pressure, lightest)


def lift_pen(samples: Floats, before: NDArray[np.bool_]) -> Floats:
    """Rows of x, y, pressure and time, with a pen-up row put before each marked row and at the end."""
    last = np.flatnonzero(np.append(before[1:], True) & (samples[:, 2] > 0))
    return np.insert(samples, last + 1, samples[last] * [1, 1, 0, 1], axis=0)


def stroke_starts(lengths: Sequence[int]) -> NDArray[np.bool_]:
    """Which rows begin a stroke, when strokes of these lengths follow one another."""
    return np.isin(np.arange(sum(lengths)), np.cumsum([0, *lengths]))


def even_time(count: int, period: float = UNTIMED_PERIOD) -> Floats:
    return np.arange(count) * period


def make_trace(
    samples: Floats,
    name: str,
    metadata: Mapping[str, str],
    *,
    timed: bool = True,
    y_known: bool = True,
    started: datetime | None = None,
) -> Trace:
    """A trace from rows of x, y (down), pressure and seconds."""
    if not (np.abs(samples) < LARGEST_VALUE).all():
        raise UnreadableFileError(name, "the trace has values that no pen gives")
    if samples[-1, 3] - samples[0, 3] > LONGEST_SIGNING:
        raise UnreadableFileError(name, "the times span more than a day, so this is not one signing")
    down = samples[:, 2] > 0
    pressure = samples[:, 2] if down.any() and np.ptp(samples[down, 2]) else down.astype(float)
    timed, y_known = timed and UNTIMED not in metadata.items(), y_known and Y_UNKNOWN not in metadata.items()
    notes = dict(note for note in metadata.items() if note not in (UNTIMED, Y_UNKNOWN))
    time = (samples[:, 3] - samples[0, 3]).round(6)  # to the microsecond, so that every format gives the same floats
    return Trace(samples[:, :2], time, pressure, name, notes, timed, y_known, started if timed else None)


def closed_samples(trace: Trace) -> Floats:
    """A trace as rows of x, y, pressure and seconds, whose last stroke ends as the others do."""
    return lift_pen(np.c_[trace.xy, trace.pressure, trace.time], np.zeros(len(trace.time), bool))


def notes_on(trace: Trace) -> dict[str, str]:
    """The metadata to write with a trace, from which `make_trace` restores it."""
    lacks = {NO_PRESSURE: trace.has_pressure, UNTIMED: trace.timed, Y_UNKNOWN: trace.y_known}
    return {**trace.metadata, **dict(note for note, has in lacks.items() if not has)}


def _number(value: object, name: str, place: Place, index: int) -> float:
    text = "" if value is None else str(value).strip()
    with suppress(ValueError):
        if abs(number := float(text.translate(PLAIN_MARKS))) < LARGEST_VALUE:
            return number
    found = repr(text[:20]) if text else "nothing"
    raise UnreadableFileError(name, f"{place(index)} has {found} where a number belongs")
