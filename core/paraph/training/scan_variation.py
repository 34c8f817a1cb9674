"""Inventing scans: worn copies, new writers, new signings and imitations.

Warps act on a sampling grid (n, height, width, 2) that runs from −1 to 1, so an image is resampled only once.
"""

from dataclasses import replace

import cv2
import numpy as np
import torch
from cv2.typing import MatLike
from torch import Tensor
from torch.nn import functional

from paraph.signatures import Scan


def wear(scan: Scan, rng: np.random.Generator) -> Scan:
    """As another pen and a cheque reader would give it: thicker or thinner, turned, coarse and in 1 bit."""
    paper = int(np.median(scan.grey))
    grey: MatLike = np.pad(scan.grey, max(scan.grey.shape) // 10, constant_values=paper)
    pen = np.ones((max(2, round(scan.dpi / 120)),) * 2, np.uint8)
    if (choice := rng.random()) < 0.35:
        grey = cv2.erode(grey, pen)
    elif choice < 0.6:
        grey = cv2.addWeighted(grey, 0.5, cv2.dilate(grey, pen), 0.5, 0)
    height, width = grey.shape
    turn = cv2.getRotationMatrix2D((width / 2, height / 2), rng.normal(0, 5), 1)
    grey = cv2.warpAffine(grey, turn, (width, height), borderValue=[paper])
    dpi = min(scan.dpi, rng.uniform(150, 240))
    grey = cv2.resize(grey, None, fx=dpi / scan.dpi, fy=dpi / scan.dpi, interpolation=cv2.INTER_AREA)
    if rng.random() < 0.7:
        grey = cv2.threshold(grey, 0, 255, cv2.THRESH_OTSU)[1]
    return replace(scan, grey=np.asarray(grey, np.uint8), dpi=dpi)


def plain_grid(count: int, size: tuple[int, int], device: torch.device) -> Tensor:
    identity = torch.eye(2, 3, device=device).expand(count, 2, 3)
    return functional.affine_grid(identity, [count, 1, *size], align_corners=False)


def zoom(grid: Tensor, least: float) -> Tensor:
    """Each image looks at a random part of the canvas, from `least` of its width to all of it."""
    share = torch.empty(len(grid), 1, 1, 1, device=grid.device).uniform_(least, 1)
    return grid * share + (1 - share) * grid.new_empty(len(grid), 1, 1, 2).uniform_(-1, 1)


def invent_writer(grid: Tensor) -> Tensor:
    """Zoom, mirror, shear and bend. Given to a whole episode, this makes it another person's."""
    mirror = torch.where(torch.rand(len(grid), 1, 1, 2, device=grid.device) < 0.35, -1, 1)
    return _bend(_shear(zoom(grid, 0.5) * mirror, 0.1), (4, 6), 0.05)


def sign_again(grid: Tensor) -> Tensor:
    """The small differences between one signing and the next."""
    return _bend(_shear(grid, 0.025), (4, 6), 0.012)


def imitate(grid: Tensor) -> Tensor:
    """A forger gets the whole right and the details wrong."""
    return _bend(grid, (8, 13), grid.new_empty(len(grid), 1, 1, 1).uniform_(0.02, 0.04))


def resample(canvases: Tensor, grid: Tensor) -> Tensor:
    """Look at (n, 1, height, width) through the grid, with a stroke width and a grain of each image's own."""
    images = functional.grid_sample(canvases, grid, align_corners=False)
    boldness = images.new_empty(len(images), 1, 1, 1).uniform_(-0.4, 0.4)
    thicker, thinner = functional.max_pool2d(images, 3, 1, 1), -functional.max_pool2d(-images, 3, 1, 1)
    images = images.lerp(torch.where(boldness > 0, thicker, thinner), boldness.abs())
    return (images * (1 + 0.1 * torch.randn_like(images))).clamp(0, 1)


def _shear(grid: Tensor, sigma: float) -> Tensor:
    noise = sigma * torch.randn(len(grid), 1, 3, 2, device=grid.device)
    return grid + grid @ noise[:, :, :2] + noise[:, :, 2:]


def _bend(grid: Tensor, knots: tuple[int, int], sigma: float | Tensor) -> Tensor:
    noise = sigma * torch.randn(len(grid), 2, *knots, device=grid.device)
    return grid + functional.interpolate(noise, grid.shape[1:3], mode="bicubic").permute(0, 2, 3, 1)
