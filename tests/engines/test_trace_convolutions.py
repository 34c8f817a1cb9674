from dataclasses import replace

import numpy as np
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st

from paraph.engines.trace.matcher import ConvolutionalTraceMatcher, TraceMatcher
from paraph.engines.weights import encode_weights, load_matcher
from paraph.synthetic import SyntheticWriter
from paraph.traces.network_input import trace_input
from paraph.traces.time_functions import PRESSURE, seen_from_the_pen

WRITER = SyntheticWriter(0)
TRACES = [WRITER.genuine_trace(number) for number in range(7)]
SPREADS = torch.full((4, 2), 1.5)


@pytest.fixture(scope="module")
def matcher():
    torch.manual_seed(0)
    matcher = ConvolutionalTraceMatcher()
    matcher.freeze()
    return matcher


def encoded(matcher, traces):
    return matcher.encode([trace_input(trace) for trace in traces])


def learned(matcher, references, queries):
    (_, scores), _ = matcher.opinions(references, SPREADS[: len(references)], queries)
    return scores.numpy()


def without_pressure(encoding):
    return encoding | {"frames": encoding["frames"][:, :PRESSURE]}


@settings(max_examples=10)
@given(st.floats(-np.pi, np.pi))
def test_the_convolutions_see_the_same_however_the_tablet_was_held(angle):
    turned = TRACES[0].xy @ [[np.cos(angle), np.sin(angle)], [-np.sin(angle), np.cos(angle)]]
    before, after = (seen_from_the_pen(trace_input(t)["frames"]) for t in (TRACES[0], replace(TRACES[0], xy=turned)))
    assert np.quantile(np.abs(before - after), 0.99) < 1e-3  # the rest is clipped, each axis by itself


def test_a_score_depends_on_no_other_query_and_no_later_reference(matcher):
    references, queries = encoded(matcher, TRACES[:4]), encoded(matcher, TRACES[4:])
    queries[1] = without_pressure(queries[1])
    together = learned(matcher, references, queries)
    for index, query in enumerate(queries):
        assert learned(matcher, references[:2], [query])[:, 0] == pytest.approx(together[:2, index], abs=1e-3)


def test_pressure_counts_only_where_both_sides_have_it(matcher):
    references, (query,) = encoded(matcher, TRACES[:4]), encoded(matcher, TRACES[4:5])
    blind = learned(matcher, [without_pressure(one) for one in references], [query])
    assert learned(matcher, references, [without_pressure(query)]) == pytest.approx(blind, abs=1e-4)
    assert learned(matcher, references, [query]) != pytest.approx(blind, abs=1e-2)


def test_weights_without_convolutions_load_and_score_by_hand_made_features_alone(matcher, tmp_path):
    earlier = TraceMatcher()
    earlier.load_state_dict(matcher.state_dict(), strict=False)
    (tmp_path / "weights").write_bytes(encode_weights(earlier))
    loaded = load_matcher(tmp_path / "weights")
    references, queries = encoded(matcher, TRACES[:4]), encoded(matcher, TRACES[4:])
    (hand_made, _), _ = matcher.opinions(references, SPREADS, queries)
    assert loaded.architecture == "paraph-trace-1"
    assert torch.allclose(loaded.match(references, SPREADS, queries).scores, hand_made)
    assert not torch.allclose(matcher.match(references, SPREADS, queries).scores, hand_made)
