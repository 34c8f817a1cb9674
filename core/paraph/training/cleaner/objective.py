"""What the cleaner is trained to do."""

from collections.abc import Sequence

import cv2
import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor, nn
from torch.nn.functional import binary_cross_entropy_with_logits

from paraph.networks import has_fast_bfloat16
from paraph.scans.cleaning.network import Cleaner
from paraph.scans.cleaning.planes import planes
from paraph.scans.cleaning.shadows import remove_shadows
from paraph.signatures import Floats, Pixels
from paraph.training.cleaner.tiles import SIZE, Tile
from paraph.training.materials.real_pages import BoxedPage
from paraph.training.materials.stock import Stock

TILES = 6  # in a step
CROPPED = 0.25  # the share of tiles whose image ends before the tile does, as every padded scan's does
GRAIN = 0.06  # of the pen's darkness; what is paler never counts as ink
TOUCHED = 0.15  # likewise
PEN_WEIGHT = 1.5  # against print's
BACKGROUND_SIDE = 1700  # pixels: a letter or a cheque at 200 dpi


class CleanerObjective(nn.Module):
    def __init__(self, cleaner: Cleaner, pages: Sequence[Sequence[BoxedPage]], stock: Stock) -> None:
        super().__init__()
        self.cleaner, self.stock = cleaner, stock
        self.backgrounds = [[_background(page) for page in source] for source in pages if source]

    def forward(self, rng: Generator) -> Tensor:
        device = self.cleaner.head.weight.device
        tiles = zip(*(self.tile(rng) for _ in range(TILES)), strict=True)
        seen, wanted, weight = (torch.from_numpy(np.stack(part)).to(device) for part in tiles)
        with torch.autocast(device.type, torch.bfloat16, enabled=has_fast_bfloat16(device)):
            logits = self.cleaner(seen.permute(0, 3, 1, 2))
        return binary_cross_entropy_with_logits(logits, wanted, weight, reduction="sum") / TILES

    def tile(self, rng: Generator) -> tuple[Floats, Floats, Floats]:
        """The planes, the cleaner's two right answers for each pixel, and how much each answer counts."""
        pixels, pen = Tile(self.stock, self.backgrounds, rng).scan()
        colour = pixels if pixels.ndim == 3 else None
        grey = pixels if colour is None else np.asarray(cv2.cvtColor(colour, cv2.COLOR_RGB2GRAY), np.uint8)
        seen = planes(remove_shadows(grey), colour)
        if rng.random() < CROPPED:
            width, height = (SIZE * rng.uniform(0.7, 1, 2)).astype(int)
            seen[height:], seen[:, width:] = 0, 0
        dark, tone = np.maximum(seen[..., 0], 1e-3), float(pen.max()) or 0.5
        share = np.minimum(pen / dark, 1)
        touched = np.maximum(pen / (TOUCHED * tone) - 0.5, 4 * share - 2).clip(0, 1)
        weight = (dark / tone - GRAIN).clip(0, 1) * (1 + (PEN_WEIGHT - 1) * touched)
        # A signature has as much say whether its line is fine or bold, and a bar code's many pixels do not drown it.
        weight /= np.sqrt(3000 * (weight.sum() + 1000))
        return seen, np.stack([touched, share]), np.stack([weight, weight * touched])


def _background(page: BoxedPage) -> Pixels:
    """The page without its signatures, from their height down. What lies higher may be handwritten too."""
    pixels = page.unsigned().pixels[round(min(page.edges[:, 1], default=0)) :]
    scale = BACKGROUND_SIDE / pixels.shape[1]
    return np.asarray(cv2.resize(pixels, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA), np.uint8)
