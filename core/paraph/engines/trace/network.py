"""The two networks of the trace engine: one weighs the terms of a comparison, and one gives the pooled feature."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor, nn

from paraph.signatures import Floats
from paraph.traces.time_functions import PRESSURE

HIDDEN, FEATURE = 64, 128
SAMPLES, SEGMENTS = 128, 8  # frames that the pooled feature sees, and stretches of them that it keeps apart
JUDGES = 24  # hidden units
KNOWN_RANGE = 2.0  # deviations; training shows too little of what lies beyond
GAIN = 3.0  # lets the score's weights learn faster than the pooled feature's


class Scorer(nn.Module):
    """From standardised terms to a score: linear in the first few, with a bounded correction from all of them."""

    def __init__(self, terms: int, first_weights: Sequence[float]) -> None:
        super().__init__()
        self.linear = nn.Parameter(torch.tensor(first_weights) / GAIN)
        self.correction = nn.Sequential(nn.Linear(terms, JUDGES), nn.GELU(), nn.Linear(JUDGES, 1, bias=False))

    def forward(self, terms: Tensor) -> Tensor:
        correction: Tensor = self.correction(terms.clamp(-KNOWN_RANGE, KNOWN_RANGE))[..., 0]
        return GAIN * (terms[..., : len(self.linear)] @ self.linear + correction)


class Pooler(nn.Module):
    """It is blind to pressure, so the features of all tablets can be compared."""

    def __init__(self) -> None:
        super().__init__()
        self.frames = nn.Sequential(nn.Linear(PRESSURE, HIDDEN), nn.ReLU(), nn.Linear(HIDDEN, HIDDEN), nn.ReLU())
        self.pooled = nn.Linear(SEGMENTS * HIDDEN, FEATURE)

    def forward(self, traces: Sequence[Floats]) -> Tensor:
        """From the time functions of some traces to (traces, 128)."""
        chosen = np.array([trace[np.arange(SAMPLES) * len(trace) // SAMPLES, :PRESSURE] for trace in traces])
        hidden = self.frames(torch.from_numpy(chosen).to(self.pooled.weight.device))
        features: Tensor = self.pooled(hidden.unflatten(1, (SEGMENTS, -1)).mean(2).flatten(1))
        return features
