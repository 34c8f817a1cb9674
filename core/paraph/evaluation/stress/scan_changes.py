"""What other pens, scanners and printed forms do to a scan.

Printing is measured in millimetres through the scan's dpi, as a form is printed without regard to the hand that will
sign it.
"""

from dataclasses import replace

import cv2
import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from paraph.signatures import Floats, Scan
from paraph.traces.drawing import MM_PER_INCH

CAPTIONS = ("Signature", "Authorised Signatory", "Please sign above", "Signature of account holder", "A. N. OTHER")
FORM_MARGIN_MM = 8.0
CHEQUE_DPI = 200
SUBPIXEL_BITS = 4


def one_bit(scan: Scan, rng: Generator) -> Scan:
    grey = resize(scan, rng, CHEQUE_DPI / scan.dpi).grey
    threshold = cv2.threshold(grey, 0, 255, cv2.THRESH_OTSU)[0] + rng.uniform(-8, 8)
    return replace(with_grey(scan, 255.0 * (grey > np.clip(threshold, 1, 254))), dpi=CHEQUE_DPI)


def thicker_pen(scan: Scan, rng: Generator) -> Scan:
    size = 1 + max(1, round(rng.uniform(0.12, 0.28) * scan.dpi / MM_PER_INCH))
    return with_grey(scan, cv2.erode(scan.grey, cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (size, size))))


def resize(scan: Scan, _: Generator, factor: float) -> Scan:
    """The dpi is left as it was, and so is wrong."""
    interpolation = cv2.INTER_AREA if factor < 1 else cv2.INTER_CUBIC
    return with_grey(scan, cv2.resize(scan.grey, None, fx=factor, fy=factor, interpolation=interpolation))


def turn_scan(scan: Scan, _: Generator, degrees: float) -> Scan:
    size = np.array(scan.grey.shape[::-1])
    turning = turn(degrees)
    whole = np.ceil(np.abs(turning) @ size).astype(int)
    placement = np.c_[turning, (whole - turning @ size) / 2]
    return with_grey(scan, cv2.warpAffine(scan.grey, placement, whole.tolist(), borderValue=[_paper(scan)]))


def signing_line(scan: Scan, rng: Generator) -> Scan:
    """Solid, dashed or dotted; from edge to edge or not; through the lower half of the signature or under it."""
    form, (left, top, right, bottom), mm = on_form(scan)
    overhangs = rng.uniform(3, 1.5 * FORM_MARGIN_MM, 2) * mm
    ends = np.array([left - overhangs[0], right + overhangs[1]])
    dash, gap = [(np.ptp(ends), 1), (rng.uniform(1, 3) * mm, mm), (0.1 * mm, 0.8 * mm)][rng.choice([0, 0, 0, 1, 2])]
    starts = np.arange(ends[0], ends[1], dash + gap)
    x = np.c_[starts, np.minimum(starts + dash, ends[1])]
    y = np.full_like(x, top + rng.uniform(0.55, 1.05) * (bottom - top))
    return _rule(form, np.stack([x, y], 2), rng)


def box(scan: Scan, rng: Generator) -> Scan:
    """The signature may run over any side."""
    form, bounds, mm = on_form(scan)
    left, top, right, bottom = bounds + rng.uniform(-1.5, FORM_MARGIN_MM - 2, 4) * mm * [-1, -1, 1, 1]
    return _rule(form, np.array([[[left, top], [right, top], [right, bottom], [left, bottom], [left, top]]]), rng)


def caption(scan: Scan, rng: Generator) -> Scan:
    """Mostly under the signature, where its descenders may reach the words; sometimes over it."""
    form, (left, top, right, bottom), mm = on_form(scan)
    words, font, weight = str(rng.choice(CAPTIONS)), int(rng.choice([0, 2, 3])), max(1, round(0.15 * mm))
    scale = cv2.getFontScaleFromHeight(font, round(rng.uniform(2, 3.5) * mm), weight)
    (width, height), _ = cv2.getTextSize(words, font, scale, weight)
    gap = rng.uniform(-1, 3) * mm
    x = max(mm, left + rng.random() * (right - left - width))
    y = bottom + gap + height if rng.random() < 0.75 else top - gap
    cover = np.zeros_like(form.grey)
    cv2.putText(cover, words, (round(x), round(y)), font, scale, [255], weight, cv2.LINE_AA)
    return overprint(form, cover / 255 * rng.uniform(0.6, 0.95))


