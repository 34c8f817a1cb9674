"""Rectangles on a page."""

from dataclasses import dataclass

import numpy as np

from paraph.scans.cleaning.masks import Window
from paraph.signatures import Floats


@dataclass(frozen=True)
class Box:
    """A rectangle in a scan's pixels. `confidence` runs from 0 to 1; a box that a person drew has 1."""

    x: int
    y: int
    width: int
    height: int
    confidence: float = 1.0

    @property
    def edges(self) -> Floats:
        """Left, top, right and bottom."""
        return np.array([self.x, self.y, self.x + self.width, self.y + self.height], float)

    def scaled(self, across: float, down: float) -> "Box":
        left, top, right, bottom = np.rint(self.edges * [across, down, across, down]).astype(int).tolist()
        return Box(left, top, right - left, bottom - top, self.confidence)


def area(edges: Floats) -> Floats:
    """The area of each rectangle in (..., 4)."""
    return (edges[..., 2:] - edges[..., :2]).clip(0).prod(-1)


def shared_area(one: Floats, other: Floats) -> Floats:
    return area(np.concatenate([np.maximum(one, other)[..., :2], np.minimum(one, other)[..., 2:]], -1))


def overlap(one: Floats, other: Floats) -> Floats:
    """Intersection over union."""
    shared = shared_area(one, other)
    return shared / (area(one) + area(other) - shared)


def window_of(edges: Floats, margin: float = 0) -> Window:
    """The rows and columns within these edges, and a margin beyond them."""
    left, top, right, bottom = np.rint(edges + margin * np.array([-1, -1, 1, 1])).clip(0).astype(int).tolist()
    return slice(top, bottom), slice(left, right)
