"""The default engine for traces: time warping lays every reference along the query, frame by frame.

A query is judged by how far it lies from the references, and by how much they differ there among themselves:
a slip counts for more where the writer is steady.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.nn import functional

from paraph.engines.description import Description, Encoding
from paraph.engines.matcher import Explanation, Input, Match, Matcher, running_mean
from paraph.engines.svm import to_svm_length
from paraph.engines.trace_network import FEATURE, TraceNetwork
from paraph.signatures import Floats, Kind, Signature, Trace
from paraph.traces.alignment import align, angle_between
from paraph.traces.frames import to_path
from paraph.traces.time_functions import PAUSE, PRESSURE, VECTOR_COLUMNS, time_functions

FLOOR = 1e-3  # keeps the logarithm of a distance finite
USUAL_DISTANCE, USUAL_FRAMES = 4.0, 300  # centre the logarithms
SCATTER_BOUNDS = (0.6, 2.4)  # times the spread, so that bounding the spread bounds the scatter too
GAIN = 3.0  # lets the terms' weights learn faster than the network

# The score's terms, with their weights before training: for one reference, and for several.
TERMS = {
    "nearest reference": (-4.0, -4.0),
    "best reference at each frame": (-3.0, -4.5),
    "distance from the references' mean": (-2.0, -7.0),
    "scatter of the references": (0.0, 9.0),
    "spread of the references": (0.0, 7.0),
    "longer than usual": (-4.0, -3.5),  # but shorter earns nothing, or a forger need only hurry
    "usual duration": (0.0, 0.0),
    "without pressure": (-1.0, -1.0),
    "constant": (3.0, 0.0),
}


@dataclass(frozen=True)
class _Laid:
    """References laid along a query: `distances` (r), `costs` (r, frames) and `frames` (r, frames, channels)."""

    distances: Tensor
    costs: Tensor
    frames: Tensor
    paths: list[NDArray[np.int64]]


class TraceMatcher(Matcher):
    """An input's `views` are (views, frames, 18) and an encoding's `frames` are (views, frames, 48).

    The first view is blind to pressure; a trace that has pressure has a second. Traces are compared in the
    richest view that all of them have. `duration` is a logarithm, and includes the pauses.
    """

    architecture = "paraph-trace-1"
    kind = Kind.TRACE
    feature_size = FEATURE

    def __init__(self) -> None:
        super().__init__()
        self.network = TraceNetwork()
        # Rows: for one reference; for several; and what to add to that, divided by their number.
        self.term_weights = nn.Parameter(torch.tensor([(*weights, 0) for weights in TERMS.values()]).T / GAIN)
        self.offset = nn.Parameter(torch.zeros(()))

    def prepare(self, signature: Signature) -> Input:
        assert isinstance(signature, Trace)
        views = np.stack([time_functions(to_path(signature))] * (1 + signature.has_pressure))
        views[0, :, PRESSURE:] = 0
        return {"views": views}

    def other_pose(self, references: Sequence[Description], query: Description) -> Input | None:
        """The query upside down, if its file or a reference's leaves the direction of y open."""
        known = all(description.manner and description.manner.y_known for description in (*references, query))
        if known or not isinstance(query.signature, Trace):
            return None
        return self.prepare(replace(query.signature, xy=query.signature.xy * [1, -1]))

    def encode(self, inputs: Sequence[Input]) -> list[Encoding]:
        return [encoding | {"feature": to_svm_length(encoding["feature"])} for encoding in self(inputs)]

    def forward(self, inputs: Sequence[Input]) -> list[Encoding]:
        traces = [trace["views"] for trace in inputs]
        frames, features = self.network([view for trace in traces for view in trace])
        encodings: list[Encoding] = []
        first = 0
        for trace in traces:
            duration = np.log([np.exp(trace[0, :, PAUSE]).sum() / USUAL_FRAMES])
            views = torch.stack(frames[first : first + len(trace)])
            encodings.append({"feature": features[first], "frames": views, "duration": views.new_tensor(duration)})
            first += len(trace)
        return encodings

    def distances(self, references: Sequence[Encoding]) -> Tensor:
        """In the references' richest view, in the view without pressure, and between pooled features."""
        count, richest = len(references), _richest_view(references)
        distances = torch.zeros(richest + 1, count, count, device=self.device)
        for view in range(richest + 1):
            for index in range(1, count):
                distances[view, index, :index] = _lay(references[:index], references[index], view).distances
        pooled = functional.normalize(torch.stack([reference["feature"] for reference in references]))
        return torch.cat([(distances + distances.mT)[[richest, 0]], 1 + FLOOR - (pooled @ pooled.T)[None]])

    def match(self, references: Sequence[Encoding], spreads: Tensor, queries: Sequence[Encoding]) -> Match:
        usual = running_mean(torch.stack([reference["duration"] for reference in references]))[:, 0]
        terms, distances = [], []
        for query in queries:
            view = _richest_view([*references, query])
            laid, frames = _lay(references, query, view), query["frames"][view]
            longer = (query["duration"] - usual).clamp(min=0)
            one = torch.ones_like(longer)
            blind = not frames[:, PRESSURE].any()
            closeness = _closeness(laid, frames, spreads[:, int(view < _richest_view(references))])
            terms.append(torch.stack([*closeness, longer, usual, blind * one, one], 1))
            distances.append(laid.distances)
        single, several, per_count = GAIN * self.term_weights
        counts = torch.arange(1, len(references) + 1, device=self.device)[:, None]
        weights = torch.where(counts == 1, single, several + 2 * per_count / counts)
        return Match((torch.stack(terms, 1) * weights[:, None]).sum(2) + self.offset, torch.stack(distances, 1))

    def explain(self, references: Sequence[Encoding], spread: Tensor, query: Encoding) -> Explanation:
        view = _richest_view([*references, query])
        laid = _lay(references, query, view)
        nearest = int(laid.distances.argmin())
        differences = laid.costs.amin(0) * laid.distances[nearest] / laid.costs[nearest].mean()
        usual = spread[int(view < _richest_view(references))]
        return Explanation((differences / usual).numpy(force=True), nearest, laid.paths[nearest])


