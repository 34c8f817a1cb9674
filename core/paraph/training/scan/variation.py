"""Inventing scans: new writers, new signings and imitations.

Warps act on a coarse sampling grid (n, 2, rows, columns) that runs from −1 to 1, so an image is resampled only once.
"""

from functools import cache

import torch
from torch import Tensor
from torch.nn import functional

from paraph.scans.canvas import WIDTH

CROP = (192, 304)  # what training sees of a canvas at a time
GRID = (41, 65)
ZOOM = (0.8, 1.3)
MIRRORED, SPLICED = 0.35, 0.3  # shares of the episodes; the first is for each axis
FEWEST_TO_SPLICE = 6  # episodes; in a smaller step, seeing ink twice costs more than it teaches
SLIP = (0.016, 0.032)  # how far an imitation's details are off


def plain_grid(count: int, device: torch.device) -> Tensor:
    down, across = (torch.linspace(-1, 1, size, device=device) for size in GRID)
    return torch.stack(torch.meshgrid(across, down, indexing="xy")).expand(count, -1, -1, -1)


def crop(grid: Tensor) -> Tensor:
    """Each image looks at a random part of the canvas, at about the scale that verifying does."""
    least, most = ZOOM
    share = CROP[1] / WIDTH / (least * (most / least) ** _uniform(grid, 0, 1))
    return grid * share + (1 - share) * _uniform(grid, -1, 1, axes=2)


def invent_writer(grid: Tensor) -> Tensor:
    """Crop, mirror, shear and bend. Given to a whole episode, this makes it another person's."""
    mirrors = torch.where(_uniform(grid, 0, 1, axes=2) < MIRRORED, -1, 1)
    return _bend(crop(_shear(grid * mirrors, 0.1)), (4, 6), 0.05)


def sign_again(grid: Tensor) -> Tensor:
    """The small differences between one signing and the next."""
    shift = 0.025 * torch.randn(len(grid), 2, 1, 1, device=grid.device)
    return _bend(_shear(grid, 0.025) + shift, (4, 6), 0.012)


def imitate(grid: Tensor, chosen: Tensor) -> Tensor:
    """A forger gets the whole right and the details wrong. `chosen` (n) marks the images to change."""
    return _bend(grid, (8, 13), _uniform(grid, *SLIP) * chosen[:, None, None, None])


def resample(canvases: Tensor, grid: Tensor, size: tuple[int, int] = CROP) -> Tensor:
    """Look at (n, 1, height, width) through the grid."""
    fine = functional.interpolate(grid, size, mode="bilinear", align_corners=True).permute(0, 2, 3, 1)
    return functional.grid_sample(canvases, fine, align_corners=False)


def splice(episodes: Tensor) -> Tensor:
    """Some of (episodes, n, 1, height, width) end in the signatures of the episode before."""
    if len(episodes) < FEWEST_TO_SPLICE:
        return episodes
    width = episodes.shape[-1]
    seams = torch.where(_uniform(episodes, 0, 1) < SPLICED, _uniform(episodes, 0.35, 0.65), 2) * width
    kept = ((seams[..., None] - torch.arange(width, device=episodes.device)) / 8).sigmoid()
    return episodes.roll(1, 0).lerp(episodes, kept)


def add_grain(images: Tensor) -> Tensor:
    return (images * (1 + 0.1 * torch.randn_like(images))).clamp(0, 1)


def _uniform(like: Tensor, least: float, most: float, axes: int = 1) -> Tensor:
    return like.new_empty(len(like), axes, 1, 1).uniform_(least, most)


def _shear(grid: Tensor, sigma: float) -> Tensor:
    return grid + (sigma * torch.randn(len(grid), 2, 2, device=grid.device) @ grid.flatten(2)).view_as(grid)


def _bend(grid: Tensor, knots: tuple[int, int], sigma: float | Tensor) -> Tensor:
    down, across = (_spline(count, size, grid.device) for count, size in zip(knots, GRID, strict=True))
    return grid + sigma * (down @ torch.randn(len(grid), 2, *knots, device=grid.device) @ across.T)


@cache
def _spline(knots: int, points: int, device: torch.device) -> Tensor:
    """(points, knots): bicubic interpolation as a matrix, which a GPU applies many times faster."""
    return functional.interpolate(torch.eye(knots)[None, None], (points, knots), mode="bicubic")[0, 0].to(device)
