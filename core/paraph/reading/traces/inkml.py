"""W3C InkML, in which y points down unless its channel says otherwise."""

import io
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from xml.etree.ElementTree import Element, ParseError, SubElement, indent, tostring

import numpy as np
from defusedxml import DefusedXmlException
from defusedxml.ElementTree import iterparse

from paraph.errors import UnreadableFileError
from paraph.reading.limits import MAX_NESTING, MAX_XML_PARTS
from paraph.reading.traces.inkml_points import decode_points
from paraph.reading.traces.samples import (
    LONGEST_SIGNING,
    MILLIMETRES,
    even_time,
    keep_down,
    lift_pen,
    make_trace,
    notes_on,
    parse_numbers,
    require_sample_count,
    stroke_starts,
    unit_pressure,
)
from paraph.reading.traces.timing import CLOCK_JITTER, EPOCH_SECONDS, SECONDS, read_counter, time_unit
from paraph.signatures import Floats, Trace

NAMESPACE = "http://www.w3.org/2003/InkML"
XML_ID = "{http://www.w3.org/XML/1998/namespace}id"
NOTE = "paraph:"  # starts the type of an annotation that holds a trace's metadata
USUAL_LIFT = 0.15  # seconds, for files that time each stroke but not the pauses between them


@dataclass(frozen=True)
class InkChannel:
    """A stored value times `factor` is in millimetres or seconds if `physical`. `most` is 0 if unstated.

    `origin` is the moment that a time channel counts from, in seconds, if it names one.
    """

    index: int
    factor: float = 1.0
    physical: bool = False
    most: float = 0.0
    origin: float | None = None


@dataclass(frozen=True)
class TraceFormat:
    """The channels that Paraph uses, how many values a point must have, and any fixed seconds between points."""

    channels: dict[str, InkChannel]
    regular: int
    period: float = 0.0


DEFAULT_FORMAT = TraceFormat({"X": InkChannel(0), "Y": InkChannel(1)}, 2)


@dataclass(frozen=True)
class Stroke:
    """`origin` is the moment that its times count from, in seconds."""

    element: Element
    format: TraceFormat
    origin: float
    values: dict[str, Floats]

    def __len__(self) -> int:
        return len(self.values["X"])


def parse_inkml(data: bytes, name: str) -> Trace:
    root = _load(data, name)
    require_sample_count(sum((trace.text or "").count(",") + 1 for trace in root.iter("trace")), name)
    strokes = []
    for number, (element, format, origin) in enumerate(InkDocument(root, name).traces(), 1):
        if (element.text or "").strip() and element.get("type") != "penUp":
            wanted = {key: channel.index for key, channel in format.channels.items()}
            stored = decode_points(element.text or "", wanted, format.regular, name, f"trace {number}")
            values = {key: column * format.channels[key].factor for key, column in stored.items()}
            own = format.channels["T"].origin if "T" in values else None
            strokes.append(Stroke(element, format, origin if own is None else own, values))
    if not strokes:
        raise UnreadableFileError(name, "the trace has no samples")

    strokes, seconds, started = _in_time(strokes, name)
    x, y = (np.concatenate([stroke.values[axis] for stroke in strokes]) for axis in "XY")
    samples = np.c_[x, y, _pressure(strokes, name), even_time(len(x)) if seconds is None else seconds]
    starts = stroke_starts(list(map(len, strokes)))
    starts[starts] = [stroke.element.get("continuation") not in ("middle", "end") for stroke in strokes]
    notes = {note.get("type", ""): note.text or "" for note in root.findall("annotation")}
    metadata = {key.removeprefix(NOTE): value for key, value in notes.items() if key.startswith(NOTE)}
    if all(stroke.format.channels[axis].physical for stroke in strokes for axis in "XY"):
        metadata["unit"] = "mm"
    return make_trace(lift_pen(samples, starts), name, metadata, timed=seconds is not None, started=started)


def encode_inkml(trace: Trace) -> bytes:
    """T counts milliseconds from 1970 if the trace says when it was made, and else from its first sample."""
    length = {"units": "mm"} if trace.metadata.get("unit") == "mm" else {}
    start = trace.started.timestamp() if trace.started else 0
    channels = [("X", length, trace.xy[:, 0], ".6f"), ("Y", length, trace.xy[:, 1], ".6f")]
    if trace.has_pressure:
        channels.append(("F", {"min": "0", "max": "1"}, trace.pressure, ".6f"))
    if trace.timed:
        channels.append(("T", {"units": "ms", "respectTo": "#zero"}, 1000 * (start + trace.time), ".3f"))

    root = Element("ink", xmlns=NAMESPACE)
    SubElement(SubElement(root, "definitions"), "timestamp", {XML_ID: "zero", "time": "0"})
    format = SubElement(SubElement(root, "context"), "traceFormat")
    for channel, attributes, _, _ in channels:
        SubElement(format, "channel", attributes, name=channel, type="decimal")
    for key, value in notes_on(trace).items():
        SubElement(root, "annotation", type=NOTE + _printable(key)).text = _printable(value)
    columns = [[f"{value:{digits}}".rstrip("0").rstrip(".") for value in column] for _, _, column, digits in channels]
    points = [" ".join(point) for point in zip(*columns, strict=True)]
    for stroke in trace.strokes:
        SubElement(root, "trace").text = ", ".join(points[stroke])
    indent(root)
    return tostring(root, "utf-8", xml_declaration=True) + b"\n"


