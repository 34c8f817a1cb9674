"""What is kept of a trace to know its copies by. Vaults store this, so the recipe must not change."""

from typing import Any
from weakref import WeakKeyDictionary

import cv2
import numpy as np
from numpy.typing import NDArray

from paraph.signatures import Floats, Trace
from paraph.traces.frames import RATE, to_path

STEPS = (0.001, 0.5)  # the least and most seconds between frames, whatever a clock or a long lift says
BLUR = 1.5  # frames
LINE_UNIT = 1024  # the line is kept in whole numbers, this many to the root mean square speed
PEAKS = 32
PACES = 1.05 ** np.array([0, 1, -1, 2, -2, 3, -3, 4, -4, 5, -5])  # a copy may have been made slower or faster
PATCH = np.linspace(-33, 33, 66)  # frames from a peak
FLAT = 1e-9  # a smaller bend of the speed is rounding


_fingerprints: WeakKeyDictionary[Trace, dict[str, NDArray[Any]]] = WeakKeyDictionary()  # the engine and the vault ask


def fingerprint_of(trace: Trace, path: Floats | None = None) -> dict[str, NDArray[Any]]:
    """Give its `path`, if that is at hand."""
    if trace not in _fingerprints:
        _fingerprints[trace] = fingerprint(to_path(trace) if path is None else path)
    return _fingerprints[trace]


def fingerprint(path: Floats) -> dict[str, NDArray[Any]]:
    """Of a path (see `resample`). Its `line` has the velocity at each frame, and how much the pen is down.

    For each peak of speed at each pace, `places` has the frame and the pace. The 64 bits of its `codes` say which
    way the speed bends around it, which no turn or size changes.
    """
    time = RATE * np.append(0, np.diff(path[:, 3]).clip(*STEPS).cumsum())
    ticks = np.arange(time[-1] + 1)
    x, y, down = (np.interp(ticks, time, column) for column in (*path.T[:2], path[:, 2] > 0))
    line = _blur(np.column_stack([np.gradient(x), np.gradient(y), down]))
    speed = np.hypot(*line.T[:2]) * line[:, 2] ** 2
    usual = np.sqrt(np.mean(speed**2)) or 1
    line[:, :2] /= usual
    speed = _blur(speed[:, None])[:, 0] / usual

    (peaks,) = np.nonzero(np.append(True, speed[1:] > speed[:-1]) & np.append(speed[:-1] >= speed[1:], True))
    peaks = np.resize(peaks[np.argsort(-speed[peaks], kind="stable")], PEAKS)
    places = np.column_stack([np.tile(peaks, len(PACES)), PACES.repeat(PEAKS)])
    patches = np.interp(places[:, :1] + places[:, 1:] * PATCH, ticks, speed)
    return {
        "line": np.rint(LINE_UNIT * line.clip(-30, 30)).astype(np.int16),
        "places": places.astype(np.float32),
        "codes": np.packbits(np.diff(patches, 2) > FLAT, axis=1),
    }


def _blur(columns: Floats) -> Floats:
    return np.asarray(cv2.GaussianBlur(columns, (1, 9), BLUR, borderType=cv2.BORDER_REPLICATE), float)
