"""How the default engine for scans is trained."""

from collections.abc import Sequence
from contextlib import suppress

import cv2
import numpy as np
import safetensors.torch
import torch
from torch import Tensor

from paraph.engines.description import Encoding
from paraph.engines.devices import has_fast_bfloat16
from paraph.engines.matcher import Input, Matcher
from paraph.engines.scan_matcher import ScanMatcher
from paraph.errors import ModelError, NotASignatureError
from paraph.reading.corpus import CorpusFile, CorpusWriter
from paraph.scans.canvas import HEIGHT, WIDTH, to_canvas
from paraph.signatures import Kind, Scan, require_kind
from paraph.training import scan_variation as vary
from paraph.training.episodes import Cast, Hand, Recipe, Schedule, draw

PRETRAINED = "timm/resnet18.a1_in1k"
EPISODE_SIZE, SINGLE_SIZE = (192, 304), (128, 192)  # smaller than the canvas, as they see only a part of it
WORN = 0.25
SPLICED = 0.3  # the share of episodes whose right half is another writer's

Sample = tuple[Tensor, Tensor]  # a canvas as it is, and worn; a byte a pixel


class ScanRecipe(Recipe[Sample]):
    count_weights = (0, 1, 1, 6)
    forgeries, imitated, with_stranger = 6, 0.15, 1.0
    classifier_weight = 0.5

    def new_matcher(self) -> Matcher:
        """The backbone starts from ImageNet. Ink is bright on the canvas, hence the sign of the first filters."""
        from huggingface_hub import hf_hub_download

        try:
            weights = safetensors.torch.load_file(hf_hub_download(PRETRAINED, "model.safetensors"))
        except OSError as error:
            raise ModelError(f"Training from scratch needs {PRETRAINED}, which could not be downloaded.") from error
        weights["conv1.weight"] = -3 * weights["conv1.weight"].sum(1, keepdim=True)
        matcher = ScanMatcher()
        matcher.backbone.load_state_dict({name: weights[name] for name in matcher.backbone.state_dict()})
        return matcher

    def schedule(self, fine_tuning: bool, device: torch.device) -> Schedule:
        if not fine_tuning:
            return Schedule(4000, 20, 1.5e-3)
        return Schedule(150, 1, 3e-5) if device.type == "cpu" else Schedule(500, 20, 2e-4)

    def load(self, writer: CorpusWriter, rng: np.random.Generator) -> Hand[Sample]:
        return Hand([_read(file, rng) for file in writer.genuine], [_read(file, rng) for file in writer.forged])

    def encode_episodes(
        self, matcher: Matcher, casts: Sequence[Cast[Sample]], rng: np.random.Generator
    ) -> Sequence[Encoding]:
        canvases, grids = [_canvases(cast.samples, rng, matcher.device) for cast in casts], []
        for index, cast in enumerate(casts):
            donor, imitated = index + 1, cast.imitations
            if donor < len(casts) and len(canvases[donor]) == len(canvases[index]) and rng.random() < SPLICED:
                canvases[index][..., WIDTH // 2 :] = canvases[donor][..., WIDTH // 2 :]
                imitated = slice(imitated.start, max(imitated.stop, casts[donor].imitations.stop))
            grid = vary.invent_writer(vary.plain_grid(1, EPISODE_SIZE, matcher.device))
            grid = vary.sign_again(grid.expand(len(cast.samples), -1, -1, -1))
            if imitated.start < imitated.stop:
                grid[imitated] = vary.imitate(grid[imitated])
            grids.append(grid)
        return _encode(matcher, vary.resample(torch.cat(canvases), torch.cat(grids)))

    def encode_singles(
        self, matcher: Matcher, samples: Sequence[Sample], rng: np.random.Generator
    ) -> Sequence[Encoding]:
        grid = vary.sign_again(vary.zoom(vary.plain_grid(len(samples), SINGLE_SIZE, matcher.device), 0.4))
        return _encode(matcher, vary.resample(_canvases(samples, rng, matcher.device), grid))

    def negative(self, hand: Hand[Sample], rng: np.random.Generator) -> Input:
        cpu = torch.device("cpu")
        canvas = _canvases(draw(hand.forged or hand.genuine, 1, rng), rng, cpu)
        if not hand.forged:
            canvas = vary.resample(canvas, vary.imitate(vary.plain_grid(1, (HEIGHT, WIDTH), cpu)))
        return {"canvas": canvas[0, 0].numpy()}


def _read(file: CorpusFile, rng: np.random.Generator) -> Sample:
    scan = file.read()
    require_kind(scan, Kind.SCAN)
    assert isinstance(scan, Scan)
    clean = worn = to_canvas(scan)
    with suppress(NotASignatureError):  # a faint signature can wear away
        worn = to_canvas(vary.wear(scan, rng))
    return torch.from_numpy(cv2.convertScaleAbs(clean, alpha=255)), torch.from_numpy(
        cv2.convertScaleAbs(worn, alpha=255)
    )


def _canvases(samples: Sequence[Sample], rng: np.random.Generator, device: torch.device) -> Tensor:
    return torch.stack([worn if rng.random() < WORN else clean for clean, worn in samples]).to(device)[:, None] / 255


def _encode(matcher: Matcher, images: Tensor) -> list[Encoding]:
    with torch.autocast(matcher.device.type, torch.bfloat16, enabled=has_fast_bfloat16(matcher.device)):
        encodings: list[Encoding] = matcher(images)
    return encodings
