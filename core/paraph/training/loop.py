"""The one training loop: seeded step by step, so that a resumed run ends where an unbroken one would."""

import math
import sys
import time
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import joblib
import numpy as np
import safetensors.torch
import torch
from torch import Tensor, nn
from torch.nn.parallel import DistributedDataParallel
from torch.utils.data import DataLoader, Dataset

from paraph.progress import Progress
from paraph.training.processes import Processes
from paraph_common.files import write_whole

CHECKPOINT_SECONDS = 30
WARM_UP = 0.15  # of all steps
MOST_GRADIENT = 5.0

Draw = Callable[[np.random.Generator], object]


@dataclass(frozen=True)
class Run:
    name: str
    steps: int
    seed: int
    checkpoint: Path | None
    processes: Processes = field(default_factory=Processes)


def one_cycle(done: float) -> float:
    """The share of the peak learning rate, when this share of the steps is done."""
    if done < WARM_UP:
        return done / WARM_UP
    return (1 + math.cos(math.pi * (done - WARM_UP) / (1 - WARM_UP))) / 2


def constant(done: float) -> float:
    return 1


def fit(
    objective: nn.Module,
    optimiser: torch.optim.Optimizer,
    run: Run,
    progress: Progress,
    schedule: Callable[[float], float] = one_cycle,
    most_gradient: float | None = MOST_GRADIENT,
    review: Callable[[int], None] | None = None,
    draw: Draw | None = None,
) -> None:
    """Minimise `objective(rng)`, carrying on from the run's checkpoint if there is one.

    `review` is told the steps done, after each. Whatever it keeps in the objective is part of the checkpoint.
    With `draw`, the objective gets `draw(rng)` instead.
    """
    steps, peaks = run.steps, [group["lr"] for group in optimiser.param_groups]
    first = _restore(objective, optimiser, run.checkpoint) if run.checkpoint and run.checkpoint.exists() else 0
    loss = DistributedDataParallel(objective) if run.processes.size > 1 else objective
    saved = time.monotonic()
    drawn = DataLoader(_Steps(run, draw), None, sampler=range(first, steps), **_ahead(objective, run) if draw else {})
    for step, (seed, given) in enumerate(drawn, first):
        progress(run.name, step, steps)
        torch.manual_seed(seed)
        for group, peak in zip(optimiser.param_groups, peaks, strict=True):
            group["lr"] = peak * schedule((step + 0.5) / steps)
        optimiser.zero_grad()
        loss(given).backward()
        if most_gradient:
            nn.utils.clip_grad_norm_(objective.parameters(), most_gradient)
        optimiser.step()
        if review:
            review(step + 1)
        if (
            run.checkpoint
            and run.processes.leads
            and (step + 1 == steps or time.monotonic() - saved > CHECKPOINT_SECONDS)
        ):
            _save(objective, optimiser, step + 1, run.checkpoint)
            saved = time.monotonic()
    progress(run.name, steps, steps)


@dataclass(frozen=True)
class _Steps(Dataset[tuple[int, object]]):
    run: Run
    draw: Draw | None

    def __getitem__(self, step: int) -> tuple[int, object]:
        rng = np.random.default_rng([self.run.seed, step, self.run.processes.rank])
        return int(rng.integers(2**62)), self.draw(rng) if self.draw else rng


def _ahead(objective: nn.Module, run: Run) -> dict[str, Any]:
    """One core cannot draw as fast as a GPU learns. Only forked workers can share the corpus."""
    if not next(objective.parameters()).is_cuda or sys.platform != "linux":
        return {}
    workers = max(1, joblib.cpu_count() // run.processes.size - 1)
    return {"num_workers": workers, "pin_memory": True, "multiprocessing_context": "fork"}


def _save(objective: nn.Module, optimiser: torch.optim.Optimizer, steps: int, path: Path) -> None:
    tensors = {f"objective/{name}": tensor for name, tensor in objective.state_dict().items()}
    for index, state in optimiser.state_dict()["state"].items():
        tensors |= {f"{index}/{name}": tensor for name, tensor in state.items()}
    tensors["run/steps"] = torch.tensor(steps)
    write_whole(path, safetensors.torch.save({name: tensor.contiguous() for name, tensor in tensors.items()}))


def _restore(objective: nn.Module, optimiser: torch.optim.Optimizer, path: Path) -> int:
    parts: dict[str, dict[str, Tensor]] = defaultdict(dict)
    for key, tensor in safetensors.torch.load(path.read_bytes()).items():
        part, name = key.split("/")
        parts[part][name] = tensor
    objective.load_state_dict(parts.pop("objective"))
    steps = int(parts.pop("run")["steps"])
    optimiser.load_state_dict(optimiser.state_dict() | {"state": {int(i): state for i, state in parts.items()}})
    return steps
