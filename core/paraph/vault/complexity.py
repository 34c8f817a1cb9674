"""Whether a mark has enough in it to protect. A cross, a tick or a ring can be drawn by anyone."""

import cv2
import numpy as np

from paraph.scans.ink import find_ink
from paraph.signatures import Floats, Scan, Signature

LEAST_COMPLEXITY = 1.0
WOBBLE = 0.02  # of the mark's size; a smaller bend is no part of its design
SIMPLE_LENGTH, SIMPLE_CORNERS = 2.6, 10


def complexity(signature: Signature) -> float:
    """Below 1, a mark is both short for its size and has few bends."""
    lines = _lines(signature)
    size = float(np.hypot(*np.ptp(np.concatenate(lines), axis=0)))
    sides = 2 if isinstance(signature, Scan) else 1  # an outline runs along both sides of a stroke
    simplified = [cv2.approxPolyDP(line.astype(np.float32), WOBBLE * size, sides == 2) for line in lines]
    length = sum(cv2.arcLength(line, sides == 2) for line in simplified) / size
    corners = sum(len(line) for line in simplified if len(line) > 1)
    return max(length / SIMPLE_LENGTH, corners / SIMPLE_CORNERS) / sides


def _lines(signature: Signature) -> list[Floats]:
    if isinstance(signature, Scan):
        outlines, _ = cv2.findContours((find_ink(signature) > 0).view(np.uint8), cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE)
        return [outline[:, 0].astype(float) for outline in outlines]
    return [signature.xy[stroke] - signature.xy[0] for stroke in signature.strokes]
