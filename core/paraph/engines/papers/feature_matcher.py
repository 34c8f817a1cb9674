"""What the papers' engines share: a network gives one feature, and the per-writer SVM alone scores it."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor

from paraph.engines.description import Encoding
from paraph.engines.matcher import Input, Match, Matcher

FLOOR = 1e-4  # keeps the logarithm of a distance finite
GPU_BATCH = 64


class FeatureMatcher(Matcher):
    """Calling one turns a batch of each input's `array` into (n, `feature_size`).

    Distances between features give no score. They serve the guard, which finds copies and strangers by them.
    """

    def encode(self, inputs: Sequence[Input]) -> list[Encoding]:
        arrays = torch.from_numpy(np.stack([one["array"] for one in inputs])).to(self.device)
        # Alone, a signature gets the same bits whatever comes with it.
        batches = arrays.split(1 if self.device.type == "cpu" else GPU_BATCH)
        return [{"feature": feature} for batch in batches for feature in self.for_svm(self(batch)).cpu()]

    def for_svm(self, features: Tensor) -> Tensor:
        return features

    def distances(self, references: Sequence[Encoding]) -> Tensor:
        return _distances(references, references)[None]

    def match(self, references: Sequence[Encoding], spreads: Tensor, queries: Sequence[Encoding]) -> Match:
        distances = _distances(references, queries)
        return Match(torch.zeros_like(distances), distances)

    def explain(self, references: Sequence[Encoding], spread: Tensor, query: Encoding) -> None:
        """A pooled feature no longer says where in the signature anything was."""


def _distances(references: Sequence[Encoding], queries: Sequence[Encoding]) -> Tensor:
    ours, theirs = (torch.stack([encoding["feature"] for encoding in side]).cpu() for side in (references, queries))
    return torch.cdist(ours, theirs, compute_mode="donot_use_mm_for_euclid_dist") + FLOOR
