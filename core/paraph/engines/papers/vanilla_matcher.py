"""The vanilla engines: nearly the same plain network reads a scan's pixels or a trace's samples."""

from typing import ClassVar

import torch
from torch import Tensor

from paraph.engines.matcher import Input
from paraph.engines.papers.feature_matcher import FeatureMatcher
from paraph.engines.papers.vanilla_network import OFFLINE, ONLINE, Design, vanilla_network
from paraph.networks import has_fast_bfloat16
from paraph.resnet import fold_batch_norms
from paraph.scans.inversion import invert, stretch
from paraph.signatures import Kind, Scan, Signature, Trace
from paraph.traces.raw_signals import raw_signals


class VanillaMatcher(FeatureMatcher):
    """Until it is frozen, it runs as the paper's does: layer by layer, in float32."""

    design: ClassVar[Design]
    feature_size = 1024
    stored_in_int8 = True

    def __init__(self) -> None:
        super().__init__()
        self.network = vanilla_network(self.design)

    def forward(self, arrays: Tensor) -> Tensor:
        """Features of (n, height, width), of any size."""
        return self.network(arrays[:, None].to(next(self.parameters()).dtype)).float()

    def freeze(self) -> None:
        super().freeze()
        fold_batch_norms(self)
        self.to(memory_format=torch.channels_last)  # type: ignore[call-overload]
        if self.device.type == "cpu" and has_fast_bfloat16(self.device):
            self.bfloat16()


class VanillaScanMatcher(VanillaMatcher):
    architecture = "vanilla-scan-1"
    kind = Kind.SCAN
    design = OFFLINE
    size = (250, 375)  # larger than in training, where a crop fills the image and so is magnified

    def prepare(self, signature: Signature) -> Input:
        assert isinstance(signature, Scan)
        return {"array": stretch(invert(signature), self.size)}


class VanillaTraceMatcher(VanillaMatcher):
    architecture = "vanilla-trace-1"
    kind = Kind.TRACE
    design = ONLINE

    def prepare(self, signature: Signature) -> Input:
        assert isinstance(signature, Trace)
        return {"array": raw_signals(signature)}
