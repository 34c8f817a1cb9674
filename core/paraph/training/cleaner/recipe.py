"""The cleaner's schedule."""

from collections.abc import Sequence

import torch
from torch import nn

from paraph.scans.cleaning.network import Cleaner as Network
from paraph.training.cleaner.objective import CleanerObjective
from paraph.training.materials.real_pages import BoxedPage
from paraph.training.materials.stock import Stock
from paraph.training.muon import Muon

STEPS = 22_000
RATE, WEIGHT_DECAY = 1.6e-3, 0.05


def fresh() -> Network:
    return Network()


def prepare(
    cleaner: Network, pages: Sequence[Sequence[BoxedPage]], stock: Stock
) -> tuple[nn.Module, torch.optim.Optimizer]:
    return CleanerObjective(cleaner, pages, stock), Muon(cleaner, RATE, WEIGHT_DECAY)
