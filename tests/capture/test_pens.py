"""Each pen source, on events built to its platform's documented shape. None of this is a real device."""

import ctypes
import os
import struct
import sys
import time
from collections import namedtuple
from types import SimpleNamespace

import pytest

from paraph_capture.pens import android, evdev, windows
from paraph_capture.pens.events import Phase
from paraph_capture.pens.pointer import PointerSource
from paraph_common.tools import Tool

from .hand import written

DOWN, MOVE, UP, CANCEL = Phase

Contact = namedtuple("Contact", "id tool samples touch_major", defaults=[10])
GALAXY = android.Display("samsung SM-X710", (0.1, 0.1), api_level=33)


def motion_event(action, milliseconds, *contacts, action_index=0, flags=0):
    """An `android.view.MotionEvent`. Times and each contact's (x, y, pressure) run from oldest to current."""
    event = SimpleNamespace(
        getActionMasked=lambda: action,
        getActionIndex=lambda: action_index,
        getFlags=lambda: flags,
        getPointerCount=lambda: len(contacts),
        getPointerId=lambda index: contacts[index].id,
        getToolType=lambda index: contacts[index].tool,
        getTouchMajor=lambda index: contacts[index].touch_major,
        getHistorySize=lambda: len(milliseconds) - 1,
        getEventTime=lambda: int(milliseconds[-1]),
        getHistoricalEventTime=lambda past: int(milliseconds[:-1][past]),
        getEventTimeNanos=lambda: int(milliseconds[-1] * 1e6),
        getHistoricalEventTimeNanos=lambda past: int(milliseconds[:-1][past] * 1e6),
    )
    for column, name in enumerate(["X", "Y", "Pressure"]):
        setattr(event, f"get{name}", lambda index, c=column: contacts[index].samples[-1][c])
        setattr(event, f"getHistorical{name}", lambda index, past, c=column: contacts[index].samples[:-1][past][c])
    return event


def from_android(*motions, display=GALAXY):
    return [event for motion in motions for event in android.translate(motion, display)]


@pytest.mark.parametrize(("api_level", "times"), [(33, [0.004, 0.008, 0.012]), (34, [0.00425, 0.0085, 0.01275])])
def test_android_gives_every_batched_sample_with_its_own_time(api_level, times):
    pen = Contact(0, 2, [(1, 2, 0.1), (3, 4, 0.2), (5, 6, 0.3)])

    events = from_android(motion_event(2, [4.25, 8.5, 12.75], pen), display=android.Display("Tab", (1, 1), api_level))

    assert [(*event.at, event.pressure) for event in events] == pen.samples
    assert [event.time for event in events] == pytest.approx(times)


def test_android_follows_a_stylus_that_lands_after_the_palm_and_changes_index():
    palm = Contact(0, 1, [(900, 500, 1)])

    pad = written(
        from_android(
            motion_event(0, [0], palm),
            motion_event(5, [10], palm, Contact(1, 2, [(200, 150, 0.3)]), action_index=1),
            motion_event(2, [15], palm, Contact(1, 2, [(210, 150, 0.4)])),
            motion_event(6, [15], palm, Contact(1, 2, [(210, 150, 0.4)]), action_index=0, flags=0x20),
            motion_event(2, [20], Contact(1, 2, [(220, 150, 0.5)])),
            motion_event(1, [25], Contact(1, 2, [(220, 150, 0)])),
        )
    )

    [marks] = pad.strokes
    assert [(mark.sample.x, mark.sample.pressure) for mark in marks] == [(10, 0.3), (11, 0.4), (12, 0.5), (12, 0)]
    assert (pad.pointer.tool, pad.unit) == (Tool.STYLUS, "mm")


@pytest.mark.parametrize(
    ("action", "changes", "flags"), [(3, {}, 0), (1, {}, 0x20), (2, {"touch_major": 300}, 0), (2, {"tool": 5}, 0)]
)
def test_android_drops_a_finger_that_turns_out_to_be_a_palm(action, changes, flags):
    finger = Contact(0, 1, [(300, 300, 0.7)])
    pad = written(from_android(motion_event(0, [0], finger)))
    assert (pad.count, pad.pointer.senses_pressure) == (1, False)

    pad.feed(from_android(motion_event(action, [5], finger._replace(**changes), flags=flags)))

    assert pad.count == 0


def test_an_eraser_writes_nothing_on_android():
    assert written(from_android(motion_event(0, [0], Contact(0, 4, [(300, 300, 0.7)])))).count == 0


def pen_info(flags, x, count, pressure=512, pen_flags=0, mask=1):
    """A `POINTER_PEN_INFO` as 64-bit Windows lays it out in memory, by its offsets."""
    record = bytearray(0x78)
    struct.pack_into("<4I", record, 0, 3, 7, 0, flags)
    struct.pack_into("<8i", record, 0x20, -1, -1, -1, -1, x, 400, x * 25, 10000)
    struct.pack_into("<I", record, 0x40, 123456)
    struct.pack_into("<Q", record, 0x50, count)
    struct.pack_into("<3I", record, 0x60, pen_flags, mask, pressure)
    return windows.PenInfo.from_buffer(record)


def from_windows(*history):
    return list(windows.translate(history, (100, 50), 10_000_000))


