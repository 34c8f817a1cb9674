"""The 21 numbers by which DACFRN knows a trace."""

import numpy as np

from paraph.signatures import Floats, Trace

# In the paper's order, which matters: the network's first pooling drops the last, and that repeats the pen-ups.
PLACE = ("least x", "greatest x", "least y", "greatest y")
MOVEMENT = (
    *("least stroke width", "greatest stroke width", "least stroke height", "greatest stroke height"),
    *("start to end in x", "start to end in y", "velocity in x", "velocity in y"),
)
NAMES = (
    *("height", "width", "width to height", *PLACE),
    *("duration", "pen-ups", "pen-up duration", "greatest pressure", "mean pressure", *MOVEMENT, "pen-downs"),
)
LENGTHS = ("height", *PLACE, *MOVEMENT)


def global_features(trace: Trace) -> Floats:
    """A value for each of `NAMES`, in the trace's own unit and seconds. Velocities are unsigned means, pen down."""
    strokes, down = trace.strokes, trace.pressure > 0
    ink, pressure = trace.xy[down], trace.pressure[down]
    (left, top), (right, bottom), (width, height) = ink.min(0), ink.max(0), np.ptp(ink, axis=0)
    widths, heights = np.array([np.ptp(trace.xy[stroke], axis=0) for stroke in strokes]).T
    writing = sum(np.ptp(trace.time[stroke]) for stroke in strokes)
    travel = np.abs(np.diff(trace.xy, axis=0))[down[1:] & down[:-1]].sum(0)
    return np.array(
        [
            *(height, width, width / height, left, right, top, bottom),
            *(trace.duration, len(strokes) - 1, trace.duration - writing, pressure.max(), pressure.mean()),
            *(widths.min(), widths.max(), heights.min(), heights.max()),
            *(ink[-1] - ink[0]),
            *(travel / max(writing, 1e-3)),
            len(strokes),
        ]
    )


def even_out(features: Floats) -> Floats:
    """Lengths as shares of the width, and long tails drawn in. Nothing is lost, and only the width has a unit."""
    divisors = np.where(np.isin(NAMES, LENGTHS), features[NAMES.index("width")], 1)
    return np.arcsinh(features / divisors).astype(np.float32)
