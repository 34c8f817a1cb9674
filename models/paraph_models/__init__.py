"""The shipped models: a folder for each, with weights, calibration and a model card."""

from pathlib import Path


def paper_weights(network: str) -> Path:
    """Those of the `scout`, the `detector` or the `cleaner`, which serve every engine."""
    return Path(__file__).parent / network / "weights.safetensors"
