"""Pen events for tests that need no window."""

from paraph_capture.pad import Area, Pad
from paraph_capture.pens.events import PenEvent, Phase, Pointer
from paraph_common.tools import Tool

from .driver import loops

STYLUS = Pointer("Test tablet", Tool.STYLUS, senses_pressure=True, pixel_size=(0.1, 0.1))
FINGER = Pointer("Test tablet", Tool.FINGER, pixel_size=(0.1, 0.1))
MOUSE = Pointer("Test pointer", Tool.POINTER, has_clock=False)
AREA = Area(100, 50, 1000, 600)
LOOPS = [(200 + 600 * x, 100 + 300 * y) for x, y in loops()[0]]


def stroke(points=LOOPS, pointer=STYLUS, start=1000.0, contact=0, step=0.005):
    phases = [Phase.DOWN, *[Phase.MOVE] * (len(points) - 1), Phase.UP]
    return [
        PenEvent(pointer, phase, at, start + n * step, 0.2 + n % 7 / 10, contact=contact)
        for n, (phase, at) in enumerate(zip(phases, [*points, points[-1]], strict=True))
    ]


def written(*events):
    pad = Pad(AREA)
    for some in events:
        pad.feed(some)
    return pad


def events_of(trace):
    """A `paraph` trace as a stylus would have reported it, fitted onto the pad."""
    xy = trace.xy - trace.xy.min(axis=0)
    pixels = (xy / xy.max() * 500 + (150, 100)).tolist()
    pointer = Pointer("Test tablet", Tool.STYLUS, trace.has_pressure, pixel_size=(0.1, 0.1))
    for rows in trace.strokes:
        for row in range(rows.start, rows.stop):
            phase = Phase.DOWN if row == rows.start else Phase.MOVE
            yield PenEvent(pointer, phase, tuple(pixels[row]), 5e4 + float(trace.time[row]), float(trace.pressure[row]))
        yield PenEvent(pointer, Phase.UP, tuple(pixels[row]), 5e4 + float(trace.time[row]))
