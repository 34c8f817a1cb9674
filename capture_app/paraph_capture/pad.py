"""The signing pad: it follows one pen, ignores the palm, and keeps every sample."""

import math
import statistics
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime

from paraph_capture.errors import CaptureError
from paraph_capture.pens.events import PenEvent, Phase, Point, Pointer
from paraph_capture.recording import Recording, Sample
from paraph_capture.wording import Phrase
from paraph_common.tools import Tool

# Over a minute of writing at 360 samples a second, and well inside what the desk takes.
MAX_SAMPLES = 25_000
MIN_SAMPLES = 12
# Of writing, lifts aside. The desk judges nothing outside these bounds, so the pad asks again instead.
MIN_SECONDS, MAX_SECONDS = 0.15, 80.0
MIN_EXTENT = {"mm": 5.0, "px": 24.0}
# Ink that is this thin across its main direction, relative to its length, is a ruled line.
MIN_THICKNESS = 0.03
# In a file, pressure 0 means that the pen is up, so the lightest touch is a little more.
LIGHTEST_TOUCH = 0.0001
FIT_MARGIN = 0.9


@dataclass(frozen=True)
class Area:
    """A rectangle in pixels from the window's top left."""

    left: float
    top: float
    width: float
    height: float

    def holds(self, point: Point) -> bool:
        return 0 <= point[0] - self.left <= self.width and 0 <= point[1] - self.top <= self.height


@dataclass(frozen=True, slots=True)
class Mark:
    """A sample, and where its ink lies on the sheet."""

    sample: Sample
    spot: Point


@dataclass(frozen=True)
class View:
    """Where the sheet lies in the window: `window = origin + zoom × sheet`."""

    origin: Point
    zoom: float = 1.0

    @classmethod
    def centring(cls, spots: Iterable[Point], area: Area, max_zoom: float = 1.0) -> "View":
        xs, ys = zip(*spots, strict=True)
        width, height = max(max(xs) - min(xs), 1e-6), max(max(ys) - min(ys), 1e-6)
        zoom = max(min(max_zoom, FIT_MARGIN * area.width / width, FIT_MARGIN * area.height / height), 1e-6)
        left = area.left + (area.width - zoom * (max(xs) + min(xs))) / 2
        return cls((left, area.top + (area.height - zoom * (max(ys) + min(ys))) / 2), zoom)

    def to_sheet(self, point: Point) -> Point:
        return (point[0] - self.origin[0]) / self.zoom, (point[1] - self.origin[1]) / self.zoom

    def to_window(self, spot: Point) -> Point:
        return self.origin[0] + self.zoom * spot[0], self.origin[1] + self.zoom * spot[1]


