"""A page as the detector sees it: small, and as ink rather than as paper."""

import math
from dataclasses import dataclass
from weakref import WeakKeyDictionary

import cv2
import numpy as np
from numpy.typing import NDArray

from paraph.scans.ink import Ink
from paraph.scans.tones import Grey
from paraph.signatures import Scan

VIEW_PIXELS = 300_000  # whatever the page's size, since a file's dpi cannot be trusted; a letter comes to 56 dpi
FAR = 3  # the far view is this many times smaller, for signatures that fill much of the image
WIDEST_STROKE = 21  # pixels of the view; anything dark and wider is shadow, table or tint
DARKEST_PAPER = 64  # grey level; dividing by less would turn the noise in a black border into ink
LEAST_DARKNESS = 50  # that is stretched to full ink, so that an empty sheet's grain stays faint
GAMMA = 0.7  # lifts a pale pen, which shrinking has thinned, towards the print beside it
NEAR_ENOUGH = 0.08  # of a whole factor of shrinking, which is many times quicker than any other


@dataclass(frozen=True, eq=False)
class View:
    """A page in `grey`, the `paper` under its marks, and their `darkness`."""

    grey: Grey
    paper: Grey
    darkness: Grey

    @classmethod
    def of(cls, grey: Grey) -> "View":
        paper = paper_under(grey, WIDEST_STROKE)
        return cls(grey, paper, darkness(grey, paper))

    @property
    def ink(self) -> Ink:
        """From 0 to 1."""
        levels = (np.arange(256) / max(self.darkness.max(), LEAST_DARKNESS)) ** GAMMA
        return np.asarray(cv2.LUT(self.darkness, levels.astype(np.float32)), np.float32)


_views: WeakKeyDictionary[Scan, View] = WeakKeyDictionary()


def near_view(page: Scan) -> View:
    if page not in _views:
        _views[page] = View.of(shrink(page.grey, VIEW_PIXELS))
    return _views[page]


def shrink(grey: NDArray[np.uint8], pixels: float) -> NDArray[np.uint8]:
    """The image resized to about this many pixels."""
    factor = math.sqrt(grey.size / pixels)
    if abs(factor - (whole := round(factor))) < NEAR_ENOUGH * whole and min(grey.shape) > whole / NEAR_ENOUGH**2:
        grey, factor = grey[: len(grey) // whole * whole, : grey.shape[1] // whole * whole], whole
    width, height = (max(1, round(side / factor)) for side in grey.shape[::-1])
    method = cv2.INTER_AREA if factor > 1 else cv2.INTER_LINEAR
    return np.asarray(cv2.resize(grey, (width, height), interpolation=method), np.uint8)


def paper_under(grey: NDArray[np.uint8], widest_stroke: int) -> NDArray[np.uint8]:
    """The image with every narrower dark mark painted over by the paper beside it."""
    return np.asarray(cv2.morphologyEx(grey, cv2.MORPH_CLOSE, np.ones((widest_stroke | 1,) * 2, np.uint8)), np.uint8)


def darkness(grey: NDArray[np.uint8], paper: NDArray[np.uint8]) -> NDArray[np.uint8]:
    """The share of the paper's light that each pixel takes away, from 0 to 255."""
    return np.asarray(cv2.divide(paper - grey, np.maximum(paper, DARKEST_PAPER), scale=255), np.uint8)
