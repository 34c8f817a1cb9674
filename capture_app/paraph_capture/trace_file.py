"""The trace file: `# key: value` lines, then a row of x, y, pressure, date and time for each sample."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime, timedelta
from itertools import takewhile

FIRST_LINE = "# paraph-trace: 1"
COLUMNS = "x y pressure date time"
MAX_HEADER_BYTES = 4096


@dataclass(frozen=True, slots=True)
class Sample:
    """y points down. `time` is seconds since the first sample. Pressure 0 ends a stroke."""

    x: float
    y: float
    pressure: float
    time: float


@dataclass(frozen=True, repr=False)
class Recording:
    """`started` is the local time of the first sample."""

    samples: tuple[Sample, ...]
    started: datetime
    header: Mapping[str, str]


def encode(recording: Recording, **extra: str) -> bytes:
    """The file's bytes, with `extra` as further header lines."""
    header = {**recording.header, **extra}
    lines = [FIRST_LINE, *(f"# {key}: {' '.join(value.split())}" for key, value in header.items()), COLUMNS]
    for sample in recording.samples:
        moment = (recording.started + timedelta(seconds=sample.time)).isoformat(" ", "microseconds")
        lines.append(f"{sample.x:.3f} {sample.y:.3f} {sample.pressure:.4f} {moment}")
    return "\n".join([*lines, ""]).encode(errors="replace")


def read_header(data: bytes) -> dict[str, str]:
    """What a trace file says of itself. Empty for any other file."""
    first, *lines = data[:MAX_HEADER_BYTES].decode(errors="replace").split("\n")
    comments = takewhile(lambda line: line.startswith("# "), lines if first == FIRST_LINE else [])
    return {key: value for key, _, value in (line[2:].partition(": ") for line in comments)}


def decode(data: bytes) -> Recording:
    """Read back a file that `encode` wrote. Files from elsewhere are for the core's reader."""
    rows = [line.split(" ", 3) for line in data.decode().partition(f"\n{COLUMNS}\n")[2].splitlines()]
    if not rows:
        raise ValueError("no samples")
    started = datetime.fromisoformat(rows[0][-1])
    samples = (
        Sample(float(x), float(y), float(pressure), (datetime.fromisoformat(at) - started).total_seconds())
        for x, y, pressure, at in rows
    )
    return Recording(tuple(samples), started, read_header(data))
