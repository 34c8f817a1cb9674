"""A signature as another pen and another scanner would have left it. Training, calibration and evaluation use this.

Lengths are in pixels of the canvas, on which the pens of the research corpora are 2 to 8 wide.
"""

from dataclasses import dataclass, replace

import cv2
import numpy as np
from numpy.random import Generator
from skimage.morphology import skeletonize

from paraph.scans.canvas import placements, trim
from paraph.scans.ink import find_ink
from paraph.scans.tones import Grey, Ink
from paraph.signatures import Floats, Scan

WIDTHS = (2.0, 9.0)
PENCIL, COARSE, ONE_BIT, EVEN = 0.3, 0.4, 0.3, 0.2  # shares of the pens
GRAIN_SIZE, FADING_SIZE = 2.2, 25
TONE = 170  # grey levels between the paper and a usual stroke
MARGIN = 16


@dataclass(frozen=True)
class Pen:
    """`grain` is a pencil's, and `bleed` the softness of an edge. The scanner's pixels are `coarser` times as wide.

    An `even` pen, such as a felt tip, loses the swelling and thinning of the line.
    """

    width: float
    grain: float = 0
    bleed: float = 1
    coarser: float = 1
    one_bit: bool = False
    even: bool = False


def random_pen(rng: Generator, widths: tuple[float, float] = WIDTHS) -> Pen:
    return Pen(
        width=float(np.exp(rng.uniform(*np.log(widths)))),
        grain=rng.uniform(0.25, 0.7) * (rng.random() < PENCIL),
        bleed=rng.uniform(0.6, 1.6),
        coarser=rng.uniform(1.3, 3) if rng.random() < COARSE else 1,
        one_bit=rng.random() < ONE_BIT,
        even=rng.random() < EVEN,
    )


def in_another_pen(scan: Scan, rng: Generator) -> Scan:
    """The signature alone, on white paper."""
    ink, pen = trim(find_ink(scan)), random_pen(rng)
    scale = float(np.sqrt(np.linalg.det(placements(ink, [0])[0])))
    sized = cv2.resize(ink, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA if scale < 1 else cv2.INTER_LINEAR)
    grey = redraw(np.pad(np.asarray(sized, np.float32), MARGIN), pen, rng)
    return replace(scan, grey=grey, colour=None, dpi=scan.dpi * scale / pen.coarser)


def redraw(ink: Ink, pen: Pen, rng: Generator) -> Grey:
    """From ink at the canvas's scale to the scan, which is smaller if the scanner is coarse."""
    width = pen.width * float(np.exp(rng.normal(0, 0.1)))
    cover = np.clip(_depth(ink, width, pen.even) + 0.5, 0, 1)
    dark: Floats = cv2.GaussianBlur(cover, (0, 0), pen.bleed * min(1, width / 4 + 0.1))
    if pen.grain:
        dark *= np.clip(1 + pen.grain * (_noise(ink, GRAIN_SIZE, rng) + _noise(ink, FADING_SIZE, rng) / 2), 0, 1.6)
    dark = np.asarray(cv2.resize(dark, None, fx=1 / pen.coarser, fy=1 / pen.coarser, interpolation=cv2.INTER_AREA))
    usual = np.median(dark[dark >= 0.35 * dark.max()]) + 1e-6
    darkness = np.float32(255) * (dark > usual / 2) if pen.one_bit else dark * (TONE / usual)
    return ~np.asarray(cv2.convertScaleAbs(darkness), np.uint8)


def _depth(ink: Ink, width: float, even: bool) -> Ink:
    """How far each pixel lies within a stroke of this width. Outside it is negative."""
    smooth = cv2.GaussianBlur(ink, (0, 0), 0.8)
    inked = np.asarray(smooth > 0.35 * smooth.max())
    spine = skeletonize(inked)
    from_spine = _distance_to(spine)
    if even:
        return width / 2 - from_spine
    outline = _distance_to(~inked) - _distance_to(inked) + (np.float32(0.5) - inked)
    own_width = int(inked.sum()) / max(int(spine.sum()), 1)
    return np.maximum(outline + (width - own_width) / 2, min(width / 4 + 0.3, 1.2) - from_spine)  # a hairline stays


def _distance_to(marked: np.ndarray) -> Ink:
    return np.asarray(cv2.distanceTransform((~marked).view(np.uint8), cv2.DIST_L2, 5), np.float32)


def _noise(like: Ink, size: float, rng: Generator) -> Ink:
    coarse = rng.standard_normal([int(side / size) + 2 for side in like.shape], np.float32)
    return np.asarray(cv2.resize(coarse, like.shape[::-1], interpolation=cv2.INTER_CUBIC), np.float32)