def _richest_view(encodings: Sequence[Encoding]) -> int:
    return min(len(encoding["frames"]) for encoding in encodings) - 1


def _closeness(laid: _Laid, query: Tensor, spreads: Tensor) -> list[Tensor]:
    """The first five `TERMS`, each with a value for one reference, for two, and so on."""
    counts = torch.arange(1, len(spreads) + 1, device=query.device)
    offsets = laid.frames - query
    mean = offsets.cumsum(0) / counts[:, None, None]
    variance = offsets.square().cumsum(0) / counts[:, None, None] - mean.square()
    scatter = (variance.clamp(min=0) + FLOOR**2).sqrt().sum(2)
    overall = scatter.mean(1)
    steadiness = 1.5 / (scatter / overall[:, None] + 0.5)
    unbiased = overall * (counts / (counts - 1).clamp(min=1)).sqrt()
    several = counts > 1
    return [
        (laid.distances.cummin(0).values / USUAL_DISTANCE).log(),
        (laid.costs.cummin(0).values / USUAL_DISTANCE).log().mean(1),
        ((mean.abs().sum(2) * steadiness).mean(1) / USUAL_DISTANCE + FLOOR).log(),
        (unbiased / spreads).clamp(*SCATTER_BOUNDS).log() * several,
        (spreads / USUAL_DISTANCE).log() * several,
    ]


def _lay(references: Sequence[Encoding], query: Encoding, view: int) -> _Laid:
    """Turn and warp each reference onto the query. Gradients flow through the costs on a path, not its choice."""
    ours, theirs = query["frames"][view], [reference["frames"][view] for reference in references]
    lengths = np.array([len(frames) for frames in theirs])
    starts, plain = lengths.cumsum() - lengths, ours.numpy(force=True)
    angles = [angle_between(plain, frames.numpy(force=True)) for frames in theirs]
    turned = _turn(torch.cat(theirs), np.repeat(angles, lengths))
    paths = [align(plain, frames) for frames in np.split(turned.numpy(force=True), starts[1:])]

    steps = np.concatenate([np.add(path, (r * len(ours), starts[r])) for r, path in enumerate(paths)])
    slots, columns = torch.from_numpy(steps).to(ours.device).T  # a slot is one query frame of one reference
    met = turned.index_select(0, columns)
    costs = (ours.index_select(0, slots % len(ours)) - met).abs().sum(1)
    shape, visits = (len(theirs), len(ours)), slots.bincount()
    costs = costs.new_zeros(len(visits)).index_add(0, slots, costs)
    frames = met.new_zeros(len(visits), met.shape[1]).index_add(0, slots, met) / visits[:, None]
    distances = costs.view(shape).sum(1) / ours.new_tensor(lengths + len(ours))
    return _Laid(distances + FLOOR, (costs / visits).view(shape) + FLOOR, frames.view(*shape, -1), paths)


def _turn(frames: Tensor, angles: Floats) -> Tensor:
    turns = torch.from_numpy(np.exp(1j * angles).astype(np.complex64)).to(frames.device)
    vectors = torch.view_as_complex(frames[:, :VECTOR_COLUMNS].unflatten(1, (-1, 2))) * turns[:, None]
    return torch.cat([torch.view_as_real(vectors).flatten(1), frames[:, VECTOR_COLUMNS:]], 1)
