"""The scout learns as the detector does, but nearly all from cheques."""

from collections.abc import Sequence
from dataclasses import replace

import cv2
import numpy as np
import torch
from torch import nn

from paraph.pages.network import Scout as Network
from paraph.training.detector import layouts
from paraph.training.detector.objective import DetectorObjective, Shares
from paraph.training.detector.recipe import WEIGHT_DECAY, hush, reduced
from paraph.training.materials.real_pages import BoxedPage
from paraph.training.materials.stock import Stock
from paraph.training.muon import Muon

STEPS, RATE = 12_000, 4e-3
SHARES: Shares = {layouts.cheque: 14, layouts.signing_area: 2, layouts.form: 1, layouts.card: 1}


def prepare(
    scout: Network, pages: Sequence[Sequence[BoxedPage]], stock: Stock
) -> tuple[nn.Module, torch.optim.Optimizer]:
    sources = [[reduced(form) for page in source for form in (page, _in_one_bit(page))] for source in pages]
    return DetectorObjective(scout, sources, stock, SHARES), Muon(scout, RATE, WEIGHT_DECAY)


def fresh() -> Network:
    hush(scout := Network())
    return scout


def _in_one_bit(page: BoxedPage) -> BoxedPage:
    grey = np.asarray(cv2.threshold(page.scan.grey, 0, 255, cv2.THRESH_OTSU)[1], np.uint8)
    return replace(page, scan=replace(page.scan, grey=grey))
