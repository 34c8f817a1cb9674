"""A scan as the cleaner sees it: how each pixel differs from the paper, in darkness and in hue."""

import cv2
import numpy as np
from numpy.typing import NDArray

from paraph.scans.tones import Grey, paper_and_darkest
from paraph.signatures import Pixels

PLANES = 4
LEAST_DARKNESS = 0.15  # that is stretched to full ink, so that an empty sheet's grain stays faint
HUE_GAIN = 3.0


def planes(lit: Grey, colour: Pixels | None) -> NDArray[np.float32]:
    """(height, width, `PLANES`), from evenly lit grey and the same pixels in colour, if there are any.

    The first plane is the share of the paper's light that a pixel lacks. The second is that share again, stretched
    so that a pale pen shows. The others are how much redder and bluer than the paper it is.
    """
    paper, darkest = paper_and_darkest(lit)
    dark = (1 - np.arange(256, dtype=np.float32) / max(paper, 1)).clip(-1)
    stretched = np.sqrt((dark / max(dark[darkest], LEAST_DARKNESS)).clip(0, 1.5))
    hues = [np.zeros(lit.shape, np.float32)] * 2
    if colour is not None:
        _, *chroma = cv2.split(cv2.cvtColor(colour, cv2.COLOR_RGB2YCrCb))
        hues = [(one - np.float32(np.median(one[::4, ::4]))) * np.float32(HUE_GAIN / 255) for one in chroma]
    return np.asarray(cv2.merge([cv2.LUT(lit, dark), cv2.LUT(lit, stretched), *hues]), np.float32)
