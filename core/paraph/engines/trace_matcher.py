"""The default engine for traces: a small network describes each frame, and time warping aligns them."""

from collections.abc import Sequence
from itertools import combinations

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.nn import functional

from paraph.engines.matcher import Encoding, Explanation, Match, Matcher, running_mean
from paraph.signatures import Floats, Kind, Signature, Trace
from paraph.traces.alignment import align
from paraph.traces.frames import to_frames
from paraph.traces.time_functions import INITIAL_WEIGHTS, PRESSURE_FUNCTIONS, time_functions

HIDDEN, LEARNED = 64, 32
DILATIONS = (1, 2, 4)
GAP = max(DILATIONS)  # empty frames that keep apart the traces of a batch
SEGMENTS = 6  # stretches of a trace that the pooled feature keeps apart
FLOOR = 1e-3  # keeps the logarithm of a distance finite


class TraceMatcher(Matcher):
    """An input is (views, frames, 15) and an encoding's `frames` are (views, frames, 47).

    The first view is blind to pressure; a trace that has pressure has a second. Traces are compared in the
    richest view that all of them have.
    """

    architecture = "paraph-trace-1"
    kind = Kind.TRACE
    feature_size = 128

    def __init__(self) -> None:
        super().__init__()
        self.stem = nn.Conv1d(len(INITIAL_WEIGHTS), HIDDEN, 7, padding=3)
        self.blocks = nn.ModuleList(nn.Conv1d(HIDDEN, HIDDEN, 3, padding=d, dilation=d) for d in DILATIONS)
        self.dropout = nn.Dropout(0.1)
        self.learned = nn.Conv1d(HIDDEN, LEARNED, 1)
        self.pooled = nn.Linear(SEGMENTS * (HIDDEN + len(INITIAL_WEIGHTS)), self.feature_size)
        self.function_weights = nn.Parameter(torch.tensor(list(INITIAL_WEIGHTS.values())))
        self.term_weights = nn.Parameter(torch.tensor([-1.9, -1.7, -1.8, 2.6, -0.5, -1.0]))
        self.offset = nn.Parameter(torch.zeros(()))

    def prepare(self, signature: Signature) -> Floats:
        assert isinstance(signature, Trace)
        frames = to_frames(signature)
        views = np.stack([time_functions(frames.xy, frames.pressure)] * (1 + signature.has_pressure))
        views[0, :, PRESSURE_FUNCTIONS] = 0
        return views

    def encode(self, inputs: Sequence[Floats]) -> list[Encoding]:
        """All views of all traces pass through the network as one long sequence."""
        views = [view for trace in inputs for view in trace]
        sizes = [size for view in views for size in (len(view), GAP)]
        joined = np.concatenate([np.pad(view, ((0, GAP), (0, 0))) for view in views])
        functions = torch.from_numpy(joined).to(self.device).T
        present = torch.from_numpy(np.repeat([True, False] * len(views), sizes)).to(self.device)
        hidden = functional.gelu(self.stem(functions)) * present
        for block in self.blocks:
            hidden = hidden + self.dropout(functional.gelu(block(hidden))) * present
        weighted = functions * self.function_weights[:, None]
        frames = torch.cat([self.learned(hidden), weighted]).T.split(sizes)[::2]
        context = torch.cat([hidden, functions]).split(sizes, 1)[::2]

        firsts = np.cumsum([0, *map(len, inputs)]).tolist()
        segments = [functional.adaptive_avg_pool1d(context[first], SEGMENTS).flatten() for first in firsts[:-1]]
        return [
            {"feature": feature, "frames": torch.stack(frames[first:stop])}
            for feature, first, stop in zip(self.pooled(torch.stack(segments)), firsts, firsts[1:], strict=False)
        ]

    def distances(self, references: Sequence[Encoding]) -> Tensor:
        """In the references' richest view, and in the view without pressure."""
        count, richest = len(references), _richest_view(references)
        distances = torch.zeros(richest + 1, count, count, device=self.device)
        for view in range(richest + 1):
            for i, j in combinations(range(count), 2):
                distances[view, i, j] = _compare(references[i]["frames"][view], references[j]["frames"][view])[0]
        return (distances + distances.mT)[[richest, 0]]

    def match(self, references: Sequence[Encoding], spreads: Tensor, queries: Sequence[Encoding]) -> Match:
        log_lengths = torch.tensor([[r["frames"].shape[1]] for r in references], device=self.device).log()
        usual_length = running_mean(log_lengths)[:, 0]
        terms, distances = [], []
        for query in queries:
            distance, per_frame, _, measure = self._against(references, query)
            ratios = [
                distance.cummin(0).values,
                running_mean(distance[:, None])[:, 0],
                per_frame.cummin(0).values.mean(1) + FLOOR,
                spreads[:, measure],
            ]
            longer = np.log(per_frame.shape[1]) - usual_length
            terms.append(torch.stack([*map(torch.log, ratios), longer.abs(), longer], 1))
            distances.append(distance)
        return Match(3 * torch.stack(terms, 1) @ self.term_weights + self.offset, torch.stack(distances, 1))

    def explain(self, references: Sequence[Encoding], spread: Tensor, query: Encoding) -> Explanation:
        distance, per_frame, paths, measure = self._against(references, query)
        nearest = int(distance.argmin())
        differences = per_frame.amin(0) * distance[nearest] / per_frame[nearest].mean().clamp(min=FLOOR)
        return Explanation((differences / spread[measure]).cpu().numpy(), nearest, paths[nearest])

    def _against(
        self, references: Sequence[Encoding], query: Encoding
    ) -> tuple[Tensor, Tensor, Sequence[NDArray[np.int64]], int]:
        """For each reference the distance, the cost of each query frame and the path; and the measure used."""
        view = _richest_view([*references, query])
        distances, costs, paths = zip(
            *(_compare(query["frames"][view], reference["frames"][view]) for reference in references), strict=True
        )
        return torch.stack(distances), torch.stack(costs), paths, int(view < _richest_view(references))


def _richest_view(encodings: Sequence[Encoding]) -> int:
    return min(len(encoding["frames"]) for encoding in encodings) - 1


def _compare(first: Tensor, second: Tensor) -> tuple[Tensor, Tensor, NDArray[np.int64]]:
    """The warped distance, the mean cost of each frame of `first`, and the path.

    The path is found without gradients; they flow through the costs along it.
    """
    path = align(first.numpy(force=True), second.numpy(force=True))
    rows, columns = torch.from_numpy(path).to(first.device).T
    costs = (first.index_select(0, rows) - second.index_select(0, columns)).abs().sum(1)
    per_frame = costs.new_zeros(len(first)).index_add(0, rows, costs) / rows.bincount()
    return costs.sum() / (len(first) + len(second)) + FLOOR, per_frame, path
