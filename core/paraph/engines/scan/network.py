"""The network that describes each cell of a scan's canvas, and the scan as a whole."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from paraph import int8, resnet

DESCRIPTOR, EMBEDDING, FEATURE = 64, 128, 512
BARE_PAPER = 1e-3  # the ink that a cell without any is weighed as having


class ScanNetwork(nn.Module):
    def __init__(self, with_details: bool) -> None:
        super().__init__()
        self.entry, self.backbone = int8.Entry(), resnet.backbone()
        self.peaks = nn.Buffer(torch.ones(resnet.MAPS))  # of the backbone's maps; training measures them last
        self.cells = nn.Conv2d(resnet.CHANNELS, DESCRIPTOR + 1, 1)  # the last channel is the cell's importance
        self.details = nn.Conv2d(resnet.CHANNELS, DESCRIPTOR, 1) if with_details else None
        self.pooled = nn.Sequential(
            nn.Conv2d(resnet.CHANNELS, FEATURE, 1, bias=False), nn.BatchNorm2d(FEATURE), nn.ReLU(inplace=True)
        )
        self.embedding = nn.Linear(FEATURE, EMBEDDING)

    def forward(self, canvases: Tensor) -> dict[str, Tensor]:
        """From (n, 1, height, width) between 0 and 1, of any size that the backbone's stride divides."""
        precision = next(self.backbone.parameters()).dtype
        maps = self.backbone(self.entry(canvases.to(precision, memory_format=torch.channels_last)))
        maps = maps if isinstance(maps, int8.Bytes) else maps.float()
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
        elif int8.has_exact_int8() and isinstance(self.entry, int8.Entry):
            blocks = [name for name, layer in self.named_modules() if isinstance(layer, resnet.Block)]
            names = ["entry", "backbone.conv1", *(name for block in blocks for name in (f"{block}.conv1", block))]
            int8.convert(self, {name: (0, peak) for name, peak in zip(names, [1, *self.peaks.tolist()], strict=True)})
