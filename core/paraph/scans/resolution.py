"""How many pixels a signature has. Coarse images all look alike, and a file's dpi is often missing or wrong."""

import cv2
import numpy as np

from paraph.scans.tones import Grey, Ink
from paraph.signatures import Scan

LEAST_PIXELS = 850  # of ink; `benchmarks/guard.py` measures what passes above it

EDGE_SHARE = 0.9  # of the energy of an image's edges; the rest may be noise
USUAL_BAND = 0.6  # of the frequencies that a scan can hold; that share of its energy lies within them
LEAST_ENLARGEMENT = 3.5  # by area; a soft scan can look enlarged by less
BANDS = 100
WINDOW = 192  # pixels each way; a part of the signature shows an enlargement as well as all of it


def ink_pixels(scan: Scan, ink: Ink) -> float:
    """The pixels that the pen's ink covers, without any that an enlargement made. `ink` is `find_ink(scan)`."""
    grey = scan.grey
    if grey.shape != ink.shape:
        grey = np.asarray(cv2.resize(grey, ink.shape[::-1], interpolation=cv2.INTER_AREA), np.uint8)
    rows = _middle(ink.sum(1))
    window = rows, _middle(ink[rows].sum(0))
    pixels, grey, ink = float(ink.sum()), grey[window], ink[window]
    enlargement = max((USUAL_BAND / _band(grey)) ** 2, _repeats(grey, ink) * _repeats(grey.T, ink.T))
    return pixels / (enlargement if enlargement >= LEAST_ENLARGEMENT else 1)


def _middle(profile: Ink) -> slice:
    """Up to `WINDOW` lines of pixels around the ink's median, without the bare paper at either end."""
    first, last = np.flatnonzero(profile)[[0, -1]]
    middle = np.searchsorted(profile.cumsum(), profile.sum() / 2)
    return slice(max(first, middle - WINDOW // 2), min(last + 1, middle + WINDOW // 2))


def _band(grey: Grey) -> float:
    """The share of the frequencies that the edges use. A smooth enlargement leaves the high ones empty."""
    quick = [(0, 2 * cv2.getOptimalDFTSize((side + 1) // 2) - side) for side in grey.shape]
    energy = cv2.integral(np.square(cv2.dct(np.pad(grey, quick, "symmetric").astype(np.float32))))
    shares = np.linspace(0, 1, BANDS + 1)
    rows, columns = (np.ceil(shares * (side - 1)).astype(int).clip(1) for side in energy.shape)
    edges = (np.diff(energy[rows, columns]) * shares[1:]).cumsum()
    return float(shares[1 + np.searchsorted(edges, EDGE_SHARE * edges[-1])]) if edges[-1] else 1.0


def _repeats(grey: Grey, ink: Ink) -> float:
    """How many times in a row each line of pixels occurs, which is how a blocky enlargement shows."""
    inked = grey[ink.any(1)]
    return len(inked) / (1 + np.count_nonzero((inked[1:] != inked[:-1]).any(1)))
