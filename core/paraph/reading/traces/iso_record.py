"""The full format of ISO/IEC 19794-7:2007, as public code and real records show it. No conformance is claimed."""

import io
import math
import re
import struct
from dataclasses import dataclass

import numpy as np

from paraph.errors import UnreadableFileError
from paraph.reading.traces.samples import (
    closed_samples,
    even_time,
    keep_down,
    make_trace,
    require_sample_count,
    unit_pressure,
)
from paraph.reading.traces.timing import read_counter
from paraph.signatures import Floats, Trace

MAGIC, VERSION = b"SDI\0", b" 10\0"
START = re.compile(MAGIC + rb"[ \d]\d\d\0")
WRAPPER_BYTES = 512  # a record may follow the header of a container
CHANNELS = ("X", "Y", "Z", "VX", "VY", "AX", "AY", "T", "DT", "F", "S", "TX", "TY", "Az", "El", "R")
SCALE, LEAST, MOST, MEAN, DEVIATION, CONSTANT = 0x80, 0x40, 0x20, 0x10, 0x08, 0x04  # a channel's preamble
ZERO, LARGEST = 32_768, 65_535  # x and y are stored with that offset
SIGNATURE_MM = (5, 300)  # a size outside these shows a scale that is not in units a metre
UNITS_PER_METRE = 64_000


@dataclass(frozen=True)
class RecordChannel:
    """`scale` is stored units a metre or a second, and `most` is the device's full scale. Both are 0 if unstated."""

    scale: float
    most: float
    constant: bool


def find_iso_record(data: bytes) -> int | None:
    """Where in these bytes a record starts."""
    match = START.search(data, 0, WRAPPER_BYTES)
    return match.start() if match else None


def parse_iso_record(record: bytes, name: str) -> Trace:
    """The standard's y points up and is turned, but real records often have the screen's, so it counts as unknown."""
    if not record.startswith(MAGIC + VERSION):
        raise UnreadableFileError(name, "the record is of another edition of ISO/IEC 19794-7 than that of 2007")
    try:
        channels, values = _unpack(io.BytesIO(record[len(MAGIC + VERSION) :]), name)
    except struct.error as error:
        raise UnreadableFileError(name, "the ISO/IEC 19794-7 record is cut short") from error
    count = len(values["X"])
    xy, metadata = np.c_[values["X"] - ZERO, ZERO - values["Y"]], {}
    if channels["X"].scale and channels["Y"].scale:
        xy *= [1000 / channels["X"].scale, 1000 / channels["Y"].scale]
        metadata = {"unit": "mm"} if SIGNATURE_MM[0] <= np.ptp(xy, axis=0).max() <= SIGNATURE_MM[1] else {}
    pressure = unit_pressure(values["F"], name, full=channels["F"].most) if "F" in values else np.ones(count)
    if "S" in values and values["S"].any():
        pressure = keep_down(pressure) * (values["S"] > 0)
    seconds = _seconds(channels, values, name)
    samples = np.c_[xy, pressure, even_time(count) if seconds is None else seconds]
    return make_trace(samples, name, metadata, timed=seconds is not None, y_known=False)


def encode_iso_record(trace: Trace) -> bytes:
    """The channels X, Y, T and F, each as finely as 16 bits allow."""
    if not trace.timed:
        raise UnreadableFileError(trace.name, "the trace has no timing, which ISO/IEC 19794-7 needs")
    samples = closed_samples(trace)
    xy = (samples[:, :2] - np.round((samples[:, :2].min(axis=0) + samples[:, :2].max(axis=0)) / 2)) * [1, -1]
    reach = max(float(np.abs(xy).max()), 1)
    if trace.metadata.get("unit") == "mm" and reach * UNITS_PER_METRE / 1000 < ZERO - 1:
        xy, position = xy * UNITS_PER_METRE / 1000, struct.pack(">BH", SCALE, _pack_scale(UNITS_PER_METRE))
    else:
        xy, position = xy * 2.0 ** math.floor(math.log2((ZERO - 1) / reach)), b"\0"
    rate = 1000 * 2.0 ** min(math.floor(math.log2(LARGEST / 1000 / max(samples[-1, 3], 1))), 4)
    if rate < 1:
        raise UnreadableFileError(trace.name, "the trace lasts too long for ISO/IEC 19794-7")
    force = np.where(samples[:, 2] > 0, np.maximum(samples[:, 2] * LARGEST, 1), 0)
    mask = sum(0x8000 >> CHANNELS.index(channel) for channel in ("X", "Y", "T", "F"))
    descriptions = 2 * position + struct.pack(">BHBHH", SCALE, _pack_scale(rate), LEAST | MOST, 0, LARGEST)
    body = np.rint(np.c_[xy + ZERO, samples[:, 3] * rate, force]).astype(">u2").tobytes()
    return MAGIC + VERSION + mask.to_bytes(2) + descriptions + b"\0\0" + len(samples).to_bytes(3) + body


def _unpack(stream: io.BytesIO, name: str) -> tuple[dict[str, RecordChannel], dict[str, Floats]]:
    def take(code: str) -> int:
        return struct.unpack(f">{code}", stream.read(struct.calcsize(code)))[0]

    mask, channels = take("H"), {}
    for channel in (channel for bit, channel in enumerate(CHANNELS) if mask & 0x8000 >> bit):
        preamble = take("B")
        stated = {flag: take("H") for flag in (SCALE, LEAST, MOST, MEAN, DEVIATION) if preamble & flag}
        scale = _unpack_scale(stated[SCALE]) if SCALE in stated else 0
        channels[channel] = RecordChannel(scale, stated.get(MOST, 0), bool(preamble & CONSTANT))
    extended, count = take("H") & 0xFF, take("B") << 16 | take("H")
    require_sample_count(count, name)
    stored = [key for key, channel in channels.items() if not channel.constant]
    if not count or not {"X", "Y"} <= set(stored):
        raise UnreadableFileError(name, "the trace has no samples of x and y")
    body = stream.read()
    wide_switch = not extended and len(body) == 2 * len(stored) * count  # some writers give S two bytes
    layout = np.dtype([(key, "u1" if key == "S" and not wide_switch else ">u2") for key in stored])
    if len(body) < count * layout.itemsize:
        raise struct.error
    table = np.frombuffer(body, layout, count)
    return channels, {key: table[key].astype(float) for key in stored}


def _seconds(channels: dict[str, RecordChannel], values: dict[str, Floats], name: str) -> Floats | None:
    for key in ("T", "DT"):
        if key in values and np.ptp(stamps := values[key].cumsum() if key == "DT" else values[key]):
            scale = channels[key].scale
            return read_counter(stamps, name, unit=1 / scale if scale > 1 else None)[0]
    if "DT" in channels and channels["DT"].constant and channels["DT"].scale > 1:
        return even_time(len(values["X"]), 1 / channels["DT"].scale)
    return None


def _unpack_scale(packed: int) -> float:
    """Five bits of exponent and eleven of fraction."""
    return (1 + (packed & 0x7FF) / 2048) * 2.0 ** ((packed >> 11) - 16)


def _pack_scale(scale: float) -> int:
    fraction, exponent = math.frexp(scale)
    return (exponent + 15) << 11 | round((2 * fraction - 1) * 2048)
