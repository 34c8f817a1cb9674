"""Error rates, as plain functions of genuine and forged scores. Rates are shares, from 0 to 1.

They are plain NumPy, because a confidence interval calls them thousands of times.
"""

import numpy as np
from numpy.typing import ArrayLike

from paraph.signatures import Floats


def error_curve(genuine: ArrayLike, forged: ArrayLike) -> tuple[Floats, Floats, Floats]:
    """Falling thresholds, and at each the forgeries accepted and the genuine signatures rejected."""
    genuine, forged = np.sort(genuine), np.sort(forged)
    thresholds = np.append(np.inf, np.union1d(genuine, forged)[::-1])
    return (
        thresholds,
        1 - forged.searchsorted(thresholds) / len(forged),
        genuine.searchsorted(thresholds) / len(genuine),
    )


def equal_error_rate(genuine: ArrayLike, forged: ArrayLike) -> float:
    """The mean of both error rates, at the threshold where they are closest."""
    _, accepted, rejected = error_curve(genuine, forged)
    closest = np.abs(accepted - rejected).argmin()
    return float(accepted[closest] + rejected[closest]) / 2


def area_under_curve(genuine: ArrayLike, forged: ArrayLike) -> float:
    """The chance that a genuine signature outscores a forgery."""
    _, accepted, rejected = error_curve(genuine, forged)
    return float(np.trapezoid(1 - rejected, accepted))


def cllr(genuine_ratios: ArrayLike, forged_ratios: ArrayLike) -> float:
    """The cost of likelihood ratios in bits (Brümmer and du Preez 2006): 0 is perfect, 1 says nothing."""
    misses = np.log2(1 + 1 / np.asarray(genuine_ratios)).mean()
    false_alarms = np.log2(1 + np.asarray(forged_ratios)).mean()
    return float(misses + false_alarms) / 2
