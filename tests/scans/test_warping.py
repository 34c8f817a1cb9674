import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from paraph.scans.traits import traits
from paraph.scans.warping import fit_warp, mapped


def line_through(xy):
    across, down = np.gradient(xy, axis=0).T
    return np.c_[xy, np.arctan2(across, -down)].astype(np.float32)


TIME = np.linspace(0, 1, 250)
LOOPS = np.c_[50 + 280 * TIME + 20 * np.cos(25 * TIME), 120 + 55 * np.sin(25 * TIME)]


@settings(max_examples=10)
@given(st.floats(-12, 12), st.floats(-12, 12), st.floats(0, 6))
def test_a_smooth_bend_is_undone(across, down, phase):
    bent = LOOPS + np.sin(LOOPS[:, :1] / 70 + phase) * [across, down] + 6
    unlikeness = (10 * np.abs(TIME[:, None] - TIME)).clip(max=3)

    warp = fit_warp(line_through(LOOPS), line_through(bent), unlikeness)

    assert np.linalg.norm(warp(LOOPS) - bent, axis=1).mean() < 3


@given(st.floats(0.5, 4), st.floats(-20, 20))
def test_only_the_climb_changes_when_a_line_is_scaled_and_turned(scale, degrees):
    line, (cos, sin) = line_through(LOOPS), (scale * f(np.radians(degrees)) for f in (np.cos, np.sin))

    before, after = traits(line), traits(mapped(line, np.array([[cos, sin, 7], [-sin, cos, 3]])), -degrees)

    expected = before.proportion, before.gap, before.lean, before.climb + degrees
    assert (after.proportion, after.gap, after.lean, after.climb) == pytest.approx(expected, abs=0.01)
