"""Lifting the security pattern off cheque paper. Unlike a signature, it is everywhere."""

import math

import cv2
import numpy as np
from numpy.typing import NDArray

from paraph.scans.cleaning.masks import Mask, marks_reaching, spread
from paraph.scans.tones import LEAST_CONTRAST, Grey, paper_and_darkest
from paraph.signatures import Floats

TILES_ACROSS = 14
LEAST_TILE = 12  # pixels
ENOUGH_TILES = 150  # that no signature reaches them all
FAINT = 0.13  # of the darkest ink; a paler pattern is lost with the paper's grain
PALE = 0.24  # of the paper; no pen is paler at its darkest
BLUR = 1.0  # pixels: fades a hairline, but hardly a pen's stroke
PEAK = 5.0  # times the power of the frequencies around it, for a frequency to be the pattern's
ROUNDS = 3


def remove_pattern(grey: Grey) -> Grey:
    """Divide out whatever repeats, then wipe all that is no darker than the rest of the pattern."""
    patterned, _, _ = _measure(grey)
    if not patterned:
        return grey
    grey = _divide_out_repeats(grey)
    paper, _ = paper_and_darkest(grey)
    return np.where(_strokes(grey), grey, np.uint8(paper))


def _measure(grey: Grey) -> tuple[bool, float, int]:
    """Whether there is a pattern; the darkest level of the paper, pattern or grain included; and that of the ink.

    A dark pattern must reach nearly every tile, because a pale pen in a tight crop reaches most.
    """
    paper, darkest = paper_and_darkest(grey)
    depths = _tile_depths(grey, paper)
    faint = min(max(FAINT * (paper - darkest), LEAST_CONTRAST / 2), LEAST_CONTRAST * 1.25)
    pale = depths[(depths > faint) & (depths < min(PALE * paper, (paper - darkest) / 2))]
    unwritten = np.count_nonzero(depths < 0.75 * depths[-1]) or len(depths)
    typical = depths[depths <= 1.6 * depths[unwritten // 4]]
    could_be_pen = len(depths) < ENOUGH_TILES and typical[len(typical) // 2] > 0.55 * (paper - darkest)
    everywhere = depths[len(depths) // 20] > faint and not could_be_pen
    widespread = len(pale) > len(depths) / 3
    if widespread and not everywhere:
        typical = pale
    return bool(everywhere or widespread), paper - float(typical[len(typical) * 7 // 10]), darkest


def _tile_depths(grey: Grey, paper: int) -> NDArray[np.intp]:
    """How far below the paper's tone it gets in each tile, in rising order."""
    tile = min(max(LEAST_TILE, round(math.sqrt(grey.size) / TILES_ACROSS)), *grey.shape)
    rows, columns = (size // tile for size in grey.shape)
    lowest = grey[: rows * tile, : columns * tile].reshape(rows, tile, -1).min(1).reshape(-1, tile).min(1)
    return np.sort((paper - lowest.astype(np.intp)).clip(0))


def _strokes(grey: Grey) -> Mask:
    """What is darker than the pattern, and somewhere much darker."""
    blurred = np.asarray(cv2.GaussianBlur(grey, (0, 0), BLUR), np.uint8)
    _, level, darkest = _measure(blurred)
    strokes = marks_reaching(blurred < level, blurred < level - max(0.25 * (level - darkest), LEAST_CONTRAST))
    return cv2.dilate(strokes.view(np.uint8), cv2.getStructuringElement(cv2.MORPH_CROSS, (3, 3))) > 0


def _divide_out_repeats(grey: Grey) -> Grey:
    """A repeating pattern is a few peaks in the spectrum. Each round continues it further under the strokes."""
    height, width = grey.shape
    bare = ~spread(_strokes(grey), 1)
    if not bare.any():
        return grey
    tone = np.float32(grey[bare].mean())
    pattern: Floats = np.zeros([cv2.getOptimalDFTSize(size + size // 16) for size in grey.shape], np.float32)
    for _ in range(ROUNDS):
        np.copyto(pattern[:height, :width], grey - tone, where=bare)
        spectrum = np.fft.rfft2(pattern)
        power = np.abs(spectrum) ** 2
        around = np.exp(cv2.blur(np.log(power + 1), (25, 25)))
        pattern = np.fft.irfft2(spectrum * (cv2.blur(power, (3, 3)) > PEAK * around), pattern.shape)
    return np.asarray(cv2.divide(grey, (tone + pattern[:height, :width]).clip(1) / tone, dtype=cv2.CV_8U), np.uint8)
