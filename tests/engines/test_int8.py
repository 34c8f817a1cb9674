import os
import subprocess
import sys
from decimal import Decimal

import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from torch.nn import functional

import paraph
from paraph import int8
from paraph.networks import load_shipped
from paraph.pages.detection import _ask
from paraph.pages.network import Detector, Scout
from paraph.pages.view import near_view
from paraph.scans.cleaning.network import Cleaner
from paraph.scans.cleaning.planes import planes
from paraph.synthetic import SyntheticWriter
from paraph.synthetic.cheques import SyntheticCheque

WRITER = SyntheticWriter(1)

needs_vnni = pytest.mark.skipif(
    not any(torch.cpu.get_capabilities().get(name) for name in ("avx_vnni", "avx512_vnni")),
    reason="this processor has no VNNI instructions, so it never computes in int8",
)


def scores(verifier):
    template = verifier.build_template([WRITER.genuine_scan(number) for number in range(3)])
    return [verifier.verify(template, query).score for query in (WRITER.genuine_scan(5), WRITER.forged_scan(0))]


@pytest.fixture
def in_float32(monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(int8, "has_exact_int8", lambda: False)
        return scores(paraph.Verifier(device="cpu"))


@needs_vnni
def test_int8_scores_as_float32_does(in_float32):
    verifier = paraph.Verifier(device="cpu")
    assert isinstance(verifier.model("scan").engine.matcher.network.entry, int8._Sum)
    assert scores(verifier) == pytest.approx(in_float32, abs=0.25)


def test_a_processor_that_would_overflow_gets_float32(in_float32):
    program = "import paraph, runpy, sys; print(*runpy.run_path(sys.argv[1])['scores'](paraph.Verifier(device='cpu')))"
    older = os.environ | {"ONEDNN_MAX_CPU_ISA": "AVX2"}
    result = subprocess.run([sys.executable, "-c", program, __file__], env=older, capture_output=True, check=True)
    assert [*map(float, result.stdout.split())] == pytest.approx(in_float32, abs=0.25)


@needs_vnni
@pytest.mark.parametrize("call", ["__init__", "forward", "add_to"])
@pytest.mark.parametrize("failure", [AttributeError, RuntimeError])
def test_a_pytorch_whose_kernels_fail_gets_float32(monkeypatch, call, failure):
    def fail(*arguments):
        raise failure("no such operator")

    monkeypatch.setattr(int8._Convolution, call, fail)
    assert int8.has_exact_int8.__wrapped__() is False


@given(st.integers(0, 99), st.integers(1, 9), st.integers(1, 9))
def test_bytes_are_pooled_as_floats_are(seed, rows, columns):
    generator = torch.Generator().manual_seed(seed)
    maps = torch.randint(256, (2, 3, 2 * rows, 2 * columns), generator=generator, dtype=torch.uint8)
    assert int8._max_pool(maps).equal(functional.max_pool2d(maps.float(), 3, 2, 1).to(torch.uint8))


@given(st.integers(0, 99), st.sampled_from([(1, 4), (4, 2)]), st.integers(1, 4), st.integers(1, 4))
def test_bytes_are_rearranged_as_floats_are(seed, form, rows, columns):
    (channels, side), generator = form, torch.Generator().manual_seed(seed)
    maps = torch.randint(256, (2, channels, side * rows, side * columns), generator=generator, dtype=torch.uint8)
    assert int8.Patches(side)(maps).equal(int8.Patches(side)(maps.float()).to(torch.uint8))
    assert int8._double(maps).equal(functional.interpolate(maps.float(), scale_factor=2).to(torch.uint8))


@given(st.integers(0, 99), st.floats(0, 9), st.floats(0.5, 9))
def test_a_sum_of_bytes_is_within_their_steps(seed, below, above):
    one, other = torch.rand((2, 1, 3, 4, 5), generator=torch.Generator().manual_seed(seed)) * (above + below) - below
    enter, add = int8._Sum((-below, above)), int8._Sum((-2 * below, 2 * above))
    for total in (add(enter(one), enter(other)), add(enter(one), other)):
        assert (total.float() - one - other).abs().max() <= 2 * add.step


@needs_vnni
def test_the_networks_that_read_paper_answer_in_int8_as_in_float32(monkeypatch):
    page = SyntheticCheque("5520", "317", Decimal(40), [WRITER.genuine_scan(0)]).scan()
    seen = torch.from_numpy(planes(page.grey[650:906, 1600:2048], None)).permute(2, 0, 1)[None]

    def answers():
        chances = [load_shipped(Cleaner(), "cleaner")(seen)[0, 0][seen[0, 0] > 0.4]]
        for finder in (load_shipped(Scout(), "scout"), load_shipped(Detector(), "detector")):
            logits = _ask(finder, near_view(page), far=False).logits.flatten()
            chances.append(logits.topk(10).values)
        return [one.sigmoid() for one in chances]

    exact = answers()
    monkeypatch.setattr(int8, "has_exact_int8", lambda: False)
    for ours, theirs in zip(exact, answers(), strict=True):
        assert 0 < (ours - theirs).abs().mean() < 0.03
