"""The default engine for scans: each cell of a query finds its best match in each reference."""

from collections.abc import Sequence
from functools import cache

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from paraph.engines import resnet
from paraph.engines.devices import has_fast_bfloat16
from paraph.engines.matcher import Encoding, Explanation, Match, Matcher, running_mean
from paraph.scans.canvas import HEIGHT, WIDTH, to_canvas
from paraph.signatures import Floats, Kind, Scan, Signature

DESCRIPTOR = 64
FLOOR = 1e-3  # keeps the logarithm of a distance finite


class ScanMatcher(Matcher):
    """An encoding has `cells` (rows, columns, 64), their `weights`, and an `embedding` of the whole."""

    architecture = "paraph-scan-1"
    kind = Kind.SCAN
    feature_size = 512

    def __init__(self) -> None:
        super().__init__()
        self.backbone = resnet.backbone()
        self.cells = nn.Conv2d(resnet.CHANNELS, DESCRIPTOR + 1, 1)  # the last channel is the cell's importance
        self.pooled = nn.Sequential(
            nn.Conv2d(resnet.CHANNELS, self.feature_size, 1, bias=False), nn.BatchNorm2d(self.feature_size), nn.ReLU()
        )
        self.embedding = nn.Linear(self.feature_size, 128)
        self.shift_cost = nn.Parameter(torch.tensor(0.002))  # for each squared cell that a match lies away
        self.term_weights = nn.Parameter(torch.tensor([-4.0, -4.0, -4.0, 6.0, -1.0, 1.0]))
        self.offset = nn.Parameter(torch.zeros(()))

    def prepare(self, signature: Signature) -> Floats:
        assert isinstance(signature, Scan)
        return to_canvas(signature)

    def encode(self, inputs: Sequence[Floats]) -> list[Encoding]:
        canvases = torch.from_numpy(np.stack(inputs))[:, None].to(self.device)
        # A CPU gains nothing from batches, and alone a scan gets the same bits whatever comes with it.
        return [e for batch in canvases.split(1 if self.device.type == "cpu" else 256) for e in self(batch)]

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

    def distances(self, references: Sequence[Encoding]) -> Tensor:
        local, _, pooled = self._compare(references, references)
        return torch.stack([local, pooled])

    def match(self, references: Sequence[Encoding], spreads: Tensor, queries: Sequence[Encoding]) -> Match:
        local, per_cell, pooled = self._compare(references, queries)
        best_per_cell = (per_cell.cummin(0).values * _stack(queries, "weights")).sum(2) + FLOOR
        local_spread, pooled_spread = spreads.T[:, :, None]
        terms = torch.broadcast_tensors(
            local.cummin(0).values,
            running_mean(local),
            best_per_cell,
            local_spread,
            running_mean(pooled),
            pooled_spread,
        )
        return Match(torch.stack(terms, 2).log() @ self.term_weights + self.offset, local)

    def explain(self, references: Sequence[Encoding], spread: Tensor, query: Encoding) -> Explanation:
        local, per_cell, _ = self._compare(references, [query])
        presence = (query["weights"] / query["weights"].quantile(0.75)).clamp(max=1)
        differences = per_cell.amin(0)[0] * presence / spread[0]
        grid = differences.view(HEIGHT // resnet.STRIDE, WIDTH // resnet.STRIDE)
        return Explanation(grid.cpu().numpy(), int(local.argmin()))

    def freeze(self) -> None:
        super().freeze()
        resnet.fold_batch_norms(self)
        fast = self.device.type == "cpu" and has_fast_bfloat16(self.device)
        precision = torch.bfloat16 if fast else torch.float32
        self.backbone.to(dtype=precision, memory_format=torch.channels_last)  # type: ignore[call-overload]

    def _compare(self, references: Sequence[Encoding], queries: Sequence[Encoding]) -> tuple[Tensor, Tensor, Tensor]:
        """Local distances (r, q), the cost of each query cell (r, q, cells), and pooled distances (r, q)."""
        cells, weights = _stack(references, "cells"), _stack(references, "weights")
        penalty = 1 + self.shift_cost * _squared_shifts(*cells.shape[1:3], self.device)
        cells = cells.flatten(1, 2)
        local, per_cell = [], []
        for query in queries:  # one at a time, the costs stay in the processor's cache
            descriptors = query["cells"].flatten(0, 1).T.expand(len(cells), -1, -1)
            cost = torch.baddbmm(penalty, cells, descriptors, alpha=-1)
            per_cell.append(cost.amin(1))
            local.append((per_cell[-1] @ query["weights"] + (cost.amin(2) * weights).sum(1)) / 2)
        pooled = 1 - _stack(references, "embedding") @ _stack(queries, "embedding").T
        return torch.stack(local, 1) + FLOOR, torch.stack(per_cell, 1), pooled + FLOOR


def _stack(encodings: Sequence[Encoding], key: str) -> Tensor:
    return torch.stack([encoding[key] for encoding in encodings])


@cache
def _squared_shifts(rows: int, columns: int, device: torch.device) -> Tensor:
    grid = torch.cartesian_prod(torch.arange(rows), torch.arange(columns))
    return (grid[:, None] - grid).square().sum(2).float().to(device)