class InkDocument:
    """Finds each trace's format and time stamp, through the contexts and references that InkML allows."""

    def __init__(self, root: Element, name: str) -> None:
        self.root, self.name = root, name
        self.by_id = {key: element for element in root.iter() if (key := element.get(XML_ID) or element.get("id"))}
        sources = {source.find("traceFormat"): source for source in root.iter("inkSource")}
        self.formats = {format: self._format(format, sources.get(format)) for format in root.iter("traceFormat")}
        self._found: dict[Element, TraceFormat | None] = {}

    def traces(self) -> list[tuple[Element, TraceFormat, float]]:
        """Those on the page or, failing any, those that are only defined. A lone format serves unreferenced."""
        format = next(iter(self.formats.values())) if len(self.formats) == 1 else DEFAULT_FORMAT
        defined = (trace for group in self.root.findall("definitions") for trace in self._walk(group, format, 0))
        return list(self._walk(self.root, format, 0)) or list(defined)

    def _walk(
        self, parent: Element, format: TraceFormat, origin: float
    ) -> Iterator[tuple[Element, TraceFormat, float]]:
        for element in parent:
            if element.tag in ("context", "traceFormat", "traceGroup", "trace"):
                stamp = self._timestamp_of(element)
                own = self._format_of(element) or format, origin if stamp is None else self._moment(stamp)
                if element.tag == "traceGroup":
                    yield from self._walk(element, *own)
                elif element.tag == "trace":
                    yield element, *own
                else:
                    format, origin = own

    def _referred(self, element: Element, attribute: str) -> Element | None:
        return self.by_id.get(element.get(attribute, "").removeprefix("#"))

    def _timestamp_of(self, element: Element | None, depth: int = 0) -> Element | None:
        if element is None or depth > MAX_NESTING:
            return None
        for stamp in (element.find("timestamp"), self._referred(element, "timestampRef")):
            if stamp is not None:
                return stamp
        return self._timestamp_of(self._referred(element, "contextRef"), depth + 1)

    def _moment(self, stamp: Element | None, depth: int = 0) -> float:
        """A <timestamp> in seconds since 1970. One that is missing or cannot be read is 0."""
        if stamp is not None and depth <= MAX_NESTING:
            with suppress(UnreadableFileError, ValueError, OverflowError, OSError):
                if "time" in stamp.attrib:
                    base = _attribute(stamp, "time", self.name) / 1000
                elif "timeString" in stamp.attrib:
                    base = datetime.fromisoformat(stamp.attrib["timeString"]).timestamp()
                else:
                    base = self._moment(self._referred(stamp, "timestampRef"), depth + 1)
                return base + _attribute(stamp, "timeOffset", self.name) / 1000
        return 0

    def _format_of(self, element: Element | None, depth: int = 0) -> TraceFormat | None:
        if element is None or depth > MAX_NESTING:
            return None
        if element not in self._found:
            self._found[element] = self.formats.get(element)  # which also ends a circle of references
            for tag in ("traceFormat", "inkSource", "context"):
                for link in (element.find(tag), self._referred(element, f"{tag}Ref")):
                    self._found[element] = self._found[element] or self._format_of(link, depth + 1)
        return self._found[element]

    def _format(self, format: Element, source: Element | None) -> TraceFormat:
        source = Element("inkSource") if source is None else source
        properties = source.iterfind("channelProperties/channelProperty[@name='resolution']")
        resolutions = {entry.get("channel"): entry for entry in properties}
        regular = format.findall("channel")
        channels = {
            key: self._channel(index, channel, resolutions.get(key))
            for index, channel in enumerate([*regular, *format.findall("intermittentChannels/channel")])
            if (key := channel.get("name", "").upper()) in ("X", "Y", "F", "S", "T")
        }
        if not {"X", "Y"} <= channels.keys():
            raise UnreadableFileError(self.name, "the InkML has a trace format without the channels X and Y")
        sampling = source.find("sampleRate")
        rate = (
            _attribute(sampling, "value", self.name)
            if sampling is not None and sampling.get("uniform") != "false"
            else 0
        )
        return TraceFormat(channels, len(regular), 1 / rate if rate > 1 else 0)

    def _channel(self, index: int, channel: Element, resolution: Element | None) -> InkChannel:
        units, factor = channel.get("units", ""), -1.0 if channel.get("orientation") == "-ve" else 1.0
        if resolution is not None and (steps := _attribute(resolution, "value", self.name)) > 1e-9:
            units, factor = resolution.get("units", units).removeprefix("1/"), factor / steps
        size = (SECONDS if channel.get("name", "").upper() == "T" else MILLIMETRES).get(units)
        factor *= size or 1
        origin = self._moment(self._referred(channel, "respectTo")) if "respectTo" in channel.attrib else None
        return InkChannel(index, factor, bool(size), _attribute(channel, "max", self.name) * factor, origin)


