"""The cleaner's schedule."""

from collections.abc import Sequence

import torch
from torch import nn

from paraph.scans.cleaner import Cleaner as Network
from paraph.training.cleaner.objective import Objective
from paraph.training.muon import Muon
from paraph.training.paper.real_pages import BoxedPage
from paraph.training.paper.stock import Stock

STEPS = 22_000
RATE, WEIGHT_DECAY = 1.6e-3, 0.05


def fresh() -> Network:
    return Network()


def prepare(
    cleaner: Network, pages: Sequence[Sequence[BoxedPage]], stock: Stock
) -> tuple[nn.Module, torch.optim.Optimizer]:
    return Objective(cleaner, pages, stock), Muon(cleaner, RATE, WEIGHT_DECAY)
