"""The vanilla paper's augmentation of scans: torchvision's `RandomResizedCrop` with its Table 1, a batch at a time."""

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from paraph.signatures import Floats

SIZE, AREAS, RATIOS, TRIES = (150, 220), (0.2, 1), (3 / 4, 4 / 3), 10


def random_boxes(shapes: NDArray[np.int64], rng: np.random.Generator) -> Floats:
    """For scans of these (n, 2) heights and widths: (n, 4) top, left, height and width, as shares of them.

    Where no drawn box fits, the middle is taken.
    """
    ratios = np.exp(rng.uniform(np.log(RATIOS[0]), np.log(RATIOS[1]), (TRIES, len(shapes), 1))) ** [-1, 1]
    areas = shapes.prod(1, keepdims=True) * rng.uniform(*AREAS, (TRIES, len(shapes), 1))
    tried = np.sqrt(areas * ratios) / shapes
    fits = (tried <= 1).all(2)
    found, middles = fits.any(0)[:, None], np.minimum(1, shapes[:, ::-1] * [1 / RATIOS[0], RATIOS[1]] / shapes)
    sizes = np.where(found, tried[fits.argmax(0), np.arange(len(shapes))], middles)
    return np.hstack([(1 - sizes) * np.where(found, rng.random(sizes.shape), 0.5), sizes]).astype(np.float32)


def resized_crops(images: Tensor, boxes: Floats) -> Tensor:
    """From bytes (n, height, width) to (n, *`SIZE`) between 0 and 1, on the images' device."""
    top, left, height, width = torch.from_numpy(boxes).to(images.device, non_blocking=True).T[..., None, None]
    rows, columns = _weights(top, height, images.shape[1], SIZE[0]), _weights(left, width, images.shape[2], SIZE[1])
    return rows @ images.float() @ columns.mT / 255


def _weights(start: Tensor, share: Tensor, before: int, after: int) -> Tensor:
    """(n, after, before): bilinear, and wider where it shrinks, so that no thin stroke is skipped."""
    old, new = (torch.arange(count, device=start.device) + 0.5 for count in (before, after))
    step = share * before / after
    weights = (step.clamp(min=1) - (start * before + new[:, None] * step - old).abs()).relu()
    return weights / weights.sum(2, keepdim=True)
