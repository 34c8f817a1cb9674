from functools import partial
from pathlib import Path

import numpy as np
import pytest
import safetensors.torch
import torch
from hypothesis import given
from hypothesis import strategies as st

from paraph.errors import ParaphError
from paraph.pages.network import Detector, Scout
from paraph.progress import silent
from paraph.scans.cleaning.network import Cleaner
from paraph.synthetic import SyntheticWriter
from paraph.training.cleaner import objective as cleaning
from paraph.training.cleaner.tiles import Tile
from paraph.training.detector import layouts
from paraph.training.detector import objective as detecting
from paraph.training.detector.capture import capture
from paraph.training.detector.recipe import SHARES
from paraph.training.detector.sheet import Sheet
from paraph.training.loop import Run, fit
from paraph.training.materials.real_pages import BoxedPage, is_held_out
from paraph.training.materials.stock import Stock, cut_out
from paraph.training.materials.typesetting import Typesetter
from paraph.training.muon import Muon, orthogonalise
from paraph.training.paper_networks import PageSources, train_network
from paraph.training.scout import recipe as scouting
from paraph.training.settings import Network, TrainingSettings

SIGNATURE = SyntheticWriter(1).genuine_scan(0)
WORDS = [np.tile(np.eye(20, dtype=np.uint8) * 255, 6)]
STOCK = Stock([[cut_out(SIGNATURE)]], [WORDS], *[WORDS] * 11)


@pytest.fixture
def fonts(require):
    try:
        Typesetter(PageSources.fonts, np.random.default_rng(0))
    except ParaphError as error:
        require(False, str(error))


@pytest.mark.parametrize("seed", range(12))
def test_a_generated_box_stays_on_its_signature_however_the_sheet_is_captured(seed):
    sheet = Sheet(np.ones((600, 500), np.float32), STOCK, np.random.default_rng(seed))
    sheet.sign(sheet.new_signature(150), 300, 400)
    grey, [edges], _ = capture(sheet)
    left, top, right, bottom = edges.astype(int)
    assert grey[top:bottom, left:right].std() > 1.5 * grey[top:bottom, 2 * left - right : left].std()


@pytest.mark.parametrize("layout", [layouts.letter, layouts.form, layouts.cheque, layouts.card, layouts.signing_area])
def test_a_seed_always_gives_the_same_page(layout):
    first, again, other = (capture(layout(STOCK, np.random.default_rng(seed)))[0] for seed in (1, 1, 2))
    assert np.array_equal(first, again) and not np.array_equal(first, other)


@given(st.integers(0, 10_000))
def test_the_pen_that_a_tile_teaches_is_on_the_tile_and_nowhere_else(seed):
    tile = Tile(STOCK, [], np.random.default_rng(seed))
    pixels, pen = tile.scan()
    if tile.pen.any():
        assert pen[tile.pen > 127].sum() > pen[tile.pen == 0].sum() / 4 or not pen.any()
        assert not pen.any() or pixels[pen >= pen.max()].mean() < pixels.max()
    else:
        assert not pen.any()


def test_the_pages_of_a_document_are_held_out_together():
    halves = [{is_held_out(f"doc{number}_{page}.tif") for page in (1, 2, 3)} for number in range(200)]
    assert {True, False} not in halves
    assert 40 < halves.count({True}) < 80


def test_a_layout_can_be_held_out_by_name():
    names = [f"{bank}{number}.jpg" for bank in ("north", "south") for number in range(20)]
    assert {name[:5] for name in names if PageSources(hold_out=["north*"]).is_fitted(name)} == {"south"}


@given(st.integers(2, 40), st.integers(2, 40), st.floats(1e-3, 1e3))
def test_an_update_is_equally_long_in_every_direction(rows, columns, size):
    rank = min(rows, columns)
    left, _, right = torch.linalg.svd(torch.randn(rows, columns, generator=torch.manual_seed(0)), full_matrices=False)
    lengths = torch.linalg.svdvals(orthogonalise(left * torch.linspace(size / 10, size, rank) @ right))
    assert 0.6 < lengths.min() <= lengths.max() < 1.3


@pytest.mark.parametrize(
    ("network", "objective"),
    [
        (Detector, partial(detecting.DetectorObjective, shares=SHARES)),
        (Scout, partial(scouting.ScoutObjective, shares=scouting.SHARES)),
        (Cleaner, cleaning.CleanerObjective),
    ],
)
def test_training_lowers_the_loss(paper, network, objective):
    page = paper.letter()
    edges = page.sign(SIGNATURE, 280, 2100).edges[None]
    torch.manual_seed(0)
    objective = objective(network(), [[BoxedPage(page.scan, edges)]], STOCK)
    before = objective(np.random.default_rng(9)).item()
    fit(objective, Muon(objective, 4e-3, 0), Run("test", 5, 0, None), silent)
    assert objective(np.random.default_rng(9)).item() < 0.85 * before


def test_an_interrupted_run_ends_where_an_unbroken_one_does(fonts, tmp_path, monkeypatch):
    def interrupt(stage, done, total):
        if stage.startswith("Training") and done == 2:
            raise KeyboardInterrupt

    def train(out, progress=silent):
        return train_network(
            Network.CLEANER, [], PageSources(), tmp_path / out, TrainingSettings(steps=3, device="cpu"), progress
        )

    monkeypatch.setattr("paraph.training.loop.CHECKPOINT_SECONDS", -1)
    with pytest.raises(KeyboardInterrupt):
        train("broken", interrupt)
    steps = []
    resumed, unbroken = train("broken", lambda _, done, total: steps.append(done)), train("unbroken")
    assert steps == [2, 3]
    assert (resumed / "weights.safetensors").read_bytes() == (unbroken / "weights.safetensors").read_bytes()


@pytest.mark.parametrize("network", [Detector, Cleaner])
def test_the_command_writes_weights_and_a_card_that_gives_it(fonts, run_paraph, make_corpus, tmp_path, network):
    name, corpus = network.__name__.lower(), make_corpus(tmp_path / "hands", "trace", [1], genuine=2, forged=0)
    command = ["train", corpus, "--network", name, "--steps", 2, "--out", tmp_path]
    assert run_paraph(*command).status == 0
    network().load_state_dict(safetensors.torch.load_file(tmp_path / name / "weights.safetensors"))
    assert f"paraph train hands --network {name} --steps=2" in Path(tmp_path, name, "README.md").read_text()
    assert "already holds a model" in run_paraph(*command).err
