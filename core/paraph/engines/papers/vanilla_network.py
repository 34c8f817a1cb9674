"""The network of "Vanilla convolutional neural network is all you need for online and offline signature
verification" (2025): its Algorithm 1, with the arguments of its Table 2.
"""

from collections import OrderedDict
from dataclasses import dataclass

from torch import nn

Pair = tuple[int, int]

DOUBLING_BLOCKS = (1, 2, 3, 5, 7)


@dataclass(frozen=True)
class Design:
    """In the paper's letters: b, kf, k, p, s, d and the first n."""

    blocks: int
    first_kernel: Pair
    kernel: Pair
    first_padding: Pair
    stride: Pair
    always_double: bool
    filters: int = 32


OFFLINE = Design(5, (7, 7), (3, 3), (3, 3), (2, 2), always_double=True)
ONLINE = Design(7, (7, 3), (3, 1), (3, 0), (2, 1), always_double=False)


def vanilla_network(design: Design) -> nn.Sequential:
    """From (n, 1, height, width) to the pooled feature. The last layer, which names writers, belongs to training."""
    kernel, filters = design.kernel, design.filters
    padding = kernel[0] // 2, kernel[1] // 2
    network = nn.Sequential(_unit(1, filters, design.first_kernel, design.first_padding))
    for block in range(1, design.blocks + 1):
        inputs, filters = filters, filters * (2 if design.always_double or block in DOUBLING_BLOCKS else 1)
        network.append(nn.MaxPool2d(kernel, design.stride, padding))
        network.extend([_unit(inputs, filters, kernel, padding), _unit(filters, filters, kernel, padding)])
    return network.extend([nn.AdaptiveAvgPool2d(1), nn.Flatten()])


def _unit(inputs: int, outputs: int, kernel: Pair, padding: Pair) -> nn.Sequential:
    conv = nn.Conv2d(inputs, outputs, kernel, padding=padding)
    return nn.Sequential(OrderedDict(conv=conv, norm=nn.BatchNorm2d(outputs), relu=nn.ReLU(inplace=True)))
