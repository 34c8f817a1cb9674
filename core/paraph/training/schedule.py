"""How long and how fast a default engine learns."""

from dataclasses import dataclass, replace
from typing import Any

import torch
from torch import nn

from paraph.training.loop import Draw, fit
from paraph.training.muon import Muon
from paraph.training.recipe import Job
from paraph.training.settings import TrainingSettings


@dataclass(frozen=True)
class Schedule:
    steps: int
    episodes: int
    learning_rate: float
    weight_decay: float = 0.05
    muon: bool = False  # in place of AdamW, for the kernels

    def __str__(self) -> str:
        return f"{self.steps} steps of {self.episodes} episodes at a learning rate of {self.learning_rate:.2g}"

    def adjusted(self, settings: TrainingSettings) -> "Schedule":
        settings.refuse("epochs", "labels")
        episodes = settings.episodes or self.episodes
        # A smaller step is a noisier one; at the full rate it undoes more than it teaches.
        rate = self.learning_rate * min(1, episodes / self.episodes) ** 0.75
        steps = settings.steps or self.steps
        return replace(self, steps=steps, episodes=episodes, learning_rate=settings.rate or rate)

    def follow(
        self, objective: nn.Module, matcher: nn.Module, job: Job, fresh_rate: float, draw: Draw | None = None
    ) -> None:
        """What the objective holds beside the matcher is new even in fine-tuning, and learns at `fresh_rate`."""
        own = set(matcher.parameters())
        fresh = {"params": [p for p in objective.parameters() if p not in own], "lr": fresh_rate}
        optimiser: torch.optim.Optimizer
        if self.muon:
            optimiser = Muon(matcher, self.learning_rate, self.weight_decay)
        else:
            groups: list[dict[str, Any]] = [
                {"params": [p for p in matcher.parameters() if p.ndim > 1], "weight_decay": self.weight_decay},
                {"params": [p for p in matcher.parameters() if p.ndim <= 1]},
            ]
            optimiser = torch.optim.AdamW(groups, self.learning_rate, weight_decay=0)
        optimiser.add_param_group(fresh)
        fit(objective, optimiser, job.run(self.steps), job.progress, draw=draw)
