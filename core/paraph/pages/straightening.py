"""Laying a page flat and level, from its outline and its print.

The handwriting has no say in it, because a writer's slope is evidence.
"""

import math
from dataclasses import dataclass, replace

import cv2
import numpy as np
from numpy.typing import NDArray

from paraph.pages.boxes import Box
from paraph.pages.view import near_view
from paraph.scans.cleaning.masks import square
from paraph.scans.tones import Grey
from paraph.signatures import Floats, Scan

# Sizes are pixels of a view.
MARK = 36  # darkness
RIM = 5  # along the image's edge, where a scanner leaves lines
LEAST_MARKS = 25  # letters and the like; with fewer there is no print to go by
LEAST_GROUP = 14  # across a group of marks that is more than dust

TABLE_CONTRAST = 20  # grey levels between a sheet and what it lies on
LEAST_SHEET = 0.06  # of the image
FOUR_SIDED = 0.93  # of its four corners' area, that a sheet fills
MARKS_ON_SHEET = 0.6  # a white box on a tinted form has fewer

LEAST_SKEW = 1.5  # degrees; less does no harm, and turning blurs
LEAST_ORDER = 4.0  # how much sharper lines of print are at their own angle than at most
MOST_POINTS = 4000
WORTH_ZOOMING = 0.6  # of the image, below which the rest is cut away
ROOM = 0.025  # left around the marks, of their longer side


@dataclass(frozen=True, eq=False)
class Straightened:
    """`back` (3, 3) takes an x, y and 1 on `scan` to the page as it came."""

    scan: Scan
    back: Floats

    @classmethod
    def as_it_is(cls, page: Scan) -> "Straightened":
        return cls(page, np.eye(3))

    def turned(self, quarters: int) -> "Straightened":
        """Clockwise."""
        if not quarters:
            return self
        back = self.back @ np.array([[0, 1, 0], [-1, 0, len(self.scan.grey)], [0, 0, 1]])
        scan = self.scan.mapped(lambda pixels: cv2.rotate(pixels, cv2.ROTATE_90_CLOCKWISE))
        return Straightened(scan, back).turned(quarters - 1)

    def corners(self, box: Box) -> Floats:
        """(4, 2): where the box's corners lie on the page as it came, clockwise from its own top left."""
        corners = box.edges[[[0, 1], [2, 1], [2, 3], [0, 3]]]
        return np.asarray(cv2.perspectiveTransform(corners[None], self.back)[0], float)

    def on_page(self, box: Box, page: Scan) -> Box:
        """The upright box around those corners."""
        corners = np.rint(self.corners(box).clip(0, page.grey.shape[::-1])).astype(int)
        (x, y), (width, height) = corners.min(0).tolist(), np.ptp(corners, axis=0).tolist()
        return replace(box, x=x, y=y, width=width, height=height)


def straighten(page: Scan) -> Straightened:
    """Without the table in a photo, the empty glass around a cheque, or any slant. It may still be upside down."""
    view = near_view(page)
    corners = _sheet_corners(view.grey, view.paper)
    if corners is None:
        corners = _print_corners(view.darkness > MARK)
    if corners is None:
        return Straightened.as_it_is(page)
    return _cut(page, corners * page.grey.shape[::-1] / view.grey.shape[::-1])


