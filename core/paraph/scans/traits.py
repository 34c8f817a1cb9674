"""What a person can see of a scan's layout. It is measured on the centre line, and so is the same for any pen.

Sizes are left out: a file's dpi is too often missing or wrong.
"""

from typing import NamedTuple

import numpy as np

from paraph.scans.warping import mapped
from paraph.signatures import Floats

STRAY = 0.01  # of the line, at each side, that does not count for its extent
FEWEST_POINTS = 20
ENDS = 0.1  # of the line, at each end, in which a gap does not count


class Traits(NamedTuple):
    """`proportion` is width over height, and `gap` the widest one, as a share of the width.

    In degrees, `climb` is the signature's rise to the right, and `lean` that of its upright strokes to the right.
    """

    proportion: float
    gap: float
    climb: float
    lean: float


def traits(line: Floats, degrees: float = 0) -> Traits:
    """Of a centre line (points, 3). All but its climb are measured after turning it anticlockwise by `degrees`."""
    cos, sin = np.cos(np.radians(degrees)), np.sin(np.radians(degrees))
    x, y, normals = mapped(line, np.array([[cos, sin, 0], [-sin, cos, 0]])).T.astype(float)
    slope = np.mean((x - x.mean()) * y) / max(x.var(), 1)
    width, height = np.ptp(np.quantile([x, y - slope * x], [STRAY, 1 - STRAY], axis=1), axis=0).clip(1)
    ends = int(ENDS * len(x))
    gap = np.diff(np.sort(x)[ends : len(x) - ends]).max(initial=0)
    lean = np.angle(np.sum(np.cos(normals) ** 2 * np.exp(2j * normals)), deg=True) / 2
    return Traits(
        float(width / height), float(gap / width), -float(np.degrees(np.arctan(slope))) - degrees, float(lean)
    )
