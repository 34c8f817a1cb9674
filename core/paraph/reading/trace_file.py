"""Paraph's trace file: `# key: value` lines, then rows of x, y, pressure, date and time."""

import re
from collections.abc import Sequence
from datetime import datetime, timedelta

import numpy as np

from paraph.errors import UnreadableFileError
from paraph.reading.samples import Row, lift_pen, make_trace, parse_numbers
from paraph.signatures import Floats, Trace

VERSION_KEY, VERSION = "paraph-trace", "1"
COLUMNS = ["x", "y", "pressure", "date", "time"]
CLOCK = re.compile(r"(\d\d?):(\d\d):(\d\d(?:\.\d+)?)", re.ASCII)
DAY = 86_400
LIFT_SECONDS, LIFT_PERIODS = 0.05, 4  # where no row marks a lift, a gap longer than both does
CLOCK_JITTER = 0.05  # seconds that time may step back


def parse_trace_file(lines: Sequence[str], name: str) -> Trace | None:
    """The trace in these lines, or None if they are not of this format."""
    metadata: dict[str, str] = {}
    rows: list[Row] = []
    for number, line in enumerate(map(str.strip, lines), 1):
        if line.startswith("#"):
            key, colon, value = line[1:].partition(":")
            if colon:
                metadata[key.strip()] = value.strip()
        elif (fields := _split(line)) and [field.lower() for field in fields] != COLUMNS:
            rows.append((number, fields))
    version = metadata.pop(VERSION_KEY, None)
    if version is None and not (rows and CLOCK.fullmatch(rows[0][1][-1])):
        return None
    if version not in (None, VERSION):
        raise UnreadableFileError(name, f"the trace is of version {version!r}, which needs a newer Paraph")
    if not rows:
        raise UnreadableFileError(name, "the trace has no samples")

    time = _seconds(rows, name)
    samples = np.c_[parse_numbers([(line, fields[:-2]) for line, fields in rows], 3, name), time]
    pressure = samples[:, 2]
    if (wrong := np.flatnonzero((pressure < 0) | (pressure > 1))).size:
        raise UnreadableFileError(name, f"line {rows[wrong[0]][0]} has a pressure outside 0 to 1")
    if version and pressure[-1] > 0:
        raise UnreadableFileError(name, "the trace is cut short: its last stroke never ends")
    if len(rows) > 1 and pressure[:-1].all() and not version:
        steps = np.diff(time, prepend=time[0])
        samples = lift_pen(samples, steps > max(LIFT_SECONDS, LIFT_PERIODS * float(np.median(steps))))
    return make_trace(samples, name, metadata)


def encode_trace_file(trace: Trace, start: datetime) -> bytes:
    """The file for a trace whose first sample was taken at `start`."""
    metadata = {VERSION_KEY: VERSION, **trace.metadata, **({} if trace.has_pressure else {"pressure": "none"})}
    lines = [" ".join(f"# {key}: {value}".split()) for key, value in metadata.items()]
    lines.append(" ".join(COLUMNS))
    samples = lift_pen(np.c_[trace.xy, trace.pressure, trace.time], np.zeros(len(trace.time), bool))
    for x, y, pressure, seconds in samples.tolist():
        moment = start + timedelta(seconds=seconds)
        lines.append(f"{x:.9g} {y:.9g} {pressure:.6g} {moment:%Y-%m-%d %H:%M:%S.%f}")
    return "\n".join([*lines, ""]).encode()


def _split(line: str) -> list[str]:
    """Commas separate fields unless something else already does; then they are decimal marks."""
    fields = line.replace(";", " ").split()
    if len(fields) >= len(COLUMNS):
        return [field.strip(",").replace(",", ".") for field in fields]
    return line.replace(",", " ").replace(";", " ").split()


def _seconds(rows: Sequence[Row], name: str) -> Floats:
    """Each row's time. The clock alone tells it, even across midnight, so any spelling of a date will do."""
    clock = []
    for line, fields in rows:
        if len(fields) != len(COLUMNS) or not (match := CLOCK.fullmatch(fields[-1])):
            raise UnreadableFileError(name, f"line {line} is not a row of x, y, pressure, date and time")
        clock.append(3600 * int(match[1]) + 60 * int(match[2]) + float(match[3]))
    seconds = np.unwrap(clock, period=DAY)
    if (back := np.flatnonzero(np.diff(seconds) < -CLOCK_JITTER)).size:
        raise UnreadableFileError(name, f"time runs backwards at line {rows[back[0] + 1][0]}")
    if not any("." in fields[-1] for _, fields in rows):
        raise UnreadableFileError(name, "the times have no fractions of a second, so the pen's speed is lost")
    return np.maximum.accumulate(seconds)
