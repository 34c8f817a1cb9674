"""A scan's evidence as pictures: its strokes coloured where they differ, and the closest specimen bent onto it."""

from typing import TYPE_CHECKING

import cv2
import numpy as np
from numpy.typing import NDArray
from scipy.spatial import KDTree

from paraph.scans.ink import Ink
from paraph.signatures import Floats

if TYPE_CHECKING:  # the engines bring PyTorch
    from paraph.engines.matcher import Strokes

Picture = NDArray[np.uint8]  # (height, width, 3)
Colour = tuple[int, int, int]

QUERY_INK, REFERENCE_INK, NEUTRAL = (22, 48, 107), (246, 190, 120), (128, 128, 128)
UNUSUAL, LACKING = ((240, 100, 0), (200, 0, 20)), ((0, 120, 255), (0, 50, 210))  # from just so to very much so
VERY = 1.5
FULL_INK = 0.6  # so that a faint stroke shows its colour too
MARGIN, REACH = 0.03, 0.03  # of the ink's longer side. Ink beyond that reach of the centre line was not compared
OVERLAY_SIDE, BAND = 1200, 9  # pixels. The band is broad, so that colour is not the only cue


def coloured(ink: Ink, points: Floats, values: Floats, colours: tuple[Colour, Colour]) -> Picture:
    """Pixel for pixel. Ink is grey, or coloured where the nearest point's value is above 1."""
    rows, columns = np.nonzero(ink)
    reach = REACH * max(np.ptp(rows), np.ptp(columns))
    _, nearest = KDTree(points).query(np.c_[columns, rows], distance_upper_bound=reach)
    value = np.append(values, 0)[nearest]
    ramp = np.stack([np.interp(value, (1, VERY), channel) for channel in np.transpose(colours)], 1)
    picture = np.full((*ink.shape, 3), 255, np.uint8)
    cover = (ink[rows, columns, None] / FULL_INK).clip(0, 1)
    picture[rows, columns] = 255 + cover * (np.where(value[:, None] > 1, ramp, NEUTRAL) - 255)
    return picture


def window(ink: Ink) -> tuple[slice, slice]:
    """The rows and columns of the ink, with a margin."""
    left, top, width, height = cv2.boundingRect((ink > 0).view(np.uint8))
    margin = round(MARGIN * max(width, height))
    return slice(max(top - margin, 0), top + height + margin), slice(max(left - margin, 0), left + width + margin)


def overlay(strokes: "Strokes", reference: Ink) -> Picture:
    """The query whole and in its own proportions, over the warped reference."""
    ours = np.argwhere(strokes.ink)[:, ::-1]
    scale = OVERLAY_SIDE / 2 / max(cv2.boundingRect((reference > 0).view(np.uint8))[2:])
    sized = cv2.resize(
        reference, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA if scale < 1 else cv2.INTER_LINEAR
    )
    theirs = strokes.warp((np.argwhere(sized > 0.3 * sized.max())[:, ::-1] + 0.5) / scale - 0.5)
    both = np.vstack([ours, theirs])
    low, span = both.min(0), np.ptp(both, axis=0)
    zoom, margin = OVERLAY_SIDE / span.max(), MARGIN * OVERLAY_SIDE
    size, shift = np.rint(zoom * span + 2 * margin).astype(int).tolist(), margin - zoom * low

    band = np.zeros(size[::-1], np.float32)
    band[tuple(np.rint(zoom * theirs + shift).astype(int).T[::-1])] = 1
    brush = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (BAND, BAND))
    smooth = cv2.GaussianBlur(strokes.ink, (0, 0), 0.45 / zoom) if zoom < 1 else strokes.ink
    covers = {
        REFERENCE_INK: 3 * cv2.GaussianBlur(cv2.dilate(band, brush), (0, 0), 2) - 1,
        QUERY_INK: cv2.warpAffine(smooth, np.c_[zoom * np.eye(2), shift], size) / FULL_INK,
    }
    picture = np.full((*band.shape, 3), 255, np.float32)
    for colour, cover in covers.items():
        covered = np.nonzero(cover > 0)
        picture[covered] += cover[covered][:, None].clip(0, 1) * (np.array(colour, np.float32) - picture[covered])
    return picture.astype(np.uint8)
