"""Resampling a trace to frames, so that every tablet looks alike."""

import numpy as np

from paraph.errors import NotASignatureError
from paraph.signatures import LEAST_BREADTH, Floats, Trace

RATE = 100  # frames a second
MOST_LIFT_FRAMES = 8
LEAST_FRAMES = 15
MOST_FRAMES = 90 * RATE
LEAST_POSITIONS = 10
LEAST_MILLIMETRES = 2.0


def to_frames(trace: Trace) -> Trace:
    """The strokes at `RATE`, with each lift bridged by a short straight line at zero pressure.

    What the pen did in the air is dropped, because most tablets do not see it. Frames keep their true times.
    """
    _require_signature(trace)
    pieces: list[Floats] = []
    for stroke in trace.strokes:
        time = _spread_repeats(trace.time[stroke])
        ticks = time[0] + np.arange(round((time[-1] - time[0]) * RATE) + 1) / RATE
        columns = (*trace.xy[stroke].T, trace.pressure[stroke])
        frames = np.column_stack([*(np.interp(ticks, time, column) for column in columns), ticks])
        if pieces:
            lift = min(max(round((ticks[0] - pieces[-1][-1, 3]) * RATE) - 1, 1), MOST_LIFT_FRAMES)
            pieces.append(np.linspace(pieces[-1][-1], frames[0], lift + 2)[1:-1] * [1, 1, 0, 1])
        pieces.append(frames)
    frames = np.concatenate(pieces)
    if len(frames) < LEAST_FRAMES:
        raise NotASignatureError(trace.name, "the trace is over too quickly to be a signature")
    return Trace(frames[:, :2], frames[:, 3], frames[:, 2], trace.name, trace.metadata)


def to_path(trace: Trace) -> Floats:
    """(frames, 4): x, y, pressure and pause, which is the logarithm of how much longer a bridged lift really took."""
    frames = to_frames(trace)
    pause = np.log((np.gradient(frames.time) * RATE).clip(1)) * (frames.pressure == 0)
    return np.column_stack([frames.xy, frames.pressure, pause])


def _spread_repeats(time: Floats) -> Floats:
    """Some drivers stamp a batch of samples with one time; share out the interval among them."""
    stamps, first = np.unique(np.maximum.accumulate(time), return_index=True)
    return np.interp(np.arange(len(time)), first, stamps)


def _require_signature(trace: Trace) -> None:
    if not trace.timed:
        raise NotASignatureError(trace.name, "the trace has no timing, so its movement cannot be judged")
    if not all(np.isfinite(column).all() for column in (trace.xy, trace.time, trace.pressure)):
        raise NotASignatureError(trace.name, "the trace holds values that are not numbers")
    ink = trace.xy[trace.pressure > 0]
    if not len(ink):
        raise NotASignatureError(trace.name, "the pen never touched the tablet")
    if sum(np.ptp(trace.time[s]) * RATE + MOST_LIFT_FRAMES for s in trace.strokes) > MOST_FRAMES:
        raise NotASignatureError(trace.name, f"the pen writes for more than the limit of {MOST_FRAMES // RATE} s")
    tiny = trace.metadata.get("unit") == "mm" and np.ptp(ink, axis=0).max() < LEAST_MILLIMETRES
    positions = len(np.unique(ink[:, 0] + 1j * ink[:, 1]))
    # A resting pen trembles: each step is as large as the whole mark.
    if tiny or positions < LEAST_POSITIONS or np.median(np.diff(ink, axis=0) ** 2) > 0.25 * ink.var(axis=0).mean():
        raise NotASignatureError(trace.name, "the trace is only a dot, not a signature")
    breadth, length = np.sqrt(np.linalg.eigvalsh(np.cov(ink.T)).clip(0))
    if breadth < LEAST_BREADTH * length:
        raise NotASignatureError(trace.name, "the trace is only a straight line, not a signature")
