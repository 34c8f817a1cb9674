"""How closely a query follows references that are laid along it."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from paraph.signatures import Floats
from paraph.traces.alignment import Frames, Pairs, lay
from paraph.traces.time_functions import PRESSURE

FLOOR, LEAST_SCATTER, LEAST_PACE, LEAST_UNEVENNESS = 0.01, 0.1, 0.06, 0.03  # keep logarithms finite
NEAR, FAR = 3, 8  # frames each way, over which the pace of a reference is measured
STALLED = 0.3  # a pace below which the query writes something that the reference lacks
SKIPPING = 2  # a pace above which the query leaves something out
SCATTER_BOUNDS = (0.8, 2.5)  # times the spread, so that bounding the spread bounds the scatter too

# Each measure's name, its usual value and its usual deviation. The first four are logarithms.
CLOSENESS = {
    "cost at the best reference": (0.8, 0.45),
    "scatter of the references": (0.8, 0.25),
    "unevenness of rhythm": (-1.9, 0.45),
    "tempo": (0.0, 0.25),
    "share added": (0.05, 0.09),
    "share covered": (1.0, 0.06),
}


@dataclass(frozen=True)
class FrameCosts:
    """References laid along a query, with a row for each.

    For each frame of the query, `frames` has what it met, `costs` how much that differs and `places` its index.
    """

    frames: Frames
    costs: Frames
    places: Frames
    distances: Floats
    paths: Sequence[Pairs]

    @property
    def blind(self) -> bool:
        """Whether they were compared without pressure."""
        return bool(self.frames.shape[2] == PRESSURE)


def lay_along(query: Frames, references: Sequence[Frames]) -> FrameCosts:
    """Only the channels that all of them have are compared."""
    channels = min(frames.shape[1] for frames in (query, *references))
    query, *references = (np.ascontiguousarray(frames[:, :channels]) for frames in (query, *references))
    frames, costs, places, distances, paths = zip(*(lay(query, reference) for reference in references), strict=True)
    return FrameCosts(np.array(frames), np.array(costs) + FLOOR, np.array(places), np.array(distances) + FLOOR, paths)


def closeness(laid: FrameCosts, spreads: Floats) -> Floats:
    """(references, measures): row n has the `CLOSENESS` to the first n + 1 references, whose spread is `spreads[n]`.

    A frame weighs less where the references stand still, so a part that the query adds does not spoil the rest.
    """
    running, pace = running_means(len(spreads)), _pace(laid.places, NEAR)
    weights = running @ pace.clip(FLOOR, 1)
    weights /= weights.sum(1, keepdims=True)
    best = (np.log(np.minimum.accumulate(laid.costs)) * weights).sum(1)

    log_pace = np.log(_pace(laid.places, FAR) + LEAST_PACE)
    tempo = _median(log_pace)
    unevenness = np.log(_median(np.abs(log_pace - tempo[:, None])) + LEAST_UNEVENNESS)
    added, covered = (pace < STALLED).mean(1), pace.clip(max=SKIPPING).sum(1) / (laid.places[:, -1] + 1)
    of_the_warp = running @ np.array([unevenness, tempo, added, covered]).T
    return np.column_stack([best, _scatter(laid.frames, weights, spreads), of_the_warp])


def running_means(count: int) -> Frames:
    """The matrix whose row n averages the first n + 1 rows of another."""
    return np.tri(count, dtype=np.float32) / np.arange(1, count + 1, dtype=np.float32)[:, None]


def _scatter(frames: Frames, weights: Floats, spreads: Floats) -> Floats:
    """The mean logarithm of the laid references' deviation at each frame. One alone gets the usual value."""
    running, flat = running_means(len(frames)), frames.reshape(len(frames), -1)
    deviations = np.sqrt(np.abs(running @ flat**2 - (running @ flat) ** 2)).reshape(frames.shape)
    scatter = (np.log(np.einsum("rfc->rf", deviations) + LEAST_SCATTER) * weights).sum(1)[1:]
    scatter += np.log1p(1 / np.arange(1, len(frames))) / 2  # few references understate it
    bounded = scatter.clip(*np.log(np.outer(SCATTER_BOUNDS, spreads[1:])))
    return np.append(CLOSENESS["scatter of the references"][0], bounded)


def _pace(places: Frames, reach: int) -> Frames:
    """How many frames of each reference pass for one of the query."""
    frames = np.arange(places.shape[1])
    before, after = np.maximum(frames - reach, 0), np.minimum(frames + reach, frames[-1])
    return (places.take(after, 1) - places.take(before, 1)) / (after - before).astype(np.float32)


def _median(rows: Frames) -> Frames:
    return np.sort(rows)[:, rows.shape[1] // 2]
