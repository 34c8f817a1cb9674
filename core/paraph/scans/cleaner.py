"""The network that tells the pen from all else on the paper: a U-Net (Ronneberger et al. 2015)."""

from itertools import pairwise

from torch import Tensor, nn
from torch.nn import functional

from paraph.scans.planes import PLANES

CHANNELS = (32, 48, 64, 96)  # at a half, a quarter, an eighth and a sixteenth of the image's size
DILATIONS = ((), (1,), (1, 1), (1, 2, 4))  # the last are wide enough to see a whole seal
STRIDE = 2 ** len(CHANNELS)


def _layer(inputs: int, outputs: int, stride: int = 1, dilation: int = 1) -> nn.Sequential:
    convolution = nn.Conv2d(inputs, outputs, 3, stride, dilation, dilation, bias=False)
    return nn.Sequential(convolution, nn.BatchNorm2d(outputs), nn.ReLU(inplace=True))


class _Refinement(nn.Module):
    def __init__(self, channels: int, dilations: tuple[int, ...]) -> None:
        super().__init__()
        self.layers = nn.ModuleList(_layer(channels, channels, 1, dilation) for dilation in dilations)

    def forward(self, maps: Tensor) -> Tensor:
        for layer in self.layers:
            maps = maps + layer(maps)
        return maps


class Cleaner(nn.Module):
    architecture = "paraph-cleaner-1"

    def __init__(self) -> None:
        super().__init__()
        self.stem = _layer(4 * PLANES, CHANNELS[0])
        self.down = nn.ModuleList(
            nn.Sequential(_layer(fine, coarse, 2), _Refinement(coarse, dilations))
            for (fine, coarse), dilations in zip(pairwise(CHANNELS), DILATIONS[1:], strict=True)
        )
        self.narrow = nn.ModuleList(nn.Conv2d(coarse, fine, 1) for fine, coarse in pairwise(CHANNELS))
        self.up = nn.ModuleList([_layer(CHANNELS[0], 16), *(_Refinement(fine, (1, 1)) for fine in CHANNELS[1:-1])])
        self.head = nn.Conv2d(16, 4 * 2, 3, 1, 1)

    def forward(self, planes: Tensor) -> Tensor:
        """From (n, `PLANES`, height, width), with sides that `STRIDE` divides, to logits (n, 2, height, width).

        The first is that the pen touched a pixel. The second is the share of the pixel's darkness that is then the
        pen's, so that where a stroke runs through a seal it can be restored as it would be on bare paper.
        """
        levels = [self.stem(functional.pixel_unshuffle(planes, 2))]
        for down in self.down:
            levels.append(down(levels[-1]))
        maps = levels.pop()
        for narrow, up in zip(self.narrow[::-1], self.up[::-1], strict=True):
            maps = up(levels.pop() + functional.interpolate(narrow(maps), scale_factor=2))
        return functional.pixel_shuffle(self.head(maps), 2).float()
