"""The cleaner's schedule."""

from collections.abc import Sequence

import torch
from torch import nn

from paraph.scans.cleaner import Cleaner
from paraph.training.cleaner.objective import Objective
from paraph.training.muon import Muon
from paraph.training.paper.real_pages import BoxedPage
from paraph.training.paper.stock import Stock

STEPS = 40_000
RATE, WEIGHT_DECAY = 2e-3, 0.05


def prepare(
    pages: Sequence[Sequence[BoxedPage]], stock: Stock, device: torch.device
) -> tuple[nn.Module, nn.Module, torch.optim.Optimizer]:
    """The network, its objective and its optimiser."""
    cleaner = Cleaner().to(device, memory_format=torch.channels_last)  # type: ignore[call-overload]
    return cleaner, Objective(cleaner, pages, stock), Muon(cleaner, RATE, WEIGHT_DECAY)
