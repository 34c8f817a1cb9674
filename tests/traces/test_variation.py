from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from paraph.engines.description import description_of
from paraph.signatures import stroke_ends
from paraph.synthetic import SyntheticWriter
from paraph.traces.frames import resample, to_path
from paraph.training.calibration.held_out import with_practice
from paraph.training.trace import variation

WRITER = SyntheticWriter(0)
TRACE = WRITER.genuine_trace(0)
PATH = to_path(TRACE)


@given(st.integers(0, 1000))
def test_new_writers_sittings_and_tablets_keep_the_strokes(seed):
    rng, paths = np.random.default_rng(seed), [PATH]
    for vary in (variation.invent_writer, variation.another_sitting, variation.change_tablet):
        paths = vary(paths, rng)
    varied = resample(variation.sign_again(paths[0], rng))
    assert len(stroke_ends(varied[:, 2])[0]) == len(TRACE.strokes)
    assert 0.4 < variation.duration(varied) / TRACE.duration < 2.5


def test_calibration_hurries_slow_forgeries_and_leaves_the_rest():
    genuine = [description_of(TRACE, {})]
    slow, quick = (replace(TRACE, time=TRACE.time * factor) for factor in (2, 0.8))
    assert with_practice(slow, genuine).duration == pytest.approx(TRACE.duration)
    assert with_practice(quick, genuine) is quick
