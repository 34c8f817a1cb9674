"""The default engine for scans: each cell of a query finds its best match in each reference."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from paraph import resnet
from paraph.engines.description import Description, Encoding
from paraph.engines.devices import has_fast_bfloat16
from paraph.engines.matcher import Explanation, Input, Match, Matcher, running_mean
from paraph.engines.svm import to_svm_length
from paraph.scans.canvas import to_canvas
from paraph.scans.network_input import scan_input
from paraph.scans.skew import skew
from paraph.signatures import Kind, Scan

DESCRIPTOR = 64
FLOOR = 1e-3  # keeps the logarithm of a distance finite
GPU_BATCH = 256

# The score is linear in the logarithms of these terms. Beside each is its weight before training.
TERMS = {
    "nearest reference": -4.0,
    "mean over the references": -4.0,
    "best reference at each cell": -4.0,
    "spread of the references": 6.0,
    "pooled distance": -1.0,
    "pooled spread": 1.0,
}


@dataclass(frozen=True)
class _Laid:
    """References laid over a query: `distances` (r) and the `costs` (r, cells) of the query's cells."""

    distances: Tensor
    costs: Tensor


class ScanMatcher(Matcher):
    """An encoding has `cells` (rows, columns, 64), their `weights`, an `embedding` of the whole, `sketches` to tell
    its skew by, and the `degrees` that it was turned by.
    """

    architecture = "paraph-scan-1"
    kind = Kind.SCAN
    feature_size = 512
    posed_credit = 0.5  # forgers get the slope wrong twice as often as writers do

    def __init__(self) -> None:
        super().__init__()
        self.backbone = resnet.backbone()
        self.cells = nn.Conv2d(resnet.CHANNELS, DESCRIPTOR + 1, 1)  # the last channel is the cell's importance
        self.pooled = nn.Sequential(
            nn.Conv2d(resnet.CHANNELS, self.feature_size, 1, bias=False), nn.BatchNorm2d(self.feature_size), nn.ReLU()
        )
        self.embedding = nn.Linear(self.feature_size, 128)
        self.shift_cost = nn.Parameter(torch.tensor(0.002))  # for each squared cell that a match lies away
        self.term_weights = nn.Parameter(torch.tensor(list(TERMS.values())))
        self.offset = nn.Parameter(torch.zeros(()))

    prepare = staticmethod(scan_input)

    def encode(self, inputs: Sequence[Input]) -> list[Encoding]:
        canvases = torch.from_numpy(np.stack([scan["canvas"] for scan in inputs])).to(self.device)
        # A CPU gains nothing from batches, and alone a scan gets the same bits whatever comes with it.
        batches = canvases[:, None].split(1 if self.device.type == "cpu" else GPU_BATCH)
        encodings = (encoding for batch in batches for encoding in self(batch))
        return [
            {key: torch.from_numpy(array) for key, array in scan.items() if key != "canvas"}
            | encoding
            | {"feature": to_svm_length(encoding["feature"])}
            for scan, encoding in zip(inputs, encodings, strict=True)
        ]

    def forward(self, canvases: Tensor) -> list[Encoding]:
        """Encode (n, 1, height, width), of any size that the backbone's stride divides."""
        precision = next(self.backbone.parameters()).dtype
        maps = self.backbone(canvases.to(precision, memory_format=torch.channels_last)).float()
        cells = self.cells(maps).float().permute(0, 2, 3, 1)
        ink = functional.avg_pool2d(canvases, resnet.STRIDE).flatten(1)
        weights = (ink + FLOOR).sqrt() * cells[..., DESCRIPTOR].flatten(1).sigmoid()
        features = self.pooled(maps).float().mean((2, 3))
        batch = {
            "feature": features,
            "embedding": functional.normalize(self.embedding(features).float()),
            "cells": functional.normalize(cells[..., :DESCRIPTOR], dim=3),
            "weights": weights / weights.sum(1, keepdim=True),
        }
        return [dict(zip(batch, values, strict=True)) for values in zip(*batch.values(), strict=True)]

    def other_pose(self, references: Sequence[Description], query: Description) -> Input | None:
        """The query turned back, if it lies askew."""
        own = query.encoding["sketches"].numpy(force=True)
        degrees = skew(own, np.stack([reference.encoding["sketches"].numpy(force=True) for reference in references]))
        if not degrees or not isinstance(query.signature, Scan):
            return None
        return {"canvas": to_canvas(query.signature, degrees), "degrees": np.array([degrees])}

    def distances(self, references: Sequence[Encoding]) -> Tensor:
        """By local matching, and between embeddings."""
        local = torch.zeros(len(references), len(references), device=self.device)
        for index in range(1, len(references)):
            local[index, :index] = self._lay(references[:index], references[index]).distances
        return torch.stack([local + local.T, _pooled_distances(references, references)])

    def match(self, references: Sequence[Encoding], spreads: Tensor, queries: Sequence[Encoding]) -> Match:
        laid = [self._lay(references, query) for query in queries]  # singly, the costs stay in the processor's cache
        local = torch.stack([one.distances for one in laid], 1)
        costs = torch.stack([one.costs for one in laid], 1)
        best_per_cell = (costs.cummin(0).values * _stack(queries, "weights")).sum(2) + FLOOR
        local_spread, pooled_spread = spreads.T[:, :, None]
        pooled = running_mean(_pooled_distances(references, queries))
        terms = local.cummin(0).values, running_mean(local), best_per_cell, local_spread, pooled, pooled_spread
        return Match(torch.stack(torch.broadcast_tensors(*terms), 2).log() @ self.term_weights + self.offset, local)

    def explain(self, references: Sequence[Encoding], spread: Tensor, query: Encoding) -> Explanation:
        laid = self._lay(references, query)
        presence = (query["weights"] / query["weights"].quantile(0.75)).clamp(max=1)
        differences = (laid.costs.amin(0) * presence / spread[0]).view(query["cells"].shape[:2])
        return Explanation(differences.numpy(force=True), int(laid.distances.argmin()), degrees=float(query["degrees"]))

    def freeze(self) -> None:
        super().freeze()
        resnet.fold_batch_norms(self)
        fast = self.device.type == "cpu" and has_fast_bfloat16(self.device)
        precision = torch.bfloat16 if fast else torch.float32
        self.backbone.to(dtype=precision, memory_format=torch.channels_last)  # type: ignore[call-overload]

    def _lay(self, references: Sequence[Encoding], query: Encoding) -> _Laid:
        cells, weights = _stack(references, "cells"), _stack(references, "weights")
        penalty = 1 + self.shift_cost * _squared_shifts(*cells.shape[1:3], self.device)
        ours = query["cells"].flatten(0, 1).expand(len(cells), -1, -1)
        pair_costs = torch.baddbmm(penalty, ours, cells.flatten(1, 2).mT, alpha=-1)
        costs = pair_costs.amin(2)
        return _Laid((costs @ query["weights"] + (pair_costs.amin(1) * weights).sum(1)) / 2 + FLOOR, costs)


def _pooled_distances(references: Sequence[Encoding], queries: Sequence[Encoding]) -> Tensor:
    return 1 + FLOOR - _stack(references, "embedding") @ _stack(queries, "embedding").T


def _stack(encodings: Sequence[Encoding], key: str) -> Tensor:
    return torch.stack([encoding[key] for encoding in encodings])


@cache
def _squared_shifts(rows: int, columns: int, device: torch.device) -> Tensor:
    grid = torch.cartesian_prod(torch.arange(rows), torch.arange(columns))
    return (grid[:, None] - grid).square().sum(2).float().to(device)
