"""What is kept of a scan to know its copies by. Vaults store this, so the recipe must not change."""

from typing import Any
from weakref import WeakKeyDictionary

import cv2
import numpy as np
from numpy.typing import NDArray

from paraph.scans.canvas import trim
from paraph.scans.centre_line import centre_line
from paraph.scans.ink import Ink, find_ink
from paraph.signatures import Floats, Scan

SPREAD = 36  # pixels that the ink's standard deviation is scaled to, as the geometric mean of both axes
REACH = 5  # standard deviations each way; ink beyond is left out
PADDING = 4
MOST_POINTS = 1024
LINE_UNIT = 32  # the line is kept in whole numbers, this many to a pixel or a radian
CORNERS = 40  # at each zoom
# Across and down. A cut or an added mark changes the spread, and so the scale; a copy may also be stretched.
ZOOMS = ((1, 1), (0.84, 0.84), (0.68, 0.68), (1.19, 1.19), (1.1, 0.87), (0.87, 1.1))
PATCH_RADIUS = 12  # pixels at half the scale

_steps = np.arange(64)
PATCH = PATCH_RADIUS * np.sqrt((_steps + 0.5) / 64) * np.exp(1j * np.pi * (3 - 5**0.5) * _steps)  # a sunflower
_scrambled = np.cos((64 * _steps + _steps[:, None]) ** 2.0)
PROJECTIONS = (_scrambled - _scrambled.mean(0)).astype(np.float32)


_fingerprints: WeakKeyDictionary[Scan, dict[str, NDArray[Any]]] = WeakKeyDictionary()  # the engine and the vault ask


def fingerprint_of(scan: Scan) -> dict[str, NDArray[Any]]:
    if scan not in _fingerprints:
        _fingerprints[scan] = fingerprint(trim(find_ink(scan)))
    return _fingerprints[scan]


def fingerprint(ink: Ink) -> dict[str, NDArray[Any]]:
    """The centre `line`, and for each corner at each zoom its `places` and eight bytes of `codes`."""
    picture = _picture(ink)
    line, half = centre_line(picture), np.asarray(cv2.pyrDown(picture), np.float32)
    places, codes = zip(*(_corners(half, zoom) for zoom in ZOOMS), strict=True)
    kept = np.linspace(0, len(line) - 1, min(len(line), MOST_POINTS), dtype=int)
    return {
        "line": np.rint(LINE_UNIT * line[kept]).astype(np.int16),
        "places": 2 * np.concatenate(places),
        "codes": np.concatenate(codes),
    }


def line_on(ink: Ink, line: NDArray[np.int16]) -> Floats:
    """The `line` of this ink's fingerprint, in the ink's own pixels and in radians."""
    (rows, columns), scale = _window(ink)
    points = line / LINE_UNIT
    points[:, :2] = (points[:, :2] - PADDING + 0.5) / scale - 0.5 + (columns.start, rows.start)
    return points.astype(np.float32)


def _window(ink: Ink) -> tuple[tuple[slice, slice], float]:
    """The part of the ink that is kept, and its scale."""
    moments = cv2.moments(ink)
    centre = np.array([moments["m01"], moments["m10"]]) / moments["m00"]
    covariance = np.array([[moments["mu02"], moments["mu11"]], [moments["mu11"], moments["mu20"]]]) / moments["m00"]
    (top, left), (bottom, right) = (centre + [[-REACH], [REACH]] * np.sqrt(covariance.diagonal())).clip(0).astype(int)
    return (slice(top, bottom + 1), slice(left, right + 1)), SPREAD / np.linalg.det(covariance) ** 0.25


def _picture(ink: Ink) -> Floats:
    window, scale = _window(ink)
    how = cv2.INTER_AREA if scale < 1 else cv2.INTER_LINEAR
    return np.pad(cv2.resize(ink[window], None, fx=scale, fy=scale, interpolation=how), PADDING)


def _corners(picture: Floats, zoom: tuple[float, float]) -> tuple[Floats, NDArray[np.uint8]]:
    """Strongest first. A code's bits are the signs of fixed projections of the patch around the corner."""
    smooth = cv2.GaussianBlur(cv2.resize(picture, None, fx=zoom[0], fy=zoom[1]), (7, 7), 1.2)
    found = cv2.goodFeaturesToTrack(smooth, CORNERS, qualityLevel=0.01, minDistance=4)
    corners = np.resize(np.zeros(2) if found is None else found, (CORNERS, 2)).astype(np.float32)
    x, y = (corners[:, [axis]] + offsets.astype(np.float32) for axis, offsets in enumerate((PATCH.real, PATCH.imag)))
    patches = np.asarray(cv2.remap(smooth, x, y, cv2.INTER_LINEAR), np.float32)
    return (corners + 0.5) / np.array(zoom, np.float32) - 0.5, np.packbits(patches @ PROJECTIONS > 0, axis=1)
