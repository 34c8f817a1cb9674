"""Laying one scan's centre line over another's, bending it smoothly, and measuring what is left.

Lengths are in the pixels of a fingerprint, in which a signature is some 250 wide.
"""

import math

import cv2
import numpy as np

from paraph.scans.fingerprint import LINE_UNIT, SPREAD
from paraph.signatures import Floats

POINTS = 200  # of the query's line
CORNER_TOLERANCE, FEWEST_CORNERS = 5, 9
KNOTS, STIFFNESS = 20, 0.01  # of the bend, which is a Gaussian as wide as `SPREAD` at each knot
TOLERANCES = (3, 2, 1.2, 0.8, 0.5, 0.4)  # a step of the fit for each; a point that misses by more hardly pulls
TURN_COST = 3  # so that a point meets a stroke that runs its way
SLACK = 2.5  # along the line, whose points lie apart
MOST_MISS, NEIGHBOURHOOD = 0.4, 14  # misses are averaged over a neighbourhood, because any two lines cross by chance
TURN_REACH, PLAIN_WEIGHT = 5, 0.1  # how closely a turn is looked for, and what a straight stroke weighs beside it
# Fitted to the dev corpora. A line's detail is the sum of its points' weights.
DETAILS, LIMITS = (150, 300), (0.145, 0.18)  # the mean miss below which a plain and a rich line are copies
ENOUGH, SHARES = 150, (0.3, 0.7)  # the detail that must fit so well, kept within these shares of the whole
CLOSER = np.array([1, 0.75])  # a smaller part will do if it fits better still, as when a mark is added to a plain line


def residue(query: Floats, original: Floats, own_corners: Floats, their_corners: Floats) -> float:
    """Below 1 if a large part of the query's line is the original's. The corners are pairs that may be the same."""
    if not len(query) or not len(original):
        return math.inf
    fit, agree = cv2.estimateAffine2D(own_corners, their_corners, ransacReprojThreshold=CORNER_TOLERANCE, maxIters=300)
    if fit is None or agree.sum() < FEWEST_CORNERS or not 0.2 < np.linalg.det(fit[:, :2]) < 4:
        return math.inf
    own = query[np.linspace(0, len(query) - 1, POINTS, dtype=int)] / np.float32(LINE_UNIT)
    normals = _directions(own[:, 2]) @ np.linalg.inv(fit[:, :2])
    points = np.c_[own[:, :2] @ fit[:, :2].T + fit[:, 2], np.arctan2(*normals.T[::-1])].astype(np.float32)
    x, y, _ = points.T
    apart = (x - x[:, None]) ** 2 + (y - y[:, None]) ** 2
    misses = _bend(points, apart, original / np.float32(LINE_UNIT))
    if misses is None:
        return math.inf

    # Any two plain curves can be bent to fit. Turns and crossings cannot, so they count for more.
    close, near = _gaussian(apart, TURN_REACH), _gaussian(apart, NEIGHBOURHOOD)
    weights = 1 + PLAIN_WEIGHT - np.hypot(*(close @ _directions(2 * points[:, 2])).T) / close.sum(1)
    local = near @ (weights * misses.clip(max=MOST_MISS)) / (near @ weights)
    detail = len(query) * weights.mean()
    share = np.clip(ENOUGH / detail, *SHARES)
    levels = np.quantile(local, share * CLOSER, weights=weights, method="inverted_cdf")
    return float((levels / CLOSER**1.5).min() / np.interp(detail, DETAILS, LIMITS))


def _bend(points: Floats, apart: Floats, original: Floats) -> Floats | None:
    """How far each point still misses the original, by iterated closest points. None as soon as it is hopeless."""
    start = points[:, :2]
    bumps = _gaussian(apart[:, _knots(apart)], SPREAD)
    basis = np.c_[bumps, (start - start.mean(0)) / SPREAD, np.ones(len(start))]
    moved, theirs = (np.c_[line[:, :2], TURN_COST * _directions(2 * line[:, 2])] for line in (points, original))
    moved, search = np.c_[moved, np.ones_like(start[:, 0])], np.r_[-2 * theirs.T, [(theirs**2).sum(1)]]

    def meet() -> tuple[Floats, Floats, Floats]:
        nearest = (moved @ search).argmin(1)
        gaps, normals = theirs[nearest] - moved[:, :4], _directions(original[nearest, 2])
        misses = np.hypot((gaps[:, :2] * normals).sum(1), (np.linalg.norm(gaps, axis=1) - SLACK).clip(0))
        return theirs[nearest, :2], normals, misses

    targets, normals, misses = meet()
    for tolerance in TOLERANCES:
        if np.count_nonzero(misses < tolerance / 2) < len(misses) / 3:
            return None
        design = (normals[:, :, None] * basis[:, None]).reshape(len(start), -1)
        weighted = design.T / (1 + (misses / tolerance) ** 2) ** 2
        stiffness = STIFFNESS * tolerance**2 * np.eye(len(weighted))
        bend = np.linalg.solve(weighted @ design + stiffness, weighted @ ((targets - start) * normals).sum(1))
        moved[:, :2] = start + basis @ bend.reshape(2, -1).T
        targets, normals, misses = meet()
    return misses


def _knots(apart: Floats) -> list[int]:
    """Each is the point farthest from those before it."""
    knots, left = [0], apart[0]
    while len(knots) < KNOTS:
        knots.append(int(left.argmax()))
        left = np.minimum(left, apart[knots[-1]])
    return knots


def _directions(angles: Floats) -> Floats:
    return np.stack([np.cos(angles), np.sin(angles)], 1)


def _gaussian(squares: Floats, sigma: float) -> Floats:
    return np.exp(np.maximum(squares / (-2 * sigma**2), -30))  # subnormal numbers are slow
