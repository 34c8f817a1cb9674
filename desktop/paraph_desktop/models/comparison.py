"""An engine's explanation as pictures and curves."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import cv2
import numpy as np
from numpy.typing import NDArray

from paraph.scans.canvas import to_canvas
from paraph.scans.ink import find_ink
from paraph.signatures import Floats, Kind, Scan, Signature, Trace
from paraph.traces.frames import RATE, to_frames

if TYPE_CHECKING:
    from paraph.engines.matcher import Explanation

Picture = NDArray[np.uint8]  # (height, width, 3)

USUAL, VERY_DIFFERENT = 1.0, 2.5  # in the explanation's unit: how much the references differ among themselves
QUERY_INK, REFERENCE_INK, HEAT = (22, 48, 107), (240, 170, 90), (232, 72, 44)
FRAME = (176, 176, 176)  # at the canvas's edge, where a long descender would otherwise seem to have been lost
ENLARGEMENT = 3
SMOOTHING = np.array([1, 2, 3, 2, 1]) / 9  # over frames: raw speed is mostly the tablet's rounding


@dataclass(frozen=True, eq=False)
class Comparison:
    """`nearest` is the index of the most similar reference, if the engine says."""

    nearest: int | None


@dataclass(frozen=True, eq=False)
class ScanComparison(Comparison):
    overlay: Picture
    heat_map: Picture


@dataclass(frozen=True, eq=False)
class Motion:
    """A trace's frames, with a value for each in `curves`, free of the tablet's units."""

    frames: Trace
    curves: dict[str, Floats]

    @property
    def seconds(self) -> Floats:
        return self.frames.time - self.frames.time[0]


@dataclass(frozen=True, eq=False)
class TraceComparison(Comparison):
    """For each frame of the query: its `partner` frame in the reference, and `differences` from 0 (usual) to 1."""

    query: Motion
    reference: Motion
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


def compare(query: Signature, references: Sequence[Signature], explanation: "Explanation | None") -> Comparison:
    if explanation is None:
        return Comparison(None)
    nearest = explanation.nearest
    excess = ((explanation.differences - USUAL) / (VERY_DIFFERENT - USUAL)).clip(0, 1)
    reference = references[nearest]
    if explanation.alignment is None:
        from paraph.verdicts.verifier import for_engine

        query, reference = (for_engine(Kind.SCAN, signature) for signature in (query, reference))
        assert isinstance(query, Scan) and isinstance(reference, Scan)
        ours, theirs = _enlarged(to_canvas(query, explanation.degrees)), _enlarged(to_canvas(reference))
        heat = cv2.resize(excess.astype(np.float32), ours.shape[::-1], interpolation=cv2.INTER_CUBIC).clip(0, 1)
        band = cv2.dilate(theirs, cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (7, 7)))  # width tells them apart too
        pictures = (_printed(under, (ours, QUERY_INK)) for under in ((band, REFERENCE_INK), (0.8 * heat, HEAT)))
        squeeze = _flatness(ours) / _flatness(find_ink(query))  # the canvas stretches each axis by its own amount
        across, down = min(1 / squeeze, 1), min(squeeze, 1)
        overlay, heat_map = (
            _framed(cv2.resize(picture, None, fx=across, fy=down, interpolation=cv2.INTER_AREA)) for picture in pictures
        )
        return ScanComparison(nearest, overlay, heat_map)
    assert isinstance(query, Trace) and isinstance(reference, Trace)
    ours_paired, theirs_paired = explanation.alignment.T
    partner = np.bincount(ours_paired, theirs_paired) / np.bincount(ours_paired)
    return TraceComparison(nearest, _motion(query), _motion(reference), np.rint(partner).astype(np.intp), excess)


def _motion(trace: Trace) -> Motion:
    frames = to_frames(trace)
    down = frames.pressure > 0
    xy = frames.xy - frames.xy[down].mean(0)
    xy /= np.sqrt(xy[down].var(0).sum())
    speed = np.convolve(np.hypot(*np.gradient(xy, axis=0).T) * RATE * down, SMOOTHING, "same")
    pressure = frames.pressure / np.median(frames.pressure[down])
    curves = {"Across": xy[:, 0], "Up": -xy[:, 1], "Speed": speed}
    return Motion(frames, curves | {"Pressure": pressure} if trace.has_pressure else curves)


def _flatness(ink: Floats) -> float:
    """How many times farther the ink spreads across than down."""
    moments = cv2.moments(ink)
    return float(np.sqrt(moments["mu20"] / moments["mu02"]))


def _enlarged(canvas: Floats) -> Floats:
    enlarged = cv2.resize(
        canvas.astype(np.float32), None, fx=ENLARGEMENT, fy=ENLARGEMENT, interpolation=cv2.INTER_CUBIC
    )
    return np.asarray(enlarged, np.float32).clip(0, 1)


def _framed(picture: cv2.typing.MatLike) -> Picture:
    return np.asarray(cv2.copyMakeBorder(picture, 3, 3, 3, 3, cv2.BORDER_CONSTANT, value=FRAME), np.uint8)


def _printed(*layers: tuple[NDArray[np.generic], tuple[int, int, int]]) -> Picture:
    """Each layer's cover, from 0 to 1, in its colour over the ones before, on white."""
    picture = np.full((*layers[0][0].shape, 3), 255, np.float32)
    for cover, colour in layers:
        picture += cover.astype(np.float32)[..., None] * (np.array(colour, np.float32) - picture)
    return picture.astype(np.uint8)
