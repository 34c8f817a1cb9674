"""What differs in training from one engine to the next. `train` does the rest for all of them."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Protocol, TypeVar

import numpy as np
import torch

from paraph.engines.matcher import Input, Matcher
from paraph.progress import Progress, silent
from paraph.reading.corpus import CorpusWriter
from paraph.training.hands import Hand
from paraph.training.loop import Run
from paraph.training.team import Team

Sample = TypeVar("Sample")


@dataclass(frozen=True)
class Lesson:
    """The circumstances of one network's training. With a `checkpoint`, it can be taken up again."""

    name: str
    seed: int
    device: torch.device
    checkpoint: Path | None = None
    progress: Progress = silent
    team: Team = field(default_factory=Team)

    def run(self, steps: int) -> Run:
        return Run(self.name, steps, self.seed, self.checkpoint, self.team)


class Course(Protocol[Sample]):
    @property
    def start(self) -> Path | None:
        """The weights that training starts from."""

    @property
    def summary(self) -> str:
        """The schedule, for the model card."""

    def load(self, writer: CorpusWriter, rng: np.random.Generator) -> Hand[Sample]: ...

    def teach(self, hands: Sequence[Hand[Sample]], lesson: Lesson) -> Matcher: ...

    def negative(self, matcher: Matcher, hand: Hand[Sample], rng: np.random.Generator) -> Input:
        """The matcher's input for a forgery of this writer, or for a stand-in if there is none."""
