import os
import subprocess
import sys

import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from torch.nn import functional

import paraph
from paraph.engines.scan import int8
from paraph.engines.scan import network as scan_network
from paraph.synthetic import SyntheticWriter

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
        patch.setattr(scan_network, "has_exact_int8", lambda: False)
        return scores(paraph.Verifier(device="cpu"))


@needs_vnni
def test_int8_scores_as_float32_does(in_float32):
    verifier = paraph.Verifier(device="cpu")
    assert verifier.model("scan").engine.matcher.network.in_int8
    assert scores(verifier) == pytest.approx(in_float32, abs=0.25)


def test_a_processor_that_would_overflow_gets_float32(in_float32):
    program = "import paraph, runpy, sys; print(*runpy.run_path(sys.argv[1])['scores'](paraph.Verifier(device='cpu')))"
    older = os.environ | {"ONEDNN_MAX_CPU_ISA": "AVX2"}
    result = subprocess.run([sys.executable, "-c", program, __file__], env=older, capture_output=True, check=True)
    assert [*map(float, result.stdout.split())] == pytest.approx(in_float32, abs=0.01)


@needs_vnni
@pytest.mark.parametrize("call", ["__init__", "__call__", "add_to"])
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
