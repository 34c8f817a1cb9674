"""What the default engine's network takes. It stands apart from the matcher so that workers need no torch."""

from collections.abc import Mapping

import numpy as np

from paraph.scans.canvas import place
from paraph.scans.ink import find_ink
from paraph.scans.skew import sketches
from paraph.signatures import Floats, Scan, Signature


def scan_input(signature: Signature) -> Mapping[str, Floats]:
    assert isinstance(signature, Scan)
    ink = find_ink(signature)
    return {"canvas": next(place(ink, [0])), "sketches": sketches(ink), "degrees": np.zeros(1)}
