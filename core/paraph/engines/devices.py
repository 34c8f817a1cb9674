"""Where the networks run."""

import torch

from paraph.errors import ParaphError


def choose_device(name: str | None = None) -> torch.device:
    """The device of this name (`cpu`, `cuda`, `cuda:1`), or else the GPU where there is one."""
    if name in (None, "auto"):
        name = "cuda" if torch.cuda.is_available() else "cpu"
    gpus = [f"cuda:{index}" for index in range(torch.cuda.device_count())]
    choices = ["cpu", "cuda", *gpus] if gpus else ["cpu"]
    if name not in choices:
        raise ParaphError(f"This machine has no device {name!r}; choose {' or '.join(choices)}.")
    return torch.device(name)
