"""Traces as text tables. Paraph's own has `# key: value` lines, then rows of x, y, pressure, date and time."""

from collections.abc import Sequence
from datetime import datetime

import numpy as np

from paraph.errors import UnreadableFileError
from paraph.reading.traces.columns import BARE_FIVE, Columns
from paraph.reading.traces.samples import MILLIMETRES, closed_samples, make_trace, notes_on, require_pressure
from paraph.reading.traces.table import find_table, read_comments
from paraph.reading.traces.table_trace import TableReader, Timing
from paraph.reading.traces.unnamed_columns import infer_columns
from paraph.signatures import Floats, Trace
from paraph_common.trace_file import VERSION, VERSION_KEY, NumberFormats, encode, encode_lines, table_lines

# Significant digits and not decimals, because a trace from another format may be in any unit.
FORMATS = NumberFormats(position=".9g", pressure=".6g")
NO_DATE = datetime(1970, 1, 1)


def parse_trace_file(lines: Sequence[str], name: str) -> Trace | None:
    """The trace in these lines, or None if they hold no table. Only Paraph's own file says which way y points."""
    metadata = read_comments(lines)
    version = metadata.pop(VERSION_KEY, None)
    if version not in (None, VERSION):
        raise UnreadableFileError(name, f"the trace is of version {version!r}, which needs a newer Paraph")
    table = find_table(lines, name)
    if table is None:
        if version:
            raise UnreadableFileError(name, "the trace has no samples")
        return None
    columns = table.columns or (BARE_FIVE if version else infer_columns(table, name))
    reader = TableReader(table, columns, name)
    timing = reader.timing()
    samples = _own_samples(reader, timing) if version else reader.samples(timing)
    if (unit := columns.units.get("x")) in MILLIMETRES and unit == columns.units["y"]:
        samples[:, :2] *= MILLIMETRES[unit]
        metadata["unit"] = "mm"
    started = timing.started if timing else None
    return make_trace(samples, name, metadata, timed=bool(timing), y_known=bool(version), started=started)


def parse_shape(lines: Sequence[str], name: str) -> Trace | None:
    """Only x and y: the columns of these names, or else the first two."""
    table = find_table(lines, name)
    if table is None:
        return None
    columns = table.columns or Columns(BARE_FIVE.index, max(map(len, table.rows)))
    reader = TableReader(table, Columns({axis: columns.index[axis] for axis in "xy"}, columns.width), name)
    return make_trace(reader.samples(None), name, {}, timed=False, y_known=False)


def encode_trace_file(trace: Trace, start: datetime | None = None) -> bytes:
    """Paraph's file for a trace whose first sample was taken at `start`, by default when the trace says."""
    return encode(notes_on(trace), closed_samples(trace).tolist(), _started(trace, start), FORMATS)


def encode_five_columns(trace: Trace) -> bytes:
    """The bare five columns between tabs, under a header row."""
    if not trace.timed:
        raise UnreadableFileError(trace.name, "the trace has no timing, which the five columns need")
    return encode_lines(table_lines(closed_samples(trace).tolist(), _started(trace), FORMATS, "\t"))


def encode_csv(trace: Trace) -> bytes:
    """Named columns, with time as seconds: a spreadsheet would cut a clock's fractions off."""
    width = 4 if trace.timed else 3
    formats = (FORMATS.position, FORMATS.position, FORMATS.pressure, ".6f")
    rows = [tuple(map(format, row, formats)) for row in closed_samples(trace).tolist()]
    return encode_lines([",".join(row[:width]) for row in (("x", "y", "pressure", "time"), *rows)])


def _own_samples(reader: TableReader, timing: Timing | None) -> Floats:
    """Paraph marks every lift itself, so nothing is inferred, and a last stroke without an end shows a cut."""
    if not timing or not reader.has("pressure"):
        raise UnreadableFileError(reader.name, f"the trace has lost its {'pressure' if timing else 'time'} column")
    pressure = reader.numbers("pressure")
    require_pressure(pressure, 1, reader.name, reader.table.place)
    if pressure[-1] > 0:
        raise UnreadableFileError(reader.name, "the trace is cut short: its last stroke never ends")
    return np.c_[reader.numbers("x"), reader.numbers("y"), pressure, timing.seconds]


def _started(trace: Trace, start: datetime | None = None) -> datetime:
    return (start or trace.started or NO_DATE).replace(tzinfo=None)
