"""ResNet-18 (He et al. 2016) on one channel, cut after its third stage. Names follow timm's, to load its weights."""

from collections import OrderedDict
from itertools import pairwise

import torch
from torch import Tensor, nn
from torch.nn.utils import fuse_conv_bn_eval

STRIDE, CHANNELS = 16, 256
MAPS = 13  # the stem's, and two in each block
USUAL_PEAK = 0.9  # the share of images in which a map stays below its peak


class Block(nn.Module):
    def __init__(self, inputs: int, outputs: int) -> None:
        super().__init__()
        stride = outputs // inputs
        self.conv1, self.bn1 = nn.Conv2d(inputs, outputs, 3, stride, 1, bias=False), nn.BatchNorm2d(outputs)
        self.conv2, self.bn2 = nn.Conv2d(outputs, outputs, 3, 1, 1, bias=False), nn.BatchNorm2d(outputs)
        self.downsample = nn.Sequential()
        if stride > 1:
            self.downsample.extend([nn.Conv2d(inputs, outputs, 1, stride, bias=False), nn.BatchNorm2d(outputs)])

    def forward(self, maps: Tensor) -> Tensor:
        residual: Tensor = self.bn2(self.conv2(self.bn1(self.conv1(maps)).relu_()))
        return residual.add_(self.downsample(maps)).relu_()


def backbone() -> nn.Sequential:
    layers: dict[str, nn.Module] = {
        "conv1": nn.Conv2d(1, 64, 7, 2, 3, bias=False),
        "bn1": nn.BatchNorm2d(64),
        "pool": nn.MaxPool2d(3, 2, 1),
        "relu": nn.ReLU(),
        "layer1": nn.Sequential(Block(64, 64), Block(64, 64)),
        "layer2": nn.Sequential(Block(64, 128), Block(128, 128)),
        "layer3": nn.Sequential(Block(128, CHANNELS), Block(CHANNELS, CHANNELS)),
    }
    return nn.Sequential(OrderedDict(layers))


def blocks(backbone: nn.Module) -> list[Block]:
    return [module for module in backbone.modules() if isinstance(module, Block)]


@torch.no_grad()
def peaks(backbone: nn.Sequential, images: Tensor) -> Tensor:
    """How high each of `MAPS` gets on (n, 1, height, width): after the stem, then within and after each block."""
    highest = []
    for image in images.split(1):
        maps = [backbone[:4](image)]
        for block in blocks(backbone):
            maps += block.bn1(block.conv1(maps[-1])), block(maps[-1])
        highest.append(torch.stack([one.max() for one in maps]))
    return torch.stack(highest).quantile(USUAL_PEAK, dim=0).clamp(min=1e-3)


def fold_batch_norms(network: nn.Module) -> None:
    """Merge each batch norm into the convolution that is declared just before it."""
    for module in list(network.modules()):
        children = list(module.named_children())
        for (conv_name, conv), (norm_name, norm) in pairwise(children):
            if isinstance(conv, nn.Conv2d) and isinstance(norm, nn.BatchNorm2d):
                setattr(module, conv_name, fuse_conv_bn_eval(conv, norm))
                setattr(module, norm_name, nn.Identity())
