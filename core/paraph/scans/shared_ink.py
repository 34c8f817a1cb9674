"""Ink that is the same on all of a writer's signatures. No hand repeats itself, so it is print that passed for the pen.

A stamp in a handwritten style is the usual case. It lies differently on each sheet, and is found by its corners.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import cv2
import numpy as np

from paraph.scans.cleaning.lifting import lift
from paraph.scans.cleaning.masks import Mask, spread, window_around
from paraph.scans.ink import find_ink
from paraph.scans.tones import Ink
from paraph.signatures import Floats, Scan

FEWEST_SCANS = 3  # two signings can agree in a long stroke by chance
MOST_PIXELS = 90_000  # around the ink, at which it is compared
BORDER = 24  # pixels, in which no corner is looked for
CORNERS, FEWEST_CORNERS, CORNER_TOLERANCE = 600, 12, 2.0
NEIGHBOURHOOD, MOST_LACKING = (25, 25), 0.06
GAIN = 1.3  # a stamp is pressed harder or more lightly
LEAST_SHARED, MOST_SHARED = 0.12, 0.9  # of the first scan's ink; with more, the scans are copies of each other
LEAST_PIECE = 40  # pixels; where strokes merely cross, less agrees
LEAST_FOUND = 0.7  # of the print, for it to be on a scan


@dataclass(frozen=True, eq=False)
class _View:
    """Ink of a handy size, and the (3, 3) map onto it from the scan's. `places` and `codes` are of its corners."""

    ink: Ink
    matrix: Floats
    places: Floats
    codes: cv2.typing.MatLike | None

    @classmethod
    def of(cls, ink: Ink) -> "_View":
        rows, columns = window_around(ink > 0, 0)
        scale = min(1, math.sqrt(MOST_PIXELS / ink[rows, columns].size))
        small = np.pad(cv2.resize(ink[rows, columns], None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA), BORDER)
        finder = cv2.ORB.create(CORNERS, nlevels=4, edgeThreshold=BORDER - 4)
        corners, codes = finder.detectAndCompute(
            cv2.convertScaleAbs(cv2.GaussianBlur(small, (0, 0), 1), alpha=255), None
        )
        shift = BORDER - scale * np.array([columns.start, rows.start])
        matrix = np.array([[scale, 0, shift[0]], [0, scale, shift[1]], [0, 0, 1]])
        return cls(small.astype(np.float32), matrix, np.array([corner.pt for corner in corners], np.float32), codes)

    def onto(self, other: "_View") -> Floats | None:
        """The turn, scale and shift (3, 3) that the most corners agree on."""
        if self.codes is None or other.codes is None:
            return None
        pairs = cv2.BFMatcher(cv2.NORM_HAMMING, crossCheck=True).match(self.codes, other.codes)
        if len(pairs) < FEWEST_CORNERS:
            return None
        own, theirs = self.places[[pair.queryIdx for pair in pairs]], other.places[[pair.trainIdx for pair in pairs]]
        fit, agree = cv2.estimateAffinePartial2D(own, theirs, ransacReprojThreshold=CORNER_TOLERANCE)
        return np.r_[fit, [[0, 0, 1]]] if fit is not None and agree.sum() >= FEWEST_CORNERS else None

    def found_on(self, other: "_View", fit: Floats) -> Mask:
        """Which of its inked pixels lie amid ink that is there too, to a fraction of a pixel."""
        back = cv2.warpAffine(other.ink, np.linalg.inv(fit)[:2], self.ink.shape[::-1])
        own, theirs = (cv2.GaussianBlur(ink, (0, 0), 0.8) for ink in (self.ink, back))
        lacking = cv2.blur((own - GAIN * theirs).clip(0), NEIGHBOURHOOD)
        return (self.ink > 0) & (lacking < MOST_LACKING * cv2.blur(own, NEIGHBOURHOOD))


def find_shared_ink(scans: Sequence[Scan]) -> Ink | None:
    """What all of these have in common, as the first one shows it, if that is more than chance."""
    if len(scans) < FEWEST_SCANS:
        return None
    first = _View.of(find_ink(scans[0]))
    shared = first.ink > 0
    for other in (_View.of(find_ink(scan)) for scan in scans[1:]):
        if (fit := first.onto(other)) is None:
            return None
        shared &= first.found_on(other, fit)
    _, pieces, measures, _ = cv2.connectedComponentsWithStats(shared.view(np.uint8))
    ink = first.ink * (shared & (measures[:, cv2.CC_STAT_AREA] >= LEAST_PIECE)[np.asarray(pieces)])
    return ink if LEAST_SHARED <= ink.sum() / first.ink.sum() <= MOST_SHARED else None


def without_shared_ink(scan: Scan, shared: Ink) -> Scan:
    """The lifted ink alone, less the shared. A scan that does not bear that is returned as it is."""
    printed, own = _View.of(shared), _View.of(find_ink(scan))
    fit = printed.onto(own)
    if fit is None or printed.ink[printed.found_on(own, fit)].sum() < LEAST_FOUND * printed.ink.sum():
        return scan
    grey = lift(scan).grey
    wide = spread(printed.ink > 0, 2).view(np.uint8)
    covered = cv2.warpAffine(wide, (np.linalg.inv(own.matrix) @ fit)[:2], grey.shape[::-1])
    return replace(scan, grey=np.where(covered, np.uint8(np.median(grey)), grey), colour=None)
