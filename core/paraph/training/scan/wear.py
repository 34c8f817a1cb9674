"""Signing a scan under a seal or over a form's print, so that training meets what the cleaning leaves of them."""

import string

import cv2
import numpy as np
from numpy.random import Generator

from paraph.evaluation.stress.scan_changes import caption, on_form, one_bit, overprint, signing_line
from paraph.signatures import Scan

SEALED, RULED, CAPTIONED, ONE_BIT = 0.6, 0.5, 0.3, 0.3  # shares of the scans


def wear(scan: Scan, rng: Generator) -> Scan:
    for share, change in ((SEALED, _seal), (RULED, signing_line), (CAPTIONED, caption), (ONE_BIT, one_bit)):
        if rng.random() < share:
            scan = change(scan, rng)
    return scan


def _seal(scan: Scan, rng: Generator) -> Scan:
    """Rings around random letters. It shares nothing with the seals that evaluation presses."""
    form, bounds, mm = on_form(scan)
    corner, size = bounds[:2], bounds[2:] - bounds[:2]
    centre, radius = corner + rng.uniform(0.15, 0.85, 2) * size, rng.uniform(9, 17) * mm
    cover, weight = np.zeros_like(form.grey), max(1, round(rng.uniform(0.2, 0.55) * mm))
    for share in (1, rng.uniform(0.6, 0.92)):
        cv2.circle(cover, centre.astype(int).tolist(), round(share * radius), [255], weight, cv2.LINE_AA)
    font = int(rng.choice([cv2.FONT_HERSHEY_DUPLEX, cv2.FONT_HERSHEY_TRIPLEX]))
    scale = cv2.getFontScaleFromHeight(font, round(rng.uniform(0.18, 0.26) * radius), weight)
    for line in (-0.3, 0.1, 0.5):
        word = "".join(rng.choice(list(string.ascii_uppercase), rng.integers(4, 8)))
        start = centre + radius * np.array([-0.6, line])
        cv2.putText(cover, word, start.astype(int).tolist(), font, scale, [255], weight, cv2.LINE_AA)
    return overprint(form, cover / 255 * rng.uniform(0.4, 0.85))
