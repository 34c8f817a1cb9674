"""Laying short passages of one trace over another's, each with a clock and an affine map of its own."""

import numpy as np

from paraph.signatures import Floats
from paraph.traces.fingerprint import LINE_UNIT

REACH = 32  # frames each way
STEPS, LONGEST_STEP = 4, 3  # of Gauss-Newton, in frames
PASSAGES = 8  # that must be the same, which is a quarter of a fingerprint's peaks
LIMIT = 0.07  # of a passage's variation in velocity. Fitted to the training corpora.
RIDGE = 1e-4


def residue(query: Floats, original: Floats, own_peaks: Floats, their_peaks: Floats) -> float:
    """Below 1 if several passages of the original's line recur in the query's. The peaks are likely pairs."""
    reach = min(REACH, (min(len(query), len(original)) - 1) // 2)
    steps = np.arange(-reach, reach + 1)
    frames = their_peaks[:, :1].clip(reach, len(original) - 1 - reach).astype(int) + steps
    passages = original[frames] / LINE_UNIT
    weights = passages[..., 2:] ** 4  # what the pen did in the air is not known
    wanted, timing = weights * passages[..., :2], np.c_[np.ones(len(steps)), steps / reach]
    velocity = query[:, :2] @ [1, 1j] / LINE_UNIT
    clock = own_peaks[:, :1] + own_peaks[:, 1:] * (frames - their_peaks[:, :1])
    for _ in range(STEPS):
        met = np.interp(clock, np.arange(len(query)), velocity).view(float).reshape(wanted.shape)
        fitted = met @ _fit(weights * met, wanted)
        left = wanted - weights * fitted
        slopes = (weights * np.gradient(fitted, axis=1))[..., None] * timing[:, None]
        change = _fit(slopes.reshape(len(left), -1, 2), left.reshape(len(left), -1, 1))
        clock = clock + (timing @ change.clip(-LONGEST_STEP, LONGEST_STEP))[..., 0]
    steady = weights * (weights * wanted).sum(1, keepdims=True) / ((weights**2).sum(1, keepdims=True) + RIDGE)
    shares = ((left**2).sum((1, 2)) + RIDGE) / (((wanted - steady) ** 2).sum((1, 2)) + RIDGE)
    return float(np.sqrt(np.sort(shares)[PASSAGES - 1])) / LIMIT


def _fit(designs: Floats, targets: Floats) -> Floats:
    """Least squares, for each of a batch."""
    return np.linalg.solve(designs.mT @ designs + RIDGE * np.eye(designs.shape[2]), designs.mT @ targets)
