"""What the detector is trained to do, on tiles cut from its two views of a page."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor, nn
from torch.nn.functional import binary_cross_entropy_with_logits

from paraph.engines.devices import has_fast_bfloat16
from paraph.pages.network import STRIDE, Detector, cell_centres, places
from paraph.pages.view import FAR, shrink, to_view
from paraph.scans.ink import Ink
from paraph.signatures import Floats
from paraph.training.detector import layouts
from paraph.training.detector.letters import BoxedPage
from paraph.training.detector.paper import capture
from paraph.training.detector.stock import Stock, pick

TILE = (224, 320)
PAGES = 5  # in a step, with two tiles of each
LAYOUTS = {layouts.letter: 3, layouts.form: 2, layouts.cheque: 4, layouts.signing_area: 3, layouts.plain_sheet: 1}
REAL_SHARE = 0.33

# A signature's longer side, in pixels of the near view: the range that each view must find, and the wider one that
# it may. Beyond that it must stay silent, or it would report the letters of a large signature one by one.
MUST_FIND = {False: (0, 280), True: (220, np.inf)}
MAY_FIND = {False: (0, 360), True: (140, np.inf)}
CORE = 0.55  # of a box's width and height: the cells there must find it, and the rest may
LEAST_SHOWN = 0.85  # of a signature's area, in the tile
EMPTY_WEIGHT, EDGE_WEIGHT = 0.5, 2.5


class Tile(NamedTuple):
    """`wanted` is 1 for a cell amid a signature, 0 for one outside any, and -1 where either answer will do."""

    view: Tensor
    where: Tensor
    wanted: Tensor
    edges: Tensor


class Objective(nn.Module):
    def __init__(self, detector: Detector, letters: Sequence[BoxedPage], stock: Stock) -> None:
        super().__init__()
        self.detector, self.stock = detector, stock
        self.letters = [*letters, *(page for page in letters if len(page.edges))]  # signed pages count twice

    def forward(self, rng: Generator) -> Tensor:
        tiles = [tile for _ in range(PAGES) for tile in self.tiles(rng)]
        views, where, wanted, edges = map(torch.stack, zip(*tiles, strict=True))
        with torch.autocast("cpu", enabled=has_fast_bfloat16(views.device)):
            logits, found = self.detector(views.contiguous(memory_format=torch.channels_last), where)
        amid = wanted == 1
        miss = (logits.sigmoid() - amid.float()).abs()
        focal = miss * binary_cross_entropy_with_logits(logits, amid.float(), reduction="none")  # Lin et al. 2017
        size = (edges[:, 2:] - edges[:, :2]).repeat(1, 2, 1, 1)
        weight = 1 / (CORE**2 * size[:, 0] * size[:, 1] / STRIDE**2).clamp(min=1).sqrt()  # or large ones would rule
        slip = ((found - edges).abs() / size).sum(1)
        loss = EMPTY_WEIGHT * focal[wanted == 0].sum() + (weight * (focal + EDGE_WEIGHT * slip))[amid].sum()
        return loss / len(tiles)

    def tiles(self, rng: Generator) -> list[Tile]:
        """Two tiles of a new page: one about a signature, and one about whatever else might pass for one."""
        if rng.random() < REAL_SHARE:
            sheet = layouts.real_letter(pick(self.letters, rng), self.stock, rng)
        else:
            sheet = pick([layout for layout, share in LAYOUTS.items() for _ in range(share)], rng)(self.stock, rng)
        grey, signatures, decoys = capture(sheet)
        near = to_view(grey)
        rows, columns = np.nonzero(near[::4, ::4] >= near[::4, ::4].max() / 2)
        inked = 64.0 * np.unique(np.c_[columns, rows, columns, rows] // 16, axis=0) + 32  # or print would crowd all out
        other = decoys if len(decoys) and rng.random() < 0.6 else inked
        first = _cut(near, signatures, pick(list(signatures if len(signatures) else inked), rng), False, rng)
        if rng.random() < (0.9 if (np.diff(signatures[:, ::2]) > MUST_FIND[True][0]).any() else 0.12):
            far = to_view(shrink(grey, grey.size / FAR**2))
            return [first, _cut(far, signatures / FAR, np.array(far.shape[::-1] * 2) / 2, True, rng)]
        return [first, _cut(near, signatures, other[rng.integers(len(other))], False, rng)]


def _cut(view: Ink, signatures: Floats, about: Floats, far: bool, rng: Generator) -> Tile:
    size = np.array(TILE[::-1])
    play = np.maximum(size - (about[2:] - about[:2]), 0) * 0.4
    corner = (about[:2] + about[2:] - size) / 2 + rng.uniform(-play, play)
    spare = np.array(view.shape[::-1]) - size
    x, y = np.clip(corner, np.minimum(spare, 0) - STRIDE, np.maximum(spare, 0) + STRIDE).astype(int).tolist()
    padded = np.pad(view, [(TILE[0],) * 2, (TILE[1],) * 2])
    ink = torch.from_numpy(padded[y + TILE[0] : y + 2 * TILE[0], x + TILE[1] : x + 2 * TILE[1]])

    centres = cell_centres(TILE[0] // STRIDE, TILE[1] // STRIDE).numpy()
    wanted = np.zeros(centres.shape[1:], np.int8)
    edges = np.concatenate([centres - 1, centres + 1])
    for box in signatures - [x, y, x, y]:
        half = np.maximum(box[2:] - box[:2], 4) / 2
        length = 2 * half.max() * (FAR if far else 1)
        if not MAY_FIND[far][0] <= length <= MAY_FIND[far][1]:
            continue
        offset = np.abs(centres - ((box[:2] + box[2:]) / 2)[:, None, None])
        wanted[(offset <= (half + STRIDE / 4)[:, None, None]).all(0) & (wanted == 0)] = -1
        shown = (box[2:].clip(0, size) - box[:2].clip(0, size)).prod() / (4 * half.prod())
        if shown >= LEAST_SHOWN and MUST_FIND[far][0] <= length <= MUST_FIND[far][1]:
            core = (offset <= np.maximum(CORE * half, 0.6 * STRIDE)[:, None, None]).all(0)
            wanted[core], edges[:, core] = 1, box[:, None]
    return Tile(ink[None], places(TILE, view.shape, (x, y), far), torch.from_numpy(wanted), torch.from_numpy(edges))
