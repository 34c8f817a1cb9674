"""Training the networks that read paper before any engine does: the scout, the detector and the cleaner."""

import hashlib
import shlex
import shutil
from collections.abc import Sequence
from dataclasses import dataclass
from fnmatch import fnmatch
from functools import partial
from importlib import import_module
from pathlib import Path

import msgspec
import numpy as np
import safetensors.torch
import torch
from torch import nn

from paraph.engines.devices import choose_device
from paraph.errors import ParaphError
from paraph.int8 import measure_spans
from paraph.networks import SPANS, with_shipped_weights
from paraph.progress import Progress, silent
from paraph.reading.corpora.corpus import Corpus
from paraph.resnet import fold_batch_norms
from paraph.training.loop import Run, fit
from paraph.training.materials.real_pages import is_held_out, read_pages
from paraph.training.materials.stock import gather_stock
from paraph.training.settings import Network, TrainingSettings
from paraph.verdicts.model import CARD, WEIGHTS
from paraph_common.files import write_whole

WARM_UP, COOL_DOWN = 0.02, 0.6  # of all steps
STEPS_FOR_ALL_STOCK, SPAN_STEPS = 1000, 12


@dataclass(frozen=True)
class PageSources:
    """Zips of real `pages`, the `boxes` of one that has none, patterns of names to `hold_out`, and `fonts`."""

    pages: Sequence[Path] = ()
    boxes: Path | None = None
    hold_out: Sequence[str] = ()
    fonts: Path = Path("/usr/share/fonts")

    def is_fitted(self, name: str) -> bool:
        return not (is_held_out(name) or any(fnmatch(name, pattern) for pattern in self.hold_out))


def train_network(
    network: Network,
    corpora: Sequence[Corpus],
    paper: PageSources,
    out: Path,
    settings: TrainingSettings,
    progress: Progress = silent,
) -> Path:
    """Write weights and a card to `out / network`. Called again with the same arguments, a run carries on.

    It starts from the shipped weights unless `settings.from_scratch`.
    """
    settings.refuse("episodes", "rate", "epochs", "labels", of=f"the {network}")
    recipe, folder = import_module(f"paraph.training.{network}.recipe"), out / network
    if (folder / WEIGHTS).exists():
        raise ParaphError(f"{folder} already holds a model; choose another folder, or remove it.")
    steps, seed, device = settings.steps or recipe.STEPS, settings.seed, choose_device(settings.device)
    pages = [[one for one in read_pages(path, paper.boxes) if paper.is_fitted(one.scan.name)] for path in paper.pages]
    share = min(1, steps / STEPS_FOR_ALL_STOCK)
    stock = gather_stock(corpora, paper.fonts, np.random.default_rng(seed), progress, share)

    identity = repr(([corpus.name for corpus in corpora], paper, steps, settings)).encode(errors="replace")
    checkpoint = folder / "checkpoints" / hashlib.sha256(identity).hexdigest()[:16]
    checkpoint.parent.mkdir(parents=True, exist_ok=True)
    torch.manual_seed(seed)
    trained = recipe.fresh() if settings.from_scratch else with_shipped_weights(recipe.Network(), network)
    objective, optimiser = recipe.prepare(trained.to(device, memory_format=torch.channels_last), pages, stock)
    fit(objective, optimiser, Run(f"Training the {network}", steps, seed, checkpoint), progress, _trapezium)

    tensors = {name: tensor.contiguous() for name, tensor in trained.half().state_dict().items()}
    write_whole(folder / SPANS, encode_spans(objective, trained))
    write_whole(folder / CARD, _card(network, corpora, paper, steps, settings).encode())
    write_whole(folder / WEIGHTS, safetensors.torch.save(tensors, {"architecture": trained.architecture}))
    shutil.rmtree(checkpoint.parent)
    return folder


def encode_spans(objective: nn.Module, network: nn.Module) -> bytes:
    """As the network runs on what its objective draws. It can learn no more afterwards."""
    fold_batch_norms(network.float().eval())
    spans = measure_spans(network, partial(objective, np.random.default_rng(0)), SPAN_STEPS)
    return msgspec.json.encode(spans).replace(b"],", b"],\n") + b"\n"


def _trapezium(done: float) -> float:
    return min(done / WARM_UP, 1, (1 - done) / COOL_DOWN)


def _card(
    network: Network, corpora: Sequence[Corpus], paper: PageSources, steps: int, settings: TrainingSettings
) -> str:
    command = ["paraph", "train", *(corpus.name for corpus in corpora), "--network", network]
    command += [f"--pages={path.name}" for path in paper.pages] + [f"--hold-out={names}" for names in paper.hold_out]
    command += [f"--boxes={paper.boxes.name}"] if paper.boxes else []
    command += ["--from-scratch"] * settings.from_scratch
    return (
        f"# A Paraph {network}\n\n```sh\n{shlex.join(command)} --steps={steps} --seed={settings.seed}\n```\n\n"
        "The terms of these corpora and pages apply. Measure it on other pages before you rely on it.\n"
    )
