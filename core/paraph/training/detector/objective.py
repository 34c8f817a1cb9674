"""What the detector is trained to do, on tiles cut from its two views of a page."""

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

import cv2
import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor, nn
from torch.nn.functional import binary_cross_entropy_with_logits, cross_entropy

from paraph.networks import has_fast_bfloat16
from paraph.pages.network import STRIDE, Finder, cell_centres, places
from paraph.pages.view import FAR, View, shrink
from paraph.scans.ink import Ink
from paraph.signatures import Floats
from paraph.training.detector import layouts
from paraph.training.detector.capture import capture
from paraph.training.detector.sheet import Sheet
from paraph.training.materials.cutouts import pick
from paraph.training.materials.real_pages import BoxedPage
from paraph.training.materials.stock import Stock

TILE = (224, 320)
PAGES = 4  # in a step, with two tiles of each
TURNED = 2  # of them give a third, sideways or upside down
REAL_SHARE = 0.33

# A signature's longer side, in pixels of the near view: the range that each view must find, and the wider one that
# it may. Beyond that it must stay silent, or it would report the letters of a large signature one by one.
MUST_FIND = {False: (0, 280), True: (220, np.inf)}
MAY_FIND = {False: (0, 360), True: (140, np.inf)}
CORE = 0.55  # of a box's width and height: the cells there must find it, and the rest may
LEAST_SHOWN = 0.85  # of a signature's area, in the tile
EMPTY_WEIGHT, EDGE_WEIGHT, WHOLE_WEIGHT = 0.7, 2.5, 1.0
EITHER = -1

Shares = Mapping[Callable[[Stock, Generator], Sheet], int]  # of the made-up pages, by their layout


class LabelledTile(NamedTuple):
    """`wanted` is 1 for a cell amid a signature and 0 for one outside any. There, and in the quarter `turns` and
    `close`, `EITHER` stands where any answer will do.
    """

    view: Tensor
    where: Tensor
    wanted: Tensor
    edges: Tensor
    turns: Tensor = torch.tensor(EITHER)
    close: Tensor = torch.tensor(EITHER)


class DetectorObjective(nn.Module):
    def __init__(self, detector: Finder, pages: Sequence[Sequence[BoxedPage]], stock: Stock, shares: Shares) -> None:
        super().__init__()
        self.detector, self.stock = detector, stock
        self.layouts = [layout for layout, share in shares.items() for _ in range(share)]
        # A small set of pages has more than its share, and signed pages count twice.
        sources = [[*source, *(page for page in source if len(page.edges))] for source in pages]
        self.sources = [source for source in sources for _ in range(round(len(source) ** 0.5))]

    def forward(self, rng: Generator) -> Tensor:
        device = self.detector.head.weight.device
        tiles = [tile for page in range(PAGES) for tile in self.tiles(self.sheet(rng), page < TURNED)]
        views, where, wanted, edges, turns, close = (torch.stack(part).to(device) for part in zip(*tiles, strict=True))
        with torch.autocast(device.type, torch.bfloat16, enabled=has_fast_bfloat16(device)):
            logits, found, *whole = self.detector(views.contiguous(memory_format=torch.channels_last), where)
        amid = wanted == 1
        miss = (logits.sigmoid() - amid.float()).abs()
        focal = miss * binary_cross_entropy_with_logits(logits, amid.float(), reduction="none")  # Lin et al. 2017
        size = (edges[:, 2:] - edges[:, :2]).repeat(1, 2, 1, 1)
        weight = 1 / (CORE**2 * size[:, 0] * size[:, 1] / STRIDE**2).clamp(min=1).sqrt()  # or large ones would rule
        slip = ((found - edges).abs() / size).sum(1)
        loss = EMPTY_WEIGHT * focal[wanted == 0].sum() + (weight * (focal + EDGE_WEIGHT * slip))[amid].sum()
        loss += WHOLE_WEIGHT * cross_entropy(whole[0], turns, ignore_index=EITHER, reduction="sum")
        known = close != EITHER
        loss += WHOLE_WEIGHT * binary_cross_entropy_with_logits(whole[1][known], close[known].float(), reduction="sum")
        return loss / len(tiles)

    def sheet(self, rng: Generator) -> Sheet:
        if self.sources and rng.random() < REAL_SHARE:
            return layouts.real_page(pick(pick(self.sources, rng), rng), self.stock, rng)
        return pick(self.layouts, rng)(self.stock, rng)

    @staticmethod
    def tiles(sheet: Sheet, turned: bool) -> list[LabelledTile]:
        """One tile about a signature, one about whatever else might pass for one, and perhaps one that is `turned`."""
        rng = sheet.rng
        grey, signatures, decoys = capture(sheet)
        near = View.of(grey).ink
        facts = {"turns": torch.tensor(EITHER if sheet.close else 0), "close": torch.tensor(int(sheet.close))}
        about = pick(list(signatures), rng) if len(signatures) else _inked_place(near, rng)
        tiles = [_cut(near, signatures, about, False, rng)._replace(**facts)]
        if rng.random() < (0.9 if (np.diff(signatures[:, ::2]) > MUST_FIND[True][0]).any() else 0.12):
            far = View.of(shrink(grey, grey.size / FAR**2)).ink
            tiles.append(_cut(far, signatures / FAR, np.array(far.shape[::-1] * 2) / 2, True, rng))
        else:
            about = pick(list(decoys), rng) if len(decoys) and rng.random() < 0.7 else _inked_place(near, rng)
            tiles.append(_cut(near, signatures, about, False, rng)._replace(**facts))
        if turned and not sheet.close:
            near = np.rot90(near, turns := pick([1, 2, 2, 3], rng)).copy()
            tile = _cut(near, signatures[:0], _inked_place(near, rng), False, rng)
            tiles.append(tile._replace(wanted=tile.wanted + EITHER, turns=torch.tensor(turns), close=facts["close"]))
        return tiles


