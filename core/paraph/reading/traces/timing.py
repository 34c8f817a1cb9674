"""Time stamps as devices and spreadsheets spell them, turned into seconds."""

import re
from collections.abc import Sequence
from contextlib import suppress
from datetime import datetime, timedelta

import numpy as np
from numpy.typing import NDArray

from paraph.errors import UnreadableFileError
from paraph.reading.traces.samples import Place, sample_number
from paraph.signatures import Floats

HOUR, DAY = 3600, 86_400
SECONDS = {"s": 1.0, "ms": 1e-3, "us": 1e-6, "ns": 1e-9}
LONGEST_PERIOD = 0.3  # seconds between samples; a thousandth of it is still shorter than any pen's
CLOCK_JITTER = 0.05  # seconds that time may step back
MOST_BACKWARDS = 0.1  # of its whole span, in all its steps back together
LEAST_EVEN_TICKS = 0.8  # the share of a clock's steps that lie near its usual one
COARSEST_TICK = 0.09  # a spreadsheet keeps tenths of a second at best
LEAST_LIFT_SECONDS, LIFT_PERIODS = 0.022, 2.5  # where no row marks a lift, a gap longer than both does
EPOCH_SECONDS = (1e9, 1e10)  # from 2001 to 2286
REAL_YEARS = range(1971, 9000)  # 1970 stands for no date

# A stamp's text before the clock, hours, minutes, seconds, the fraction's mark and digits, and the text after it.
CLOCKS = [
    re.compile(rf"^(.*?){clock}(?!\d)(.*)$", re.MULTILINE | re.ASCII)
    for clock in (
        r"(?<!\d)(\d\d?):(\d\d?):(\d\d?)(?:([.,:])(\d{1,12}))?",
        r"(?<![\d.-])(\d\d?)[.-](\d\d)[.-](\d\d)([.,:-])(\d{1,12})",
        r"(?<=\dT)(\d\d)(\d\d)(\d\d)(?:([.,])(\d{1,12}))?",
        r"(?<![\d:])()(\d\d?):(\d\d)(?:([.,])(\d{1,12}))?(?!:)",
    )
]
ISO_DATE = re.compile(r"(\d{4})[-/.](\d\d?)[-/.](\d\d?)", re.ASCII)
HALF_DAY = re.compile(r"\b([ap])\.? ?m\b", re.IGNORECASE)


def has_clock(stamp: str) -> bool:
    return any(clock.match(stamp) for clock in CLOCKS)


def runs_onward(values: Floats) -> bool:
    """Whether these could be time stamps: they rise, and step back hardly at all."""
    steps = np.diff(values)
    return bool(-steps[steps < 0].sum() < MOST_BACKWARDS * steps.sum())


def is_clock(values: Floats) -> bool:
    """Whether these are no position. Some people never move the pen left, but nobody moves it as a clock ticks."""
    ticks = _ticks(values)
    return runs_onward(values) and bool((np.abs(ticks / np.median(ticks) - 1) <= 0.3).mean() > LEAST_EVEN_TICKS)


def read_clock(stamps: Sequence[str], name: str, place: Place) -> tuple[Floats, datetime | None]:
    """Each stamp's seconds, and the first one's moment if its date puts the year first and so is unambiguous.

    The clock alone tells the time, even across midnight, so any spelling of a date will do. Counting in half
    days makes 12-hour clocks right as well.
    """
    clock = next((clock for clock in CLOCKS if clock.match(stamps[0])), CLOCKS[0])
    found = clock.findall("\n".join(stamps))
    if len(found) != len(stamps):
        index = next(index for index, stamp in enumerate(stamps) if not clock.match(stamp))
        raise UnreadableFileError(name, f"{place(index)} has {stamps[index][:40]!r} where a time belongs")
    before, hours, minutes, whole, marks, digits, after = zip(*found, strict=True)
    _require_dates(before, after, name, place)
    minute_starts = {(h, m): HOUR * int(h or 0) + 60 * int(m) for h, m in set(zip(hours, minutes, strict=True))}
    seconds = np.array([minute_starts[minute] for minute in zip(hours, minutes, strict=True)], float)
    if ":" in marks and max(map(len, digits)) <= 3:  # a count of milliseconds, which may lack its zeros
        seconds += [int(second) + int(part or 0) / 1000 for second, part in zip(whole, digits, strict=True)]
    else:
        seconds += [float(f"{second}.{part}") for second, part in zip(whole, digits, strict=True)]
    started = _moment(before[0] + " " + after[0], float(seconds[0])) if hours[0] else None
    if np.ptp(seconds) > HOUR / 2:
        seconds = np.unwrap(seconds, period=DAY / 2 if hours[0] else HOUR)
    return seconds, started


