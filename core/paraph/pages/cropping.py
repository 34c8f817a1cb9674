"""Cutting a signature out of its page: all of its strokes, and no other handwriting."""

import math

import cv2
import numpy as np

from paraph.errors import FileError
from paraph.pages.boxes import Box, window_of
from paraph.scans.cleaning.lifting import lift, share_lifting
from paraph.scans.cleaning.masks import Mask, Window, spread
from paraph.scans.tones import to_ink
from paraph.signatures import Floats, Pixels, Scan

# Shares of a box's size, which is the side of a square of its area.
REACHES = (0.25, 0.7)  # how far beyond the box a stroke is followed: at first, and if it goes on
MARGIN = 0.15  # of paper around the ink
GAP = 0.015  # half of what a skipping pen leaves within one stroke
SLACK = 0.2  # by which the detector's edges may fall short

IN_BOX, NEAR_BOX = 0.2, 0.5  # of a mark, for it to be the signature's
RIM = 2  # pixels
PAPER_SAMPLES = 15  # along each side of the patch whose median is the paper's tone


def crop(page: Scan, box: Box) -> Scan:
    """The signature in this box, with a margin of paper.

    A stroke that leaves the box is followed to its end, and other handwriting is painted over. Print and seals stay,
    so that a person sees the signature as it was made; they go when its ink is lifted.
    """
    edges = box.edges.clip(0, page.grey.shape[::-1] * 2)
    if (edges[2:] <= edges[:2]).any():
        raise FileError(page.name, "the box holds no part of the page")
    size = math.sqrt((edges[2:] - edges[:2]).prod())
    for reach in REACHES:
        window = window_of(edges, reach * size)
        around, box_edges = _part(page, window), edges - [window[1].start, window[0].start] * 2
        own = _own_marks(pen := written(around), box_edges, size)
        if not _runs_out(own, window, page.grey.shape):
            break
    left, top, width, height = cv2.boundingRect(own.view(np.uint8))
    extents = np.array([box_edges, *[[left, top, left + width, top + height]] * (width > 0)])
    kept = window_of(np.r_[extents[:, :2].min(0), extents[:, 2:].max(0)], MARGIN * size)
    others = (spread(pen & ~own, 2) & ~own)[kept]
    share_lifting(around, cropped := paint_over(_part(around, kept), others), kept, others)
    return cropped


def _part(scan: Scan, window: Window) -> Scan:
    return scan.mapped(lambda pixels: pixels[window].copy())


def _own_marks(pen: Mask, edges: Floats, size: float) -> Mask:
    count, labels = cv2.connectedComponents(spread(pen, max(1, round(GAP * size))).view(np.uint8))
    marks = np.asarray(labels, np.int32)
    parts = (np.s_[:], window_of(edges, SLACK * size), window_of(edges))
    whole, near, within = (np.bincount(marks[part][pen[part]], minlength=count) for part in parts)
    is_own = (within > IN_BOX * whole) | (near > NEAR_BOX * whole)
    return pen if is_own[1:].all() else is_own.take(marks) & pen


def _runs_out(own: Mask, window: Window, page: tuple[int, ...]) -> bool:
    """Whether a stroke reaches a side of the window beyond which the page goes on."""
    return any(
        (span.start > 0 and lines[:RIM].any()) or (span.stop < side and lines[-RIM:].any())
        for lines, span, side in zip((own, own.T), window, page, strict=True)
    )


def paint_over(scan: Scan, mask: Mask) -> Scan:
    """With these pixels in the tone of the paper around them."""

    def paint(pixels: Pixels) -> Pixels:
        step = max(1, round(math.sqrt(mask.size) / 2 / PAPER_SAMPLES))
        paper = cv2.medianBlur(np.ascontiguousarray(pixels[::step, ::step]), PAPER_SAMPLES)
        painted = pixels.copy()
        painted[mask] = cv2.resize(paper, mask.shape[::-1])[mask]
        return painted

    return scan.mapped(paint) if mask.any() else scan


def written(scan: Scan) -> Mask:
    """The pixels that hold handwriting."""
    ink = to_ink(lift(scan, from_page=True).grey)
    return np.zeros(scan.grey.shape, bool) if ink is None else cv2.resize(ink, scan.grey.shape[::-1]) > 0
