"""An engine's explanation as pictures and curves."""

from contextlib import suppress
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

import cv2
import numpy as np
from numpy.typing import NDArray

from paraph.errors import FileError
from paraph.scans.ink import find_ink
from paraph.signatures import Floats, Scan, Signature, Trace
from paraph.traces.frames import RATE, to_frames
from paraph.vault import Evidence
from paraph_desktop.models.verifying.overlay import LACKING, UNUSUAL, Picture, coloured, overlay, window

if TYPE_CHECKING:  # the engines bring PyTorch
    from paraph.engines.matcher import Explanation

Box = tuple[float, float, float, float]  # x, y, width and height, as shares of a picture's
WHOLE: Box = (0, 0, 1, 1)
MOST_SHOWN = 8  # of the specimens

USUAL, VERY_DIFFERENT = 1.0, 2.5  # in the explanation's unit: how much the references differ among themselves
SMOOTHING = np.array([1, 2, 3, 2, 1]) / 9  # over frames: raw speed is mostly the tablet's rounding


@dataclass(frozen=True, eq=False)
class Comparison:
    """`nearest` is the index of the most similar reference, if the engine says. `boxes` say where a scan's ink lies."""

    nearest: int | None
    boxes: dict[Signature, Box] = field(default_factory=dict, kw_only=True)


@dataclass(frozen=True, eq=False)
class ScanComparison(Comparison):
    """`unusual` is the query's ink and `lacking` the closest specimen's, each coloured where that is so."""

    overlay: Picture
    unusual: Picture
    lacking: Picture


@dataclass(frozen=True, eq=False)
class TraceCurves:
    """A trace's frames, with a value for each in `curves`, free of the tablet's units."""

    frames: Trace
    curves: dict[str, Floats]

    @property
    def seconds(self) -> Floats:
        return self.frames.time - self.frames.time[0]


@dataclass(frozen=True, eq=False)
class TraceComparison(Comparison):
    """For each frame of the query: its `partner` frame in the reference, and `differences` from 0 (usual) to 1."""

    query: TraceCurves
    reference: TraceCurves
    partner: NDArray[np.intp]
    differences: Floats

    @property
    def shared(self) -> list[str]:
        """The curves that both have. A mouse or a finger gives no pressure."""
        return [name for name in self.query.curves if name in self.reference.curves]

    def shades(self, by: str) -> tuple[Floats, Floats | None]:
        """A value from 0 to 1 for each frame of the query and of the reference, on one scale."""
        if by == "Difference":
            return self.differences, None
        ours, theirs = self.query.curves[by], self.reference.curves[by]
        top = max(float(np.percentile(np.r_[ours, theirs], 95)), 1e-9)
        return (ours / top).clip(0, 1), (theirs / top).clip(0, 1)

    def remark(self, frame: int) -> str:
        """What happens at this frame of the query."""
        when = f"{self.query.seconds[frame]:.2f} s"
        if not self.query.frames.pressure[frame]:
            return f"{when}: pen lifted"
        ours, theirs = self.query.curves["Speed"][frame], self.reference.curves["Speed"][self.partner[frame]]
        return f"{when}: {ours / theirs:.1f}× the specimen’s speed" if theirs > 0.1 else when


def shown_specimens(count: int, nearest: int | None) -> list[int]:
    """The closest and the latest."""
    others = [index for index in range(count) if index != (nearest or 0)]
    return sorted([nearest or 0, *others[1 - MOST_SHOWN :]])


def compare(evidence: Evidence) -> Comparison:
    query, explanation = evidence.query, evidence.explanation
    nearest = explanation.nearest if explanation else None
    shown = [query, *(evidence.references[index] for index in shown_specimens(len(evidence.references), nearest))]
    boxes = {one: _box(one) for one in shown}
    if explanation is None or nearest is None:
        return Comparison(None, boxes=boxes)
    reference = evidence.references[nearest]
    if (strokes := explanation.strokes) and isinstance(reference, Scan):
        ink = find_ink(reference)
        unusual = coloured(strokes.ink, strokes.points, strokes.unusual, UNUSUAL)[window(strokes.ink)]
        lacking = coloured(ink, strokes.reference_points, strokes.lacking, LACKING)[window(ink)]
        return ScanComparison(nearest, overlay(strokes, ink), unusual, lacking, boxes=boxes)
    if explanation.alignment is None:
        return Comparison(nearest, boxes=boxes)
    assert isinstance(query, Trace) and isinstance(reference, Trace)
    ours_paired, theirs_paired = explanation.alignment.T
    partner = np.rint(np.bincount(ours_paired, theirs_paired) / np.bincount(ours_paired)).astype(np.intp)
    return TraceComparison(nearest, _curves(query), _curves(reference), partner, excess(explanation))


def excess(explanation: "Explanation") -> Floats:
    """For each frame of a trace, from 0 (usual) to 1."""
    return ((explanation.differences - USUAL) / (VERY_DIFFERENT - USUAL)).clip(0, 1)


def pen_speed(frames: Trace) -> Floats:
    """At each frame, in the trace's unit a second. The jump from one stroke to the next does not count."""
    down = frames.pressure > 0
    inked = np.append(down[:-1] & down[1:], False)
    steps = np.append(np.hypot(*np.diff(frames.xy, axis=0).T), 0)
    total, weight = (np.convolve(values, SMOOTHING, "same") for values in (steps * inked, inked))
    return RATE * down * total / np.maximum(weight, 1e-9)


def _box(signature: Signature) -> Box:
    if isinstance(signature, Scan):
        with suppress(FileError):  # an earlier version may have judged what this one refuses
            ink = find_ink(signature)
            x, y, width, height = cv2.boundingRect((ink > 0).view(np.uint8))
            return x / ink.shape[1], y / ink.shape[0], width / ink.shape[1], height / ink.shape[0]
    return WHOLE


def _curves(trace: Trace) -> TraceCurves:
    frames = to_frames(trace)
    down = frames.pressure > 0
    size = np.sqrt(frames.xy[down].var(0).sum())
    xy, speed = (frames.xy - frames.xy[down].mean(0)) / size, pen_speed(frames) / size
    pressure = frames.pressure / np.median(frames.pressure[down])
    curves = {"Across": xy[:, 0], "Up": -xy[:, 1], "Speed": speed}
    return TraceCurves(frames, curves | {"Pressure": pressure} if trace.has_pressure else curves)
