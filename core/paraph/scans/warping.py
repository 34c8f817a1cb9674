"""Bending one signature's strokes smoothly onto another's, along the points that look alike.

Lengths are in pixels of the canvas. A line is (points, 3): x, y and the angle of the stroke's normal.
"""

from dataclasses import dataclass

import numpy as np

from paraph.scans.canvas import HEIGHT, WIDTH
from paraph.signatures import Floats

KNOT_GAP = 48  # the bend is a sum of Gaussians on a grid, each as wide as this
KNOTS = np.mgrid[0 : WIDTH + 1 : KNOT_GAP, 0 : HEIGHT + 1 : KNOT_GAP].reshape(2, -1).T.astype(np.float32)
REACHES = (40, 24, 14, 9, 6, 5)  # a step of the fit for each: how far away a point looks for its partner
STIFFNESS = 0.02
TURN_COST = 1.5  # so that a point meets a stroke that runs its way
NO_PARTNER = np.exp(-5)  # a point whose partners all cost more than this hardly pulls


@dataclass(frozen=True, eq=False)
class Warp:
    """A smooth map from one canvas to another. Far from the ink it is a plain stretch and shift."""

    coefficients: Floats

    def __call__(self, places: Floats) -> Floats:
        """(n, 2) to (n, 2)"""
        return places + _basis(places) @ self.coefficients


def fit_warp(ours: Floats, theirs: Floats, unlikeness: Floats) -> Warp:
    """From our line to theirs. `unlikeness` is a cost for each pair of points: 1 makes a pair e times less likely.

    Both sides look for partners, so that neither can shrink onto a part of the other.
    """
    start, targets = ours[:, :2], theirs[:, :2]
    basis, moved = _basis(start), start
    costs = TURN_COST * turns(ours, theirs) ** 2 + unlikeness
    costs -= np.median(costs.min(1))
    for reach in REACHES:
        affinity = np.exp(-(costs + squared_distances(moved, targets) / (2 * reach**2)).clip(-30, 30))
        pulls = sum(affinity / (affinity.sum(axis, keepdims=True) + np.float32(NO_PARTNER)) for axis in (0, 1))
        pull = np.sum(pulls, 1, keepdims=True)
        stiffness = STIFFNESS * len(start) * np.eye(basis.shape[1])
        bend = np.linalg.solve(basis.T @ (pull * basis) + stiffness, basis.T @ (pulls @ targets - pull * start))
        warp = Warp(bend.astype(np.float32))
        moved = start + basis @ warp.coefficients
    return warp


def mapped(line: Floats, matrix: Floats) -> Floats:
    """The line under an affine map."""
    normals = np.c_[np.cos(line[:, 2]), np.sin(line[:, 2])] @ np.linalg.inv(matrix[:2, :2])
    return np.c_[line[:, :2] @ matrix[:2, :2].T + matrix[:2, 2], np.arctan2(*normals.T[::-1])].astype(np.float32)


def turns(ours: Floats, theirs: Floats) -> Floats:
    """For each pair of points, the sine of the angle between their strokes, without its sign."""
    (our_cos, their_cos), (our_sin, their_sin) = ([f(ours[:, 2]), f(theirs[:, 2])] for f in (np.cos, np.sin))
    return np.abs(np.outer(our_sin, their_cos) - np.outer(our_cos, their_sin))


def squared_distances(ours: Floats, theirs: Floats) -> Floats:
    return (ours[:, :1] - theirs[:, 0]) ** 2 + (ours[:, 1:2] - theirs[:, 1]) ** 2


def _basis(places: Floats) -> Floats:
    bumps = np.exp((squared_distances(places, KNOTS) / (-2 * KNOT_GAP**2)).clip(-30))
    plain = np.c_[(places - (WIDTH / 2, HEIGHT / 2)) / (2 * KNOT_GAP), np.ones(len(places))]
    return np.c_[bumps, plain].astype(np.float32)
