"""A rectangle on a page, at any angle, and what lies in it."""

import math
from dataclasses import dataclass, replace

import cv2
import numpy as np

from paraph.pages.boxes import Box
from paraph.signatures import Floats, Pixels, Scan

ROOM = 0.18  # of a box’s size, left around it for the flourishes that the detector cuts short
LEAST_SIDE = 16  # pixels


@dataclass(frozen=True)
class Frame:
    """A rectangle about (`x`, `y`) in a page's pixels, turned clockwise by `angle` degrees."""

    page: int
    x: float
    y: float
    width: float
    height: float
    angle: float = 0

    @classmethod
    def around(cls, page: int, corners: Floats, shape: tuple[int, ...]) -> "Frame":
        """From (4, 2), clockwise from a signature's top left. With some room, but within a page of this shape."""
        across, down = corners[1] - corners[0], corners[3] - corners[0]
        level = cls(page, 0, 0, 0, 0, round(math.degrees(math.atan2(across[1], across[0]))))
        room = ROOM * math.sqrt(math.hypot(*across) * math.hypot(*down)) * level.axes.sum(0)
        return level.spanning(*np.clip([corners[0] - room, corners[2] + room], 0, shape[::-1]))

    def bounded(self, shape: tuple[int, ...]) -> "Frame":
        """With its middle on a page of this (height, width), and neither too small to see nor larger than the page."""
        x, y = np.clip(self.centre, 0, shape[::-1]).tolist()
        width, height = np.clip([self.width, self.height], LEAST_SIDE, max(shape)).tolist()
        return Frame(self.page, x, y, width, height, (self.angle + 180) % 360 - 180)

    @property
    def axes(self) -> Floats:
        """Its own across and down, as rows."""
        cos, sin = math.cos(math.radians(self.angle)), math.sin(math.radians(self.angle))
        return np.array([[cos, sin], [-sin, cos]])

    @property
    def corners(self) -> Floats:
        """(4, 2), clockwise from its top left."""
        return np.array([[-1, -1], [1, -1], [1, 1], [-1, 1]]) * [self.width, self.height] / 2 @ self.axes + self.centre

    @property
    def box(self) -> Box:
        """The upright rectangle around it."""
        (left, top), (right, bottom) = np.rint([self.corners.min(0), self.corners.max(0)]).clip(0).astype(int).tolist()
        return Box(left, top, right - left, bottom - top)

    @property
    def centre(self) -> Floats:
        return np.array([self.x, self.y])

    def holds(self, point: Floats) -> bool:
        return bool((np.abs(self.axes @ (point - self.centre)) <= [self.width / 2, self.height / 2]).all())

    def spanning(self, corner: Floats, opposite: Floats) -> "Frame":
        (x, y), (width, height) = (corner + opposite) / 2, np.abs(self.axes @ (corner - opposite))
        return replace(self, x=x, y=y, width=width, height=height)


def cut(page: Scan, frame: Frame) -> Scan:
    """Exactly what lies in the frame, turned upright. Beyond the page's edge there is paper."""
    size = np.rint([frame.width, frame.height])
    placement = np.c_[frame.axes, np.rint(size / 2 - frame.axes @ frame.centre)]

    def turned(pixels: Pixels) -> Pixels:
        paper = np.atleast_1d(np.median(pixels[::9, ::9], (0, 1))).tolist()
        return np.asarray(cv2.warpAffine(pixels, placement, size.astype(int).tolist(), borderValue=paper), np.uint8)

    return page.mapped(turned)
