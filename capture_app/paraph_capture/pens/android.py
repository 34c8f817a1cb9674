"""Android's `MotionEvent`s, which batch the samples since the last event, each with its own time."""

from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from paraph_capture.pens.events import PenEvent, Phase, Point, Pointer, take_all
from paraph_common.tools import Tool

ACTION_DOWN, ACTION_UP, ACTION_MOVE, ACTION_CANCEL = 0, 1, 2, 3
ACTION_POINTER_DOWN, ACTION_POINTER_UP = 5, 6
FLAG_CANCELED = 0x20
TOOLS = {0: Tool.FINGER, 1: Tool.FINGER, 2: Tool.STYLUS, 3: Tool.POINTER}  # not the eraser, 4
NANOSECOND_TIMES_FROM_API = 34
MILLIMETRES_PER_INCH = 25.4
# A fingertip touches 8 to 14 mm of glass.
PALM_MILLIMETRES = 22.0


@dataclass(frozen=True)
class Display:
    device: str
    pixel_size: Point
    api_level: int


def translate(motion: Any, display: Display) -> Iterator[PenEvent]:
    """The samples of one `MotionEvent`: for each pointer, the batched ones and then the current one."""
    action, history = motion.getActionMasked(), range(motion.getHistorySize())
    if display.api_level >= NANOSECOND_TIMES_FROM_API:
        times = [t / 1e9 for t in (*map(motion.getHistoricalEventTimeNanos, history), motion.getEventTimeNanos())]
    else:
        times = [t / 1e3 for t in (*map(motion.getHistoricalEventTime, history), motion.getEventTime())]
    for index in range(motion.getPointerCount()):
        if (tool := TOOLS.get(motion.getToolType(index))) is None:
            phase, tool = Phase.CANCEL, Tool.FINGER  # an eraser, or a finger now known to be a palm
        elif tool == Tool.FINGER and motion.getTouchMajor(index) * display.pixel_size[0] > PALM_MILLIMETRES:
            phase = Phase.CANCEL
        elif (known := _phase(motion, action, index)) is None:
            continue
        else:
            phase = known
        # A finger's "pressure" is only the size of its contact.
        pointer = Pointer(display.device, tool, tool == Tool.STYLUS, pixel_size=display.pixel_size)
        contact = motion.getPointerId(index)
        for past in history:
            at = motion.getHistoricalX(index, past), motion.getHistoricalY(index, past)
            pressure = motion.getHistoricalPressure(index, past)
            yield PenEvent(pointer, Phase.MOVE, at, times[past], pressure, contact=contact)
        at = motion.getX(index), motion.getY(index)
        yield PenEvent(pointer, phase, at, times[-1], motion.getPressure(index), contact=contact)


def _phase(motion: Any, action: int, index: int) -> Phase | None:
    """None for a pointer that is only repeated because another went down or up."""
    if action == ACTION_MOVE:
        return Phase.MOVE
    if action == ACTION_CANCEL:
        return Phase.CANCEL
    if index != motion.getActionIndex():
        return None
    if action in (ACTION_DOWN, ACTION_POINTER_DOWN):
        return Phase.DOWN
    if action in (ACTION_UP, ACTION_POINTER_UP):
        return Phase.CANCEL if motion.getFlags() & FLAG_CANCELED else Phase.UP
    return None


class AndroidSource:
    """Intercepts touches on SDL's surface. A plain touch listener would be replaced on every resume."""

    def __init__(self) -> None:
        from android.touch import OnInterceptTouchListener
        from jnius import autoclass

        activity, build = autoclass("org.kivy.android.PythonActivity"), autoclass("android.os.Build")
        metrics = activity.mActivity.getResources().getDisplayMetrics()
        self._display = Display(
            device=f"{build.MANUFACTURER} {build.MODEL}",
            pixel_size=(MILLIMETRES_PER_INCH / metrics.xdpi, MILLIMETRES_PER_INCH / metrics.ydpi),
            api_level=autoclass("android.os.Build$VERSION").SDK_INT,
        )
        self._events: deque[PenEvent] = deque()
        self._listener = OnInterceptTouchListener(self._touched)  # Java holds no Python reference to it
        self._surface = activity.mSurface
        self._surface.setInterceptTouchListener(self._listener)

    def drain(self) -> list[PenEvent]:
        return take_all(self._events)

    def close(self) -> None:
        self._surface.setInterceptTouchListener(None)

    def _touched(self, motion: Any) -> bool:
        """Runs on Android's UI thread. The event is recycled afterwards, so it is copied at once."""
        if motion.getActionMasked() == ACTION_DOWN:
            self._surface.requestUnbufferedDispatch(motion)
        self._events.extend(translate(motion, self._display))
        return False  # Kivy still needs it, for the buttons
