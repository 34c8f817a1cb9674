"""How the default engine for scans is taught: its networks apart from scratch, and together in fine-tuning."""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import cast

import numpy as np
import safetensors.torch
import torch

from paraph import resnet
from paraph.engines.matcher import Input, Matcher
from paraph.engines.scan_matcher import NETWORKS, ScanMatcher
from paraph.engines.scan_network import ScanNetwork
from paraph.engines.weights import load_matcher
from paraph.errors import ModelError, NotASignatureError
from paraph.reading.corpus import CorpusFile, CorpusWriter
from paraph.scans.canvas import HEIGHT, WIDTH, to_canvas
from paraph.signatures import Kind, Scan, require_kind
from paraph.training import scan_variation as vary
from paraph.training.course import Lesson
from paraph.training.hands import Hand, draw, draw_singles
from paraph.training.scan_episodes import Sample, to_images
from paraph.training.scan_objective import ScanObjective
from paraph.training.schedule import Schedule
from paraph.training.settings import Settings
from paraph.training.wear import wear

PRETRAINED = "timm/resnet18.a1_in1k"
PEAK_IMAGES = 32
FROM_SCRATCH = Schedule(2000, 18, 3.5e-3)  # four times as long, and the networks learn their writers by heart
FINE_TUNING = {"cpu": Schedule(150, 1, 3e-5), "cuda": Schedule(500, 18, 2e-4)}


class ScanCourse:
    def __init__(self, settings: Settings, start: Path | None, device: torch.device) -> None:
        self.start = start
        self.schedule = (FINE_TUNING[device.type] if start else FROM_SCRATCH).adjusted(settings)
        self.summary = str(self.schedule) + ("" if start else f", for each of {NETWORKS} networks")

    def load(self, writer: CorpusWriter, rng: np.random.Generator) -> Hand[Sample]:
        return Hand([_read(file, rng) for file in writer.genuine], [_read(file, rng) for file in writer.forged])

    def teach(self, hands: Sequence[Hand[Sample]], lesson: Lesson) -> Matcher:
        torch.manual_seed(lesson.seed)
        if self.start:
            matcher = load_matcher(self.start)
            assert isinstance(matcher, ScanMatcher)
            for module in matcher.modules():  # a few writers would skew the statistics of many
                module.train(not isinstance(module, torch.nn.BatchNorm2d))
            return self._fit(matcher, hands, lesson)
        members = [self._teach_one(hands, lesson.part(number, NETWORKS)) for number in range(NETWORKS)]
        matcher = ScanMatcher([cast(ScanNetwork, member.networks[0]) for member in members]).to(lesson.device)
        for name, parameter in matcher.named_parameters(recurse=False):
            parameter.data = torch.stack([member.get_parameter(name).data for member in members]).mean(0)
        return matcher

    def negative(self, matcher: Matcher, hand: Hand[Sample], rng: np.random.Generator) -> Input:
        cpu = torch.device("cpu")
        image = to_images(draw(hand.forged or hand.genuine, 1, rng), rng, cpu)
        if not hand.forged:
            image = vary.resample(image, vary.imitate(vary.plain_grid(1, cpu), torch.ones(1)), (HEIGHT, WIDTH))
        return {"canvas": (255 * image[0, 0]).numpy()}

    def _teach_one(self, hands: Sequence[Hand[Sample]], lesson: Lesson) -> ScanMatcher:
        torch.manual_seed(lesson.seed)
        return self._fit(ScanMatcher([_pretrained()]), hands, lesson)

    def _fit(self, matcher: ScanMatcher, hands: Sequence[Hand[Sample]], lesson: Lesson) -> ScanMatcher:
        rng = np.random.default_rng(lesson.seed)
        objective = ScanObjective(matcher.to(lesson.device), hands, lesson.team.share(self.schedule.episodes))
        objective.centre(rng, is_new=not self.start)
        self.schedule.follow(objective, matcher, lesson, FROM_SCRATCH.learning_rate)
        images = to_images(draw_singles(hands, PEAK_IMAGES, rng)[0], rng, lesson.device)
        for network in cast(Sequence[ScanNetwork], matcher.eval().networks):
            network.peaks.copy_(resnet.peaks(network.backbone, images))
        return matcher


def _pretrained() -> ScanNetwork:
    """The backbone starts from ImageNet. Ink is bright on the canvas, hence the sign of the first filters."""
    from huggingface_hub import hf_hub_download

    try:
        weights = safetensors.torch.load_file(hf_hub_download(PRETRAINED, "model.safetensors"))
    except OSError as error:
        raise ModelError(f"Training from scratch needs {PRETRAINED}, which could not be downloaded.") from error
    weights["conv1.weight"] = -3 * weights["conv1.weight"].sum(1, keepdim=True)
    network = ScanNetwork()
    network.backbone.load_state_dict({name: weights[name] for name in network.backbone.state_dict()})
    return network


def _read(file: CorpusFile, rng: np.random.Generator) -> Sample:
    scan = file.read()
    require_kind(scan, Kind.SCAN)
    assert isinstance(scan, Scan)
    clean = worn = to_canvas(scan)
    with suppress(NotASignatureError):  # a faint signature can wear away
        worn = to_canvas(wear(scan, rng))
    return clean, worn
