"""What both papers' networks learn from: naming a signature's class through one last layer."""

import math
from collections.abc import Callable, Sequence
from typing import Generic, TypeVar

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from paraph.engines.matcher import Matcher
from paraph.engines.papers.vanilla_matcher import VanillaMatcher
from paraph.networks import has_fast_bfloat16
from paraph.signatures import Floats
from paraph.training.recipe import Job

Sample = TypeVar("Sample")

BATCH = 32  # neither paper gives one


class Classifier(nn.Module, Generic[Sample]):
    """`examples` are samples with their classes. `view` gives the network's input for one, augmented."""

    def __init__(
        self,
        matcher: Matcher,
        examples: Sequence[tuple[Sample, int]],
        view: Callable[[Sample, np.random.Generator], Floats],
        job: Job,
        smoothing: float = 0,
    ) -> None:
        super().__init__()
        self.matcher, self.examples, self.view, self.smoothing = matcher, examples, view, smoothing
        self.head = nn.Linear(matcher.feature_size, 1 + max(label for _, label in examples))
        self.batch = min(job.processes.share(BATCH), len(examples))
        self.steps_an_epoch = math.ceil(len(examples) / BATCH)
        self.to(job.device)

    def forward(self, rng: np.random.Generator) -> Tensor:
        """The loss on a batch drawn at random, so an epoch sees each example once on average."""
        batch = [self.examples[index] for index in rng.choice(len(self.examples), self.batch, replace=False)]
        logits = self.logits(np.stack([self.view(sample, rng) for sample, _ in batch]))
        labels = torch.tensor([label for _, label in batch], device=logits.device)
        return functional.cross_entropy(logits, labels, label_smoothing=self.smoothing)

    def logits(self, arrays: Floats) -> Tensor:
        device = self.matcher.device
        large = isinstance(self.matcher, VanillaMatcher)  # a small network spends longer converting than it saves
        with torch.autocast(device.type, torch.bfloat16, enabled=large and has_fast_bfloat16(device)):
            features = self.matcher(torch.from_numpy(arrays).to(device))
        return self.head(features.float())
