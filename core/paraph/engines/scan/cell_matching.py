"""Comparing scans cell by cell: each cell finds its best match in the other scan, at a cost for moving.

Encodings come stacked. Any dimensions before the stack's are a batch, as training has one of episodes.
"""

from dataclasses import dataclass
from functools import cache

import torch
from torch import Tensor

from paraph.engines.description import Encoding
from paraph.engines.matcher import running_mean

FLOOR = 1e-3  # keeps the logarithm of a distance finite

# The score is linear in the logarithms of these terms. Beside each is its weight before training.
TERMS = {
    "nearest reference": -2.0,
    "mean over the references": -8.0,
    "best reference at each cell": -5.0,
    "spread of the references": 8.0,
    "pooled distance": -1.0,
    "pooled spread": 0.8,
}


@dataclass(frozen=True)
class CellCosts:
    """References laid over queries. Each tensor is (references, queries), and `costs` goes on to the query's cells.

    `local` is the mean of both sides' costs, and `pooled` the distance between embeddings.
    """

    local: Tensor
    pooled: Tensor
    costs: Tensor


def lay(references: Encoding, queries: Encoding, shift_cost: Tensor, view: str = "cells") -> CellCosts:
    """`shift_cost` is charged for each squared cell that a match lies away. `view` names the descriptors."""
    theirs, ours = references[view], queries[view]
    *batch, count, rows, columns, _ = theirs.shape
    cells = rows * columns
    fits = (theirs.flatten(-4, -2) @ ours.flatten(-4, -2).mT).float().view(*batch, count, cells, -1, cells)
    fits -= shift_cost * _squared_shifts(rows, columns, fits.device)[:, None]
    query_costs, reference_costs = 1 - fits.amax(-3), 1 - fits.amax(-1).mT
    local = (
        query_costs * queries["weights"].unsqueeze(-3) + reference_costs * references["weights"].unsqueeze(-2)
    ).sum(-1)
    pooled = 1 - references["embedding"] @ queries["embedding"].mT
    return CellCosts(local / 2 + FLOOR, pooled + FLOOR, query_costs)


def terms(laid: CellCosts, weights: Tensor, spreads: Tensor) -> Tensor:
    """(references, queries, `TERMS`), where row n uses the first n + 1 references.

    `weights` (queries, cells) are the queries', and `spreads` (references, 2) the references', local and pooled.
    """
    best_per_cell = (laid.costs.cummin(-3).values * weights.unsqueeze(-3)).sum(-1) + FLOOR
    nearest, mean, pooled = laid.local.cummin(-2).values, running_mean(laid.local), running_mean(laid.pooled)
    columns = nearest, mean, best_per_cell, spreads[..., :1], pooled, spreads[..., 1:]
    return torch.stack(torch.broadcast_tensors(*columns), -1).clamp(min=FLOOR / 10).log()


@cache
def _squared_shifts(rows: int, columns: int, device: torch.device) -> Tensor:
    grid = torch.cartesian_prod(torch.arange(rows), torch.arange(columns))
    return (grid[:, None] - grid).square().sum(2).float().to(device)
