"""What the default engine's network takes. It stands apart from the matcher so that workers can make it."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from paraph.scans.canvas import place, trim
from paraph.scans.fingerprint import fingerprint
from paraph.scans.ink import find_ink
from paraph.scans.lifting import lift
from paraph.scans.resolution import ink_pixels
from paraph.scans.skew import sketches
from paraph.signatures import Scan, Signature


def scan_input(signature: Signature) -> Mapping[str, NDArray[Any]]:
    assert isinstance(signature, Scan)
    found = find_ink(signature)
    ink, facts = trim(found), {"degrees": 0, "pixels": ink_pixels(signature, found), "doubt": lift(signature).doubt}
    arrays = {name: np.array([value], float) for name, value in facts.items()}
    return {"canvas": place(ink), "sketches": sketches(ink), **arrays, **fingerprint(ink)}
