from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.signal import butter, filtfilt

import paraph
from paraph.synthetic import SyntheticWriter
from paraph.traces.frames import MOST_LIFT_FRAMES, RATE, resample, to_frames, to_path
from paraph.traces.rests import without_rests
from paraph.traces.time_functions import LOW_PASS, PRESSURE, VECTOR_COLUMNS, time_functions

TRACE = SyntheticWriter(0).genuine_trace(0)
TICKS = np.arange(200) / 100


def functions(trace):
    return time_functions(to_path(trace))


@given(st.integers(0, 1000))
def test_frames_keep_strokes_and_duration_but_shorten_lifts(seed):
    trace = SyntheticWriter(seed).genuine_trace(0)
    frames = to_frames(trace)
    assert len(frames.strokes) == len(trace.strokes)
    assert frames.duration == pytest.approx(without_rests(trace).duration, abs=0.01)
    assert np.count_nonzero(frames.pressure == 0) <= MOST_LIFT_FRAMES * (len(trace.strokes) - 1)


@given(st.integers(0, 1000), st.sampled_from([60, 100, 133, 240]))
def test_each_stroke_is_resampled_as_it_would_be_alone(seed, rate):
    rng = np.random.default_rng(seed)
    samples = np.c_[rng.random((300, 2)), rng.random(300) * (rng.random(300) > 0.1), np.arange(300) / rate]
    expected = []
    for stroke in paraph.Trace(samples[:, :2], samples[:, 3], samples[:, 2]).strokes:
        time = samples[stroke, 3]
        ticks = time[0] + np.arange(round((time[-1] - time[0]) * RATE) + 1) / RATE
        expected += np.column_stack([*(np.interp(ticks, time, c) for c in samples[stroke, :3].T), ticks]).tolist()
    path = resample(samples)
    assert np.allclose(path[path[:, 2] > 0], expected)


def test_samples_that_share_a_stamp_share_out_its_interval():
    samples = np.c_[TICKS, TICKS**2, np.ones(200), TICKS[::4].repeat(4)]
    assert np.allclose(resample(samples)[:-1, :2], samples[:196, :2])


@given(st.floats(0.5, 1e4), st.floats(-1e5, 1e5))
def test_unit_and_offset_do_not_matter(unit, offset):
    assert np.allclose(functions(replace(TRACE, xy=TRACE.xy * unit + offset)), functions(TRACE), atol=1e-3)


@given(st.floats(-3, 3))
def test_scalar_functions_do_not_turn_with_the_tablet(angle):
    turn = np.array([[np.cos(angle), np.sin(angle)], [-np.sin(angle), np.cos(angle)]])
    turned = functions(replace(TRACE, xy=TRACE.xy @ turn))
    assert np.allclose(turned[:, VECTOR_COLUMNS:], functions(TRACE)[:, VECTOR_COLUMNS:], atol=1e-3)


def test_a_tool_without_pressure_gives_no_pressure_functions():
    assert np.array_equal(functions(replace(TRACE, pressure=np.sign(TRACE.pressure))), functions(TRACE)[:, :PRESSURE])


def test_the_low_pass_is_butterworths():
    noise = np.random.default_rng(0).normal(size=400)
    expected = filtfilt(*butter(3, 15, fs=100), noise)
    assert np.allclose(np.convolve(noise, LOW_PASS, "same")[50:-50], expected[50:-50], atol=1e-3)


@pytest.mark.parametrize(
    ("xy", "pressure", "cause"),
    [
        (np.ones((200, 2)), 1, "dot"),
        (np.random.default_rng(0).normal(500, 1, (200, 2)), 1, "dot"),
        (np.c_[TICKS * 300, TICKS * 100].round(), 1, "straight line"),
        (np.c_[np.cos(TICKS * 5), np.sin(TICKS * 5)], 0, "never touched"),
        (np.c_[np.cos(TICKS * 5), TICKS * np.nan], 1, "not numbers"),
    ],
)
def test_a_mark_that_is_no_signature_is_refused(xy, pressure, cause):
    with pytest.raises(paraph.ParaphError, match=rf"^mark\.txt: .*{cause}"):
        to_frames(paraph.Trace(xy, TICKS, np.full(200, pressure), "mark.txt"))


def test_an_endless_stroke_is_refused_before_it_is_resampled():
    with pytest.raises(paraph.ParaphError, match="limit"):
        to_frames(replace(TRACE, time=TRACE.time * 1e9))
