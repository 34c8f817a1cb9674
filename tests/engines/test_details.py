import torch
from hypothesis import given
from hypothesis import strategies as st

from paraph.engines.scan.cell_matching import CellCosts
from paraph.engines.scan.matcher import GAIN, DetailedScanMatcher, ScanMatcher

MATCHER = DetailedScanMatcher().requires_grad_(False)


@given(st.integers(0, 999), st.floats(0.01, 10))
def test_details_however_unlike_take_no_evidence_away(seed, unlikeness):
    torch.manual_seed(seed)
    cells, details = (
        CellCosts(torch.rand(3, 2) * gain, torch.rand(3, 2), torch.rand(3, 2, 12) * gain) for gain in (1, unlikeness)
    )
    hand, whole = MATCHER.scores([cells, details], torch.full((2, 12), 1 / 12), torch.rand(3, 3) + 0.1)
    assert (whole >= hand + GAIN * MATCHER.detail_offsets[0] - 1e-4).all()


def test_a_matcher_without_details_starts_with_its_cells_for_them():
    plain, canvas = ScanMatcher().eval(), torch.rand(1, 1, 32, 48)
    before, after = plain.network(canvas), DetailedScanMatcher.grown_from(plain).eval().network(canvas)
    assert "details" not in before
    assert after["cells"].equal(before["cells"]) and after["details"].allclose(before["cells"], atol=1e-5)
