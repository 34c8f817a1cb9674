"""The network that describes each cell of a scan's canvas, and the scan as a whole."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from paraph import resnet
from paraph.engines.scan.int8 import Int8Backbone, has_exact_int8

DESCRIPTOR, EMBEDDING, FEATURE = 64, 128, 512
BARE_PAPER = 1e-3  # the ink that a cell without any is weighed as having


class ScanNetwork(nn.Module):
    def __init__(self, with_details: bool) -> None:
        super().__init__()
        self.backbone = resnet.backbone()
        self.peaks = nn.Buffer(torch.ones(resnet.MAPS))  # of the backbone's maps; training measures them last
        self.cells = nn.Conv2d(resnet.CHANNELS, DESCRIPTOR + 1, 1)  # the last channel is the cell's importance
        self.details = nn.Conv2d(resnet.CHANNELS, DESCRIPTOR, 1) if with_details else None
        self.pooled = nn.Sequential(
            nn.Conv2d(resnet.CHANNELS, FEATURE, 1, bias=False), nn.BatchNorm2d(FEATURE), nn.ReLU(inplace=True)
        )
        self.embedding = nn.Linear(FEATURE, EMBEDDING)
        self.in_int8: Int8Backbone | None = None

    def forward(self, canvases: Tensor) -> dict[str, Tensor]:
        """From (n, 1, height, width) between 0 and 1, of any size that the backbone's stride divides."""
        precision = next(self.backbone.parameters()).dtype
        maps = (self.in_int8 or self.backbone)(canvases.to(precision, memory_format=torch.channels_last)).float()
        cells = self.cells(maps).float().permute(0, 2, 3, 1)
        ink = functional.avg_pool2d(canvases, resnet.STRIDE).flatten(1)
        weights = (ink + BARE_PAPER).sqrt() * cells[..., DESCRIPTOR].flatten(1).sigmoid()
        features = self.pooled(maps).mean((2, 3), dtype=torch.float32)
        encodings = {
            "feature": features,
            "embedding": functional.normalize(self.embedding(features).float()),
            "cells": functional.normalize(cells[..., :DESCRIPTOR], dim=3),
            "weights": weights / weights.sum(1, keepdim=True),
        }
        if self.details is not None:
            encodings["details"] = functional.normalize(self.details(maps).float().permute(0, 2, 3, 1), dim=3)
        return encodings

    def quicken(self) -> None:
        """For a network that no longer learns: the backbone takes the quickest numbers that its device has."""
        resnet.fold_batch_norms(self)
        self.to(memory_format=torch.channels_last)  # type: ignore[call-overload]
        if self.peaks.is_cuda:
            self.backbone.half()
        elif has_exact_int8():
            self.in_int8 = Int8Backbone(self.backbone, self.peaks)
