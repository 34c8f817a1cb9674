"""What other tablets do to a trace."""

from dataclasses import replace

import numpy as np
from numpy.random import Generator

from paraph.evaluation.stress.scan_changes import turn
from paraph.signatures import Trace
from paraph.traces.drawing import MM_PER_INCH, USUAL_SIZE_MM

TIME_JITTER = 0.003  # seconds either way


def sixty_hertz(trace: Trace, rng: Generator) -> Trace:
    """Like a slow tablet, this reports each touch and lift, and between them follows a clock of its own."""
    ticks = np.arange(rng.random(), 60 * trace.time.max()) / 60
    strokes = []
    for stroke in trace.strokes:
        time = np.maximum.accumulate(trace.time[stroke])
        kept = np.unique(np.r_[time[0], ticks[(ticks > time[0]) & (ticks < time[-1])], time[-1]])
        columns = (*trace.xy[stroke].T, trace.pressure[stroke], time)
        samples = np.column_stack([np.interp(kept, time, column) for column in columns])
        strokes += [samples, samples[-1:] * [1, 1, 0, 1]]
    rows = np.concatenate(strokes)
    return replace(trace, xy=rows[:, :2], pressure=rows[:, 2], time=rows[:, 3] - rows[0, 3])


def jitter_times(trace: Trace, rng: Generator) -> Trace:
    """Samples are stamped when they arrive, in whole milliseconds, and not when they were taken."""
    time = np.maximum.accumulate(trace.time + rng.uniform(-TIME_JITTER, TIME_JITTER, len(trace.time))).round(3)
    return replace(trace, time=time - time[0])


def whole_pixels(trace: Trace, rng: Generator) -> Trace:
    """A signature of the usual width on a 150 dpi screen."""
    scale = USUAL_SIZE_MM / MM_PER_INCH * 150 / np.ptp(trace.xy[trace.pressure > 0, 0])
    return replace(trace, xy=np.rint(trace.xy * scale + rng.random(2)), metadata={**trace.metadata, "unit": "px"})


def no_pressure(trace: Trace, _: Generator) -> Trace:
    return replace(trace, pressure=(trace.pressure > 0).astype(float))


def turn_trace(trace: Trace, _: Generator, degrees: float) -> Trace:
    centre = trace.xy.mean(0)
    return replace(trace, xy=(trace.xy - centre) @ turn(degrees).T + centre)
