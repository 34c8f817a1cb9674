"""What both papers' networks learn from: naming a signature's class through one last layer."""

import gc
import math
from collections.abc import Callable, Sequence

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.nn import functional

from paraph.engines.matcher import Matcher
from paraph.engines.papers.vanilla_matcher import VanillaMatcher
from paraph.networks import has_fast_bfloat16
from paraph.signatures import Floats
from paraph.training.recipe import Job

Augment = Callable[[Tensor, NDArray[np.int64], np.random.Generator], Tensor]
"""From a batch's arrays, and their places among the examples, to the network's input."""

BATCH = 32  # neither paper gives one


class Classifier(nn.Module):
    """`examples` are arrays of one shape, with their classes. They stay on the device, so no step waits for it."""

    def __init__(
        self,
        matcher: Matcher,
        examples: Sequence[tuple[NDArray[np.uint8] | Floats, int]],
        job: Job,
        batch: int = BATCH,
        smoothing: float = 0,
        augment: Augment | None = None,
    ) -> None:
        super().__init__()
        self.matcher, self.smoothing, self.augment = matcher, smoothing, augment
        self.arrays = torch.from_numpy(np.stack([array for array, _ in examples])).to(job.device)
        self.labels = torch.tensor([label for _, label in examples], device=job.device)
        self.head = nn.Linear(matcher.feature_size, 1 + int(self.labels.max()))
        self.batch = min(job.processes.share(batch), len(examples))
        self.steps_an_epoch = math.ceil(len(examples) / batch)
        self.to(job.device)
        self.run: Callable[[Tensor], Tensor] = self._run

    def record(self) -> None:
        """Replay each pass as one CUDA graph. A small network waits for its kernels to start, not to finish."""
        gc.collect()  # an earlier graph must not be freed while this one is recorded
        network, example = nn.Sequential(self.matcher, self.head), self.arrays[: self.batch].clone()
        self.run = torch.cuda.make_graphed_callables(network, (example,)).forward  # type: ignore[union-attr]

    def forward(self, rng: np.random.Generator) -> Tensor:
        """The loss on a batch drawn at random, so an epoch sees each example once on average."""
        drawn = rng.choice(len(self.labels), self.batch, replace=False)
        rows = torch.from_numpy(drawn).to(self.labels.device, non_blocking=True)
        arrays = self.augment(self.arrays[rows], drawn, rng) if self.augment else self.arrays[rows]
        return functional.cross_entropy(self.run(arrays), self.labels[rows], label_smoothing=self.smoothing)

    def logits(self, arrays: Floats) -> Tensor:
        return self._run(torch.from_numpy(arrays).to(self.labels.device))

    def _run(self, arrays: Tensor) -> Tensor:
        large = isinstance(self.matcher, VanillaMatcher)  # a small network spends longer converting than it saves
        with torch.autocast(arrays.device.type, torch.bfloat16, enabled=large and has_fast_bfloat16(arrays.device)):
            features = self.matcher(arrays)
        return self.head(features.float())
