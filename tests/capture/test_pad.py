from dataclasses import replace
from datetime import datetime
from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

import paraph
from paraph_capture import ink, pen_check
from paraph_capture.errors import CaptureError
from paraph_capture.pad import MAX_SAMPLES, Area, View
from paraph_capture.pens.events import PenEvent, Phase
from paraph_capture.recording import Recording, Sample, decode_recording, encode_recording
from paraph_common.protocol import MAX_SIGNATURE_BYTES
from paraph_common.trace_file import read_header

from .hand import AREA, FINGER, LOOPS, MOUSE, STYLUS, stroke, written

PALM = [(900 + n, 500 + n % 3) for n in range(60)]


def interleaved(one, other):
    return [event for pair in zip(one, other, strict=True) for event in pair]


def test_the_core_reads_back_every_sample_in_millimetres_from_the_pads_corner():
    data = encode_recording(written(stroke(), stroke(start=1001)).finish())

    trace = paraph.decode_signature(data, "signature.txt")

    assert [rows.stop - rows.start for rows in trace.strokes] == [60, 60]
    assert trace.xy[7].tolist() == pytest.approx([(LOOPS[7][0] - 100) / 10, (LOOPS[7][1] - 50) / 10], abs=1e-3)
    assert (trace.time[7], trace.time[trace.strokes[1].start]) == pytest.approx((0.035, 1.0))
    assert trace.pressure[:3].tolist() == pytest.approx([0.2, 0.3, 0.4])
    said = {key: trace.metadata[key] for key in ("device", "tool", "unit", "pressure")}
    assert said == {"device": "Test tablet", "tool": "stylus", "unit": "mm", "pressure": "real"}


@pytest.mark.parametrize("events", [stroke(pointer=MOUSE), [replace(event, pressure=0.5) for event in stroke()]])
def test_a_tool_without_real_pressure_writes_one_and_says_so(events):
    recording = written(events).finish()

    assert [sample.pressure for sample in recording.samples] == [1] * 60 + [0]
    assert recording.header["pressure"] == "none"


def test_a_touch_too_light_to_measure_is_still_a_touch():
    events = stroke()
    events[5] = replace(events[5], pressure=0.0)
    assert len(paraph.decode_signature(encode_recording(written(events).finish()), "light.txt").strokes) == 1


@pytest.mark.parametrize("palm_first", [True, False])
def test_a_palm_leaves_no_trace_beside_a_stylus(palm_first):
    pen, palm = stroke(), stroke(PALM, FINGER, contact=1)
    together = interleaved(palm, pen) if palm_first else interleaved(pen, palm)

    assert written(palm, together, palm).finish().samples == written(pen).finish().samples


def test_the_pointer_that_a_stylus_drags_along_is_not_recorded_twice():
    assert written(interleaved(stroke(pointer=MOUSE), stroke())).finish().samples == written(stroke()).finish().samples


def test_only_the_first_of_two_fingers_is_followed():
    first, second = stroke(pointer=FINGER), stroke(PALM, FINGER, contact=1)
    assert written(interleaved(first, second)).finish().samples == written(first).finish().samples


def test_a_cancelled_stroke_is_dropped():
    *begun, last = stroke(PALM, start=1001)
    assert len(written(stroke(), begun, [replace(last, phase=Phase.CANCEL)]).finish().samples) == 61


def test_a_stroke_must_begin_on_the_pad_but_may_leave_it():
    assert written(stroke([(0, 0), *LOOPS])).count == 0
    assert written(stroke([*LOOPS, (0, 0)])).count == 61


def test_after_the_tablet_turns_the_ink_is_in_sight_and_new_strokes_meet_it():
    pad = written(stroke()[:-1])
    upright = Area(10, 80, 300, 700)

    pad.place(upright)
    shown = [pad.view.to_window(mark.spot) for mark in pad.strokes[0]]
    pad.feed(stroke(shown[:60], start=1002))

    assert all(map(upright.holds, shown))
    samples = pad.finish().samples
    assert [s.x for s in samples[61:]] == pytest.approx([s.x for s in samples[:61]])
    assert [s.y for s in samples[61:]] == pytest.approx([s.y for s in samples[:61]])


