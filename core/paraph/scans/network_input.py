"""What the default engine's network takes. It stands apart from the matcher so that workers can make it."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from paraph.scans.canvas import moments_of, place, trim
from paraph.scans.cleaning.lifting import lift
from paraph.scans.fingerprint import fingerprint_of, line_on
from paraph.scans.ink import find_ink
from paraph.scans.resolution import ink_pixels
from paraph.scans.skew import sketches
from paraph.scans.traits import FEWEST_POINTS, traits
from paraph.signatures import Scan, Signature


def scan_input(signature: Signature) -> Mapping[str, NDArray[Any]]:
    assert isinstance(signature, Scan)
    found = find_ink(signature)
    ink, facts = trim(found), {"degrees": 0, "pixels": ink_pixels(signature, found), "doubt": lift(signature).doubt}
    arrays = {name: np.array([value], float) for name, value in facts.items()}
    prints, moments = fingerprint_of(signature), moments_of(found)
    line = line_on(ink, prints["line"])
    line[:, :2] += moments[0] - moments_of(ink)[0]
    geometry = {"centre_line": line, "moments": moments}  # for the evidence, in the pixels of `find_ink`
    if len(line) >= FEWEST_POINTS:
        geometry["traits"] = np.array(traits(line))
    return {"canvas": place(ink), "sketches": sketches(ink), **arrays, **prints, **geometry}
