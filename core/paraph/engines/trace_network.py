"""The network that describes each frame of a trace in its context."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from paraph.signatures import Floats
from paraph.traces.time_functions import SCALARS, VECTOR_COLUMNS, VECTORS

HIDDEN, LEARNED, FEATURE = 64, 30, 128
DILATIONS = (1, 2, 4)
GAP = max(DILATIONS)  # empty frames that keep apart the traces of a batch
SEGMENTS = 6  # stretches of a trace that the pooled feature keeps apart


class TraceNetwork(nn.Module):
    """The convolutions read only the scalar functions, so what they learn holds however the tablet is turned."""

    def __init__(self) -> None:
        super().__init__()
        self.stem = nn.Conv1d(len(SCALARS), HIDDEN, 7, padding=3)
        self.blocks = nn.ModuleList(nn.Conv1d(HIDDEN, HIDDEN, 3, padding=d, dilation=d) for d in DILATIONS)
        self.learned = nn.Conv1d(HIDDEN, LEARNED, 1)
        self.pooled = nn.Linear(SEGMENTS * (HIDDEN + VECTOR_COLUMNS), FEATURE)
        self.vector_weights = nn.Parameter(torch.tensor(list(VECTORS.values())))
        self.scalar_weights = nn.Parameter(torch.tensor(list(SCALARS.values())))

    def forward(self, traces: Sequence[Floats]) -> tuple[Sequence[Tensor], Tensor]:
        """From time functions to (frames, 48) for each trace, and the pooled features (traces, 128).

        A frame is its weighted time functions, then what was learned. The traces pass as one long sequence.
        """
        device = self.vector_weights.device
        sizes = [size for trace in traces for size in (len(trace), GAP)]
        sizes[-1] += -sum(sizes) % (1 << max(6, sum(sizes).bit_length() - 4))  # kernels are compiled for each length
        padded = [np.pad(trace, ((0, gap), (0, 0))) for trace, gap in zip(traces, sizes[1::2], strict=True)]
        functions = torch.from_numpy(np.concatenate(padded)).to(device).T
        present = torch.from_numpy(np.repeat([True, False] * len(traces), sizes)).to(device)
        hidden = functional.gelu(self.stem(functions[VECTOR_COLUMNS:])) * present
        for block in self.blocks:
            hidden = hidden + functional.gelu(block(hidden)) * present
        weights = torch.cat([self.vector_weights.repeat_interleave(2), self.scalar_weights])
        frames = torch.cat([functions.T * weights, self.learned(hidden).T], 1).split(sizes)[::2]
        context = torch.cat([functions[:VECTOR_COLUMNS], hidden]).split(sizes, 1)[::2]
        segments = [functional.adaptive_avg_pool1d(trace, SEGMENTS).flatten() for trace in context]
        return frames, self.pooled(torch.stack(segments))
