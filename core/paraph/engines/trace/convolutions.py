"""Learned features of a trace's frames, compared along the path that time warping found with the hand-made ones."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from paraph.traces.alignment import Frames
from paraph.traces.time_functions import WEIGHTS, seen_from_the_pen

HIDDEN, FEATURES = 32, 16
STRIDE = 2  # frames to one feature
GAP = 16  # empty frames around each trace, which is as far as the convolutions see
FLOOR = 0.02  # keeps logarithms finite
USUAL_COST, USUAL_SCATTER = -1.5, -1.3  # logarithms, as is the next
MOST_SCATTER = -0.5  # references that differ more are forgiven no more
GAIN = 3.0  # lets the score's few numbers learn faster than the kernels


class FrameNetwork(nn.Module):
    """Three convolutions over time, which see 0.3 s of writing, and a score from what they find."""

    def __init__(self) -> None:
        super().__init__()
        self.convolutions = nn.Sequential(
            nn.Conv1d(len(WEIGHTS) - 2, HIDDEN, 6, STRIDE, padding=2),
            nn.GELU(),
            nn.Conv1d(HIDDEN, HIDDEN, 3, padding=2, dilation=2),
            nn.GELU(),
            nn.Conv1d(HIDDEN, FEATURES, 3, padding=4, dilation=4),
        )
        self.weights = nn.Parameter(torch.tensor([-2.0, 1.0]))  # of the cost and of the scatter
        self.offsets = nn.Parameter(torch.zeros(2))  # always, and over the number of references

    def forward(self, references: Sequence[Frames], queries: Sequence[Frames], places: Sequence[Frames]) -> Tensor:
        """Scores (references, queries), where row n uses the first n + 1 references.

        All have the same channels. Each query has its `places`: (references, frames), the frames that it met.
        """
        features, starts = self.features([*references, *queries])
        theirs, ours = np.split(starts, [len(references)])
        met = [one[:, ::STRIDE].round().astype(np.int64) // STRIDE + theirs[:, None] for one in places]
        lengths = [one.shape[1] for one in met]
        rows = np.hstack([np.vstack([s + np.arange(n), one]) for s, n, one in zip(ours, lengths, met, strict=True)])
        laid = features.index_select(0, torch.from_numpy(rows.ravel()).to(features.device)).unflatten(0, rows.shape)

        counts = torch.arange(1, len(references) + 1, device=features.device)[:, None]
        cost = (1 + FLOOR - (laid[1:] * laid[0]).sum(-1)).cummin(0).values.log()
        # The mean of 1 - cosine over all pairs of references, from the length of their sum.
        apart = (counts**2 - laid[1:].cumsum(0).square().sum(-1)) / (counts * (counts - 1)).clamp(min=1)
        by_frame = torch.stack([cost, (apart + FLOOR).log()])
        cost, scatter = torch.stack([part.mean(-1) for part in by_frame.split(lengths, -1)], -1)
        scatter = (scatter.clamp(max=MOST_SCATTER) - USUAL_SCATTER) * (counts > 1)
        evidence = self.weights[0] * (cost - USUAL_COST) + self.weights[1] * scatter
        return GAIN * (evidence + self.offsets[0] + self.offsets[1] / counts)

    def features(self, traces: Sequence[Frames]) -> tuple[Tensor, np.ndarray]:
        """Rows of length 1 for all the traces, and the row at which each starts. One long pass is the quickest."""
        ends = np.cumsum([GAP, *(len(frames) + -len(frames) % STRIDE + GAP for frames in traces)])
        joined = np.zeros((len(WEIGHTS) - 2, ends[-1]), np.float32)
        for start, frames in zip(ends, traces, strict=False):
            joined[: frames.shape[1] - 2, start : start + len(frames)] = seen_from_the_pen(frames).T
        features = self.convolutions(torch.from_numpy(joined).to(self.weights.device))
        return functional.normalize(features.T.contiguous()), ends[:-1] // STRIDE
