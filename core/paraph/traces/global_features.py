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
FLOORS = {  # added before the logarithm; a stroke can be a dot
    **dict.fromkeys(("height", "width", "width to height", "duration", *MOVEMENT[-2:], "pen-downs"), 1e-3),
    **dict.fromkeys(MOVEMENT[:4], 0.05),
    "pen-ups": 1,
}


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
    return np.arcsinh(_as_shares(features)).astype(np.float32)


def in_logarithms(features: Floats) -> Floats:
    """Like `even_out`, but a size or a time that is a tenth larger takes the same step for every writer."""
    shares, scaled = _as_shares(features), even_out(features)
    for name, floor in FLOORS.items():
        scaled[NAMES.index(name)] = np.log(shares[NAMES.index(name)] + floor)
    lifted, duration = NAMES.index("pen-up duration"), NAMES.index("duration")
    scaled[lifted] = np.sqrt(np.clip(features[lifted] / max(features[duration], 1e-3), 0, 1))
    return scaled


def _as_shares(features: Floats) -> Floats:
    return features / np.where(np.isin(NAMES, LENGTHS), features[NAMES.index("width")], 1)
