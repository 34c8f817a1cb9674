"""Resampling a trace to frames, so that every tablet looks alike."""

import numpy as np

from paraph.errors import NotASignatureError
from paraph.signatures import LEAST_BREADTH, Floats, Trace, stroke_ends
from paraph.traces.rests import without_rests

RATE = 100  # frames a second
MOST_LIFT_FRAMES = 8
LEAST_FRAMES = 15
MOST_FRAMES = 90 * RATE
LEAST_POSITIONS = 10
LEAST_MILLIMETRES = 2.0


def to_frames(trace: Trace) -> Trace:
    """The trace's path (see `resample`), as a trace."""
    path = to_path(trace)
    return Trace(path[:, :2], path[:, 3], path[:, 2], trace.name, trace.metadata)


def to_path(trace: Trace) -> Floats:
    """The trace's samples, without its rests, as `resample` gives them. A mark that is no signature is refused."""
    _require_movement(trace)
    trace = without_rests(trace)
    _require_signature(trace)
    path = resample(np.column_stack([trace.xy, trace.pressure, trace.time]))
    if len(path) < LEAST_FRAMES:
        raise NotASignatureError(trace.name, "the trace is over too quickly to be a signature")
    return path


def resample(samples: Floats) -> Floats:
    """From rows of x, y, pressure and seconds to a path, which is such rows at `RATE`.

    What the pen did in the air is dropped, because most tablets do not see it. Each lift is bridged by a short
    straight line at zero pressure, and frames keep their true times.
    """
    first, last = stroke_ends(samples[:, 2])
    began, sizes, ink = samples[first, 3], last - first + 1, samples[samples[:, 2] > 0]
    elapsed = (ink[:, 3] - began.repeat(sizes)) * RATE
    spans = np.maximum.reduceat(elapsed, sizes.cumsum() - sizes)
    counts = spans.round().astype(int) + 1
    lifts = (((began[1:] - began[:-1]) * RATE).round().astype(int) - counts[:-1]).clip(1, MOST_LIFT_FRAMES)
    starts = np.append(0, (counts[:-1] + lifts).cumsum())

    # Where each sample falls among the frames, and which frames belong to strokes.
    places = _spread_repeats(starts.repeat(sizes) + elapsed.clip(0)).clip(max=(starts + spans).repeat(sizes))
    ticks = np.arange(counts.sum()) - (counts.cumsum() - counts).repeat(counts)
    down = starts.repeat(counts) + ticks
    within = np.minimum(down, (starts + spans).repeat(counts))
    x, y, pressure = (np.interp(within, places, column) for column in ink.T[:3])

    path = np.zeros((down[-1] + 1, 4))
    for index, column in ((0, x), (1, y), (3, began.repeat(counts) + ticks / RATE)):
        path[:, index] = np.interp(np.arange(len(path)), down, column)
    path[down, 2] = pressure
    return path


def _spread_repeats(time: Floats) -> Floats:
    """Some drivers stamp a batch of samples with one time; share out the interval among them."""
    time = np.maximum.accumulate(time)
    (new,) = np.append(True, time[1:] > time[:-1]).nonzero()
    return np.interp(np.arange(len(time)), new, time[new])


def _require_movement(trace: Trace) -> None:
    if not trace.timed:
        raise NotASignatureError(trace.name, "the trace has no timing, so its movement cannot be judged")
    if not all(np.isfinite(column).all() for column in (trace.xy, trace.time, trace.pressure)):
        raise NotASignatureError(trace.name, "the trace holds values that are not numbers")


def _require_signature(trace: Trace) -> None:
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
