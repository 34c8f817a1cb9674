"""Traces laid over each other: their trajectories, speeds and pressures."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

import numpy as np

from paraph.errors import NotASignatureError, ParaphError, WrongKindError
from paraph.reading.files import decode_signature, has_pages, read_bytes
from paraph.signatures import Floats, Trace
from paraph.traces.frames import to_frames
from paraph_desktop.models.shift import Shift
from paraph_desktop.models.tasks import Lane
from paraph_desktop.models.verifying.comparison import pen_speed
from paraph_desktop.models.view_model import ViewModel
from paraph_desktop.models.wording import counted

MOST_TRACES = 10
MOST_POINTS = 600  # of a curve: about one for each pixel

Named = tuple[str, Trace]
Curve = tuple[Floats, Floats]


@dataclass(frozen=True, eq=False)
class Plotted:
    """Each array has a row for each point, and NaN where the pen is lifted.

    `xy` is about the middle of the ink, with y pointing up. `seconds`, `speed` and `pressure` are empty if the trace
    cannot tell them. `width` is the ink's longer side.
    """

    name: str
    remark: str
    is_metric: bool
    width: float
    xy: Floats = field(repr=False)
    seconds: Floats = field(repr=False)
    speed: Floats = field(repr=False)
    pressure: Floats = field(repr=False)

    @property
    def duration(self) -> float:
        return float(np.nanmax(self.seconds, initial=0))


def plotted(name: str, trace: Trace) -> Plotted:
    """From the engine's frames, so that tablets compare. Of a mark that has none, only the trajectory is drawn."""
    if not trace.strokes:
        raise NotASignatureError(name, "the pen never touched the tablet")
    nothing: Floats = np.zeros(0)
    try:
        frames = to_frames(trace)
    except NotASignatureError as error:
        frames, remark = trace, f"Trajectory only: {error.problem}"
        seconds = speed = pressure = nothing
    else:
        remark = f"{frames.duration:.1f} s, {counted(len(frames.strokes), 'stroke')}"
        remark += "" if trace.has_pressure else ", no pressure"
        seconds, speed = (_drawn(frames, values) for values in (frames.time - frames.time[0], pen_speed(frames)))
        pressure = _drawn(frames, frames.pressure) if trace.has_pressure else nothing
    ink = frames.xy[frames.pressure > 0]
    xy = _drawn(frames, (frames.xy - (ink.min(0) + ink.max(0)) / 2) * [1, -1])
    width = float(np.ptp(ink, axis=0).max()) or 1
    return Plotted(name, remark, trace.metadata.get("unit") == "mm", width, xy, seconds, speed, pressure)


def _drawn(trace: Trace, values: Floats) -> Floats:
    step, gap = len(values) // MOST_POINTS + 1, np.full_like(values[:1], np.nan, float)
    return np.concatenate([part for s in trace.strokes for part in (values[s][::step], values[s][-1:], gap)])


class Plotting(ViewModel):
    """`traces` are by the number of their colour. If `is_stretched`, each one's time runs from 0 to 100%."""

    def __init__(self, shift: Shift) -> None:
        self._shift = shift
        self.traces: dict[int, Plotted] = {}
        self.is_stretched = False
        self._clearings = 0

    @property
    def is_metric(self) -> bool:
        """If not all are in millimetres, each is measured in its own width."""
        return all(one.is_metric for one in self.traces.values())

    @property
    def longest(self) -> float:
        """Where the axis of time ends."""
        return 100 if self.is_stretched else max((one.duration for one in self.traces.values()), default=0) or 1

    def curves(self, one: Plotted) -> tuple[Curve, Curve, Curve]:
        """Its trajectory, speed and pressure, in the plots' units."""
        unit = 1 if self.is_metric else one.width
        time = 100 * one.seconds / one.duration if self.is_stretched else one.seconds
        x, y = one.xy.T / unit
        return (x, y), (time, one.speed / unit), (time[: len(one.pressure)], one.pressure)

    def add(self, traces: Sequence[Named]) -> None:
        self._add([partial(plotted, *named) for named in traces])

    def open(self, paths: Sequence[Path]) -> None:
        self._add([partial(_read, path) for path in paths])

    def remove(self, colour: int) -> None:
        self.traces.pop(colour, None)
        self.changed.emit()

    def clear(self) -> None:
        self.traces, self._clearings = {}, self._clearings + 1
        self.changed.emit()

    def stretch(self, is_stretched: bool) -> None:
        self.is_stretched = is_stretched
        self.changed.emit()

    def _add(self, makers: Sequence[Callable[[], Plotted]]) -> None:
        """One that fails is reported, and the others still come."""
        clearings, problems = self._clearings, list[str]()

        def make_all() -> Iterator[Plotted]:
            for make in makers:
                try:
                    yield make()
                except ParaphError as error:
                    problems.append(str(error))

        def show(made: list[Plotted]) -> None:
            for problem in problems:
                self._shift.refuse(problem)
            if clearings == self._clearings and self._has_room(len(made)):
                free = [colour for colour in range(MOST_TRACES) if colour not in self.traces]
                self.traces |= zip(free, made, strict=False)
                self.changed.emit()

        if self._has_room(len(makers)):
            self._shift.tasks.run(lambda: list(make_all()), show, lane=Lane.LONG)

    def _has_room(self, count: int) -> bool:
        if not (fits := len(self.traces) + count <= MOST_TRACES):
            self._shift.refuse(f"The plots hold up to {MOST_TRACES} traces. Remove some, or choose fewer.")
        return fits


def _read(path: Path) -> Plotted:
    if has_pages(data := read_bytes(path)) or not isinstance(trace := decode_signature(data, str(path)), Trace):
        raise WrongKindError(str(path), "this is a picture, and only a pen's trace can be plotted")
    return plotted("/".join(path.resolve().parts[1:][-3:]), trace)  # in a corpus: the writer, the truth and the file
