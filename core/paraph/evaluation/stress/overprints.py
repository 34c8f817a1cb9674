"""Seals, barcodes and cheque paper under a signature. They share no code and no typeface with the cleaner's training.

Seals and barcodes are in grey, which is the harder case.
"""

import zlib
from collections.abc import Sequence
from dataclasses import dataclass, replace

import cv2
import numpy as np
from numpy.random import Generator
from PIL import Image, ImageDraw, ImageFont

from paraph.evaluation.stress.scan_changes import caption, on_form, overprint, patterned_paper
from paraph.pages import find_signatures
from paraph.pages.boxes import window_of
from paraph.pages.cropping import paint_over, written
from paraph.scans.cleaning.masks import spread
from paraph.signatures import Floats, Pixels, Scan

FIRMS = ("NORTHERN MILLS", "KUMAR & SONS", "BLUE HARBOUR", "OAKFIELD FARMS", "DELTA EXPORTS", "Wong Trading")
FORMS = ("LTD", "PVT. LTD.", "COMMON SEAL", "Reg. 48213", "DIRECTOR")
SEAL_SIDE = 600  # pixels that a seal is drawn at
CHEQUE_MM = 200  # across


@dataclass(frozen=True)
class Corner:
    """The lower half of a real cheque without its signature, and the x and y where the middle of that was."""

    paper: Scan
    place: Floats


def seal(scan: Scan, rng: Generator) -> Scan:
    """The generator decides what the seal is like. Where and how hard it is pressed differs from scan to scan."""
    design, width = _seal_design(rng), rng.uniform(20, 34)
    form, (left, top, right, bottom), mm = on_form(scan)
    press = np.random.default_rng(zlib.crc32(scan.grey.tobytes()))
    centre = np.array([left + right, top + bottom]) / 2 + press.uniform(-0.25, 0.25, 2) * [right - left, bottom - top]
    uneven = cv2.resize(press.uniform(0.7, 1, (5, 5)), design.shape) * press.uniform(0.45, 0.85)
    return overprint(form, _laid(design * uneven, width * mm, press.normal(0, 10), centre, form))


def barcode(scan: Scan, rng: Generator) -> Scan:
    """Upright beside the signature, level under it, or at any angle there. The pen may run into it."""
    form, (left, top, right, bottom), mm = on_form(scan)
    bars = np.repeat(np.arange(81) % 2 == 0, 3 * rng.integers(1, 4, 81))
    length, depth = rng.uniform(25, 45) * mm, rng.uniform(4, 8) * mm
    away, beside = depth / 2 + rng.uniform(-2, 2) * mm, rng.random() < 0.6
    centre = (
        [rng.choice([left - away, right + away]), (top + bottom) / 2] if beside else [(left + right) / 2, bottom + away]
    )
    degrees = 90 * beside + (rng.uniform(-45, 45) if rng.random() < 0.2 else rng.normal(0, 1))
    ink = np.tile(bars, (round(len(bars) * depth / length), 1)) * rng.uniform(0.75, 0.95)
    return overprint(form, _laid(ink, length, degrees, np.array(centre), form))


def cheque(scan: Scan, rng: Generator) -> Scan:
    """A made-up cheque's corner: a caption on patterned paper."""
    return patterned_paper(caption(scan, rng), rng)


def real_cheque(scan: Scan, rng: Generator, corners: Sequence[Corner]) -> Scan:
    """At its true size, where one of these cheques was signed, or as near as keeps it on the cheque."""
    form, (left, top, right, bottom), mm = on_form(scan)
    corner = corners[int(rng.integers(len(corners)))]
    scale = CHEQUE_MM * mm / corner.paper.grey.shape[1]
    size, half = scale * np.array(corner.paper.grey.shape[::-1]), np.array([right - left, bottom - top]) / 2
    move = np.c_[scale * np.eye(2), np.add([left, top], half) - np.minimum(scale * corner.place, size - half)]
    light = np.minimum(form.grey / np.median(scan.grey), 1)

    def signed(pixels: Pixels) -> Pixels:
        paper = cv2.warpAffine(pixels, move, light.shape[::-1], borderMode=cv2.BORDER_REFLECT)
        return np.rint(paper.T * light.T).T.astype(np.uint8, order="C")

    return replace(corner.paper.mapped(signed), dpi=scan.dpi, name=scan.name)


def signing_corner(page: Scan) -> Corner | None:
    """Of an upright cheque that fills its image, if it has one signature."""
    found, top = find_signatures([page]), len(page.grey) // 2
    if len(found) != 1 or (box := found[0].box).y + box.height / 2 < top:
        return None
    paper, box = page.mapped(lambda pixels: pixels[top:].copy()), replace(box, y=box.y - top)
    signed = paper.mapped(lambda pixels: pixels[window_of(box.edges, box.height / 2)])
    unsigned = paint_over(signed, spread(written(signed), 3))
    signed.grey[:], signed.pixels[:] = unsigned.grey, unsigned.pixels  # and so in `paper`
    return Corner(paper, box.edges.reshape(2, 2).mean(0))


def _seal_design(rng: Generator) -> Floats:
    """Round, with the firm's name between two rings or across the middle; or oblong."""
    image, middle = Image.new("L", (SEAL_SIDE,) * 2), SEAL_SIDE // 2
    draw, line, bold = ImageDraw.Draw(image), int(rng.integers(5, 13)), int(rng.integers(0, 3))
    firm, form, shape = str(rng.choice(FIRMS)), str(rng.choice(FORMS)), rng.choice(["ringed", "round", "oblong"])

    def write(on: Image.Image, text: str, y: float, size: int) -> None:
        ImageDraw.Draw(on).text((middle, y), text, 255, ImageFont.load_default(size), "mm", stroke_width=bold)

    if shape == "oblong":
        draw.rectangle((10, 160, SEAL_SIDE - 10, SEAL_SIDE - 160), outline=255, width=line)
    else:
        draw.circle((middle, middle), middle - 10, outline=255, width=line)
        draw.circle((middle, middle), middle - (100 if shape == "ringed" else 45), outline=255, width=line * 2 // 3)
    for place, letter in enumerate(f"{firm} * {firm} *" if shape == "ringed" else ""):
        sheet = Image.new("L", image.size)
        write(sheet, letter, 57, 56)
        image.paste(255, mask=sheet.rotate(120 - place * 180 / (len(firm) + 3), Image.Resampling.BILINEAR))
    write(image, firm.split()[0] if shape != "oblong" else firm, middle - 45, 62)
    write(image, form, middle + 45, 50)
    return np.asarray(image) / 255


def _laid(ink: Floats, width: float, degrees: float, centre: Floats, form: Scan) -> Floats:
    """The ink on an empty image of the form's size."""
    scale = width / ink.shape[1]
    move = cv2.getRotationMatrix2D((0, 0), degrees, scale)
    move[:, 2] = centre - move[:, :2] @ ink.shape[::-1] / 2
    return np.asarray(cv2.warpAffine(cv2.GaussianBlur(ink, (0, 0), 0.5 / scale), move, form.grey.shape[::-1]), float)
