"""Weights on disk: safetensors that state their architecture. Nothing is ever unpickled."""

from importlib import import_module
from pathlib import Path

import safetensors.torch
import torch
from safetensors import SafetensorError, safe_open
from torch import Tensor

from paraph.engines.matcher import Matcher
from paraph.errors import ModelError
from paraph.int8 import to_int8

# Imported on demand: a scan need not wait for the compiler that traces use.
ARCHITECTURES = {
    "paraph-scan-2": ("scan.matcher", "ScanMatcher"),
    "paraph-scan-3": ("scan.matcher", "DetailedScanMatcher"),
    "paraph-trace-1": ("trace.matcher", "TraceMatcher"),
    "paraph-trace-2": ("trace.matcher", "ConvolutionalTraceMatcher"),
    "vanilla-scan-1": ("papers.vanilla_matcher", "VanillaScanMatcher"),
    "vanilla-trace-1": ("papers.vanilla_matcher", "VanillaTraceMatcher"),
    "dacfrn-1": ("papers.dacfrn_matcher", "DacfrnMatcher"),
    "dacfrn-2": ("papers.dacfrn_matcher", "OrderedDacfrnMatcher"),
}
SCALE = ".scale"  # ends the name of what an int8 kernel is multiplied by, a value for each output channel


def load_matcher(path: Path) -> Matcher:
    try:
        with safe_open(path, "pt") as file:
            module, name = ARCHITECTURES[file.metadata()["architecture"]]
        matcher: Matcher = getattr(import_module(f"paraph.engines.{module}"), name)()
        matcher.load_state_dict(_from_int8(safetensors.torch.load_file(path)))
    except (OSError, SafetensorError, KeyError, TypeError, RuntimeError) as error:
        raise ModelError(f"{path}: these are not weights that this version of Paraph can load.") from error
    return matcher


def encode_weights(matcher: Matcher) -> bytes:
    tensors = {key: tensor.contiguous() for key, tensor in matcher.state_dict().items()}
    stored = _all_to_int8(tensors) if matcher.stored_in_int8 else tensors
    return safetensors.torch.save(stored, {"architecture": matcher.architecture})


def round_as_stored(matcher: Matcher) -> None:
    """Give a matcher the very numbers that it will have when it is loaded again."""
    matcher.load_state_dict(_from_int8(safetensors.torch.load(encode_weights(matcher))))


def _all_to_int8(tensors: dict[str, Tensor]) -> dict[str, Tensor]:
    stored = dict(tensors)
    for key, kernel in tensors.items():
        if kernel.ndim > 1:
            stored[key], stored[key + SCALE] = to_int8(kernel)
    return stored


def _from_int8(stored: dict[str, Tensor]) -> dict[str, Tensor]:
    kernels = {key: tensor * stored.pop(key + SCALE) for key, tensor in [*stored.items()] if tensor.dtype == torch.int8}
    return stored | kernels
