"""Weights on disk: safetensors that state their architecture. Nothing is ever unpickled."""

from importlib import import_module
from pathlib import Path

import safetensors.torch
from safetensors import SafetensorError, safe_open

from paraph.engines.matcher import Matcher
from paraph.errors import ModelError

# Imported on demand: a scan need not wait for the compiler that traces use.
ARCHITECTURES = {"paraph-scan-1": ("scan_matcher", "ScanMatcher"), "paraph-trace-1": ("trace_matcher", "TraceMatcher")}


def load_matcher(path: Path) -> Matcher:
    try:
        with safe_open(path, "pt") as file:
            module, name = ARCHITECTURES[file.metadata()["architecture"]]
        matcher: Matcher = getattr(import_module(f"paraph.engines.{module}"), name)()
        matcher.load_state_dict(safetensors.torch.load_file(path))
    except (OSError, SafetensorError, KeyError, TypeError, RuntimeError) as error:
        raise ModelError(f"{path}: these are not weights that this version of Paraph can load.") from error
    return matcher


def encode_weights(matcher: Matcher) -> bytes:
    tensors = {key: tensor.contiguous() for key, tensor in matcher.state_dict().items()}
    return safetensors.torch.save(tensors, {"architecture": matcher.architecture})