def read_counter(
    stamps: Floats, name: str, place: Place = sample_number, unit: float | None = None
) -> tuple[Floats, datetime | None]:
    """Numeric stamps as seconds since the first, and that moment if they count from 1970. `unit` is in seconds."""
    unit = unit or time_unit(stamps, name)
    first = float(stamps[0]) * unit
    started = datetime.fromtimestamp(first) if EPOCH_SECONDS[0] < first < EPOCH_SECONDS[1] else None
    seconds = (stamps - stamps[0]) * unit
    midnights = np.abs(np.diff(seconds, prepend=0) + DAY) < HOUR  # where a count from midnight starts again
    return steady(seconds + DAY * midnights.cumsum(), name, place), started


def steady(seconds: Floats, name: str, place: Place) -> Floats:
    """The times without small steps back. Large ones are refused, and so are times too coarse to show speed."""
    onward = np.maximum.accumulate(seconds)
    if (back := np.flatnonzero(onward - seconds > CLOCK_JITTER)).size:
        raise UnreadableFileError(name, f"time runs backwards at {place(int(back[0]))}")
    ticks = _ticks(onward)
    if 2 * ticks.size < len(seconds) - 2 and ticks.min(initial=1) > COARSEST_TICK:
        kept = "whole seconds" if ticks.min(initial=1) > 0.9 else "tenths of a second"
        raise UnreadableFileError(
            name, f"the times are cut to {kept}, as a spreadsheet saves them, so the pen's speed is lost"
        )
    return onward


def after_gaps(seconds: Floats) -> NDArray[np.bool_]:
    """Which samples come so late that the pen must have been in the air. Uneven stamps widen the allowance."""
    ticks = np.sort(_ticks(seconds))
    usual = min(ticks[(ticks.size - 1) * 9 // 10], 4 * ticks[(ticks.size - 1) // 2]) if ticks.size else 0
    return np.diff(seconds, prepend=seconds[0]) > max(LEAST_LIFT_SECONDS, LIFT_PERIODS * usual)


def time_unit(stamps: Floats, name: str) -> float:
    """The seconds in these stamps' unit. Units lie a thousandfold apart, so only one suits a pen's sampling rate."""
    values, repeats = np.unique(stamps, return_counts=True)
    if len(values) < 2:
        return 1.0
    if (np.diff(stamps) == 1).all():
        raise UnreadableFileError(name, "the times only count the samples: if they are milliseconds, state that unit")
    period = float(np.median(np.diff(values) / repeats[:-1]))
    units = (DAY, *SECONDS.values())  # spreadsheets count in days
    return next((unit for unit in units if period * unit < LONGEST_PERIOD), units[-1])


def _ticks(seconds: Floats) -> Floats:
    steps = np.diff(seconds)
    return steps[steps > 0]


def _require_dates(before: Sequence[str], after: Sequence[str], name: str, place: Place) -> None:
    """What stands around the clock changes once at most and has a date's three numbers, or the columns are off."""
    around = list(zip(before, after, strict=True))
    for count, text in enumerate(dict.fromkeys(around)):
        if count > 1 or len(re.findall(r"\d+", text[0])) > 3:
            found = "…".join(text).strip("… ,")[:40]
            raise UnreadableFileError(
                name,
                f"{place(around.index(text))} has {found!r} where the first row's date belongs: "
                "name further columns in a header row, and quote decimal commas that stand between commas",
            )


def _moment(date: str, seconds: float) -> datetime | None:
    if half := HALF_DAY.search(date):
        seconds = seconds % (DAY / 2) + (DAY / 2 if half[1] in "pP" else 0)
    with suppress(ValueError, OverflowError):
        if (match := ISO_DATE.search(date)) and int(match[1]) in REAL_YEARS:
            day = datetime(int(match[1]), int(match[2]), int(match[3]))
            return day + timedelta(seconds=seconds)
    return None