def shadow(scan: Scan, rng: Generator) -> Scan:
    """Of a hand or a phone: its edge crosses the image, and is anything from sharp to very soft."""
    across = _distances(scan, rng.uniform(0, 360)) + rng.uniform(-0.25, 0.25) * min(scan.grey.shape)
    softness = np.exp(rng.uniform(np.log(0.003), np.log(0.3))) * max(scan.grey.shape)
    return overprint(scan, rng.uniform(0.3, 0.6) * (1 + np.tanh(across / softness)) / 2)


def patterned_paper(scan: Scan, rng: Generator) -> Scan:
    """A tint under guilloche waves, hatching or a screen of dots, with the scanner's noise on top."""
    mm = scan.dpi / MM_PER_INCH
    angle, pitch = rng.uniform(0, 180), rng.uniform(0.7, 2) * mm
    along, across = _distances(scan, angle), _distances(scan, angle + 90)
    wave = rng.uniform(0.5, 1.5) * mm * np.sin(along / (rng.uniform(1, 3) * mm))

    def lines(distances: Floats, width: float = 0.12 * mm) -> Floats:
        return np.clip((width + 1) / 2 - np.abs(distances % pitch - pitch / 2), 0, 1)

    guilloche = np.maximum(lines(across + wave), lines(across - wave))
    dots = lines(along, 0.3 * mm) * lines(across, 0.3 * mm)
    pattern = [guilloche, lines(across), dots][rng.integers(3)]
    noise = rng.normal(0, rng.uniform(0, 0.015), pattern.shape)
    return overprint(scan, rng.uniform(0.03, 0.15) + rng.uniform(0.08, 0.22) * pattern + noise)


def on_form(scan: Scan) -> tuple[Scan, Floats, float]:
    """The scan with room around it; its ink's left, top, right and bottom; and the pixels in a millimetre."""
    mm = scan.dpi / MM_PER_INCH
    margin = round(FORM_MARGIN_MM * mm)
    inked = np.argwhere(cv2.threshold(scan.grey, 0, 1, cv2.THRESH_OTSU | cv2.THRESH_BINARY_INV)[1])[:, ::-1]
    bounds = np.quantile(inked, [0.002, 0.998], axis=0).ravel() + margin
    return with_grey(scan, np.pad(scan.grey, margin, constant_values=_paper(scan))), bounds, mm


def _rule(form: Scan, paths: Floats, rng: Generator) -> Scan:
    """Print (paths, points, 2) slightly askew, thin or thick, grey or black."""
    centre = paths.mean((0, 1))
    points = ((paths - centre) @ turn(rng.normal(0, 0.6)).T + centre) * 2**SUBPIXEL_BITS
    thickness = max(1, round(rng.uniform(0.08, 0.35) * form.dpi / MM_PER_INCH))
    cover = np.zeros_like(form.grey)
    cv2.polylines(cover, list(points.astype(np.int32)), False, [255], thickness, cv2.LINE_AA, SUBPIXEL_BITS)
    return overprint(form, cover / 255 * rng.uniform(0.45, 0.95))


def _distances(scan: Scan, degrees: float) -> Floats:
    """How far each pixel lies from the image's centre in one direction."""
    x, y = (np.arange(size, dtype=np.float32) - size / 2 for size in scan.grey.shape[::-1])
    dx, dy = turn(degrees)[0].tolist()
    return dx * x + dy * y[:, None]


def overprint(scan: Scan, darkness: Floats) -> Scan:
    return with_grey(scan, scan.grey * (1 - darkness))


def _paper(scan: Scan) -> int:
    return int(np.median(scan.grey))


def with_grey(scan: Scan, grey: NDArray[np.number]) -> Scan:
    return replace(scan, grey=np.rint(grey).clip(0, 255).astype(np.uint8), colour=None)


def turn(degrees: float) -> Floats:
    """Anticlockwise to the eye, with y pointing down."""
    cos, sin = np.cos(np.radians(degrees)), np.sin(np.radians(degrees))
    return np.array([[cos, sin], [-sin, cos]])