def test_a_stroke_whose_end_was_never_reported_is_not_joined_to_the_next():
    samples = written(stroke()[:-1], stroke(start=1001)).finish().samples
    assert [n for n, sample in enumerate(samples) if not sample.pressure] == [60, 121]


@pytest.mark.parametrize(
    ("events", "complaint"),
    [
        ([], "sign on the line"),
        (stroke([(300, 300)]), "dot"),
        (stroke([(300 + n % 5, 300 + n % 3) for n in range(200)]), "dot"),
        (stroke([(200 + 5 * n, 100 + 2 * n) for n in range(100)]), "line"),
        (stroke(step=0.001), "full signature"),
        (stroke(step=2), "too long"),
    ],
)
def test_what_is_no_signature_is_refused(events, complaint):
    with pytest.raises(CaptureError, match=complaint):
        written(events).finish()


def test_the_longest_signature_fits_the_link_and_a_longer_one_stops_growing():
    points = (LOOPS * 500)[:MAX_SAMPLES]
    assert len(encode_recording(written(stroke(points, MOUSE, step=0.001)).finish())) < MAX_SIGNATURE_BYTES

    pad = written(stroke(points * 2, step=0.001))

    assert pad.count == MAX_SAMPLES + 1
    with pytest.raises(CaptureError, match="too long"):
        pad.finish()


any_event = st.builds(
    PenEvent,
    pointer=st.sampled_from([STYLUS, FINGER, MOUSE]),
    phase=st.sampled_from(Phase),
    at=st.tuples(st.floats(0, 1200), st.floats(0, 700)),
    time=st.floats(0, 10),
    pressure=st.floats(-1, 2),
    contact=st.integers(0, 1),
)


@given(st.lists(any_event, min_size=20, max_size=80))
def test_any_stream_of_events_leaves_well_formed_strokes(events):
    pad = written(events)
    pad.lift()

    times = [mark.sample.time for marks in pad.strokes for mark in marks]
    assert times == sorted(times)
    assert pad.count == len(times) - len(pad.strokes)
    for *down, lifted in pad.strokes:
        assert lifted.sample.pressure == 0
        assert AREA.holds(pad.view.to_window((down[0].spot[0] + 1e-9, down[0].spot[1] + 1e-9)))
        assert all(0 < mark.sample.pressure <= 1 for mark in down)


@given(st.lists(st.builds(Sample, *[st.floats(-1e4, 1e4)] * 2, st.floats(0, 1), st.floats(0, 99))), st.text())
def test_a_trace_file_reads_back_whatever_the_device_is_called(samples, device):
    samples = (Sample(0, 0, 1, 0), *samples)
    data = encode_recording(Recording(samples, datetime(2027, 1, 2, 23, 59, 59), {"device": device, "tool": "stylus"}))

    assert read_header(data) == {"device": " ".join(device.split()), "tool": "stylus"}
    for before, after in zip(samples, decode_recording(data).samples, strict=True):
        assert (after.x, after.y, after.pressure) == pytest.approx((before.x, before.y, before.pressure), abs=6e-4)
        assert after.time == pytest.approx(before.time, abs=1e-6)


def test_ink_is_unbroken_from_the_first_sample_to_the_last():
    [marks] = written(stroke()).strokes
    curves = [ink.curve(marks, index, View((100, 50))) for index in range(len(marks))]

    for earlier, later in pairwise(curves):
        assert earlier[-1] == pytest.approx(later[0])
    assert (*curves[0][0][:2], *curves[-1][-1][:2]) == pytest.approx((*LOOPS[0], *LOOPS[-1]))
    assert ink.radius(0.1) < ink.radius(None) < ink.radius(0.9)


def test_the_pen_check_reports_what_the_pen_delivered():
    stylus = pen_check.readings(written(stroke(), stroke(start=1005)))
    slow = pen_check.readings(written(stroke(pointer=MOUSE, step=0.02)))

    assert list(stylus.values())[1:4] == ["Stylus", "200 a second", "0.20 to 0.80, 7 levels"]
    assert list(slow.values())[1:] == ["Pointer", "50 a second (low)", "None", "Estimated", "Pixels"]
