"""Telling a copy from a fresh signing, with no model: nobody signs identically twice.

A sketch is a few hundred bytes that pick out suspects among thousands of signatures. `is_duplicate` then lays one
whole signature over the other, however much it was stretched or hurried, and measures what is left. A copy that was
cut, added to or warped is known by its fingerprint instead.
"""

from functools import cached_property
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from paraph.scans import fingerprint as of_scans
from paraph.scans.ink import Ink, find_ink
from paraph.signatures import Floats, Kind, Scan, Signature, Trace
from paraph.traces import fingerprint as of_traces
from paraph.verdicts.fingerprints import Fingerprint

SKETCH_SIZE = 192  # sketches are stored: their size and recipe must not change
SKETCH_GRID = (16, 12)
LEAST_SKETCH_SIMILARITY = 0.9
CLOSE_SKETCH_SIMILARITY = 0.98  # few fresh signings are so alike, and a copy that is less so is left to its fingerprint

PICTURE = (192, 144)
DEVIATIONS = 5  # of the ink, across the picture each way
PATH_POINTS = 384
# Over the training corpora, nearly all copies leave under 0.03, and no fresh signing left under 0.08.
MOST_RESIDUE = 0.05


class Shape:
    """A signature with its place, size, ink and clock taken away."""

    def __init__(self, signature: Signature) -> None:
        self.kind = signature.kind
        if isinstance(signature, Scan):
            parts, self._form = of_scans.fingerprint_of(signature), _picture(find_ink(signature))
        else:
            parts, self._form = of_traces.fingerprint_of(signature), _path(signature)
        self.fingerprint = Fingerprint(self.kind, **parts)

    @cached_property
    def sketch(self) -> NDArray[np.int8]:
        if self.kind is Kind.SCAN:
            blurred = cv2.GaussianBlur(self._form, (0, 0), 4)
            values = cv2.resize(blurred, SKETCH_GRID, interpolation=cv2.INTER_AREA).ravel()
        else:
            values = self._form.reshape(SKETCH_SIZE // 2, -1, 2).mean(1).ravel()
        values = values - values.mean()
        return np.round(127 * values / np.abs(values).max()).astype(np.int8)

    def suspects(self, sketches: NDArray[np.int8], least: Floats | float = LEAST_SKETCH_SIMILARITY) -> NDArray[np.intp]:
        """The rows of `sketches` that are alike enough to be copies, likeliest first."""
        others, own = sketches.astype(np.float32), self.sketch.astype(np.float32)
        products = others @ own
        if self.kind is Kind.TRACE:  # some formats turn y over, and the engine turns it back
            products = np.maximum(products, others @ (own * np.tile(np.array([1, -1], np.float32), SKETCH_SIZE // 2)))
        similarity = products / np.sqrt(np.einsum("ij,ij->i", others, others) * (own @ own))
        close = np.flatnonzero(similarity > least)
        return close[np.argsort(-similarity[close], kind="stable")]

    def residue(self, other: "Shape") -> float:
        """What still differs once the two are laid over each other, from 0 to about 1."""
        return (_scan_residue if self.kind is Kind.SCAN else _trace_residue)(self._form, other._form)

    def is_duplicate(self, other: "Shape") -> bool:
        """Whether the whole of it is a copy. This errs less often than `is_copy`, as refusing a specimen must."""
        return bool(self.suspects(other.sketch[None]).size) and self.residue(other) < MOST_RESIDUE

    def is_copy(self, other: "Shape") -> bool:
        """Of the whole, or of a large part."""
        return self.fingerprint.repeats_any([other.fingerprint]) or self.is_duplicate(other)


def _whitening(covariance: Floats) -> Floats:
    """The map to unit spread on both axes. It also levels the signature, which undoes most of a slight turn."""
    return np.linalg.inv(np.linalg.cholesky(covariance + 1e-9 * np.trace(covariance) * np.eye(2)))


def _picture(ink: Ink) -> Floats:
    moments = cv2.moments(ink)
    centre = np.array([moments["m10"], moments["m01"]]) / moments["m00"]
    covariance = np.array([[moments["mu20"], moments["mu11"]], [moments["mu11"], moments["mu02"]]]) / moments["m00"]
    linear = np.diag(PICTURE) / DEVIATIONS @ _whitening(covariance)
    smooth = cv2.GaussianBlur(ink, (0, 0), sigmaX=0.6 / linear[0, 0], sigmaY=0.6 / linear[1, 1])
    placement = np.c_[linear, np.array(PICTURE) / 2 - linear @ centre]
    return np.asarray(cv2.warpAffine(smooth, placement, PICTURE), np.float32)


def _scan_residue(first: Floats, second: Floats) -> float:
    warp: Any = np.eye(2, 3, dtype=np.float32)
    try:
        for blur in (3, 0.5):
            fixed, moving = (cv2.GaussianBlur(picture, (0, 0), blur) for picture in (first, second))
            stop = (cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 8, 1e-3)
            correlation, warp = cv2.findTransformECC(fixed, moving, warp, cv2.MOTION_AFFINE, stop)
    except cv2.error:  # how OpenCV says that the two have nothing in common
        return 1.0
    return 1 - correlation


def _path(trace: Trace) -> Floats:
    """(PATH_POINTS, 2): where the pen was at even steps of time, in standard deviations."""
    down = trace.pressure > 0
    time = np.maximum.accumulate(trace.time[down])
    ticks = np.linspace(time[0], time[-1], PATH_POINTS)
    path = np.column_stack([np.interp(ticks, time, axis) for axis in trace.xy[down].T])
    return (path - path.mean(0)) @ _whitening(np.cov(path.T)).T


def _trace_residue(first: Floats, second: Floats) -> float:
    """Gauss-Newton for the clock's offset and rate, with an affine map of the plane fitted at each step."""
    steps = np.arange(PATH_POINTS, dtype=float)
    clock, timing = steps, np.c_[np.ones(PATH_POINTS), steps]
    for _ in range(8):
        moved = np.c_[np.ones(PATH_POINTS), *(np.interp(clock, steps, axis) for axis in second.T)]
        fitted = moved @ np.linalg.lstsq(moved, first)[0]
        slopes = np.gradient(fitted, axis=0)[:, :, None] * timing[:, None]
        clock = clock + timing @ np.linalg.lstsq(slopes.reshape(-1, 2), (first - fitted).ravel())[0]
    return float(np.median(np.hypot(*(first - fitted).T)))