def _inked_place(view: Ink, rng: Generator) -> Floats:
    """Each square of the page that has any ink is as likely as another, or print would crowd all else out."""
    rows, columns = np.nonzero(view[::4, ::4] >= view[::4, ::4].max() / 2)
    row, column = divmod(int(rng.choice(np.unique(rows // 16 * 1000 + columns // 16))), 1000)
    return 64.0 * np.array([column, row, column, row]) + 32


def _cut(view: Ink, signatures: Floats, about: Floats, far: bool, rng: Generator) -> LabelledTile:
    size = np.array(TILE[::-1])
    play = np.maximum(size - (about[2:] - about[:2]), 0) * 0.4
    corner = (about[:2] + about[2:] - size) / 2 + rng.uniform(-play, play)
    spare = np.array(view.shape[::-1]) - size
    x, y = np.clip(corner, np.minimum(spare, 0) - STRIDE, np.maximum(spare, 0) + STRIDE).astype(int).tolist()
    ink = torch.from_numpy(
        cv2.warpAffine(view, np.array([[1.0, 0, -x], [0, 1, -y]]), TILE[::-1], flags=cv2.INTER_NEAREST)
    )

    centres = cell_centres(TILE[0] // STRIDE, TILE[1] // STRIDE).numpy()
    wanted = np.zeros(centres.shape[1:], np.int8)
    edges = np.concatenate([centres - 1, centres + 1])
    for box in signatures - [x, y, x, y]:
        half = np.maximum(box[2:] - box[:2], 4) / 2
        length = 2 * half.max() * (FAR if far else 1)
        if not MAY_FIND[far][0] <= length <= MAY_FIND[far][1]:
            continue
        offset = np.abs(centres - ((box[:2] + box[2:]) / 2)[:, None, None])
        wanted[(offset <= (half + STRIDE / 4)[:, None, None]).all(0) & (wanted == 0)] = EITHER
        shown = (box[2:].clip(0, size) - box[:2].clip(0, size)).prod() / (4 * half.prod())
        if shown >= LEAST_SHOWN and MUST_FIND[far][0] <= length <= MUST_FIND[far][1]:
            core = (offset <= np.maximum(CORE * half, 0.6 * STRIDE)[:, None, None]).all(0)
            wanted[core], edges[:, core] = 1, box[:, None]
    return LabelledTile(
        ink[None], places(TILE, view.shape, (x, y), far), torch.from_numpy(wanted), torch.from_numpy(edges)
    )
