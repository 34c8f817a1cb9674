"""Wearing a scan, as another pen and a cheque reader would."""

from dataclasses import replace

import cv2
import numpy as np
from cv2.typing import MatLike

from paraph.signatures import Scan

THICKER, THINNER, ONE_BIT = 0.35, 0.25, 0.7  # shares of the scans
THICKENING = (0.003, 0.012)  # inches
DPI = (150, 240)


def wear(scan: Scan, rng: np.random.Generator) -> Scan:
    grey: MatLike = np.pad(scan.grey, 8, constant_values=int(np.median(scan.grey)))
    if (choice := rng.random()) < THICKER:
        nib = 1 + max(1, round(rng.uniform(*THICKENING) * scan.dpi))
        grey = cv2.erode(grey, cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (nib, nib)))
    elif choice < THICKER + THINNER:
        thinned = cv2.dilate(grey, np.ones((max(2, round(scan.dpi / 120)),) * 2, np.uint8))
        grey = cv2.addWeighted(grey, 0.5, thinned, 0.5, 0)
    dpi = min(scan.dpi, rng.uniform(*DPI))
    grey = cv2.resize(grey, None, fx=dpi / scan.dpi, fy=dpi / scan.dpi, interpolation=cv2.INTER_AREA)
    if rng.random() < ONE_BIT:
        grey = cv2.threshold(grey, 0, 255, cv2.THRESH_OTSU)[1]
    return replace(scan, grey=np.asarray(grey, np.uint8), dpi=dpi)
