"""Guarding the references.

The score forgives more when references differ. So a stranger's signature among them would let forgeries
through, and two copies of one signature would refuse everything.
"""

from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from paraph.engines.matcher import running_spreads
from paraph.signatures import Floats

DOUBT = 4.0  # log odds below the limit at which a reference is kept, but may not vouch for a query alone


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

    def outlier(self, distances: Tensor, margin: float = 0) -> int | None:
        """The reference that is clearly another person's, or within `margin` of that, if there is one."""
        count = distances.shape[1]
        if count < 2:
            return None
        strangeness = strangeness_terms(distances.numpy(force=True), self.spreads) @ self.strangeness_weights
        limit = self.strangeness_limits[min(count - 2, len(self.strangeness_limits) - 1)]
        return int(strangeness.argmax()) if strangeness.max() > limit - margin else None


def strangeness_terms(distances: Floats, spreads: Spreads) -> Floats:
    """For each of two or more references: its least and mean distance to the others, and their own spread.

    The result is (references, 3 × measures), in logarithms.
    """
    count = distances.shape[1]
    to_others = distances[:, ~np.eye(count, dtype=bool)].reshape(-1, count, count - 1).transpose(1, 0, 2)
    if count == 2:
        among_others = np.array([spreads.typical] * 2)
    else:
        among_others = (to_others.sum((0, 2)) - 2 * to_others.sum(2)) / ((count - 1) * (count - 2))
    return np.log(np.c_[to_others.min(2), to_others.mean(2), among_others.clip(spreads.least, spreads.most)])
