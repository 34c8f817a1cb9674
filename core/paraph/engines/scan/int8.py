"""The scan engine's backbone in 8-bit integers, which is twice as fast as bfloat16 on processors that can sum them.

Each map is stored in 255 steps up to the peak that training measured for it. The kernels are oneDNN's, as PyTorch's
own compiler calls them.
"""

from functools import cache

import torch
from torch import Tensor, nn

from paraph.engines.weights import to_int8
from paraph.resnet import Block, blocks

STEPS = 255
MIDDLE = 128  # the step that stands for zero in a map that has both signs


class Int8Backbone:
    """Made from a backbone with folded batch norms, and its `peaks` (see `resnet.peaks`)."""

    def __init__(self, backbone: nn.Sequential, peaks: Tensor) -> None:
        steps = (peaks / STEPS).tolist()
        self.stem = _Convolution(backbone[0], 1 / STEPS, steps[0])
        self.blocks = [_Block(block, *steps[2 * n : 2 * n + 3]) for n, block in enumerate(blocks(backbone))]

    def __call__(self, canvases: Tensor) -> Tensor:
        maps = _max_pool(self.stem((canvases * STEPS).round().to(torch.uint8)))
        for block in self.blocks:
            maps = block(maps)
        return maps * self.blocks[-1].second.after


@cache
def has_exact_int8() -> bool:
    """Without VNNI instructions, products are summed in 16 bits, and the largest overflow. So try those.

    The kernels are private to PyTorch, and another version may lack them or take other arguments.
    """
    if not (torch.backends.mkldnn.is_available() and torch.backends.cpu.get_cpu_capability().startswith("AVX")):
        return False
    convolution = nn.Conv2d(64, 64, 3).requires_grad_(False)
    convolution.load_state_dict({"weight": torch.ones(64, 64, 3, 3), "bias": torch.zeros(64)})
    brightest = torch.full((1, 64, 8, 8), STEPS, dtype=torch.uint8)
    try:
        kernel = _Convolution(convolution, 1, 64 * 3 * 3)
        alone = kernel(brightest)
        added = kernel.add_to(torch.zeros_like(alone), 1.0, 0, brightest)
    except (AttributeError, RuntimeError, TypeError):
        return False
    return bool((alone == STEPS).all() and (added == STEPS).all())


class _Convolution:
    """`before` and `after` are the steps of its input and of its output."""

    def __init__(self, convolution: nn.Module, before: float, after: float) -> None:
        assert isinstance(convolution, nn.Conv2d)
        kernel, scales = to_int8(convolution.weight)
        self.before, self.after, self.bias = before, after, convolution.bias
        self.geometry = convolution.stride, convolution.padding, convolution.dilation, convolution.groups
        packed = torch.ops.onednn.qconv_prepack(kernel.contiguous(), scales.flatten(), before, 0, *self.geometry, None)
        self.kernel = packed, scales.flatten(), torch.zeros(len(scales), dtype=torch.long)

    def __call__(self, maps: Tensor, activation: str = "relu", zero: int = 0) -> Tensor:
        output = self.after, zero, None
        return torch.ops.onednn.qconv2d_pointwise(
            maps, self.before, 0, *self.kernel, self.bias, *self.geometry, *output, activation, [], ""
        )

    def add_to(self, shortcut: Tensor, step: float, zero: int, maps: Tensor) -> Tensor:
        """The rectified sum, in the shortcut's memory."""
        output, then = (self.after, 0, None), ("sum", None, "relu", (), "")
        return torch.ops.onednn.qconv2d_pointwise.binary(
            maps, self.before, 0, *self.kernel, shortcut, self.bias, *self.geometry, *output, step, zero, *then
        )


class _Block:
    def __init__(self, block: Block, before: float, inner: float, after: float) -> None:
        self.first, self.second = _Convolution(block.conv1, before, inner), _Convolution(block.conv2, inner, after)
        self.downsample = _Convolution(block.downsample[0], before, 2 * after) if block.downsample else None

    def __call__(self, maps: Tensor) -> Tensor:
        inner = self.first(maps)
        if self.downsample is None:
            return self.second.add_to(maps, self.first.before, 0, inner)
        return self.second.add_to(self.downsample(maps, "none", MIDDLE), self.downsample.after, MIDDLE, inner)


def _max_pool(maps: Tensor) -> Tensor:
    """3 × 3 with stride 2, one axis at a time: PyTorch's own refuses large maps of bytes."""
    for _ in range(2):
        pooled = torch.maximum(maps[:, :, ::2], maps[:, :, 1::2])
        torch.maximum(pooled[:, :, 1:], maps[:, :, 1:-1:2], out=pooled[:, :, 1:])
        maps = pooled.mT
    return maps
