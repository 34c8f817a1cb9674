"""The detector's network: each cell of a view says whether it lies amid a signature, and where that one's edges are.
Together the cells say which way up the view is, and whether it is a page or a close view of one signature.

The dense head follows FCOS (Tian et al. 2019). The detector's trunk is the first five blocks of ResNet-18 (He et al.
2016), under timm's names so that training can start from its weights. The scout is a tenth of the work.
"""

from collections import OrderedDict
from typing import ClassVar, NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from paraph.int8 import Entry, Patches, Sum
from paraph.resnet import Block

STRIDE = 16
CHANNELS = 96
DILATIONS = (1, 2, 4, 2)  # wide enough to tell a name that stands alone from a word in a line of handwriting
USUAL_SIDE = 64.0  # pixels of the view
PLACE_CHANNELS = 4
INKED = 0.35  # the darkest pixel of a cell that has a say about the whole view


def cell_centres(rows: int, columns: int) -> Tensor:
    """(2, rows, columns): x and y in pixels."""
    return torch.from_numpy((np.indices((rows, columns), np.float32)[::-1] + 0.5) * STRIDE)


def places(tile: tuple[int, ...], view: tuple[int, ...], corner: tuple[int, int], far: bool) -> Tensor:
    """Where on the page each cell of a tile lies, the page's shape and which view this is, as (4, rows, columns).

    On a cheque, little but its place tells the signature from the payee's name. `tile` and `view` are array shapes;
    `corner` is the tile's x and y in the view.
    """
    x, y = cell_centres(tile[0] // STRIDE, tile[1] // STRIDE)
    shape = torch.full_like(x, np.log(view[1] / view[0]).clip(-1, 1))
    across, down = 2 * (x + corner[0]) / view[1] - 1, 2 * (y + corner[1]) / view[0] - 1
    return torch.stack([across.clamp(-1, 1), down.clamp(-1, 1), shape, torch.full_like(x, far)])


def _layer(inputs: int, outputs: int, size: int = 3, stride: int = 1, dilation: int = 1) -> nn.Sequential:
    convolution = nn.Conv2d(inputs, outputs, size, stride, dilation * (size // 2), dilation, bias=False)
    return nn.Sequential(convolution, nn.BatchNorm2d(outputs), nn.ReLU())


class Answers(NamedTuple):
    """For each cell, a logit (n, rows, columns) and left, top, right and bottom (n, 4, rows, columns).

    For each view, the logits (n, 4) that it was turned anticlockwise by so many quarters, and that it is `close` (n,).
    """

    logits: Tensor
    edges: Tensor
    turns: Tensor
    close: Tensor


class Finder(nn.Module):
    """`narrow` brings the trunk's maps to `CHANNELS`."""

    architecture: ClassVar[str]

    def __init__(self, stem: nn.Module, trunk: nn.Module, narrow: nn.Module) -> None:
        super().__init__()
        self.entry, self.stem, self.trunk, self.narrow = Entry(), stem, trunk, narrow
        self.place, self.placed = nn.Conv2d(PLACE_CHANNELS, CHANNELS, 1), Sum()
        self.context = nn.ModuleList(_layer(CHANNELS, CHANNELS, dilation=dilation) for dilation in DILATIONS)
        self.sums = nn.ModuleList(Sum() for _ in DILATIONS)
        self.head = nn.Conv2d(CHANNELS, 5, 1)
        self.whole = nn.Conv2d(CHANNELS, 5, 1)

    def forward(self, views: Tensor, where: Tensor) -> Answers:
        """From views (n, 1, height, width) and their `places`."""
        maps = self.placed(self.narrow(self.trunk(self.stem(self.entry(views)))), self.place(where))
        for layer, add in zip(self.context, self.sums, strict=True):
            maps = add(maps, layer(maps))
        with torch.autocast(views.device.type, enabled=False):
            maps = maps.float()
            logits, shift, size = self.head(maps).split([1, 2, 2], 1)
            darkest = views.unflatten(2, (-1, STRIDE)).amax(3).unflatten(3, (-1, STRIDE)).amax(4)
            inked = (darkest > INKED).float()
            whole = (self.whole(maps) * inked).sum((2, 3)) / inked.sum((2, 3)).clamp(min=1)
        centre = cell_centres(*maps.shape[2:]).to(maps.device) + shift * USUAL_SIDE / 2
        half = size.clamp(max=3).exp() * USUAL_SIDE / 2
        return Answers(logits[:, 0], torch.cat([centre - half, centre + half], 1), whole[:, :4], whole[:, 4])


class Detector(Finder):
    architecture = "paraph-detector-2"

    def __init__(self) -> None:
        stem = OrderedDict(
            conv1=nn.Conv2d(1, 64, 7, 2, 3, bias=False),
            bn1=nn.BatchNorm2d(64),
            pool=nn.MaxPool2d(3, 2, 1),
            relu=nn.ReLU(),
            layer1=nn.Sequential(Block(64, 64), Block(64, 64)),
        )
        trunk = OrderedDict[str, nn.Module](
            layer2=nn.Sequential(Block(64, 128), Block(128, 128)), layer3=nn.Sequential(Block(128, 256))
        )
        super().__init__(nn.Sequential(stem), nn.Sequential(trunk), _layer(256, CHANNELS, 1))


class Scout(Finder):
    architecture = "paraph-scout-1"

    def __init__(self) -> None:
        stem = nn.Sequential(Patches(4), _layer(16, 32))
        trunk = nn.Sequential(_layer(32, 64, stride=2), _layer(64, 64))
        super().__init__(stem, trunk, _layer(64, CHANNELS, stride=2))
