"""Loading the shipped networks that read paper. They run on the CPU, so that any worker can hold them."""

from functools import cache
from typing import TypeVar

import msgspec
import safetensors.torch
import torch
from torch import nn

from paraph import int8
from paraph.errors import ModelError
from paraph.resnet import fold_batch_norms
from paraph_models import paper_weights

Network = TypeVar("Network", bound=nn.Module)

SPANS = "spans.json"  # beside the weights: how far each layer's output reaches


def with_shipped_weights(network: Network, name: str) -> Network:
    path = paper_weights(name)
    try:
        network.load_state_dict(safetensors.torch.load_file(path))
    except (OSError, safetensors.SafetensorError, RuntimeError) as error:
        raise ModelError(f"{path}: these are not weights that this version of Paraph can load.") from error
    return network


def load_shipped(network: Network, name: str) -> Network:
    """Ready to be asked. Its `head` always gives floats."""
    fold_batch_norms(with_shipped_weights(network, name).eval().requires_grad_(False))
    network.to(memory_format=torch.channels_last)  # type: ignore[call-overload]
    if int8.has_exact_int8():
        spans = msgspec.json.decode(paper_weights(name).with_name(SPANS).read_bytes(), type=dict[str, int8.Span])
        int8.convert(network, {layer: span for layer, span in spans.items() if layer != "head"})
    return network


@cache
def has_fast_bfloat16(device: torch.device) -> bool:
    """Without instructions for it, bfloat16 is emulated and slower than float32."""
    if device.type == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    return bool(torch.cpu._is_avx512_bf16_supported())
