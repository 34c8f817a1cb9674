import numpy as np
import pytest
import torch
from paraph.training.detector.letters import BoxedPage, is_held_out
from paraph.training.detector.paper import capture
from paraph.training.detector.stock import Stock, cut_out

from paraph.pages.network import Detector
from paraph.progress import silent
from paraph.synthetic import SyntheticWriter
from paraph.training.detector import layouts
from paraph.training.detector.objective import Objective
from paraph.training.detector.sheet import Sheet
from paraph.training.loop import Run, fit

SIGNATURE = SyntheticWriter(1).genuine_scan(0)
WORDS = [np.tile(np.eye(20, dtype=np.uint8) * 255, 6)]
STOCK = Stock([[cut_out(SIGNATURE)]], [WORDS], *[WORDS] * 7)


@pytest.mark.parametrize("seed", range(12))
def test_a_generated_box_stays_on_its_signature_however_the_sheet_is_captured(seed):
    sheet = Sheet(np.ones((600, 500), np.float32), STOCK, np.random.default_rng(seed))
    sheet.sign(sheet.new_signature(150), 300, 400)
    grey, [edges], _ = capture(sheet)
    left, top, right, bottom = edges.astype(int)
    assert grey[top:bottom, left:right].std() > 1.5 * grey[top:bottom, 2 * left - right : left].std()


@pytest.mark.parametrize("layout", [layouts.letter, layouts.form, layouts.cheque, layouts.signing_area])
def test_a_seed_always_gives_the_same_page(layout):
    first, again, other = (capture(layout(STOCK, np.random.default_rng(seed)))[0] for seed in (1, 1, 2))
    assert np.array_equal(first, again) and not np.array_equal(first, other)


def test_the_pages_of_a_document_are_held_out_together():
    halves = [{is_held_out(f"doc{number}_{page}.tif") for page in (1, 2, 3)} for number in range(200)]
    assert {True, False} not in halves
    assert 40 < halves.count({True}) < 80


def test_training_lowers_the_loss(paper, tmp_path):
    page = paper.letter()
    edges = page.sign(SIGNATURE, 280, 2100).edges[None]
    torch.manual_seed(0)
    objective = Objective(Detector(), [BoxedPage(page.scan, edges)], STOCK)
    before = objective(np.random.default_rng(9)).item()
    fit(objective, torch.optim.AdamW(objective.parameters(), 2e-3), Run("test", 3, 0, tmp_path / "checkpoint"), silent)
    assert objective(np.random.default_rng(9)).item() < 0.8 * before
