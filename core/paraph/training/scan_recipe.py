"""How the default engine for scans is trained."""

from collections.abc import Sequence
from contextlib import suppress

import cv2
import numpy as np
import safetensors.torch
import torch
from torch import Tensor

from paraph.engines.devices import has_fast_bfloat16
from paraph.engines.matcher import Encoding, Matcher
from paraph.engines.scan_matcher import ScanMatcher
from paraph.errors import ModelError, NotASignatureError
from paraph.reading.corpus import CorpusFile, CorpusWriter
from paraph.scans.canvas import HEIGHT, WIDTH, to_canvas
from paraph.signatures import Floats, Kind, Scan, require_kind
from paraph.training import scan_variation as vary
from paraph.training.episodes import Hand, Recipe, Schedule, draw

PRETRAINED = "timm/resnet18.a1_in1k"
EPISODE_SIZE, SINGLE_SIZE = (192, 304), (128, 192)  # smaller than the canvas, as they see only a part of it
FORGERIES = 6
IMITATED = 0.15  # the share of forgeries that are imitations, where a writer has real ones
WORN = 0.25
SPLICED = 0.3  # the share of episodes whose right half is another writer's

Sample = tuple[Tensor, Tensor]  # a canvas as it is, and worn; a byte a pixel


class ScanRecipe(Recipe[Sample]):
    references, genuine = 4, 4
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
        self, matcher: Matcher, pairs: Sequence[tuple[Hand[Sample], Hand[Sample]]], rng: np.random.Generator
    ) -> Sequence[Encoding]:
        canvases, grids = [], []
        for hand, stranger in pairs:
            real = min(rng.binomial(FORGERIES, 1 - IMITATED), len(hand.forged))
            images = self._signings(hand, real, rng, matcher.device)
            if len(stranger.forged) >= real and rng.random() < SPLICED:
                images[..., WIDTH // 2 :] = self._signings(stranger, real, rng, matcher.device)[..., WIDTH // 2 :]
            canvases += [images, _canvases(draw(stranger.genuine, 1, rng), rng, matcher.device)]
            grid = vary.invent_writer(vary.plain_grid(1, EPISODE_SIZE, matcher.device))
            grid = vary.sign_again(grid.expand(len(images) + 1, -1, -1, -1))
            if real < FORGERIES:
                imitations = slice(self.references + self.genuine, len(images) - real)
                grid[imitations] = vary.imitate(grid[imitations])
            grids.append(grid)
        return _encode(matcher, vary.resample(torch.cat(canvases), torch.cat(grids)))

    def encode_singles(
        self, matcher: Matcher, samples: Sequence[Sample], rng: np.random.Generator
    ) -> Sequence[Encoding]:
        grid = vary.sign_again(vary.zoom(vary.plain_grid(len(samples), SINGLE_SIZE, matcher.device), 0.4))
        return _encode(matcher, vary.resample(_canvases(samples, rng, matcher.device), grid))

    def negative(self, hand: Hand[Sample], rng: np.random.Generator) -> Floats:
        cpu = torch.device("cpu")
        canvas = _canvases(draw(hand.forged or hand.genuine, 1, rng), rng, cpu)
        if not hand.forged:
            canvas = vary.resample(canvas, vary.imitate(vary.plain_grid(1, (HEIGHT, WIDTH), cpu)))
        return canvas[0, 0].numpy()

    def _signings(self, hand: Hand[Sample], real: int, rng: np.random.Generator, device: torch.device) -> Tensor:
        """References, genuine queries, those to be imitated, and `real` forgeries."""
        genuine = draw(hand.genuine, self.references + self.genuine + FORGERIES - real, rng)
        return _canvases(genuine + draw(hand.forged, real, rng), rng, device)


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
