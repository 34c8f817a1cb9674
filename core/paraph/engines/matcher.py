"""What differs from one engine to the next: a network, and a way to compare what it sees."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from paraph.engines.description import Description, Encoding
from paraph.signatures import Floats, Kind, Signature

Input = Mapping[str, NDArray[Any]]
"""A signature as a matcher has prepared it for its network."""


@dataclass(frozen=True)
class Match:
    """Queries against references, each as (references, queries).

    Row n of `scores` uses only the first n + 1 references, so one pass serves every number of them.
    """

    scores: Tensor
    distances: Tensor


class Pairing(NamedTuple):
    """What `Matcher.match` takes."""

    references: Sequence[Encoding]
    spreads: Tensor
    queries: Sequence[Encoding]


@dataclass(frozen=True, eq=False)
class Strokes:
    """A scan's strokes against the nearest reference's. Places are (n, 2), in the pixels of each side's `find_ink`.

    `ink` is the query's, as it was compared.
    `unusual` has a value for each of the query's `points`: above 1 where it is beyond the writer's own variation.
    `lacking` has one for each of the `reference_points`: above 1 where the query lacks what every reference has.
    `warp` carries places on the reference smoothly onto the query.
    """

    ink: Floats
    points: Floats
    unusual: Floats
    reference_points: Floats
    lacking: Floats
    warp: Callable[[Floats], Floats]


@dataclass(frozen=True)
class Explanation:
    """Where a query differs from the references.

    `differences` has a value for each cell of a scan's canvas (15 × 24) or each frame of a trace:
    about 1 where it differs as much as the references do among themselves, 0 on bare paper.
    `nearest` is the index of the most similar reference. For traces, each row of `alignment` pairs a
    frame of the query with a frame of that reference. For scans, the canvas is `to_canvas(query, degrees)`,
    and `strokes` is what a person is shown.
    """

    differences: Floats
    nearest: int
    alignment: NDArray[np.int64] | None = None
    degrees: float = 0
    strokes: Strokes | None = None


class Matcher(nn.Module, ABC):
    """The trained part of an engine. Training and verifying call the same methods."""

    architecture: ClassVar[str]
    kind: ClassVar[Kind]
    feature_size: ClassVar[int]
    posed_credit: ClassVar[float] = 1  # the share of a positive score that a query keeps in its other pose
    stored_in_int8: ClassVar[bool] = False

    @property
    def device(self) -> torch.device:
        return next(self.parameters()).device

    @abstractmethod
    def prepare(self, signature: Signature) -> Input:
        """The network's input for a signature. A mark that is no signature is refused here."""

    @abstractmethod
    def encode(self, inputs: Sequence[Input]) -> list[Encoding]: ...

    def other_pose(self, references: Sequence[Description], query: Description) -> Input | None:
        """Another way to lay the query down, if the way that it arrived may be the device's doing."""
        return None

    def covers(self, references: Sequence[Encoding], query: Encoding) -> bool:
        """False if the query is only a part of what the references show, and the score may have overlooked that."""
        return True

    @abstractmethod
    def distances(self, references: Sequence[Encoding]) -> Tensor:
        """(measures, n, n) between references, by each measure that the score uses; the first is the main one."""

    @abstractmethod
    def match(self, references: Sequence[Encoding], spreads: Tensor, queries: Sequence[Encoding]) -> Match:
        """Row n of `spreads` (references, measures) is the mean distance among the first n + 1 references."""

    def match_all(self, pairings: Sequence[Pairing]) -> list[Match]:
        """Several writers at once, which a GPU may gain from."""
        return [self.match(*pairing) for pairing in pairings]

    @abstractmethod
    def explain(self, references: Sequence[Encoding], spread: Tensor, query: Encoding) -> Explanation | None:
        """None if this matcher cannot tell where signatures differ."""

    def freeze(self) -> None:
        """Give up training for speed."""
        self.eval().requires_grad_(False)


def running_mean(values: Tensor) -> Tensor:
    """Row n is the mean of the first n + 1 rows of a matrix, or of each in a batch."""
    return values.cumsum(-2) / torch.arange(1, values.shape[-2] + 1, device=values.device)[:, None]


def running_spreads(distances: Tensor) -> Tensor:
    """(n, measures): the mean distance among the first one, two, ... references. One alone has 0."""
    counts = torch.arange(1, distances.shape[-1] + 1, device=distances.device)
    return (distances.tril(-1).sum(-1).cumsum(-1) / (counts * (counts - 1) / 2).clamp(min=1)).mT