def _load(data: bytes, name: str) -> Element:
    """The document, with no namespaces in its tags. Entities are refused, so nothing expands or is fetched."""
    if data.count(b"<") + data.count(b"=") > MAX_XML_PARTS:
        raise UnreadableFileError(name, f"the XML has more than the limit of {MAX_XML_PARTS:,} tags and attributes")
    depth = 0
    try:
        for event, element in iterparse(io.BytesIO(data.lstrip()), ("start", "end")):
            depth += 1 if event == "start" else -1
            if depth > MAX_NESTING:
                raise UnreadableFileError(name, f"the XML is nested deeper than the limit of {MAX_NESTING}")
            element.tag = element.tag.rpartition("}")[2]
    except DefusedXmlException as error:
        raise UnreadableFileError(name, "the XML declares entities, which Paraph does not expand") from error
    except (ParseError, LookupError, ValueError) as error:  # the last two for an encoding that expat lacks
        raise UnreadableFileError(name, f"the XML is damaged or cut short ({error})") from error
    inks = list(element.iter("ink"))
    if len(inks) != 1:
        raise UnreadableFileError(name, f"the XML has {len(inks)} <ink> elements, where InkML has one")
    return inks[0]


def _in_time(strokes: list[Stroke], name: str) -> tuple[list[Stroke], Floats | None, datetime | None]:
    """The strokes in the order of writing, their points' seconds if the file has timing, and when they began."""
    if not all("T" in stroke.values or stroke.format.period for stroke in strokes):
        return strokes, None, None
    times = [stroke.values.get("T", even_time(len(stroke), stroke.format.period)) for stroke in strokes]
    if not any(np.ptp(time) for time in times):
        return strokes, None, None
    if not all(stroke.format.channels["T"].physical for stroke in strokes if "T" in stroke.values):
        unit = time_unit(max(times, key=np.ptp), name)
        times = [time * unit for time in times]
    restarts = len(times) > 1 and np.ptp([time[0] for time in times]) < min(CLOCK_JITTER, max(map(np.ptp, times)))
    if restarts and any("timeOffset" in stroke.element.attrib for stroke in strokes):
        offsets = (_attribute(stroke.element, "timeOffset", name) / 1000 for stroke in strokes)
        times, restarts = [time + offset for time, offset in zip(times, offsets, strict=True)], False
    stamped = [time + stroke.origin for time, stroke in zip(times, strokes, strict=True)]
    if times[0][0] < EPOCH_SECONDS[0] and _is_one_signing(stamped):
        times = stamped
    elif restarts:
        pauses = np.cumsum([0, *(np.ptp(time) + USUAL_LIFT for time in times[:-1])])
        times = [time + pause for time, pause in zip(times, pauses, strict=True)]
    order = sorted(range(len(strokes)), key=lambda index: float(times[index][0]))
    return [strokes[index] for index in order], *read_counter(np.concatenate([times[i] for i in order]), name, unit=1)


def _is_one_signing(times: list[Floats]) -> bool:
    """Whether strokes at these times follow one another, as one pen's do."""
    begins, ends = np.array(sorted((time[0], time[-1]) for time in times)).T
    follow = (begins[1:] > begins[:-1]) & (begins[1:] >= ends[:-1] - CLOCK_JITTER)
    return bool(follow.all() and ends[-1] - begins[0] <= LONGEST_SIGNING)


def _pressure(strokes: list[Stroke], name: str) -> Floats:
    def joined(channel: str) -> Floats:
        return np.concatenate([stroke.values.get(channel, np.ones(len(stroke))) for stroke in strokes])

    pressure: Floats = np.ones(sum(map(len, strokes)))
    if all("F" in stroke.values for stroke in strokes):
        pressure = unit_pressure(joined("F"), name, full=max(stroke.format.channels["F"].most for stroke in strokes))
    # A trace is one stroke, unless it says otherwise or is all there is.
    if len(strokes) > 1 and not any(stroke.element.get("type") == "indeterminate" for stroke in strokes):
        pressure = keep_down(pressure)
    return pressure * (joined("S") > 0) if joined("S").any() else pressure


def _attribute(element: Element, key: str, name: str) -> float:
    return float(parse_numbers([element.get(key, "0")], name, lambda _: f"the {key} of a <{element.tag}>")[0])


def _printable(text: str) -> str:
    """XML has no way to write a control character."""
    return "".join(character if character >= " " else " " for character in text)
