from dataclasses import replace

import numpy as np
import pytest
import safetensors.torch
import torch
from hypothesis import given
from hypothesis import strategies as st
from torch import nn

from paraph import Trace
from paraph.engines.papers.dacfrn_matcher import OWN_SQUARED_DISTANCE, DacfrnMatcher, OrderedDacfrnMatcher
from paraph.engines.papers.vanilla_network import OFFLINE, ONLINE, vanilla_network
from paraph.engines.weights import encode_weights, load_matcher
from paraph.traces.global_features import NAMES, even_out, global_features, in_logarithms
from paraph.traces.raw_signals import raw_signals
from paraph.verdicts.model import WEIGHTS, find_model

# Two strokes of a second each, with half a second between them.
TRACE = Trace(
    xy=np.array([[10, 20], [14, 23], [14, 23], [20, 30], [30, 22], [30, 22]], float),
    time=np.array([0, 1, 1, 1.5, 2.5, 2.5]),
    pressure=np.array([0.2, 0.4, 0, 0.6, 0.8, 0]),
)


def count(*modules):
    return sum(parameter.numel() for module in modules for parameter in module.parameters())


@pytest.mark.parametrize(("design", "classes", "published"), [(OFFLINE, 532, 19_414_740), (ONLINE, 2001, 10_319_633)])
def test_the_vanilla_paper_counts_every_parameter_but_the_first_batch_norms(design, classes, published):
    with torch.device("meta"):
        network, last_layer = vanilla_network(design), nn.Linear(1024, classes)
    assert count(network, last_layer) - count(network[0].norm) == published


@pytest.mark.parametrize(
    ("design", "size", "blocks"),
    [
        (
            OFFLINE,
            (150, 220),
            [(32, 150, 220), (64, 75, 110), (128, 38, 55), (256, 19, 28), (512, 10, 14), (1024, 5, 7)],
        ),
        (
            ONLINE,
            (3000, 3),
            [
                (32, 3000, 1),
                (64, 1500, 1),
                (128, 750, 1),
                (256, 375, 1),
                (256, 188, 1),
                (512, 94, 1),
                (512, 47, 1),
                (1024, 24, 1),
            ],
        ),
    ],
)
def test_each_vanilla_block_halves_its_input_and_ends_in_1024_features(design, size, blocks):
    with torch.device("meta"):
        maps, shapes = torch.zeros(2, 1, *size), []
        for layer in vanilla_network(design):
            maps = layer(maps)
            shapes.append(maps.shape[1:])
    assert shapes[:-2:3] == blocks
    assert shapes[-1] == (1024,)


def test_dacfrn_has_the_layers_of_its_paper():
    matcher, shapes = DacfrnMatcher(), {}
    for name, layer in matcher.named_children():
        layer.register_forward_hook(lambda _, given, output, name=name: shapes.update({name: output.shape[1:]}))
    matcher(torch.zeros(2, 21))
    assert shapes == {
        **{"c1": (32, 21), "c2": (32, 21), "p1": (32, 10), "c3": (64, 10), "c4": (64, 10), "p2": (64, 5)},
        **{
            "c5": (128, 5),
            "c6": (256, 5),
            "t1": (256, 5),
            "up": (256, 10),
            "t2": (256, 10),
            "f1": (512,),
            "f2": (256,),
        },
    }
    assert [getattr(matcher, f"c{number}")[0].kernel_size[0] for number in range(1, 7)] == [1, 1, 3, 3, 5, 5]
    assert matcher.f1.in_features == 10 * (256 + 32)
    assert count(matcher) == 1_880_928


def test_only_the_ordered_dacfrn_tells_two_neighbouring_features_apart():
    arrays = torch.zeros(2, 21)
    arrays[:, :2] = torch.tensor([[1.0, -1.0], [-1.0, 1.0]])
    assert torch.allclose(*DacfrnMatcher().eval()(arrays), atol=1e-6)
    assert not torch.allclose(*OrderedDacfrnMatcher().eval()(arrays), atol=1e-3)


def test_whitening_sets_the_distance_within_a_writer_and_is_stored(tmp_path):
    torch.manual_seed(0)
    matcher, writers = OrderedDacfrnMatcher(), torch.arange(60) % 2
    arrays = torch.randn(2, 21)[writers] + torch.randn(60, 21) / 10
    matcher.whiten(arrays, writers)
    (tmp_path / WEIGHTS).write_bytes(encode_weights(matcher))
    loaded = load_matcher(tmp_path / WEIGHTS).eval().requires_grad_(False)
    ours, theirs = (loaded.for_svm(loaded(arrays[writers == writer])) for writer in (0, 1))
    own = torch.stack([torch.cdist(side, side).square().mean() for side in (ours, theirs)]).mean()
    assert float(own) == pytest.approx(OWN_SQUARED_DISTANCE, rel=0.01)
    assert torch.cdist(ours, theirs).square().min() > own


def test_the_21_global_features_of_a_known_trace():
    assert dict(zip(NAMES, global_features(TRACE), strict=True)) == pytest.approx(
        {
            **{"width": 20, "height": 10, "width to height": 2},
            **{"least x": 10, "greatest x": 30, "least y": 20, "greatest y": 30},
            **{"duration": 2.5, "pen-ups": 1, "pen-up duration": 0.5, "pen-downs": 2},
            **{"greatest pressure": 0.8, "mean pressure": 0.5},
            **{"least stroke width": 4, "greatest stroke width": 10},
            **{"least stroke height": 3, "greatest stroke height": 8},
            **{"start to end in x": 20, "start to end in y": 2, "velocity in x": 7, "velocity in y": 5.5},
        }
    )


@pytest.mark.parametrize("scale", [even_out, in_logarithms])
@given(st.floats(0.01, 1000))
def test_a_tablets_unit_changes_only_the_width(scale, unit):
    ours, theirs = (scale(global_features(replace(TRACE, xy=TRACE.xy * factor))) for factor in (1, unit))
    assert np.delete(theirs - ours, NAMES.index("width")) == pytest.approx(0, abs=1e-5)


@pytest.mark.parametrize("signer", ["trace"], indirect=True)
def test_raw_signals_span_minus_one_to_one_and_are_padded_or_cut(signer):
    trace = signer.genuine(0)
    signals = raw_signals(trace)
    assert signals.shape == (3000, 3)
    assert np.allclose([signals.min(0), signals.max(0)], [[-1], [1]])
    assert not signals[round(100 * trace.time[-1]) + 2 :].any()
    assert np.ptp(raw_signals(replace(trace, time=trace.time * 60 / trace.duration))[-50:, 0]) > 0
    assert not raw_signals(replace(trace, pressure=np.sign(trace.pressure)))[:, 2].any()


def test_vanilla_ships_in_int8_and_runs_frozen_as_it_does_plainly(signer):
    path = find_model("vanilla", signer.kind) / WEIGHTS
    stored, matcher = safetensors.torch.load_file(path), load_matcher(path).eval().requires_grad_(False)
    kernels = [key for key in stored if key.endswith("conv.weight")]
    assert {stored[key].dtype for key in kernels} == {torch.int8}
    assert safetensors.torch.load(encode_weights(matcher))[kernels[3]].equal(stored[kernels[3]])
    inputs = [matcher.prepare(signer.genuine(0))]
    plain = matcher.encode(inputs)[0]["feature"]
    matcher.freeze()
    assert (matcher.encode(inputs)[0]["feature"] - plain).norm() < 0.02 * plain.norm()
