"""The trace formats side by side: which one a file's content is, and which one an extension asks for."""

import re
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from paraph.errors import UnreadableFileError
from paraph.reading.limits import MAX_LINE_LENGTH
from paraph.reading.other_files import NO_SIGNATURE, SAVE_AS_CSV, UTF_16, binary_problem
from paraph.reading.traces.iso_record import encode_iso_record, find_iso_record, parse_iso_record
from paraph.reading.traces.research import parse_research_trace
from paraph.reading.traces.samples import require_sample_count
from paraph.reading.traces.signature_pad import encode_signature_pad, parse_signature_pad
from paraph.reading.traces.trace_file import (
    encode_csv,
    encode_five_columns,
    encode_trace_file,
    parse_shape,
    parse_trace_file,
)
from paraph.signatures import Trace

# XML and JSON start so, after any byte-order mark, or a code fence or comment that their parsers will then name.
# A title such as [Signature] is neither.
LEAD = rb"[\xef\xbb\xbf\xfe\xff\0\s]{0,256}+(?:(?:```|//)[^\r\n]{0,256}+\s++)?"
XML_START = re.compile(LEAD + rb"<")
JSON_START = re.compile(LEAD + rb"(\{|\[[\0\s]*+([\[\]{]|$))")
LINES_PER_SAMPLE = 2  # some programs leave an empty line after each row


def decode_trace(data: bytes, name: str) -> Trace:
    """The trace in these bytes. If they are of no trace format, the error says what they are instead."""
    if (start := find_iso_record(data)) is not None:
        return parse_iso_record(data[start:], name)
    try:
        return _decode_text(data, name)
    except UnreadableFileError as error:
        if problem := binary_problem(data):
            raise UnreadableFileError(name, problem) from error
        raise


def decode_shape(data: bytes, name: str) -> Trace | None:
    """A table's x and y, without timing. A vault may hold tables whose other columns would be refused today."""
    return parse_shape(_lines(data, name), name)


def _decode_text(data: bytes, name: str) -> Trace:
    if XML_START.match(data):
        from paraph.reading.traces.inkml import parse_inkml

        return parse_inkml(data, name)
    if JSON_START.match(data):
        return parse_signature_pad(data, name)
    if UTF_16.match(data):
        raise UnreadableFileError(name, f'a table must be UTF-8, so {SAVE_AS_CSV} and not as "Unicode text" (UTF-16)')
    lines = _lines(data, name)
    if trace := parse_research_trace(lines, name) or parse_trace_file(lines, name):
        return trace
    raise UnreadableFileError(name, NO_SIGNATURE)


def _lines(data: bytes, name: str) -> list[str]:
    text = data.decode("utf-8-sig", errors="replace").replace("\r\n", "\n").replace("\r", "\n")
    require_sample_count(text.count("\n") // LINES_PER_SAMPLE - 100, name)
    lines = text.split("\n")
    if max(map(len, lines)) > MAX_LINE_LENGTH:
        raise UnreadableFileError(
            name, f"this is no image, and no trace either: a line passes the limit of {MAX_LINE_LENGTH:,} characters"
        )
    return lines


def _encode_inkml(trace: Trace) -> bytes:
    from paraph.reading.traces.inkml import encode_inkml

    return encode_inkml(trace)


@dataclass(frozen=True)
class TraceWriter:
    title: str
    encode: Callable[[Trace], bytes]


WRITERS = {
    ".txt": TraceWriter("Paraph's trace file", encode_trace_file),
    ".tsv": TraceWriter("the five-column table", encode_five_columns),
    ".csv": TraceWriter("CSV", encode_csv),
    ".json": TraceWriter("signature_pad JSON", encode_signature_pad),
    **dict.fromkeys((".inkml", ".xml"), TraceWriter("InkML", _encode_inkml)),
    **dict.fromkeys((".iso", ".sdi", ".sign"), TraceWriter("ISO/IEC 19794-7", encode_iso_record)),
}


def losses(original: Trace, copy: Trace) -> list[str]:
    """What a trace had that its copy, written and read back, has not."""
    notes = [key for key in original.metadata if key not in copy.metadata and key != "pressure"]
    lost = {
        "the pen's path in the air": _hovers(original) and not _hovers(copy),
        "the exact ends of the strokes": len(copy.strokes) != len(original.strokes),
        "the date of signing": original.started and not copy.started,
        "which way y points": original.y_known and not copy.y_known,
        "the doubt about which way y points": copy.y_known and not original.y_known,
        f"the notes on {', '.join(notes)}": notes,
    }
    before, after = (np.c_[trace.xy, trace.pressure, trace.time][trace.pressure > 0] for trace in (original, copy))
    same = before.shape == after.shape and np.allclose(before[:, :3], after[:, :3], rtol=1e-6, atol=1e-5)
    lost["the values' origin and last digits"] = not same
    return [what for what, is_lost in lost.items() if is_lost]


def _hovers(trace: Trace) -> bool:
    """Whether the pen moves while up, beyond the row that ends a stroke."""
    up = trace.pressure == 0
    return bool((up[1:] & up[:-1] & np.diff(trace.xy, axis=0).any(axis=1)).any())
