"""From pages, corpora and fonts to the detector's weights."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import safetensors.torch
import torch

from paraph.pages.network import ARCHITECTURE, Detector
from paraph.pages.view import VIEW_PIXELS, shrink
from paraph.progress import Progress
from paraph.reading.corpus import Corpus
from paraph.storage import write_whole
from paraph.training.detector.letters import BoxedPage
from paraph.training.detector.objective import Objective
from paraph.training.detector.stock import gather_stock
from paraph.training.loop import Run, fit

PRETRAINED = "timm/resnet18.a1_in1k"
TRUNK_RATE, HEAD_RATE = 1.5e-3, 2.5e-3
RARE = -4.0  # the logit that every cell starts from, since few hold a signature


def train_detector(
    letters: Sequence[BoxedPage], corpora: Sequence[Corpus], fonts: Path, out: Path, run: Run, progress: Progress
) -> None:
    """Train on the CPU, carrying on from the run's checkpoint, and write the weights to `out`."""
    torch.manual_seed(run.seed)
    stock = gather_stock(corpora, fonts, np.random.default_rng(run.seed), progress)
    detector = _pretrained_detector()
    detector.stem.eval().requires_grad_(False)  # edges and lines need no relearning, and cost half of a step
    trunk = list(detector.trunk.parameters())
    head = [p for name, p in detector.named_parameters() if not name.startswith(("stem", "trunk"))]
    optimiser = torch.optim.AdamW([{"params": trunk, "lr": TRUNK_RATE}, {"params": head, "lr": HEAD_RATE}], fused=True)
    fit(Objective(detector, [_reduced(page) for page in letters], stock), optimiser, run, progress)
    tensors = {name: tensor.contiguous() for name, tensor in detector.half().state_dict().items()}
    write_whole(out, safetensors.torch.save(tensors, {"architecture": ARCHITECTURE}))


def _pretrained_detector() -> Detector:
    """The trunk starts from ImageNet. Ink is bright in a view, hence the sign of the first filters."""
    from huggingface_hub import hf_hub_download

    weights = safetensors.torch.load_file(hf_hub_download(PRETRAINED, "model.safetensors"))
    weights["conv1.weight"] = -3 * weights["conv1.weight"].sum(1, keepdim=True)
    detector = Detector()
    for part in (detector.stem, detector.trunk):
        part.load_state_dict({name: weights[name] for name in part.state_dict()})
    detector.head.load_state_dict({"weight": detector.head.weight / 10, "bias": torch.tensor([RARE, 0, 0, 0.6, -0.2])})
    return detector.to(memory_format=torch.channels_last)  # type: ignore[call-overload]


def _reduced(page: BoxedPage) -> BoxedPage:
    grey = shrink(page.scan.grey, 3 * VIEW_PIXELS)
    return BoxedPage(replace(page.scan, grey=grey), page.edges * grey.shape[1] / page.scan.grey.shape[1])
