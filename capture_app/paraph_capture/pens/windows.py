"""Windows pointer messages, whose history holds the samples that Windows merged into one message."""

import ctypes
import sys
from collections import deque
from collections.abc import Iterator, Sequence
from ctypes import c_int32, c_size_t, c_ssize_t, c_uint32, c_uint64, c_void_p

from paraph_capture.pens.events import PenEvent, Phase, Point, Pointer, take_all
from paraph_common.tools import Tool

WM_POINTERUPDATE, WM_POINTERDOWN, WM_POINTERUP = 0x245, 0x246, 0x247
POINTER_FLAG_INCONTACT, POINTER_FLAG_CANCELED = 0x4, 0x8000
POINTER_FLAG_DOWN, POINTER_FLAG_UP = 0x10000, 0x40000
PEN_FLAG_INVERTED, PEN_FLAG_ERASER = 0x2, 0x4
PEN_MASK_PRESSURE = 0x1
MAX_PRESSURE = 1024
HIMETRIC_PER_MILLIMETRE = 100
MAX_HISTORY = 512


class WindowsPoint(ctypes.Structure):
    _fields_ = (("x", c_int32), ("y", c_int32))


class PenInfo(ctypes.Structure):
    """`POINTER_PEN_INFO`, with the `POINTER_INFO` that opens it written out."""

    _fields_ = (
        ("pointerType", c_uint32),
        ("pointerId", c_uint32),
        ("frameId", c_uint32),
        ("pointerFlags", c_uint32),
        ("sourceDevice", c_void_p),
        ("hwndTarget", c_void_p),
        ("ptPixelLocation", WindowsPoint),
        ("ptHimetricLocation", WindowsPoint),
        ("ptPixelLocationRaw", WindowsPoint),
        ("ptHimetricLocationRaw", WindowsPoint),
        ("dwTime", c_uint32),
        ("historyCount", c_uint32),
        ("InputData", c_int32),
        ("dwKeyStates", c_uint32),
        ("PerformanceCount", c_uint64),
        ("ButtonChangeType", c_uint32),
        ("padding", c_uint32),
        ("penFlags", c_uint32),
        ("penMask", c_uint32),
        ("pressure", c_uint32),
        ("rotation", c_uint32),
        ("tiltX", c_int32),
        ("tiltY", c_int32),
    )


def translate(history: Sequence[PenInfo], origin: Point, counts_per_second: int) -> Iterator[PenEvent]:
    """The samples of one message. `history` is newest first; `origin` is the window's place on the screen.

    Raw positions are taken, because Windows extrapolates the others to hide its lag.
    """
    for info in reversed(history):
        if (phase := _phase(info)) is None:
            continue
        pixel, himetric = info.ptPixelLocationRaw, info.ptHimetricLocationRaw
        yield PenEvent(
            Pointer("Windows pen", Tool.STYLUS, senses_pressure=bool(info.penMask & PEN_MASK_PRESSURE)),
            phase,
            at=(pixel.x - origin[0], pixel.y - origin[1]),
            time=info.PerformanceCount / counts_per_second if info.PerformanceCount else info.dwTime / 1000,
            pressure=info.pressure / MAX_PRESSURE,
            millimetres=(himetric.x / HIMETRIC_PER_MILLIMETRE, himetric.y / HIMETRIC_PER_MILLIMETRE),
            contact=info.pointerId,
        )


def _phase(info: PenInfo) -> Phase | None:
    if info.pointerFlags & POINTER_FLAG_CANCELED or info.penFlags & (PEN_FLAG_INVERTED | PEN_FLAG_ERASER):
        return Phase.CANCEL
    if info.pointerFlags & POINTER_FLAG_DOWN:
        return Phase.DOWN
    if info.pointerFlags & POINTER_FLAG_UP:
        return Phase.UP
    return Phase.MOVE if info.pointerFlags & POINTER_FLAG_INCONTACT else None


class WindowsSource:
    """Subclasses the window. Every message is passed on, so the pen still works the buttons."""

    def __init__(self, window_handle: int) -> None:
        self._events: deque[PenEvent] = deque()
        self._window = c_void_p(window_handle)
        self._history = (PenInfo * MAX_HISTORY)()
        self._frequency = c_uint64()
        if sys.platform == "win32":
            message = (c_void_p, c_uint32, c_size_t, c_ssize_t)
            self._user, self._controls = ctypes.WinDLL("user32"), ctypes.WinDLL("comctl32")
            self._controls.DefSubclassProc.argtypes = message
            self._controls.DefSubclassProc.restype = c_ssize_t
            ctypes.WinDLL("kernel32").QueryPerformanceFrequency(ctypes.byref(self._frequency))
            self._procedure = ctypes.WINFUNCTYPE(c_ssize_t, *message, c_size_t, c_size_t)(self._heard)
            self._controls.SetWindowSubclass(self._window, self._procedure, c_size_t(0), c_size_t(0))

    def drain(self) -> list[PenEvent]:
        return take_all(self._events)

    def close(self) -> None:
        if sys.platform == "win32":
            self._controls.RemoveWindowSubclass(self._window, self._procedure, c_size_t(0))

    if sys.platform == "win32":

        def _heard(self, window: int, message: int, wparam: int, lparam: int, *subclass: int) -> int:
            if message in (WM_POINTERUPDATE, WM_POINTERDOWN, WM_POINTERUP):
                count, origin = c_uint32(MAX_HISTORY), WindowsPoint()
                # The call fails for a finger, which then arrives as the plain pointer.
                if self._user.GetPointerPenInfoHistory(wparam & 0xFFFF, ctypes.byref(count), self._history):
                    self._user.ClientToScreen(self._window, ctypes.byref(origin))
                    history = self._history[: count.value]
                    self._events.extend(translate(history, (origin.x, origin.y), self._frequency.value))
            return int(self._controls.DefSubclassProc(window, message, wparam, lparam))
