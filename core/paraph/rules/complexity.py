"""Whether a mark has enough in it to protect. A cross, a tick or a ring can be drawn by anyone."""

import cv2
import numpy as np

from paraph.scans.ink import find_ink
from paraph.signatures import Floats, Scan, Signature

LEAST_COMPLEXITY = 3.2
WOBBLE = 0.02  # of the mark's size; a smaller bend is no part of its design


def complexity(signature: Signature) -> float:
    """How often the line turns about, in half turns: 1 for a dash, and from 2 to 3 for a ring, a box or a cross."""
    outlines = _outlines(signature)
    size = float(np.hypot(*np.ptp(np.concatenate(outlines), axis=0)))
    turning = 0.0
    for outline in outlines:
        corners = cv2.approxPolyDP(outline.astype(np.float32), WOBBLE * size, closed=True)[:, 0] @ [1, 1j]
        sides = corners - np.roll(corners, 1)
        turning += np.abs(np.angle(sides * np.roll(sides, 1).conj())).sum()
    return float(turning / (2 * np.pi))


def _outlines(signature: Signature) -> list[Floats]:
    """Closed lines that run along both sides of the ink, each (points, 2)."""
    if isinstance(signature, Scan):
        outlines, _ = cv2.findContours((find_ink(signature) > 0).view(np.uint8), cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE)
        return [outline[:, 0].astype(float) for outline in outlines]
    strokes = [signature.xy[stroke] - signature.xy[0] for stroke in signature.strokes]
    return [np.concatenate([stroke, stroke[::-1]]) for stroke in strokes]
