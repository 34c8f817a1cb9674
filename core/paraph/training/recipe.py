"""What differs in training from one engine to the next. `train` does the rest for all of them."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Protocol, TypeVar

import numpy as np
import torch

from paraph.engines.matcher import Input, Matcher
from paraph.progress import Progress, silent
from paraph.reading.corpora.corpus import CorpusWriter
from paraph.training.loop import Run
from paraph.training.processes import Processes
from paraph.training.samples import WriterSamples

Sample = TypeVar("Sample")


@dataclass(frozen=True)
class Job:
    """One network to train. With a `checkpoint`, the job can be resumed."""

    name: str
    seed: int
    device: torch.device
    checkpoint: Path | None = None
    progress: Progress = silent
    processes: Processes = field(default_factory=Processes)

    def run(self, steps: int) -> Run:
        return Run(self.name, steps, self.seed, self.checkpoint, self.processes)


class Recipe(Protocol[Sample]):
    @property
    def start(self) -> Path | None:
        """The weights that training starts from."""

    @property
    def summary(self) -> str:
        """The schedule, for the model card."""

    def load(self, writer: CorpusWriter, rng: np.random.Generator) -> WriterSamples[Sample]: ...

    def train(self, writers: Sequence[WriterSamples[Sample]], job: Job) -> Matcher: ...

    def negative(self, matcher: Matcher, writer: WriterSamples[Sample], rng: np.random.Generator) -> Input:
        """The matcher's input for a forgery of this writer, or for a stand-in if there is none."""
