"""The scout learns as the detector does, but nearly all from cheques."""

from collections.abc import Sequence
from dataclasses import replace

import cv2
import numpy as np
import torch
from numpy.random import Generator
from torch import nn

from paraph.pages.boxes import shared_area
from paraph.pages.detection import CHEQUE_SHAPES
from paraph.pages.network import Scout as Network
from paraph.training.detector import layouts
from paraph.training.detector.objective import DetectorObjective, Shares
from paraph.training.detector.recipe import WEIGHT_DECAY, hush, reduced
from paraph.training.detector.sheet import Sheet
from paraph.training.materials.real_pages import BoxedPage
from paraph.training.materials.stock import Stock
from paraph.training.muon import Muon

STEPS, RATE = 12_000, 4e-3
SHARES: Shares = {layouts.cheque: 14, layouts.signing_area: 2, layouts.form: 1, layouts.card: 1}
COUNTERSIGNED, TRIES = 0.55, 8


class ScoutObjective(DetectorObjective):
    def sheet(self, rng: Generator) -> Sheet:
        """Many cheques get a further signature, anywhere below the amount: the scout must not overlook one."""
        sheet = super().sheet(rng)
        if not sheet.close and sheet.width > CHEQUE_SHAPES[0] * sheet.height and sheet.chance(COUNTERSIGNED):
            ink = sheet.new_signature(rng.uniform(70, 280))
            size = np.array(ink.shape[::-1])
            for middle in rng.uniform([0.1, 0.53], [0.92, 0.85], (TRIES, 2)) * [sheet.width, sheet.height]:
                edges = np.r_[middle - size / 2, middle + size / 2]
                if all(shared_area(edges, np.array(other)) < size.prod() / 5 for other in sheet.signatures):
                    sheet.sign(ink, *edges[:2])
                    break
        return sheet


def prepare(
    scout: Network, pages: Sequence[Sequence[BoxedPage]], stock: Stock
) -> tuple[nn.Module, torch.optim.Optimizer]:
    sources = [[reduced(form) for page in source for form in (page, _in_one_bit(page))] for source in pages]
    return ScoutObjective(scout, sources, stock, SHARES), Muon(scout, RATE, WEIGHT_DECAY)


def fresh() -> Network:
    hush(scout := Network())
    return scout


def _in_one_bit(page: BoxedPage) -> BoxedPage:
    grey = np.asarray(cv2.threshold(page.scan.grey, 0, 255, cv2.THRESH_OTSU)[1], np.uint8)
    return replace(page, scan=replace(page.scan, grey=grey))
