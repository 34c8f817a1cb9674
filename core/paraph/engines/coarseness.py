"""Which descriptions are of scans with too few pixels to judge by. The floor is the same for every engine."""

from dataclasses import replace

import torch

from paraph.engines.description import Description
from paraph.scans.ink import find_ink
from paraph.scans.resolution import LEAST_PIXELS, ink_pixels
from paraph.signatures import Scan


def with_pixels(description: Description) -> Description:
    """With a scan's `pixels` in its encoding, where they outlast the scan. The default matcher has put them there."""
    scan = description.signature
    if "pixels" in description.encoding or not isinstance(scan, Scan):
        return description
    pixels = torch.tensor([ink_pixels(scan, find_ink(scan))])
    return replace(description, encoding={**description.encoding, "pixels": pixels})


def is_coarse(description: Description) -> bool:
    pixels = with_pixels(description).encoding.get("pixels")
    return pixels is not None and not description.drawn and float(pixels) < LEAST_PIXELS
