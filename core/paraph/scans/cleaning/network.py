"""The network that tells the pen from all else on the paper: a U-Net (Ronneberger et al. 2015) with attention."""

from itertools import pairwise

from torch import Tensor, nn
from torch.nn import functional

from paraph.int8 import Entry, Patches, Sum
from paraph.scans.cleaning.planes import PLANES

CHANNELS = (32, 48, 64, 96)  # at a half, a quarter, an eighth and a sixteenth of the image's size
DILATIONS = ((), (1,), (1, 1, 2), (1, 2, 4))
HEADS = 3
STRIDE = 2 ** len(CHANNELS)


def _layer(inputs: int, outputs: int, stride: int = 1, dilation: int = 1) -> nn.Sequential:
    convolution = nn.Conv2d(inputs, outputs, 3, stride, dilation, dilation, bias=False)
    return nn.Sequential(convolution, nn.BatchNorm2d(outputs), nn.ReLU(inplace=True))


class _Refinement(nn.Module):
    def __init__(self, channels: int, dilations: tuple[int, ...]) -> None:
        super().__init__()
        self.layers = nn.ModuleList(_layer(channels, channels, 1, dilation) for dilation in dilations)
        self.sums = nn.ModuleList(Sum() for _ in dilations)

    def forward(self, maps: Tensor) -> Tensor:
        for layer, add in zip(self.layers, self.sums, strict=True):
            maps = add(maps, layer(maps))
        return maps


class _Attention(nn.Module):
    """Each place asks the whole image. An arc alone could be a flourish, but not if it is inked like a seal's words."""

    def __init__(self, channels: int) -> None:
        super().__init__()
        self.norm = nn.LayerNorm(channels)
        self.ask, self.answer = nn.Linear(channels, 3 * channels), nn.Linear(channels, channels)
        self.sum = Sum()
        nn.init.zeros_(self.answer.weight)

    def forward(self, maps: Tensor) -> Tensor:
        places = maps.float().permute(0, 2, 3, 1)
        queries, keys, values = (
            self.ask(self.norm(places)).flatten(1, 2).unflatten(2, (3, HEADS, -1)).permute(2, 0, 3, 1, 4)
        )
        answers = functional.scaled_dot_product_attention(queries, keys, values).transpose(1, 2).reshape(places.shape)
        return self.sum(maps, self.answer(answers).permute(0, 3, 1, 2))


class Cleaner(nn.Module):
    architecture = "paraph-cleaner-2"

    def __init__(self) -> None:
        super().__init__()
        self.entry = nn.Sequential(Entry(), Patches(2))
        self.stem = _layer(4 * PLANES, CHANNELS[0])
        self.down = nn.ModuleList(
            nn.Sequential(_layer(fine, coarse, 2), _Refinement(coarse, dilations))
            for (fine, coarse), dilations in zip(pairwise(CHANNELS), DILATIONS[1:], strict=True)
        )
        widest = CHANNELS[-1]
        self.context = nn.Sequential(
            _Attention(widest), _Refinement(widest, (1, 2)), _Attention(widest), _Refinement(widest, (1, 3))
        )
        self.narrow = nn.ModuleList(nn.Conv2d(coarse, fine, 1) for fine, coarse in pairwise(CHANNELS))
        self.widen, self.sums = nn.Upsample(scale_factor=2), nn.ModuleList(Sum() for _ in self.narrow)
        self.up = nn.ModuleList([_layer(CHANNELS[0], 16), *(_Refinement(fine, (1, 1)) for fine in CHANNELS[1:-1])])
        self.head = nn.Conv2d(16, 4 * 2, 3, 1, 1)

    def forward(self, planes: Tensor) -> Tensor:
        """From (n, `PLANES`, height, width), with sides that `STRIDE` divides, to logits (n, 2, height, width).

        The first is that the pen touched a pixel. The second is the share of the pixel's darkness that is then the
        pen's, so that where a stroke runs through a seal it can be restored as it would be on bare paper.
        """
        levels = [self.stem(self.entry(planes))]
        for down in self.down:
            levels.append(down(levels[-1]))
        maps = self.context(levels.pop())
        for narrow, add, up in reversed(list(zip(self.narrow, self.sums, self.up, strict=True))):
            maps = up(add(levels.pop(), self.widen(narrow(maps))))
        patches = self.head(maps).float().permute(0, 2, 3, 1).unflatten(3, (2, -1))
        return patches.transpose(2, 3).reshape(-1, *planes.shape[2:], 2).permute(0, 3, 1, 2)
