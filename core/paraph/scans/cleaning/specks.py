"""Dropping dust and scanner noise, and keeping the pen's own dots."""

import cv2
import numpy as np
from numpy.typing import NDArray

from paraph.scans.cleaning.masks import square
from paraph.scans.tones import Ink

SPECK_AREA = 0.7  # squared stroke widths: a little less than the pen leaves when it only touches
LEAST_STROKE_AREA = 6.0  # likewise: a blot of any size has π
STRAY_SHARE = 0.02  # of all the ink
STRAY_DISTANCE = 5.0  # standard deviations of the rest


def remove_specks(ink: Ink) -> Ink:
    """Marks are measured against the width of the pen. Where all are dots, none is left, unless it is alone."""
    inked = (ink > 0).view(np.uint8)
    where = np.flatnonzero(inked.view(bool))
    cover = ink.ravel()[where]
    count, marks = cv2.connectedComponents(cv2.dilate(inked, square(2)))
    mark_of = marks.ravel()[where].astype(np.intp)
    areas = np.bincount(mark_of, cover, count)

    width = _stroke_width(ink, where[(areas >= areas.max() / 4)[mark_of]])
    kept = areas >= min(SPECK_AREA * width**2, areas.max())
    if areas.max() < LEAST_STROKE_AREA * width**2 and kept.sum() > 1:
        return np.zeros_like(ink)

    small = areas < min(STRAY_SHARE * areas.sum(), areas.max())
    if (kept & small).any():
        for position in np.divmod(where, ink.shape[1]):
            body = position[~small[mark_of]]
            centres = np.bincount(mark_of, cover * position, count) / areas.clip(1e-6)
            kept &= ~small | (np.abs(centres - body.mean()) < STRAY_DISTANCE * body.std())
    ink = ink.copy()
    ink.ravel()[where] *= kept[mark_of]
    return ink


def _stroke_width(ink: Ink, where: NDArray[np.intp]) -> float:
    """Twice the area over the outline, of the marks at these flat indices."""
    flat = ink.ravel()
    cover = flat[where]
    across, down = (
        sum((cover - flat.take(where + step, mode="clip")).clip(0) for step in (stride, -stride))
        for stride in (1, ink.shape[1])
    )
    return float(2 * cover.sum() / max(np.hypot(across, down).sum(), 1))
