"""A signature as the pad recorded it, and its way into and out of a trace file."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime

from paraph_common import trace_file

# To a thousandth of a millimetre or of a pixel. Four decimals keep the lightest touch above 0.
PAD_FORMATS = trace_file.NumberFormats(position=".3f", pressure=".4f")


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


def encode_recording(recording: Recording, **extra: str) -> bytes:
    """The trace file, with `extra` as further header lines."""
    rows = ((sample.x, sample.y, sample.pressure, sample.time) for sample in recording.samples)
    return trace_file.encode({**recording.header, **extra}, rows, recording.started, PAD_FORMATS)


def decode_recording(data: bytes) -> Recording:
    """Read back a file that the tablet wrote. Files from elsewhere are for the core's reader."""
    table = data.decode().partition(f"\n{' '.join(trace_file.COLUMNS)}\n")[2]
    rows = [line.split(" ", 3) for line in table.splitlines()]
    if not rows:
        raise ValueError("no samples")
    started = datetime.fromisoformat(rows[0][-1])
    samples = (
        Sample(float(x), float(y), float(pressure), (datetime.fromisoformat(at) - started).total_seconds())
        for x, y, pressure, at in rows
    )
    return Recording(tuple(samples), started, trace_file.read_header(data))
