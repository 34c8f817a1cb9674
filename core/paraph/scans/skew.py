"""Telling whether a query lies askew of its references, from blurred sketches of it at several angles.

A writer's own slope is evidence, so signatures are not levelled: only a query that is clearly turned is turned back.
"""

import cv2
import numpy as np

from paraph.scans.canvas import place
from paraph.scans.ink import Ink
from paraph.signatures import Floats

ANGLES = np.arange(-24, 25, 4)  # degrees
UPRIGHT = len(ANGLES) // 2
SKETCH = (48, 30)
SKETCH_AREA = 50**2  # pixels that the ink is shrunk to before it is turned
LEAST_SKEW = 6  # degrees; a hand varies by as much
LEAST_GAIN = 1.15  # the factor by which turning must lessen the mismatch


def sketches(ink: Ink) -> Floats:
    """(angles, pixels), each centred and of unit length, so that a dot product is a correlation."""
    left, top, width, height = cv2.boundingRect((ink > 0).view(np.uint8))
    shrink = min(1, np.sqrt(SKETCH_AREA / (width * height)))
    size = max(2, round(width * shrink)), max(2, round(height * shrink))
    small = cv2.resize(ink[top : top + height, left : left + width], size, interpolation=cv2.INTER_AREA)
    canvases = place(np.asarray(small, np.float32), ANGLES, SKETCH)
    rows = np.sqrt([cv2.GaussianBlur(canvas, (0, 0), 1.5)[::2, ::2].ravel() for canvas in canvases])
    rows -= rows.mean(1, keepdims=True)
    return rows / np.linalg.norm(rows, axis=1, keepdims=True)


def skew(query: Floats, references: Floats) -> float:
    """Degrees to turn the query back by, or 0. `references` is (n, angles, pixels)."""
    mismatch = 1 - query @ references[:, UPRIGHT].mean(0)
    best = int(mismatch[1:-1].argmin()) + 1
    before, at, after = mismatch[best - 1 : best + 2]
    between = np.clip((before - after) / max(2 * (before - 2 * at + after), 1e-6), -1, 1)  # a parabola's lowest point
    angle = float(ANGLES[best] + between * (ANGLES[1] - ANGLES[0]))
    return angle if abs(angle) >= LEAST_SKEW and mismatch[UPRIGHT] > LEAST_GAIN * at else 0
