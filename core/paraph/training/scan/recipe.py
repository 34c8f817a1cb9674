"""The recipe of the default engine for scans."""

from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path

import numpy as np
import safetensors.torch
import torch

from paraph import resnet
from paraph.engines.matcher import Input, Matcher
from paraph.engines.scan.matcher import DetailedScanMatcher, ScanMatcher
from paraph.engines.weights import load_matcher
from paraph.errors import ModelError, NotASignatureError
from paraph.reading.corpora.corpus import CorpusFile, CorpusWriter
from paraph.scans.canvas import HEIGHT, WIDTH, to_canvas
from paraph.signatures import Scan
from paraph.traces.drawing import draw as draw_trace
from paraph.training.recipe import Job
from paraph.training.samples import WriterSamples, draw, draw_singles
from paraph.training.scan import variation as vary
from paraph.training.scan.episodes import Sample, draw_episodes, in_any_pen, to_images
from paraph.training.scan.objective import ScanObjective
from paraph.training.scan.wear import wear
from paraph.training.schedule import Schedule
from paraph.training.settings import TrainingSettings

PRETRAINED = "timm/resnet18.a1_in1k"
PEAK_IMAGES = 64
WORN = 0.15  # the share of the scans that are also read from under a seal or print
KEPT = 0.25  # of the starting weights, mixed back in after fine-tuning (Wortsman et al. 2022); it undoes forgetting
FROM_SCRATCH = Schedule(3000, 18, 1.5e-3, muon=True)  # much longer, and the network learns its writers by heart
FINE_TUNING = {"cpu": Schedule(150, 1, 3e-5, muon=True), "cuda": Schedule(500, 18, 2e-4, muon=True)}


class ScanRecipe:
    def __init__(self, settings: TrainingSettings, start: Path | None, device: torch.device) -> None:
        self.start = start
        self.schedule = (FINE_TUNING[device.type] if start else FROM_SCRATCH).adjusted(settings)
        self.summary = str(self.schedule)

    def load(self, writer: CorpusWriter, rng: np.random.Generator) -> WriterSamples[Sample]:
        """Files that hold no signature are passed over, but a writer must have one that does."""
        genuine, forged = (_read_all(files, rng) for files in (writer.genuine, writer.forged))
        return WriterSamples(genuine or [_read(writer.genuine[0], rng)], forged)

    def train(self, writers: Sequence[WriterSamples[Sample]], job: Job) -> Matcher:
        torch.manual_seed(job.seed)
        rng = np.random.default_rng(job.seed)
        matcher = (_to_fine_tune(self.start) if self.start else _pretrained()).to(job.device)
        start = {name: tensor.detach().clone() for name, tensor in matcher.named_parameters()}
        objective = ScanObjective(matcher)
        episodes = partial(draw_episodes, writers, job.processes.share(self.schedule.episodes))
        objective.centre(episodes(rng), is_new=not self.start)
        self.schedule.follow(objective, matcher, job, FROM_SCRATCH.learning_rate, episodes)
        for name, tensor in matcher.named_parameters() if self.start else ():
            tensor.detach().lerp_(start[name], KEPT)
        canvases = [in_any_pen(sample, rng) for sample in draw_singles(writers, PEAK_IMAGES, rng)[0]]
        network = matcher.eval().network
        network.peaks.copy_(resnet.peaks(network.backbone, to_images(canvases, job.device)))
        return matcher

    def negative(self, matcher: Matcher, writer: WriterSamples[Sample], rng: np.random.Generator) -> Input:
        cpu = torch.device("cpu")
        image = to_images([in_any_pen(draw(writer.forged or writer.genuine, 1, rng)[0], rng)], cpu)
        if not writer.forged:
            image = vary.resample(image, vary.imitate(vary.plain_grid(1, cpu), torch.ones(1)), (HEIGHT, WIDTH))
        return {"canvas": (255 * image[0, 0]).numpy()}


def _to_fine_tune(weights: Path) -> ScanMatcher:
    """The stem stays as it is: it holds only edge filters, and its gradient is a fifth of a step's time."""
    known = load_matcher(weights)
    assert isinstance(known, ScanMatcher)
    matcher = DetailedScanMatcher.grown_from(known)
    matcher.network.backbone[:2].requires_grad_(False)
    for module in matcher.modules():  # a few writers would skew the statistics of many
        module.train(not isinstance(module, torch.nn.BatchNorm2d))
    return matcher


def _pretrained() -> ScanMatcher:
    """The backbone starts from ImageNet. Ink is bright on the canvas, hence the sign of the first filters."""
    from huggingface_hub import hf_hub_download

    try:
        weights = safetensors.torch.load_file(hf_hub_download(PRETRAINED, "model.safetensors"))
    except OSError as error:
        raise ModelError(f"Training from scratch needs {PRETRAINED}, which could not be downloaded.") from error
    weights["conv1.weight"] = -3 * weights["conv1.weight"].sum(1, keepdim=True)
    matcher = DetailedScanMatcher()
    backbone = matcher.network.backbone
    backbone.load_state_dict({name: weights[name] for name in backbone.state_dict()})
    return matcher


def _read_all(files: Sequence[CorpusFile], rng: np.random.Generator) -> list[Sample]:
    samples = []
    for file in files:
        with suppress(NotASignatureError):
            samples.append(_read(file, rng))
    return samples


def _read(file: CorpusFile, rng: np.random.Generator) -> Sample:
    signature = file.read()
    scan = signature if isinstance(signature, Scan) else draw_trace(signature, 200)
    clean = worn = to_canvas(scan)
    if rng.random() < WORN:
        with suppress(NotASignatureError):  # a faint signature can be lost under a seal
            worn = to_canvas(wear(scan, rng))
    return clean, worn
