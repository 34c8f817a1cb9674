from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from paraph.synthetic import SyntheticWriter
from paraph.traces.closeness import CLOSENESS, closeness, lay_along
from paraph.traces.frames import resample, to_path
from paraph.traces.network_input import path_input, trace_input
from paraph.traces.terms import terms
from paraph.traces.traits import TRAITS

WRITER = SyntheticWriter(0)
TRACE = WRITER.genuine_trace(0)
REFERENCES = [trace_input(WRITER.genuine_trace(number)) for number in range(1, 6)]


def measures(query, references=REFERENCES, spread=1.5):
    laid = lay_along(query["frames"], [reference["frames"] for reference in references])
    return dict(zip(CLOSENESS, closeness(laid, np.full(len(references), spread))[-1], strict=True))


def terms_of(query, references):
    laid = lay_along(query["frames"], [reference["frames"] for reference in references])
    usual = np.array([reference["traits"] for reference in references])
    return terms(laid, np.full(len(references), 1.5), usual, query["traits"])


@pytest.mark.parametrize("count", [1, 2, 4])
def test_a_row_of_terms_knows_nothing_of_later_references(count):
    query = trace_input(TRACE)
    assert np.allclose(terms_of(query, REFERENCES)[:count], terms_of(query, REFERENCES[:count]), atol=1e-3)


def test_a_slower_signing_changes_the_tempo_and_a_halting_one_the_rhythm():
    times = TRACE.time, 1.4 * TRACE.time, TRACE.time + 0.08 * np.sin(8 * TRACE.time)
    usual, slow, halting = (measures(trace_input(replace(TRACE, time=time))) for time in times)
    assert slow["tempo"] - usual["tempo"] == pytest.approx(-np.log(1.4), abs=0.08)
    assert halting["tempo"] == pytest.approx(usual["tempo"], abs=0.12)
    assert halting["unevenness of rhythm"] > max(usual["unevenness of rhythm"], slow["unevenness of rhythm"]) + 0.5


def test_a_part_that_only_one_side_has_counts_as_added_or_as_not_covered():
    path = to_path(TRACE)
    whole, part = path_input(path), path_input(resample(path[: len(path) * 4 // 5]))
    longer, shorter = measures(whole, [part]), measures(part, [whole])
    assert longer["share added"] > 0.1 > shorter["share added"]
    assert shorter["share covered"] < 0.92 < longer["share covered"]


def test_references_that_differ_wildly_forgive_no_more_than_their_spread_allows():
    strangers = [trace_input(SyntheticWriter(seed).genuine_trace(0)) for seed in range(5)]
    tight, loose = (measures(REFERENCES[0], strangers, spread)["scatter of the references"] for spread in (0.5, 1))
    assert loose - tight == pytest.approx(np.log(2))


@given(st.floats(-3, 3), st.floats(0.1, 1e3), st.floats(0.2, 1))
def test_traits_do_not_depend_on_the_tablets_angle_or_units(angle, unit, force):
    turn = unit * np.array([[np.cos(angle), np.sin(angle)], [-np.sin(angle), np.cos(angle)]])
    other = trace_input(replace(TRACE, xy=TRACE.xy @ turn, pressure=TRACE.pressure * force))
    assert np.allclose(other["traits"], trace_input(TRACE)["traits"], atol=0.01)


def test_a_tremor_shows_as_jerkiness():
    shaky = replace(TRACE, xy=TRACE.xy + 0.02 * TRACE.xy.std() * np.sin(75 * TRACE.time)[:, None])
    change = trace_input(shaky)["traits"] - trace_input(TRACE)["traits"]
    assert dict(zip(TRAITS, change, strict=True))["jerkiness"] > 0.2


@given(st.integers(0, 1000), st.integers(15, 200), st.floats(0, 0.6), st.sampled_from([0, 1]))
def test_any_scribble_has_finite_terms(seed, samples, lifted, moving):
    rng = np.random.default_rng(seed)
    pressure = np.r_[1, rng.random(samples - 2) * (rng.random(samples - 2) > lifted), 1]
    scribble = path_input(resample(np.c_[moving * rng.normal(size=(samples, 2)), pressure, np.arange(samples) / 100]))
    assert np.isfinite(terms_of(scribble, REFERENCES[:2])).all()
    assert np.isfinite(terms_of(REFERENCES[0], [scribble, scribble])).all()
