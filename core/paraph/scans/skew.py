"""Telling whether a query lies askew of its references, from blurred sketches of it at several angles.

A writer's own slope is evidence, so signatures are not levelled: only a query that is clearly turned is turned back.
"""

import cv2
import numpy as np

from paraph.scans.canvas import placements
from paraph.scans.ink import Ink
from paraph.signatures import Floats

ANGLES = np.arange(-24, 25, 4)  # degrees
UPRIGHT = len(ANGLES) // 2
SKETCH = (48, 30)
SKETCH_AREA = 50**2  # pixels that the ink is shrunk to before it is turned
LEAST_SKEW = 6  # degrees; a hand varies by as much
LEAST_GAIN = 1.15  # the factor by which turning must lessen the mismatch
# Blurring and halving each side of a sketch, as matrices.
BLUR_ACROSS, BLUR_DOWN = (cv2.GaussianBlur(np.eye(side, dtype=np.float32), (1, 13), 1.5)[::2] for side in SKETCH)


def sketches(ink: Ink) -> Floats:
    """(angles, pixels) of trimmed ink, each centred and of unit length, so that a dot product is a correlation."""
    shrink = min(1, np.sqrt(SKETCH_AREA / ink.size))
    size = [max(2, round(side * shrink)) for side in ink.shape[::-1]]
    small = np.asarray(cv2.resize(ink, size, interpolation=cv2.INTER_AREA), np.float32)
    turned = np.stack([cv2.warpAffine(small, matrix[:2], SKETCH) for matrix in placements(small, ANGLES, SKETCH)])
    rows = np.sqrt(BLUR_DOWN @ turned @ BLUR_ACROSS.T).reshape(len(ANGLES), -1)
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
