"""Evening out the light on the paper."""

import math

import cv2
import numpy as np

from paraph.scans.cleaning.masks import square
from paraph.scans.tones import Grey

WIDEST_STROKE = 0.08  # of the image's mean side; whatever is dark and wider is shadow
LEAST_WINDOW = 17  # pixels
EVEN_LIGHT = 0.93  # the dimmest paper over the brightest
DEEPEST_SHADOW = 0.25  # likewise; anything darker is a blot


def remove_shadows(grey: Grey) -> Grey:
    """Divide by the bare paper. A morphological closing finds it, and follows a shadow's edge however sharp."""
    window = max(LEAST_WINDOW, round(WIDEST_STROKE * math.sqrt(grey.size)))
    step = window // 8
    glance = cv2.dilate(grey[::step, ::step], square(window // step)).ravel()
    dimmest, brightest = np.sort(glance, kind="stable")[[glance.size // 300, -1 - glance.size // 20]].tolist()
    if dimmest >= EVEN_LIGHT * brightest:
        return grey
    paper = np.maximum(_bare_paper(grey, window), round(DEEPEST_SHADOW * brightest))
    return np.asarray(cv2.divide(grey, paper, scale=brightest), np.uint8)


def _bare_paper(grey: Grey, window: int) -> Grey:
    """The image is continued past its edges, where a corner of shadow would otherwise pass for a stroke."""
    margin = window // 2
    continued = cv2.copyMakeBorder(grey, margin, margin, margin, margin, cv2.BORDER_REPLICATE)
    closed = cv2.morphologyEx(continued, cv2.MORPH_CLOSE, square(2 * margin + 1))
    return np.asarray(closed[margin:-margin, margin:-margin], np.uint8)
