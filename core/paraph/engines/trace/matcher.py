"""The default engine for traces: time warping lays every reference along the query, frame by frame.

A query is judged by how far it lies from the references, by how much they differ among themselves, by whether it
keeps their rhythm, and by its traits. Only the small networks run on the device.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from paraph.engines.description import Description, Encoding
from paraph.engines.matcher import Explanation, Input, Match, Matcher
from paraph.engines.svm import to_svm_length
from paraph.engines.trace.convolutions import FrameNetwork
from paraph.engines.trace.network import FEATURE, Pooler, Scorer
from paraph.signatures import Kind, Trace
from paraph.traces.alignment import Frames
from paraph.traces.closeness import FLOOR, FrameCosts, lay_along
from paraph.traces.coverage import covers
from paraph.traces.network_input import trace_input
from paraph.traces.terms import FIRST_WEIGHTS, TERMS, terms

BLIND_SHARE = 0.7  # of a usual distance is left without pressure
LEARNED_WEIGHT = 0.6  # of the learned features' score beside the hand-made ones', by cross-validation


class TraceMatcher(Matcher):
    """Inputs and encodings hold a trace's time functions as `frames`, its `traits` and its fingerprint."""

    architecture = "paraph-trace-1"
    kind = Kind.TRACE
    feature_size = FEATURE

    prepare = staticmethod(trace_input)

    def __init__(self) -> None:
        super().__init__()
        self.pooler = Pooler()
        self.scorer = Scorer(TERMS, FIRST_WEIGHTS)
        self.offset = nn.Parameter(torch.zeros(()))

    def other_pose(self, references: Sequence[Description], query: Description) -> Input | None:
        """The query upside down, if its file or a reference's leaves the direction of y open."""
        known = all(description.manner and description.manner.y_known for description in (*references, query))
        if known or not isinstance(query.signature, Trace):
            return None
        return self.prepare(replace(query.signature, xy=query.signature.xy * [1, -1]))

    def covers(self, references: Sequence[Encoding], query: Encoding) -> bool:
        return covers(query["frames"].numpy(force=True), _arrays(references, "frames"))

    def encode(self, inputs: Sequence[Input]) -> list[Encoding]:
        return _encodings(inputs, to_svm_length(self.pooler([trace["frames"] for trace in inputs])).cpu())

    def forward(self, inputs: Sequence[Input]) -> list[Encoding]:
        return _encodings(inputs, self.pooler([trace["frames"] for trace in inputs]))

    def distances(self, references: Sequence[Encoding]) -> Tensor:
        """By time warping, and between pooled features."""
        frames = _arrays(references, "frames")
        channels = min(one.shape[1] for one in frames)
        warped = torch.zeros(len(frames), len(frames))
        for index in range(1, len(frames)):
            warped[index, :index] = torch.from_numpy(lay_along(frames[index][:, :channels], frames[:index]).distances)
        pooled = functional.normalize(torch.from_numpy(np.array(_arrays(references, "feature"))))
        return torch.stack([warped + warped.T, 1 + FLOOR - pooled @ pooled.T])

    def match(self, references: Sequence[Encoding], spreads: Tensor, queries: Sequence[Encoding]) -> Match:
        opinions, laid = self.opinions(references, spreads, queries)
        scores = sum((LEARNED_WEIGHT * learned for learned in opinions[1:]), opinions[0])
        return Match(scores, torch.from_numpy(np.stack([one.distances for one in laid], 1)))

    def opinions(
        self, references: Sequence[Encoding], spreads: Tensor, queries: Sequence[Encoding]
    ) -> tuple[list[Tensor], list[FrameCosts]]:
        """Scores by the hand-made features and by any learned ones, and the references laid along each query."""
        frames, usual = _arrays(references, "frames"), np.array(_arrays(references, "traits"))
        spread = spreads.numpy(force=True)[:, 0]
        laid = [lay_along(query, frames) for query in _arrays(queries, "frames")]
        evidence = [
            terms(one, spread * _share(one, frames), usual, traits)
            for one, traits in zip(laid, _arrays(queries, "traits"), strict=True)
        ]
        return [self.scorer(torch.from_numpy(np.stack(evidence, 1)).to(self.device)) + self.offset], laid

    def explain(self, references: Sequence[Encoding], spread: Tensor, query: Encoding) -> Explanation:
        frames = _arrays(references, "frames")
        laid = lay_along(query["frames"].numpy(force=True), frames)
        nearest = int(laid.distances.argmin())
        differences = laid.costs.min(0) * laid.distances[nearest] / laid.costs[nearest].mean()
        return Explanation(differences / (float(spread[0]) * _share(laid, frames)), nearest, laid.paths[nearest])


class ConvolutionalTraceMatcher(TraceMatcher):
    """Learned features of the frames give a second opinion.

    Encodings do not hold them, because they depend on whether the other side has pressure.
    """

    architecture = "paraph-trace-2"

    def __init__(self) -> None:
        super().__init__()
        self.frame_network = FrameNetwork()

    def opinions(
        self, references: Sequence[Encoding], spreads: Tensor, queries: Sequence[Encoding]
    ) -> tuple[list[Tensor], list[FrameCosts]]:
        (hand_made,), laid = super().opinions(references, spreads, queries)
        learned, compared = torch.zeros_like(hand_made), [one.frames.shape[2] for one in laid]
        for channels in set(compared):
            chosen = [index for index, count in enumerate(compared) if count == channels]
            theirs, ours = (
                [frames[:, :channels] for frames in _arrays(side, "frames")]
                for side in (references, [queries[index] for index in chosen])
            )
            learned[:, chosen] = self.frame_network(theirs, ours, [laid[index].places for index in chosen])
        return [hand_made, learned], laid


def _share(laid: FrameCosts, references: Sequence[Frames]) -> float:
    """How much of the references' spread lies in the channels that were compared."""
    return BLIND_SHARE if laid.frames.shape[2] < min(frames.shape[1] for frames in references) else 1


def _encodings(inputs: Sequence[Input], features: Tensor) -> list[Encoding]:
    return [
        {"feature": feature} | {key: torch.from_numpy(array) for key, array in trace.items()}
        for trace, feature in zip(inputs, features, strict=True)
    ]


def _arrays(encodings: Sequence[Encoding], key: str) -> list[Frames]:
    return [encoding[key].numpy(force=True) for encoding in encodings]
