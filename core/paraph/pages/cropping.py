"""Cutting a signature out of its page: all of its strokes, and as little else as can be."""

import math
from dataclasses import replace

import cv2
import numpy as np
from numpy.typing import NDArray

from paraph.errors import FileError
from paraph.pages.boxes import Box
from paraph.pages.view import darkness, paper_under
from paraph.signatures import Floats, Scan

Window = tuple[slice, slice]

# Shares of a box's size, which is the side of a square of its area.
REACH = 0.9  # how far beyond the box a stroke is followed
MARGIN = 0.12  # of paper around the ink
WIDEST_STROKE = 0.1
GAP = 0.02  # that a skipping pen leaves within one stroke
SLACK = 0.2  # by which the detector's edges may fall short
LEAST_FLOURISH = 0.3  # the height of a mark that is too large for a printed letter
WORD_SPACE = 0.25

PALE_INK = 60  # darkness
OTHER_INK = 1.3  # times the darkest point of the pen
LEAST_LETTERS = 3  # small marks side by side, that make a line of print
MOSTLY = 0.7  # of such a line; with more of it in the box it may be the writer's own small letters


def crop(page: Scan, box: Box) -> Scan:
    """The signature in this box, with a margin of paper.

    A stroke that leaves the box is followed to its end. Marks that lie outside the box, such as the print above and
    below, are painted over with paper. Ruled lines stay, since strokes may cross them.
    """
    edges = box.edges.clip(0, page.grey.shape[::-1] * 2)
    if (edges[2:] <= edges[:2]).any():
        raise FileError(page.name, "the box holds no part of the page")
    size = math.sqrt((edges[2:] - edges[:2]).prod())
    around = _window(edges, REACH * size)
    grey, edges = page.grey[around], edges - [around[1].start, around[0].start] * 2
    paper = paper_under(grey, max(9, round(WIDEST_STROKE * size)))
    dark = darkness(grey, paper)
    ink = (dark > _least_ink(dark[_window(edges)])).view(np.uint8)
    ink &= ~_ruled_lines(ink, edges)

    gap = max(3, round(GAP * size)) | 1
    _, labels, measures, _ = cv2.connectedComponentsWithStats(cv2.dilate(ink, np.ones((gap, gap), np.uint8)))
    marks, stats = np.asarray(labels, np.int32), np.asarray(measures, np.int32)
    own = _own_marks(marks, stats, edges, size)
    own &= ~_darker_than_pen(marks, dark, own & (stats[:, cv2.CC_STAT_HEIGHT] >= LEAST_FLOURISH * size))
    extents = np.vstack([np.c_[stats[own, :2], stats[own, :2] + stats[own, 2:4]], edges])
    kept = _window(np.r_[extents[:, :2].min(0), extents[:, 2:].max(0)], MARGIN * size)
    foreign = ~own[marks[kept]] & (marks[kept] > 0)
    return replace(page, grey=np.where(foreign, _blank_paper(grey[kept], paper[kept], marks[kept] == 0), grey[kept]))


def _window(edges: Floats, margin: float = 0) -> Window:
    left, top, right, bottom = np.rint(edges + margin * np.array([-1, -1, 1, 1])).clip(0).astype(int).tolist()
    return slice(top, bottom), slice(left, right)


def _least_ink(dark: NDArray[np.uint8]) -> float:
    """The darkness that parts ink from paper: above the paper's pattern, yet below a pale pen beside black print."""
    pattern = float(np.percentile(dark, 70))
    return min(0.7 * cv2.threshold(dark, 0, 255, cv2.THRESH_OTSU)[0], max(PALE_INK, 2 * pattern))


def _ruled_lines(ink: NDArray[np.uint8], edges: Floats) -> NDArray[np.uint8]:
    """Level and upright lines longer than the box. They would join the signature to all that they touch."""
    width, height = (edges[2:] - edges[:2]).astype(int) + 9 | 1
    thick = cv2.dilate(ink, np.ones((3, 3), np.uint8))
    level, upright = (
        cv2.morphologyEx(thick, cv2.MORPH_OPEN, np.ones(shape, np.uint8), borderValue=(0,))
        for shape in ((1, width), (height, 1))
    )
    return np.maximum(level, upright).astype(np.uint8)


def _own_marks(marks: NDArray[np.int32], stats: NDArray[np.int32], edges: Floats, size: float) -> NDArray[np.bool_]:
    """Which marks are the signature's: all that come near the box, but for lines of print that lie partly outside."""
    near, within = (
        np.bincount(marks[_window(edges, slack)].ravel(), minlength=len(stats)) for slack in (SLACK * size, 0)
    )
    own = (within > 0) | (near > stats[:, cv2.CC_STAT_AREA] / 2)
    small = stats[:, cv2.CC_STAT_HEIGHT] < LEAST_FLOURISH * size
    own[0] = small[0] = False

    letters = small[marks]
    joined = cv2.dilate(letters.view(np.uint8), np.ones((1, round(WORD_SPACE * size) | 1), np.uint8))
    count, labels = cv2.connectedComponents(joined)
    lines = np.asarray(labels, np.int32) * letters
    line_of = np.zeros(len(stats), np.int32)
    line_of[marks[letters]] = lines[letters]
    rows, columns = _window(edges)
    whole, level, inside = (
        np.bincount(part.ravel(), minlength=count) for part in (lines, lines[rows], lines[rows, columns])
    )
    length = np.bincount(line_of, minlength=count)
    above_or_below = (length >= LEAST_LETTERS) & (level < MOSTLY * whole)
    beside = (length >= 2 * LEAST_LETTERS) & (inside < (1 - MOSTLY) * whole)  # fewer may be an initial and its stop
    printed = above_or_below | beside
    return own & ~(small & printed[line_of])


def _darker_than_pen(marks: NDArray[np.int32], dark: NDArray[np.uint8], large: NDArray[np.bool_]) -> NDArray[np.bool_]:
    """Which marks are far darker than the signature's large ones ever get, as print is beside a pale pen."""
    peaks = np.zeros(len(large), np.uint8)
    np.maximum.at(peaks, marks.ravel(), dark.ravel())
    return peaks > OTHER_INK * (peaks[large].max() if large.any() else 255)


def _blank_paper(grey: NDArray[np.uint8], paper: NDArray[np.uint8], bare: NDArray[np.bool_]) -> NDArray[np.uint8]:
    """`paper` follows the brightest grains, so it is dimmed to the tone of the bare paper."""
    lift = np.median((paper - grey)[bare]) if bare.any() else 0
    return (paper - np.minimum(paper, lift)).astype(np.uint8)
