"""How the default engines are taught, whatever the recipe."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import torch

from paraph.engines.matcher import Input, Matcher
from paraph.engines.weights import load_matcher
from paraph.reading.corpus import CorpusWriter
from paraph.signatures import Kind
from paraph.training.course import Lesson
from paraph.training.episodes import EpisodeLoss, Hand, Recipe, Schedule
from paraph.training.loop import fit
from paraph.training.scan_recipe import ScanRecipe
from paraph.training.settings import Settings
from paraph.training.trace_recipe import TraceRecipe

RECIPES: dict[Kind, Recipe[Any]] = {Kind.SCAN: ScanRecipe(), Kind.TRACE: TraceRecipe()}


class EpisodeCourse:
    def __init__(self, kind: Kind, settings: Settings, start: Path | None, device: torch.device) -> None:
        settings.refuse("epochs", "labels")
        self.recipe, self.start = RECIPES[kind], start
        usual = self.recipe.schedule(start is not None, device)
        episodes = settings.episodes or usual.episodes
        # A smaller step is a noisier one; at the full rate it undoes more than it teaches.
        rate = usual.learning_rate * min(1, episodes / usual.episodes) ** 0.75
        self.schedule = Schedule(settings.steps or usual.steps, episodes, rate)
        self.summary = f"{self.schedule.steps} steps of {self.schedule.episodes} episodes"

    def load(self, writer: CorpusWriter, rng: np.random.Generator) -> Hand[Any]:
        return self.recipe.load(writer, rng)

    def teach(self, hands: Sequence[Hand[Any]], lesson: Lesson) -> Matcher:
        torch.manual_seed(lesson.seed)
        matcher = (load_matcher(self.start) if self.start else self.recipe.new_matcher()).to(lesson.device)
        loss = EpisodeLoss(matcher, self.recipe, hands, lesson.team.share(self.schedule.episodes))
        if self.start:
            for module in matcher.modules():  # a few writers would skew the statistics of many
                if isinstance(module, torch.nn.BatchNorm2d):
                    module.eval()
        else:
            with torch.no_grad():
                first_scores = [side[-1] for pair in loss.scores(np.random.default_rng(lesson.seed)) for side in pair]
                matcher.get_parameter("offset").sub_(torch.cat(first_scores).mean())
        groups: list[dict[str, Any]] = [
            {"params": [p for p in matcher.parameters() if p.ndim > 1], "weight_decay": self.recipe.weight_decay},
            {"params": [p for p in matcher.parameters() if p.ndim <= 1]},
            {"params": list(loss.head.parameters()), "lr": self.recipe.schedule(False, lesson.device).learning_rate},
        ]
        fit(
            loss,
            torch.optim.AdamW(groups, self.schedule.learning_rate, weight_decay=0),
            lesson.run(self.schedule.steps),
            lesson.progress,
        )
        return matcher

    def negative(self, matcher: Matcher, hand: Hand[Any], rng: np.random.Generator) -> Input:
        return self.recipe.negative(hand, rng)
