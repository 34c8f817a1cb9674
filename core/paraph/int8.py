"""Running a network in 8-bit integers, which is twice as fast as bfloat16 on processors that can sum them.

Each map is stored in 255 steps over the span that training measured for it. A span that starts at zero rectifies.
The kernels are oneDNN's, as PyTorch's own compiler calls them.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import cache, partial
from typing import Any, cast

import cv2
import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from paraph.resnet import Block

STEPS = 255

Span = tuple[float, float]


class Entry(nn.Identity):
    """Marks where a network's maps may turn into bytes."""


class Sum(nn.Module):
    """A module, so that it can have a span."""

    def forward(self, one: Tensor, other: Tensor) -> Tensor:
        return one + other


class Patches(nn.Module):
    """Each square of pixels becomes one, with all their channels. `pixel_unshuffle` is far slower."""

    def __init__(self, side: int) -> None:
        super().__init__()
        self.side = side

    def forward(self, maps: Tensor) -> Tensor:
        count, _, height, width = maps.shape
        rows = maps.permute(0, 2, 3, 1).reshape(count, height // self.side, self.side, width // self.side, -1)
        if rows.dtype == torch.uint8:  # NumPy moves them fastest as one value each
            moved = rows.contiguous().numpy().view(f"u{rows.shape[4]}").swapaxes(2, 3).copy()
            return torch.from_numpy(moved.view(np.uint8)).flatten(3).permute(0, 3, 1, 2)
        return rows.transpose(2, 3).flatten(3).permute(0, 3, 1, 2)


def to_int8(kernel: Tensor) -> tuple[Tensor, Tensor]:
    """Whole numbers, and what to multiply each output channel's by."""
    scale = kernel.abs().amax(tuple(range(1, kernel.ndim)), keepdim=True).clamp(min=1e-12) / 127
    return (kernel / scale).round().to(torch.int8), scale


@torch.no_grad()
def measure_spans(network: nn.Module, run: Callable[[], object], passes: int) -> dict[str, Span]:
    """The least and greatest output of each layer, while `run` uses a network whose batch norms are folded."""
    seen: dict[str, list[Tensor]] = {}

    def note(name: str, module: nn.Module, inputs: object, output: Tensor) -> None:
        seen.setdefault(name, []).append(torch.stack([-output.min(), output.max()]).float().cpu())

    layers = {name: one for name, one in network.named_modules() if isinstance(one, nn.Conv2d | Block | Entry | Sum)}
    hooks = [layer.register_forward_hook(partial(note, name)) for name, layer in layers.items()]
    for _ in range(passes):
        run()
    for hook in hooks:
        hook.remove()
    reaches = {name: torch.stack(ends).amax(0).clamp(min=0).tolist() for name, ends in seen.items()}
    return {name: (round(-below, 3), round(above, 3)) for name, (below, above) in reaches.items()}


def convert(network: nn.Module, spans: Mapping[str, Span], prefix: str = "") -> None:
    """In place, once batch norms are folded. `spans` are by the layers' names."""
    rectifies = any(isinstance(layer, nn.ReLU) for layer in network.children())
    for name, layer in network.named_children():
        span = spans.get(path := prefix + name)
        match layer:
            case Block():
                layer = _Block(layer, spans[f"{path}.conv1"][1], spans[path][1])
            case nn.Conv2d():
                layer = _Convolution(layer, (0, span[1]) if span and rectifies else span)
            case Entry() | Sum():
                layer = _Sum(spans[path])
            case nn.ReLU():
                layer = nn.Identity() if any(key.startswith(prefix) for key in spans) else layer
            case nn.MaxPool2d() | nn.Upsample() | Patches():
                layer = _Rearranging({nn.MaxPool2d: _max_pool, nn.Upsample: _double}.get(type(layer), layer))
            case _:
                convert(layer, spans, f"{path}.")
        setattr(network, name, layer)


@cache
def has_exact_int8() -> bool:
    """Without VNNI instructions, products are summed in 16 bits, and the largest overflow. So try those.

    The kernels are private to PyTorch, and another version may lack them or take other arguments.
    """
    if not (torch.backends.mkldnn.is_available() and torch.backends.cpu.get_cpu_capability().startswith("AVX")):
        return False
    convolution = nn.Conv2d(64, 64, 3).requires_grad_(False)
    convolution.load_state_dict({"weight": torch.ones(64, 64, 3, 3), "bias": torch.zeros(64)})
    brightest = Bytes(torch.full((1, 64, 8, 8), STEPS, dtype=torch.uint8), 1.0, 0)
    try:
        kernel = _Convolution(convolution, (0, STEPS * 64 * 3 * 3))
        alone = kernel(brightest).maps
        added = kernel.add_to(Bytes(torch.zeros_like(alone), 1.0, 0), brightest).maps
    except (AttributeError, RuntimeError, TypeError):
        return False
    return bool((alone == STEPS).all() and (added == STEPS).all())


@dataclass(frozen=True, slots=True)
class Bytes:
    """`maps` (n, channels, height, width) count steps, from the one that stands for `zero`."""

    maps: Tensor
    step: float
    zero: int

    def float(self) -> Tensor:
        return self.maps.float().sub_(self.zero).mul_(self.step)


def _steps(span: Span) -> tuple[float, int]:
    step = max(span[1] - span[0], 1e-3) / STEPS
    return step, round(-span[0] / step)


class _Convolution(nn.Module):
    """Without a span it gives floats. So it does for floats, which a few small layers get."""

    def __init__(self, convolution: nn.Conv2d, span: Span | None) -> None:
        super().__init__()
        self.in_floats, self.bias = convolution, convolution.bias
        self.geometry = convolution.stride, convolution.padding, convolution.dilation, convolution.groups
        self.output = (*_steps(span), None) if span else (1.0, 0, torch.float32)
        self._packed: tuple[Tensor, Tensor, Tensor] | None = None

    def forward(self, given: Bytes | Tensor) -> Bytes | Tensor:
        if isinstance(given, Tensor):
            return self.in_floats(given)
        maps = torch.ops.onednn.qconv2d_pointwise.default(
            *self._taking(given), self.bias, *self.geometry, *self.output, "none", [], ""
        )
        return maps if self.output[2] else Bytes(maps, *self.output[:2])

    def add_to(self, shortcut: Bytes, given: Bytes) -> Bytes:
        """The rectified sum, in the shortcut's memory."""
        then = shortcut.step, shortcut.zero, "sum", None, "relu", (), ""
        maps = torch.ops.onednn.qconv2d_pointwise.binary(
            *self._taking(given), shortcut.maps, self.bias, *self.geometry, *self.output, *then
        )
        return Bytes(maps, *self.output[:2])

    def _taking(self, given: Bytes) -> tuple[Any, ...]:
        """The kernel is laid out for the first maps that it meets."""
        if self._packed is None:
            kernel, scales = to_int8(self.in_floats.weight)
            facts = scales.flatten(), given.step, given.zero, *self.geometry, given.maps.shape
            packed = torch.ops.onednn.qconv_prepack(kernel.contiguous(), *facts)
            self._packed = packed, scales.flatten(), torch.zeros(len(scales), dtype=torch.long)
        return given.maps, given.step, given.zero, *self._packed


class _Block(nn.Module):
    def __init__(self, block: Block, inner: float, after: float) -> None:
        super().__init__()
        self.first, self.second = _Convolution(block.conv1, (0, inner)), _Convolution(block.conv2, (0, after))
        projection = cast(nn.Conv2d, block.downsample[0]) if block.downsample else None
        self.shortcut = _Convolution(projection, (-after, after)) if projection else nn.Identity()

    def forward(self, maps: Bytes) -> Bytes:
        inner = self.first(maps)
        return self.second.add_to(self.shortcut(maps), inner)


class _Sum(nn.Module):
    def __init__(self, span: Span) -> None:
        super().__init__()
        self.step, self.zero = _steps(span)

    def forward(self, *parts: Bytes | Tensor) -> Bytes:
        terms = [part if isinstance(part, Bytes) else Bytes(part, 1, 0) for part in parts]
        if len({term.maps.dtype for term in terms}) > 1:
            terms = [Bytes(part.float(), 1, 0) for part in parts]
        one, other = terms if len(terms) > 1 else (terms[0], replace(terms[0], step=0))
        gains = one.step / self.step, other.step / self.step
        shift = self.zero - gains[0] * one.zero - gains[1] * other.zero
        total = cv2.addWeighted(_rows(one.maps), gains[0], _rows(other.maps), gains[1], shift, dtype=cv2.CV_8U)
        return Bytes(_maps(total, len(one.maps)), self.step, self.zero)


class _Rearranging(nn.Module):
    def __init__(self, change: Callable[[Tensor], Tensor]) -> None:
        super().__init__()
        self.change = change

    def forward(self, given: Bytes) -> Bytes:
        return replace(given, maps=self.change(given.maps).contiguous(memory_format=torch.channels_last))


def _rows(maps: Tensor) -> NDArray[Any]:
    """As one tall image, for OpenCV, which is many times quicker with bytes than PyTorch."""
    return maps.numpy().transpose(0, 2, 3, 1).reshape(-1, maps.shape[3], maps.shape[1])


def _maps(rows: NDArray[Any], count: int) -> Tensor:
    return torch.from_numpy(rows.reshape(count, -1, rows.shape[1], rows[0, 0].size).transpose(0, 3, 1, 2))


def _double(maps: Tensor) -> Tensor:
    return _maps(cv2.resize(_rows(maps), None, fx=2, fy=2, interpolation=cv2.INTER_NEAREST), len(maps))


def _max_pool(maps: Tensor) -> Tensor:
    """3 × 3 with stride 2, one axis at a time: PyTorch's own refuses large maps of bytes."""
    for _ in range(2):
        pooled = torch.maximum(maps[:, :, ::2], maps[:, :, 1::2])
        torch.maximum(pooled[:, :, 1:], maps[:, :, 1:-1:2], out=pooled[:, :, 1:])
        maps = pooled.mT
    return maps