def _sheet_corners(view: Grey, paper: Grey) -> Floats | None:
    """Of a light sheet on a darker ground, clockwise from the top left."""
    ground = np.median(np.r_[paper[[0, -1]].ravel(), paper[:, [0, -1]].ravel()])
    contrast = np.percentile(paper[::4, ::4], 97) - ground
    if contrast < TABLE_CONTRAST:
        return None
    smooth, marks = cv2.medianBlur(paper, 5), paper - view > 2 * MARK
    for level in ground + contrast * np.array([0.45, 0.25, 0.12, 0.65]):  # a sheet may be tinted, or lie in shade
        light = cv2.morphologyEx((smooth > level).view(np.uint8), cv2.MORPH_OPEN, square(7))
        outlines, _ = cv2.findContours(light, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
        outline = max(outlines, key=cv2.contourArea, default=None)
        if outline is None or cv2.contourArea(outline) < LEAST_SHEET * view.size or len(cv2.convexHull(outline)) < 4:
            continue
        corners = cv2.approxPolyN(outline.astype(np.float32), 4).reshape(-1, 2)
        at_edge = ((corners < RIM) | (corners > np.array(view.shape[::-1]) - RIM)).any(1)
        within = cv2.fillConvexPoly(np.zeros_like(view), corners.astype(np.int32), (1,)).view(bool)
        is_sheet = len(corners) == 4 and cv2.contourArea(outline) > FOUR_SIDED * cv2.contourArea(corners)
        if is_sheet and at_edge.sum() < 3 and marks[within].sum() >= MARKS_ON_SHEET * marks.sum():
            corners = corners[np.argsort(np.arctan2(*(corners - corners.mean(0)).T[::-1]))]
            sides = np.roll(corners, -1, 0) - corners
            corners = np.roll(corners, -np.argmax(sides[:, 0] / np.hypot(*sides.T)), 0)
            return corners + 2 * np.sign(corners.mean(0) - corners)  # just inside, or the table would frame it
    return None


def _print_corners(marked: NDArray[np.bool_]) -> Floats | None:
    """Of the rectangle around all marks that is level with the print, unless that is much the same as the image."""
    inner = np.zeros(marked.shape, np.uint8)
    inner[RIM:-RIM, RIM:-RIM] = marked[RIM:-RIM, RIM:-RIM]
    if _fills_it_level(inner) or cv2.connectedComponents(inner)[0] <= LEAST_MARKS:
        return None
    _, groups, measures, _ = cv2.connectedComponentsWithStats(cv2.dilate(inner, square(7)))
    rows, columns = np.nonzero(inner)
    points = np.c_[columns, rows][(measures[:, 2:4].max(1) >= LEAST_GROUP + 6)[np.asarray(groups)[rows, columns]]]
    if not len(points):
        return None
    degrees = _skew(_scattered(points[_sample(len(points))]))
    axes = cv2.getRotationMatrix2D((0, 0), degrees, 1)[:, :2]
    level = points @ axes.T
    room = ROOM * np.ptp(level, axis=0).max()
    (left, top), (right, bottom) = level.min(0) - room, level.max(0) + room
    if not degrees and (right - left) * (bottom - top) > WORTH_ZOOMING * marked.size:
        return None
    return np.array([[left, top], [right, top], [right, bottom], [left, bottom]]) @ axes


def _fills_it_level(marked: NDArray[np.uint8]) -> bool:
    """At a glance, which is all that most scans need."""
    inked = np.flatnonzero(marked.view(bool))
    if len(inked) < MOST_POINTS:
        return False
    points = _scattered(np.column_stack(np.divmod(inked[_sample(len(inked))], marked.shape[1])[::-1]))
    extent = np.sort(points, axis=0)[[MOST_POINTS // 100, -MOST_POINTS // 100]]
    near, elsewhere = np.split(_order(points, np.r_[-3:4, 8:180:18], 3), [7])
    is_level = near[2:5].max() == near.max() > LEAST_ORDER * np.median(elsewhere) and near[3] > near[[1, 5]].max()
    return bool(is_level and np.ptp(extent, axis=0).prod() > WORTH_ZOOMING * marked.size)


def _sample(count: int) -> NDArray[np.int64]:
    return np.random.default_rng(0).integers(count, size=MOST_POINTS)


def _scattered(pixels: NDArray[np.intp]) -> Floats:
    """Or the pixels' own rows would seem to be print."""
    return pixels + np.random.default_rng(0).random(pixels.shape)


def _order(points: Floats, degrees: Floats, pitch: float) -> Floats:
    """How sharply ink and gaps alternate, in lines that run at each of these angles."""
    radians = np.radians(degrees)[:, None]
    heights = (points[:, 1] * np.cos(radians) - points[:, 0] * np.sin(radians)) / pitch
    rows = (heights - heights.min()).astype(np.intp)
    span = int(rows.max()) + 2
    counts = np.bincount((rows + span * np.arange(len(rows))[:, None]).ravel(), minlength=span * len(rows))
    return np.square(np.diff(counts.reshape(-1, span))).sum(1)


def _skew(points: Floats) -> float:
    """The degrees by which the print runs clockwise of the nearer axis."""
    coarse = np.arange(-45, 135, 1.0)
    orders = _order(points, coarse, 3)
    fine = coarse[orders.argmax()] + np.arange(-0.9, 1, 0.15)
    degrees = float(fine[_order(points, fine, 1.5).argmax()] + 45) % 90 - 45
    return degrees if abs(degrees) >= LEAST_SKEW and orders.max() > LEAST_ORDER * np.median(orders) else 0


def _cut(page: Scan, corners: Floats) -> Straightened:
    """What lies within these corners, as a rectangle."""
    (left, top), (right, bottom) = np.rint(corners[[0, 2]]).clip(0, page.grey.shape[::-1]).astype(int).tolist()
    if np.abs(np.r_[corners[[0, 1], 0] - corners[[3, 2], 0], corners[[0, 3], 1] - corners[[1, 2], 1]]).max() < 1:
        back = np.array([[1.0, 0, left], [0, 1, top], [0, 0, 1]])
        return Straightened(page.mapped(lambda pixels: pixels[top:bottom, left:right]), back)
    width, height = _true_size(corners, page.grey.shape)
    upright = np.array([[0, 0], [width, 0], [width, height], [0, height]], np.float32)
    back = np.asarray(cv2.getPerspectiveTransform(upright, corners.astype(np.float32)), float)

    def flatten(pixels: Grey) -> Grey:
        paper = np.atleast_1d(np.median(pixels[::16, ::16], (0, 1))).tolist()
        flags = cv2.WARP_INVERSE_MAP | (cv2.INTER_CUBIC if pixels.ndim == 2 else cv2.INTER_LINEAR)
        return np.asarray(cv2.warpPerspective(pixels, back, (width, height), flags=flags, borderValue=paper), np.uint8)

    return Straightened(page.mapped(flatten), back)


def _true_size(corners: Floats, shape: tuple[int, ...]) -> tuple[int, int]:
    """A side that runs away from a camera looks short. This undoes that, for a phone's usual lens."""
    unit = np.array([[0, 0], [1, 0], [1, 1], [0, 1]], np.float32)
    centred = (corners - np.array(shape[::-1]) / 2) / (0.62 * math.hypot(*shape))  # a focal length of 27 mm
    sides = np.linalg.norm(cv2.getPerspectiveTransform(unit, centred.astype(np.float32))[:, :2], axis=0)
    width, height = np.rint(sides * math.sqrt(cv2.contourArea(corners.astype(np.float32)) / sides.prod())).tolist()
    return max(1, int(width)), max(1, int(height))
