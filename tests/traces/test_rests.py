from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from paraph.synthetic import SyntheticWriter
from paraph.traces.frames import to_path
from paraph.traces.rests import without_rests

WRITER = SyntheticWriter(1)
TRACE = WRITER.genuine_trace(5)


def resting(trace, row, seconds=1.0, tremor=0.0):
    """The pen stays at this row for so long, and trembles by so many millimetres."""
    count = round(100 * seconds)
    rows = np.insert(np.arange(len(trace.time)), row, np.full(count, row))
    delay = (np.arange(len(rows)) - row).clip(0, count) / 100
    xy = trace.xy[rows]
    xy[row : row + count] += np.random.default_rng(0).normal(0, tremor, (count, 2))
    return replace(trace, xy=xy, time=trace.time[rows] + delay, pressure=trace.pressure[rows])


def silent(trace):
    """From a tablet that reports only movement."""
    return replace(trace, time=trace.time + (np.arange(len(trace.time)) > 0))


def bouncing(trace):
    rested = resting(trace, 0)
    return replace(rested, pressure=rested.pressure * ~np.isin(np.arange(len(rested.time)), [10, 50, 51]))


RESTS = {
    "on landing": lambda trace: resting(trace, 0),
    "before lifting": lambda trace: resting(trace, trace.strokes[-1].stop - 1),
    "trembling": lambda trace: resting(trace, 0, tremor=0.05),
    "longer than a signing may take": lambda trace: resting(trace, 0, 100),
    "without samples": silent,
    "losing touch": bouncing,
}


@pytest.mark.parametrize("rest", RESTS)
def test_a_rest_changes_neither_the_verdict_nor_its_reasons(verifier, rest):
    template = verifier.build_template([WRITER.genuine_trace(number) for number in range(5)])
    for query in (TRACE, WRITER.forged_trace(0)):
        plain, rested = (verifier.verify(template, trace) for trace in (query, RESTS[rest](query)))
        assert (rested.outcome, len(rested.reasons)) == (plain.outcome, len(plain.reasons))
        assert rested.score == pytest.approx(plain.score, abs=1)


@given(st.integers(0, 200), st.floats(0.2, 3))
def test_rests_at_both_ends_leave_the_ink_and_its_duration(seed, seconds):
    trace = SyntheticWriter(seed).genuine_trace(0)
    written = without_rests(resting(resting(trace, trace.strokes[-1].stop - 1, seconds), 0, seconds))
    assert written.duration == pytest.approx(trace.duration, abs=0.15)
    assert len(written.strokes) == len(trace.strokes)
    assert (np.diff(written.time) >= 0).all()


def test_a_rest_between_strokes_counts_as_a_pause_in_the_air():
    path = to_path(resting(TRACE, TRACE.strokes[1].start))
    assert len(path) == pytest.approx(len(to_path(TRACE)), abs=8)
    assert np.ptp(path[:, 3]) == pytest.approx(TRACE.duration + 1, abs=0.02)


def test_a_halt_within_a_stroke_stays():
    halting = resting(TRACE, TRACE.strokes[0].stop // 2)
    assert without_rests(halting) is halting


def test_a_slow_hand_is_not_made_quicker():
    slow = replace(TRACE, time=4 * TRACE.time)
    assert without_rests(slow).duration > 0.9 * slow.duration
