"""Linux pen tablets, read from the kernel's event devices (`linux/input.h`)."""

import os
import select
import struct
import threading
import time
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from paraph_capture.pens.events import PenEvent, Phase, Point, Pointer, take_all
from paraph_common.tools import Tool

INPUT_EVENT = struct.Struct("llHHi")  # seconds, microseconds, type, code, value
INPUT_ABSINFO = struct.Struct("6i")  # value, minimum, maximum, fuzz, flat, resolution
EV_SYN, EV_KEY, EV_ABS = 0, 1, 3
SYN_REPORT, SYN_DROPPED = 0, 3
ABS_X, ABS_Y, ABS_PRESSURE = 0, 1, 0x18
BTN_TOOL_PEN, BTN_TOOL_RUBBER, BTN_TOUCH = 0x140, 0x141, 0x14A
EVIOCGNAME, EVIOCGKEY, EVIOCGBIT, EVIOCGABS = 0x06, 0x18, 0x20, 0x40  # the number within each request
EVIOCSCLOCKID = 0x400445A0
KEY_BITMAP_BYTES = 96
OUTSIDE = (-1e6, -1e6)


@dataclass(frozen=True)
class Digitiser:
    """`resolution` is in units per mm. A pen without pressure has an empty `pressure_range`."""

    name: str
    resolution: Point
    pressure_range: tuple[int, int]


@dataclass
class PenState:
    axes: dict[int, int]
    keys: set[int]


class Decoder:
    """The kernel sends only what changed, and ends each sample with a report.

    `read_state` asks the device for everything: at the start, and after the kernel has dropped events.
    """

    def __init__(self, digitiser: Digitiser, read_state: Callable[[], PenState]) -> None:
        self._digitiser, self._read_state = digitiser, read_state
        self._pointer = Pointer(digitiser.name, Tool.STYLUS, digitiser.pressure_range[1] > digitiser.pressure_range[0])
        self._state = read_state()
        self._down = self._dropping = False

    def feed(self, data: bytes) -> Iterator[PenEvent]:
        for seconds, microseconds, kind, code, value in INPUT_EVENT.iter_unpack(data):
            if kind == EV_ABS:
                self._state.axes[code] = value
            elif kind == EV_KEY:
                (self._state.keys.add if value else self._state.keys.discard)(code)
            elif (kind, code) == (EV_SYN, SYN_DROPPED):
                self._dropping = True
            elif (kind, code) == (EV_SYN, SYN_REPORT):
                if self._dropping:
                    self._state, self._dropping = self._read_state(), False
                elif event := self._report(seconds + microseconds / 1e6):
                    yield event

    def _report(self, at_time: float) -> PenEvent | None:
        axes, keys = self._state.axes, self._state.keys
        was_down, self._down = self._down, BTN_TOUCH in keys and BTN_TOOL_RUBBER not in keys
        if not (was_down or self._down):
            return None
        phase = Phase.UP if not self._down else Phase.MOVE if was_down else Phase.DOWN
        (across, down), (lightest, hardest) = self._digitiser.resolution, self._digitiser.pressure_range
        pressure = (axes[ABS_PRESSURE] - lightest) / max(hardest - lightest, 1)
        return PenEvent(self._pointer, phase, OUTSIDE, at_time, pressure, (axes[ABS_X] / across, axes[ABS_Y] / down))


class EvdevSource:
    """Reads on a thread, because the kernel's buffer is too small to wait for a slow frame.

    Only the desktop knows how the tablet maps onto its screens, so the ink follows the system's pointer.
    `pointer` gives its place in the window, or None while the pen is working in another window.
    """

    def __init__(self, descriptor: int, decoder: Decoder, pointer: Callable[[], Point | None]) -> None:
        self._descriptor, self._decoder, self._pointer = descriptor, decoder, pointer
        self._events: deque[PenEvent] = deque()
        self._closing = threading.Event()
        self._thread = threading.Thread(target=self._read, daemon=True)
        self._thread.start()

    def drain(self) -> list[PenEvent]:
        at = self._pointer() or OUTSIDE
        return [replace(event, at=at) for event in take_all(self._events)]

    def close(self) -> None:
        self._closing.set()
        self._thread.join()
        os.close(self._descriptor)

    def _read(self) -> None:
        with suppress(OSError):  # unplugged
            while not self._closing.is_set():
                if select.select([self._descriptor], [], [], 0.1)[0]:
                    self._events.extend(self._decoder.feed(os.read(self._descriptor, 64 * INPUT_EVENT.size)))


def open_pens(pointer: Callable[[], Point | None], devices: Path = Path("/dev/input")) -> list[EvdevSource]:
    """A source for each pen that this user may read, and that states its size."""
    sources = []
    for path in sorted(devices.glob("event*")):
        with suppress(OSError):
            descriptor = os.open(path, os.O_RDONLY | os.O_NONBLOCK)
            if decoder := _decoder(descriptor):
                sources.append(EvdevSource(descriptor, decoder, pointer))
            else:
                os.close(descriptor)
    return sources


def _decoder(descriptor: int) -> Decoder | None:
    from fcntl import ioctl  # Windows has none

    def ask(number: int, size: int) -> bytes:
        return ioctl(descriptor, 2 << 30 | size << 16 | ord("E") << 8 | number, bytes(size))

    def keys(number: int) -> set[int]:
        bits = int.from_bytes(ask(number, KEY_BITMAP_BYTES), "little")
        return {key for key in (BTN_TOOL_PEN, BTN_TOOL_RUBBER, BTN_TOUCH) if bits >> key & 1}

    def axis(code: int) -> tuple[int, ...]:
        return INPUT_ABSINFO.unpack(ask(EVIOCGABS + code, INPUT_ABSINFO.size))

    def read_state() -> PenState:
        return PenState({code: axis(code)[0] for code in (ABS_X, ABS_Y, ABS_PRESSURE)}, keys(EVIOCGKEY))

    with suppress(OSError):
        if BTN_TOOL_PEN in keys(EVIOCGBIT + EV_KEY) and all(resolution := (axis(ABS_X)[5], axis(ABS_Y)[5])):
            ioctl(descriptor, EVIOCSCLOCKID, struct.pack("i", time.CLOCK_MONOTONIC))
            name = ask(EVIOCGNAME, 128).partition(b"\0")[0].decode(errors="replace")
            _, lightest, hardest, *_ = axis(ABS_PRESSURE)
            return Decoder(Digitiser(name, resolution, (lightest, hardest)), read_state)
    return None
