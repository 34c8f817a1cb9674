"""The JSON of the signature_pad library's `toData()`: strokes of points with x, y (down), time and pressure."""

import json
from typing import Any

import numpy as np

from paraph.errors import UnreadableFileError
from paraph.reading.limits import MAX_JSON_VALUES, MAX_NESTING
from paraph.reading.traces.samples import (
    even_time,
    keep_down,
    lift_pen,
    make_trace,
    parse_numbers,
    require_sample_count,
    stroke_starts,
    unit_pressure,
)
from paraph.reading.traces.timing import read_counter
from paraph.signatures import Floats, Trace

ERASER = "destination-out"
PEN = {  # the library's defaults
    "penColor": "black",
    "dotSize": 0,
    "minWidth": 0.5,
    "maxWidth": 2.5,
    "velocityFilterWeight": 0.7,
    "compositeOperation": "source-over",
}


def parse_signature_pad(data: bytes, name: str) -> Trace:
    strokes = _strokes(_load(data, name), name)
    points = [point for stroke in strokes for point in stroke]
    require_sample_count(len(points), name)

    def column(key: str, default: float | None = None) -> Floats:
        return parse_numbers([point.get(key, default) for point in points], name)

    stamps = column("time") if any("time" in point for point in points) else np.zeros(len(points))
    timed = bool(np.ptp(stamps))
    seconds, started = read_counter(stamps, name, unit=1e-3) if timed else (even_time(len(points)), None)
    pressure = keep_down(unit_pressure(parse_numbers([point.get("pressure") or 0 for point in points], name), name))
    samples = lift_pen(np.c_[column("x"), column("y"), pressure, seconds], stroke_starts(list(map(len, strokes))))
    return make_trace(samples, name, {}, timed=timed, started=started)


def encode_signature_pad(trace: Trace) -> bytes:
    """A trace without timing gets the time 0 throughout, which the library draws and Paraph reads as none."""
    start = trace.started.timestamp() if trace.started else 0
    milliseconds = (1000 * (start + trace.time)).round(3) * trace.timed
    rows = np.c_[milliseconds, trace.xy, trace.pressure].tolist()
    points = [dict(zip(("time", "x", "y", "pressure"), row, strict=True)) for row in rows]
    return json.dumps([{**PEN, "points": points[stroke]} for stroke in trace.strokes], separators=(",", ":")).encode()


def _load(data: bytes, name: str) -> Any:
    too_deep = f"the JSON is nested deeper than the limit of {MAX_NESTING}"
    if sum(map(data.count, (b",", b"[", b"{"))) > MAX_JSON_VALUES:
        raise UnreadableFileError(name, f"the JSON has more than the limit of {MAX_JSON_VALUES:,} values")
    try:
        document = json.loads(data, parse_int=float)
    except RecursionError:
        raise UnreadableFileError(name, too_deep) from None
    except json.JSONDecodeError as error:
        found = error.doc[max(error.pos - 10, 0) : error.pos + 10]
        raise UnreadableFileError(
            name, f"the JSON is damaged or cut short at line {error.lineno}, near {found!r}"
        ) from error
    except ValueError as error:
        raise UnreadableFileError(name, "the JSON is not in UTF-8") from error
    level = [document]
    for _ in range(MAX_NESTING):
        inside = (item for node in level for item in (node.values() if isinstance(node, dict) else node))
        level = [item for item in inside if isinstance(item, dict | list)]
    if level:
        raise UnreadableFileError(name, too_deep)
    return document


def _strokes(document: Any, name: str) -> list[list[dict[str, Any]]]:
    """Version 2 of the library gives bare lists of points; forms often put the whole under one key of theirs."""
    if isinstance(document, dict):
        lists = [value for value in document.values() if isinstance(value, list)]
        document = [document] if "points" in document or len(lists) != 1 else lists[0]
    strokes = [group.get("points") if isinstance(group, dict) else group for group in document]
    if not all(isinstance(stroke, list) and all(isinstance(point, dict) for point in stroke) for stroke in strokes):
        raise UnreadableFileError(name, "the JSON is not signature_pad's list of strokes, each with its points")
    if any(isinstance(group, dict) and group.get("compositeOperation") == ERASER for group in document):
        raise UnreadableFileError(name, "part of the drawing was rubbed out, so it is not one signing")
    if not any(strokes):
        raise UnreadableFileError(name, "the trace has no samples")
    return [stroke for stroke in strokes if stroke]
