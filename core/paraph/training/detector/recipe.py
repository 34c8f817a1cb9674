"""The detector's schedule, and the weights that it starts from."""

from collections.abc import Sequence
from dataclasses import replace

import safetensors.torch
import torch
from torch import nn

from paraph.pages.network import Detector as Network
from paraph.pages.network import Finder
from paraph.pages.view import VIEW_PIXELS, shrink
from paraph.training.detector import layouts
from paraph.training.detector.objective import DetectorObjective, Shares
from paraph.training.materials.real_pages import BoxedPage
from paraph.training.materials.stock import Stock
from paraph.training.muon import Muon

STEPS = 8000
PRETRAINED = "timm/resnet18.a1_in1k"
RATE, WEIGHT_DECAY = 2.5e-3, 0.05
RARE = -4.0  # the logit that every cell starts from, since few hold a signature
SHARES: Shares = {
    layouts.letter: 2,
    layouts.form: 2,
    layouts.cheque: 6,
    layouts.card: 2,
    layouts.signing_area: 3,
    layouts.plain_sheet: 1,
}


def prepare(
    detector: Network, pages: Sequence[Sequence[BoxedPage]], stock: Stock
) -> tuple[nn.Module, torch.optim.Optimizer]:
    detector.stem.eval().requires_grad_(False)  # edges and lines need no relearning, and cost half of a step
    objective = DetectorObjective(detector, [list(map(reduced, source)) for source in pages], stock, SHARES)
    return objective, Muon(detector, RATE, WEIGHT_DECAY)


def fresh() -> Network:
    """The trunk starts from ImageNet. Ink is bright in a view, hence the sign of the first filters."""
    from huggingface_hub import hf_hub_download

    weights = safetensors.torch.load_file(hf_hub_download(PRETRAINED, "model.safetensors"))
    weights["conv1.weight"] = -3 * weights["conv1.weight"].sum(1, keepdim=True)
    detector = Network()
    for part in (detector.stem, detector.trunk):
        part.load_state_dict({name: weights[name] for name in part.state_dict()})
    hush(detector)
    return detector


def hush(finder: Finder) -> None:
    """A new head sees nothing anywhere, in boxes of a usual size."""
    finder.head.load_state_dict({"weight": finder.head.weight / 10, "bias": torch.tensor([RARE, 0, 0, 0.6, -0.2])})


def reduced(page: BoxedPage) -> BoxedPage:
    grey = shrink(page.scan.grey, 2 * VIEW_PIXELS)
    return BoxedPage(replace(page.scan, grey=grey), page.edges * grey.shape[1] / page.scan.grey.shape[1])
