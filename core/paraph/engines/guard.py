"""Guarding the references.

The score forgives more when references differ. So a stranger's signature among them would let forgeries
through, two of a stranger's would let the stranger through, and two copies of one signature would refuse everything.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from paraph.engines.matcher import running_spreads
from paraph.signatures import Floats

DOUBT = 4.0  # log odds below the limit at which a reference is kept, but may not vouch for a query alone
LESSER_DOUBT = 3.0
MOST_ODD = 0.25  # of the references


@dataclass(frozen=True)
class Spreads:
    """How much genuine references differ among themselves, with a value for each measure of distance."""

    least: list[float]
    typical: list[float]
    most: list[float]

    def bound(self, distances: Tensor) -> Tensor:
        """The running spreads of some references, within these bounds. One alone gets the typical spread."""
        spreads = running_spreads(distances).clamp(distances.new_tensor(self.least), distances.new_tensor(self.most))
        return torch.cat([distances.new_tensor([self.typical]), spreads[1:]])


@dataclass(frozen=True)
class _Join:
    """`joining` is one of `groups`, and joins one that is no smaller. `excess` is its strangeness beyond the limit."""

    groups: list[list[int]]
    joining: list[int]
    excess: float


@dataclass(frozen=True)
class Guard:
    """Fitted by calibration. `strangeness_limits[0]` is for two references, the next for three, and so on."""

    spreads: Spreads
    copy_distance: float
    strangeness_weights: list[float]
    strangeness_limits: list[float]

    def distinct(self, distances: Tensor) -> list[int]:
        """The references that are no copy of an earlier one."""
        copies = (distances[0] < self.copy_distance).tril(-1).any(1)
        return [index for index, copy in enumerate(copies.tolist()) if not copy]

    def groups(self, distances: Tensor) -> list[list[int]]:
        """The references, with each group clearly another person's. The largest comes first, or else the earliest.

        Another pen or sitting makes a group too. So a group is split off only if it would be far from a writer who
        varies as much as a typical one, however alike the others are.
        """
        for join in self._joins(distances.numpy(force=True), self.spreads.typical):
            if join.excess > 0:
                return join.groups
        return [list(range(distances.shape[1]))]

    def trusted(self, distances: Tensor) -> list[int]:
        """The references that may vouch for a query: a majority that is surely one person's, or else none.

        A variable writer may have no three that are so close. So while there is no majority, a single reference
        joins up to `LESSER_DOUBT`. Of two references, neither is the odd one.
        """
        count = distances.shape[1]
        for join in self._joins(distances.numpy(force=True), self.spreads.least) if count > 2 else ():
            has_majority = 2 * len(join.groups[0]) > count
            if join.excess > (-DOUBT if has_majority or len(join.joining) > 1 else -LESSER_DOUBT):
                return join.groups[0] if has_majority else []
        return list(range(count))

    def _joins(self, distances: Floats, least_for_groups: list[float]) -> Iterator[_Join]:
        """From single references to one group, always joining the two groups that are least strange to each other."""
        count = distances.shape[1]
        members, limits = np.eye(count, dtype=bool), np.array(self.strangeness_limits)
        while len(members) > 1:
            sizes = members.sum(1)
            terms = _group_terms(distances, members, self.spreads, least_for_groups)
            excess = terms @ self.strangeness_weights - limits[np.minimum(sizes, len(limits)) - 1]
            excess[np.triu_indices(len(members))] = np.inf  # a group is judged by those that come before it
            joining, joined = np.unravel_index(excess.argmin(), excess.shape)
            groups = [np.flatnonzero(group).tolist() for group in members]
            is_seed = len(members) == count > 2  # until two are joined, nothing says how much the writer varies
            yield _Join(groups, groups[joining], -np.inf if is_seed else excess[joining, joined])
            members[joined] |= members[joining]
            members = np.delete(members, joining, 0)
            members = members[np.lexsort((members.argmax(1), -members.sum(1)))]


def are_few(strangers: int, count: int) -> bool:
    """Whether the others of `count` references still say beyond doubt whose signature is meant."""
    return strangers <= MOST_ODD * count


def outside(group: list[int], count: int) -> list[int]:
    return [index for index in range(count) if index not in group]


def strangeness_terms(distances: Floats, spreads: Spreads) -> Floats:
    """(references, 3 × measures): how each of two or more references lies to all the others."""
    alone = np.eye(distances.shape[1], dtype=bool)
    return np.array([_group_terms(distances, np.array([one, ~one]), spreads, spreads.least)[0, 1] for one in alone])


def _group_terms(distances: Floats, members: NDArray[np.bool_], spreads: Spreads, least: list[float]) -> Floats:
    """For each group and each other: its least and mean distance to the other, and the other's spread.

    `members` is (groups, references), and the result (groups, groups, 3 × measures), in logarithms. A group's least
    distance is the mean of its members'. Against a group of two or more, a spread is no less than `least`.
    """
    sizes = members.sum(1)
    shares = members / sizes[:, None]
    distances = np.where(np.eye(members.shape[1], dtype=bool), 0, distances)
    nearest = shares @ np.stack([distances[:, :, group].min(2) for group in members], 2)
    mean = shares @ distances @ shares.T
    among = (mean.diagonal(0, 1, 2) * sizes / np.maximum(sizes - 1, 1)).T
    spread = np.where(sizes[:, None] > 1, among, spreads.typical).clip(spreads.least, spreads.most)
    spread = np.where(sizes[:, None, None] > 1, np.maximum(spread, least), spread)
    terms = np.concatenate([nearest.transpose(1, 2, 0), mean.transpose(1, 2, 0), spread], 2)
    return np.log(terms.clip(np.finfo(float).tiny))
