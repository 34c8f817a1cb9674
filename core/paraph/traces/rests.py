"""A pen that rests on the tablet as it lands, or before it lifts. People do that while they listen or look up."""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from paraph.signatures import Floats, Trace

LEAST_REST = 0.15  # seconds; in the flow of a genuine signing, the pen seldom stands still so long
RADIUS = 0.015  # of the ink's diagonal; a resting pen stays within it
MOST_SETTING_OFF = 0.06  # seconds that a pen takes to leave that circle
TREMOR = 2  # times a resting pen's median distance from its place


def without_rests(trace: Trace) -> Trace:
    """The trace as if the pen had stayed in the air instead of resting at the ends of its strokes.

    So a rest between strokes still counts as time taken, and one in the middle of a stroke stays: forgers make those.
    """
    strokes = [np.arange(stroke.start, stroke.stop) for stroke in trace.strokes]
    if not strokes:
        return trace
    ink = np.concatenate(strokes)
    points, time = trace.xy[:, 0] + 1j * trace.xy[:, 1], trace.time.astype(float)
    radius = RADIUS * float(np.hypot(*np.ptp(trace.xy[ink], axis=0)))
    kept, rested = np.ones(len(time), bool), False
    for run in (ink, *strokes):  # first the whole, because a resting pen may lose touch for a moment
        for direction in (1, -1):
            rows = run[kept[run]][::direction]
            if rest := _rest(rows, points[rows], direction * time[rows], radius):
                last, moment = rest
                kept[rows[:last]], time[rows[last]], rested = False, direction * moment, True
    if not rested:
        return trace
    return replace(trace, xy=trace.xy[kept], time=time[kept] - time[kept][0], pressure=trace.pressure[kept])


def _rest(
    rows: NDArray[np.intp], points: NDArray[np.complexfloating], time: Floats, radius: float
) -> tuple[int, float] | None:
    """If these samples begin with a rest: the index of its last one, and the moment at which the pen left that."""
    if len(rows) < 2 or time[-1] - time[0] < LEAST_REST:
        return None
    away = np.abs(points - points[0]) > radius
    end = int(away.argmax()) if away.any() else len(rows) - 1
    if abs(rows[end] - rows[end - 1]) > 1:  # it left through the air
        end -= 1
    if time[end] - time[0] < LEAST_REST:
        return None
    still = points[:end]
    distances = np.abs(still - complex(np.median(still.real), np.median(still.imag)))
    resting = (distances <= TREMOR * np.median(distances)) | (time[:end] <= time[end] - MOST_SETTING_OFF)
    last = int(resting.nonzero()[0][-1])
    # Some tablets send nothing while the pen is still, so the rest may lie within one step.
    return last, float(max(time[last], time[last + 1] - np.median(np.diff(time))))
