from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from paraph.synthetic import SyntheticWriter
from paraph.traces.alignment import DETOUR, LEAST_BAND, align, angle_between
from paraph.traces.frames import to_path
from paraph.traces.time_functions import time_functions


def noise(seed, *lengths):
    rng = np.random.default_rng(seed)
    return [rng.normal(size=(length, 3)).astype(np.float32) for length in lengths]


@given(st.integers(0, 99), st.integers(1, LEAST_BAND), st.integers(1, LEAST_BAND))
def test_the_path_is_as_cheap_as_the_textbook_recurrence_finds(seed, rows, columns):
    first, second = noise(seed, rows, columns)
    costs = np.abs(first[:, None] - second).sum(2)
    total = np.full((rows + 1, columns + 1), np.inf)
    total[0, 0] = 0
    for i, j in np.ndindex(rows, columns):
        total[i + 1, j + 1] = costs[i, j] + min(total[i, j], total[i, j + 1] + DETOUR, total[i + 1, j] + DETOUR)
    path = align(first, second)
    detours = np.count_nonzero(np.diff(path, axis=0) == 0)
    assert costs[*path.T].sum() + DETOUR * detours == pytest.approx(total[-1, -1], rel=1e-4)


@given(st.integers(0, 99), st.integers(1, 900), st.integers(1, 900))
def test_the_path_joins_both_ends_in_single_steps(seed, rows, columns):
    path = align(*noise(seed, rows, columns))
    assert path[[0, -1]].tolist() == [[0, 0], [rows - 1, columns - 1]]
    assert set(map(tuple, np.diff(path, axis=0).tolist())) <= {(0, 1), (1, 0), (1, 1)}


@given(st.floats(-0.5, 0.5))
def test_the_angle_of_a_turned_tablet_is_found(angle):
    trace = SyntheticWriter(0).genuine_trace(0)
    turn = np.array([[np.cos(angle), np.sin(angle)], [-np.sin(angle), np.cos(angle)]])
    turned, straight = (time_functions(to_path(t)) for t in (replace(trace, xy=trace.xy @ turn), trace))
    assert angle_between(turned, straight) == pytest.approx(angle, abs=0.02)