on_64_bits = pytest.mark.skipif(ctypes.sizeof(ctypes.c_void_p) != 8, reason="the offsets are those of 64 bits")


@on_64_bits
def test_windows_history_is_played_oldest_first_without_the_hover():
    events = from_windows(
        pen_info(0x40002, 303, 150_000, 0),
        pen_info(0x20016, 302, 100_000, 1024),
        pen_info(0x10016, 301, 50_000, 256),
        pen_info(0x20002, 300, 1, 0),
    )

    assert ctypes.sizeof(windows.PenInfo) == 0x78
    assert [(e.phase, e.time, e.pressure) for e in events] == [(DOWN, 0.005, 0.25), (MOVE, 0.01, 1), (UP, 0.015, 0)]
    assert (events[0].at, events[0].millimetres) == ((201, 350), (75.25, 100))


@on_64_bits
def test_a_windows_pen_may_lack_pressure_and_a_fine_clock():
    [event] = from_windows(pen_info(0x10016, 300, 0, mask=0))
    assert (event.pointer.senses_pressure, event.time) == (False, 123.456)


@on_64_bits
def test_windows_cancels_for_an_eraser_or_an_aborted_stroke():
    events = from_windows(pen_info(0x48000, 300, 2), pen_info(0x10016, 300, 1, pen_flags=4))
    assert [event.phase for event in events] == [CANCEL, CANCEL]


X, Y, PRESSURE, TOUCH, RUBBER, DROPPED = (3, 0), (3, 1), (3, 0x18), (1, 0x14A), (1, 0x141), (0, 3)


def report(milliseconds, changes):
    """Some `input_event`s and the `SYN_REPORT` that ends them."""
    events = [*changes.items(), ((0, 0), 0)]
    return b"".join(struct.pack("llHHi", 7, milliseconds * 1000, *code, value) for code, value in events)


def wacom(*states):
    states = [evdev.PenState({0: 0, 1: 2000, 0x18: 0}, set()), *states]
    return evdev.Decoder(evdev.Digitiser("Wacom Intuos S Pen", (100, 100), (0, 4096)), lambda: states.pop(0))


def test_evdev_fills_in_what_did_not_change():
    stream = [{X: 900}, {X: 1000, PRESSURE: 1024, TOUCH: 1}, {Y: 2050}, {PRESSURE: 0, TOUCH: 0}, {X: 5}]

    events = list(wacom().feed(b"".join(report(5 * n, changes) for n, changes in enumerate(stream))))

    assert [(event.phase, event.millimetres, event.pressure) for event in events] == [
        (DOWN, (10, 20), 0.25),
        (MOVE, (10, 20.5), 0.25),
        (UP, (10, 20.5), 0),
    ]
    assert [event.time for event in events] == pytest.approx([7.005, 7.01, 7.015])


def test_evdev_asks_the_device_again_after_the_kernel_dropped_events():
    decoder = wacom(evdev.PenState({0: 3000, 1: 3000, 0x18: 0}, set()))

    events = decoder.feed(report(0, {TOUCH: 1}) + report(5, {DROPPED: 0, X: 1}) + report(10, {Y: 3100}))

    assert [(event.phase, event.millimetres) for event in events] == [(DOWN, (0, 20)), (UP, (30, 31))]


def test_an_eraser_writes_nothing_on_linux():
    assert list(wacom().feed(report(0, {RUBBER: 1, TOUCH: 1}))) == []


@pytest.mark.skipif(sys.platform != "linux", reason="evdev is Linux's")
@pytest.mark.parametrize(("pointer", "count"), [((300, 300), 1), (None, 0)])
def test_an_evdev_pen_writes_only_while_it_points_at_the_pad(pointer, count):
    reading, writing = os.pipe()
    source = evdev.EvdevSource(reading, wacom(), lambda: pointer)
    os.write(writing, report(0, {X: 1000, TOUCH: 1}))
    deadline = time.monotonic() + 10
    while not (events := source.drain()):
        assert time.monotonic() < deadline
    source.close()
    os.close(writing)

    assert written(events).count == count


@pytest.mark.skipif(sys.platform != "linux", reason="evdev is Linux's")
def test_what_is_no_pen_is_passed_over(tmp_path):
    (tmp_path / "event0").touch()
    assert evdev.open_pens(lambda: None, tmp_path) == []


def test_a_frames_burst_of_pointer_moves_is_spread_over_the_frame():
    window = SimpleNamespace(width=2000, system_size=(1000, 700))
    window.bind = vars(window).update
    source = PointerSource(window, clock=iter([1.0, 1.02]).__next__)

    window.on_mouse_down(window, 0, 0, "scrollup", [])
    window.on_mouse_down(window, 10, 20, "left", [])
    window.on_mouse_move(window, 11, 20, [])
    window.on_mouse_move(window, 12, 20, [])
    window.on_mouse_up(window, 12, 20, "left", [])
    events = source.drain()

    assert [(event.phase, event.at[0]) for event in events] == [(DOWN, 20), (MOVE, 22), (MOVE, 24), (UP, 24)]
    assert [event.time for event in events] == pytest.approx([1.005, 1.01, 1.015, 1.02])
