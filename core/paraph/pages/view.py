"""A page as the detector sees it: small, and as ink rather than as paper."""

import math

import cv2
import numpy as np
from numpy.typing import NDArray

from paraph.scans.ink import Ink

VIEW_PIXELS = 300_000  # whatever the page's size, since a file's dpi cannot be trusted; a letter comes to 56 dpi
FAR = 3  # the far view is this many times smaller, for signatures that fill much of the image
WIDEST_STROKE = 21  # pixels of the view; anything dark and wider is shadow, table or tint
DARKEST_PAPER = 64  # grey level; dividing by less would turn the noise in a black border into ink
LEAST_DARKNESS = 50  # that is stretched to full ink, so that an empty sheet's grain stays faint
GAMMA = 0.7  # lifts a pale pen, which shrinking has thinned, towards the print beside it


def shrink(grey: NDArray[np.uint8], pixels: float) -> NDArray[np.uint8]:
    """The image resized to about this many pixels."""
    scale = math.sqrt(pixels / grey.size)
    width, height = (max(1, round(side * scale)) for side in grey.shape[::-1])
    method = cv2.INTER_AREA if scale < 1 else cv2.INTER_LINEAR
    return np.asarray(cv2.resize(grey, (width, height), interpolation=method), np.uint8)


def paper_under(grey: NDArray[np.uint8], widest_stroke: int) -> NDArray[np.uint8]:
    """The image with every narrower dark mark painted over by the paper beside it."""
    return np.asarray(cv2.morphologyEx(grey, cv2.MORPH_CLOSE, np.ones((widest_stroke | 1,) * 2, np.uint8)), np.uint8)


def darkness(grey: NDArray[np.uint8], paper: NDArray[np.uint8]) -> NDArray[np.uint8]:
    """The share of the paper's light that each pixel takes away, from 0 to 255."""
    return np.asarray(cv2.divide(paper - grey, np.maximum(paper, DARKEST_PAPER), scale=255), np.uint8)


def page_darkness(grey: NDArray[np.uint8]) -> NDArray[np.uint8]:
    """The darkness of a page that is already of a view's size."""
    return darkness(grey, paper_under(grey, WIDEST_STROKE))


def to_view(grey: NDArray[np.uint8]) -> Ink:
    """How much darker each pixel is than the paper around it, from 0 to 1."""
    dark = page_darkness(grey)
    return ((np.arange(256) / max(dark.max(), LEAST_DARKNESS)) ** GAMMA).astype(np.float32)[dark]