class Pad:
    """Ink lies on a sheet. When the window turns, the sheet moves, so later strokes still meet earlier ones.

    A signature is one tool's work. A stylus outranks the rest: whatever touched before it was the hand.
    `revision` counts the changes that are more than added ink, after which a drawing must start again.
    """

    def __init__(self, area: Area) -> None:
        self.area = area
        self.revision = 0
        self.clear()

    def clear(self) -> None:
        self.strokes: list[list[Mark]] = []
        self.pointer: Pointer | None = None
        self.view = View((self.area.left, self.area.top))
        self.revision += 1
        self._contact: int | None = None
        self.count = 0
        self.unit = "px"
        self._started, self._first_time = datetime.now().astimezone(), 0.0

    @property
    def writing(self) -> bool:
        return self._contact is not None

    def place(self, area: Area) -> None:
        if area != self.area:
            self.lift()
            self.area = area
            spots = [mark.spot for stroke in self.strokes for mark in stroke]
            self.view = View.centring(spots, area) if spots else View((area.left, area.top))
            self.revision += 1

    def feed(self, events: Iterable[PenEvent]) -> None:
        for event in events:
            if event.phase == Phase.DOWN:
                self._touch(event)
            elif event.contact != self._contact:
                continue
            elif event.phase == Phase.CANCEL:
                self._drop_stroke()
            elif self.pointer and event.pointer.tool == self.pointer.tool:
                if event.phase == Phase.MOVE:
                    self._add(event)
                else:
                    self.lift(event.time - self._first_time)

    def lift(self, time: float = 0.0) -> None:
        """End the stroke in progress: the pen went up, or its going up will never be reported."""
        if self.writing:
            last = self.strokes[-1][-1]
            lifted = Sample(last.sample.x, last.sample.y, 0.0, max(time, last.sample.time))
            self.strokes[-1].append(Mark(lifted, last.spot))
            self._contact = None

    def finish(self) -> Recording:
        """The signature, or an error that tells the customer what is wrong with it."""
        self.lift()
        samples = tuple(mark.sample for stroke in self.strokes for mark in stroke)
        if self.pointer is None:
            raise CaptureError(Phrase.NO_INK)
        seconds = sum(stroke[-1].sample.time - stroke[0].sample.time for stroke in self.strokes)
        if self.count > MAX_SAMPLES or seconds > MAX_SECONDS:
            raise CaptureError(Phrase.TOO_LONG)
        if self.count < MIN_SAMPLES or seconds < MIN_SECONDS or not _has_shape(samples, MIN_EXTENT[self.unit]):
            raise CaptureError(Phrase.TOO_LITTLE)
        # Some styluses claim pressure and always report the same.
        real_pressure = len({sample.pressure for sample in samples} - {0.0}) > 1
        if not real_pressure:
            samples = tuple(Sample(s.x, s.y, float(s.pressure > 0), s.time) for s in samples)
        header = {
            "device": self.pointer.device,
            "tool": self.pointer.tool,
            "unit": self.unit,
            "pressure": "real" if real_pressure else "none",
            "timing": "hardware" if self.pointer.has_clock else "estimated",
            "utc-offset": f"{self._started:%z}",
        }
        return Recording(samples, self._started.replace(tzinfo=None), header)

    def _touch(self, event: PenEvent) -> None:
        if not self.area.holds(event.at) or self.count > MAX_SAMPLES:
            return
        if self.pointer and event.pointer.tool != self.pointer.tool:
            if event.pointer.tool != Tool.STYLUS:
                return
            self.clear()
        if event.contact == self._contact:
            self.lift()  # its going up was lost
        if self.writing:
            return
        if self.pointer is None:
            self.pointer, self._first_time = event.pointer, event.time
            self._started = datetime.now().astimezone()
            self.unit = "mm" if event.millimetres or event.pointer.pixel_size else "px"
        self._contact = event.contact
        self.strokes.append([])
        self._add(event)

    def _add(self, event: PenEvent) -> None:
        if self.count > MAX_SAMPLES:
            return
        self.count += 1
        spot = self.view.to_sheet(event.at)
        width, height = event.pointer.pixel_size or (1.0, 1.0)
        x, y = event.millimetres or (spot[0] * width, spot[1] * height)
        pressure = min(max(event.pressure, LIGHTEST_TOUCH), 1.0) if event.pointer.senses_pressure else 1.0
        latest = next((stroke[-1].sample.time for stroke in reversed(self.strokes) if stroke), 0.0)
        self.strokes[-1].append(Mark(Sample(x, y, pressure, max(event.time - self._first_time, latest)), spot))

    def _drop_stroke(self) -> None:
        self.count -= len(self.strokes.pop())
        self._contact = None
        self.revision += 1
        if not self.strokes:
            self.clear()


def _has_shape(samples: tuple[Sample, ...], min_extent: float) -> bool:
    xs, ys = [sample.x for sample in samples], [sample.y for sample in samples]
    if max(max(xs) - min(xs), max(ys) - min(ys)) < min_extent:
        return False
    across, down = statistics.covariance(xs, xs), statistics.covariance(ys, ys)
    mean, spread = (across + down) / 2, math.hypot((across - down) / 2, statistics.covariance(xs, ys))
    return mean - spread > MIN_THICKNESS**2 * (mean + spread)  # the variances along the two principal axes
