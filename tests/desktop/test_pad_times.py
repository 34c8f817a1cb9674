import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from paraph_desktop.models.intake.pad import PadRecording


def recorded(stamps):
    recording = PadRecording()
    for stamp in stamps:
        recording.touch(0, 0, 0.5, stamp)
    recording.lift(stamps[-1])
    return recording.trace().time[:-1]


@pytest.mark.parametrize("tick", [0.01, 0.015625])
@given(st.sampled_from([60, 133, 200, 360]), st.floats(0, 1e5))
def test_a_coarse_clock_does_not_make_the_pen_stutter(tick, rate, start):
    time = recorded((start + np.arange(rate) / rate) // tick * tick)
    assert np.diff(time) == pytest.approx(1 / rate, rel=0.02)


def test_a_pause_in_the_reports_is_kept():
    taken = np.arange(200) / 133 + 0.3 * (np.arange(200) >= 70)
    assert recorded(taken // 0.015625 * 0.015625) == pytest.approx(taken, abs=0.003)


def test_a_fine_clocks_stamps_are_kept_however_uneven():
    stamps = np.random.default_rng(0).integers(1, 9, 100).cumsum() / 1000
    assert recorded(stamps) == pytest.approx(stamps - stamps[0])
