"""A trace as the vanilla network takes it."""

import numpy as np

from paraph.signatures import Floats, Trace
from paraph.traces.frames import RATE, to_frames

LENGTH = 3000
LONGEST_STEP = 0.03  # seconds between samples in the air; after a longer one, the tablet had lost sight of the pen


def raw_signals(trace: Trace) -> Floats:
    """(`LENGTH`, 3): x, y pointing up, and pressure, each from −1 to 1 (or 0 if constant), cut or padded with 0.

    The paper has one tablet. To serve others, samples are taken at `RATE` for as long as the tablet saw the pen.
    """
    to_frames(trace)  # refuses what is no signature
    steps = np.diff(np.maximum.accumulate(trace.time))
    steps[(steps > LONGEST_STEP) & (trace.pressure[:-1] == 0)] = 1 / RATE
    time, rows = np.unique(np.append(0, steps.cumsum()), return_index=True)
    ticks = np.arange(min(round(time[-1] * RATE) + 1, LENGTH)) / RATE
    columns = trace.xy[:, 0], -trace.xy[:, 1], trace.pressure * trace.has_pressure
    signals = np.column_stack([np.interp(ticks, time, column[rows]) for column in columns])
    ranges = np.ptp(signals, axis=0)
    scaled = (2 * (signals - signals.min(0)) - ranges) / np.where(ranges, ranges, 1)
    return np.pad(scaled, ((0, LENGTH - len(scaled)), (0, 0))).astype(np.float32)
