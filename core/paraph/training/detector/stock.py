"""The cut-outs that generated pages are made of: signatures, print, other handwriting and logos."""

import string
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

import cv2
import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray
from PIL import Image, ImageDraw, ImageFont

from paraph.errors import ParaphError
from paraph.progress import Progress, track
from paraph.reading.corpus import Corpus
from paraph.signatures import Scan, Signature
from paraph.synthetic import SyntheticWriter
from paraph.synthetic.names import personal_name
from paraph.traces.drawing import draw

T = TypeVar("T")
Cutout = NDArray[np.uint8]  # ink, from 0 for none to 255, with no margin

SIGNINGS = 6  # of each writer
SYNTHETIC_WRITERS = range(1000, 1200)  # apart from those of the tests and the demonstration
LONGEST_SIDE = 420
FONT_SIZE = 28

# Families in Debian's fonts-dejavu, -liberation and -urw-base35; -dkg-handwriting, -breip, -humor-sans, -sjfonts,
# -rufscript and -comic-neue; -kristi and -dancingscript.
PRINT_FONTS = ("DejaVuS", "Liberation", "Nimbus", "URW", "C059", "P052")
HAND_FONTS = ("dkg", "Breip", "Humor", "Delphine", "SteveHand", "Rufscript", "ComicNeue-Light", "Kristi")
LOGO_FONTS = ("Dancing", "Z003")

PROSE = """the of and to in that for with as on by this will be from have your our account please enclosed letter
payment agreement committee meeting following regarding information company department request September review
customer conditions reference application transfer balance number branch address date amount bearer order"""
NUMBER_WORDS = "one two three four five six seven eight nine ten twenty forty fifty sixty hundred thousand lakh only"
CLOSINGS = ("Sincerely,", "Yours faithfully,", "Very truly yours,", "Kind regards,", "Sincerely yours,", "Approved:")
CAPTIONS = ("Signature", "Authorised signatory", "Please sign above", "Sign here", "Director", "Account holder")


@dataclass(frozen=True)
class Stock:
    """`signatures` holds a list for each corpus, and `prose` a list of lines for each font."""

    signatures: list[list[Cutout]]
    prose: list[list[Cutout]]
    labels: list[Cutout]
    closings: list[Cutout]
    captions: list[Cutout]
    digits: list[Cutout]
    logos: list[Cutout]
    written_words: list[Cutout]
    written_figures: list[Cutout]


def pick(items: Sequence[T], rng: Generator) -> T:
    return items[int(rng.integers(len(items)))]


def gather_stock(corpora: Sequence[Corpus], fonts: Path, rng: Generator, progress: Progress) -> Stock:
    signatures = [
        [
            cut_out(file.read())
            for writer in track(corpus.writers, f"Reading {corpus.name}", progress)
            for file in (*writer.genuine[: SIGNINGS - 2], *writer.forged[:2])
        ]
        for corpus in corpora
    ]
    signatures.append([cut_out(SyntheticWriter(seed).genuine_trace(0)) for seed in SYNTHETIC_WRITERS])
    printed, written, ornate = (_load_fonts(fonts, families) for families in (PRINT_FONTS, HAND_FONTS, LOGO_FONTS))

    def words(source: str, most: int, least: int = 1) -> str:
        return " ".join(rng.choice(source.split(), rng.integers(least, most + 1)))

    def name() -> str:
        usual = personal_name(int(rng.integers(10_000)))
        return pick([usual, usual, usual.upper()], rng)

    def figure() -> str:
        day, month, amount = rng.integers(1, [29, 13, 99_999])
        return pick([f"{day}/{month}/27", f"{day:02} {month:02} 2026", f"{amount:,}/-", f"{amount / 100:.2f}"], rng)

    def typeset(texts: Sequence[str], faces: Sequence[ImageFont.FreeTypeFont] = printed) -> list[Cutout]:
        return [_typeset(text, pick(faces, rng)) for text in texts]

    def write(texts: Sequence[str]) -> list[Cutout]:
        return [_waver(cutout, rng) for cutout in typeset(texts, written)]

    return Stock(
        signatures,
        prose=[typeset([words(PROSE, 14, 11) for _ in range(5)], [font]) for font in printed],
        labels=typeset([pick([str.title, str.upper], rng)(words(PROSE, 3)) for _ in range(200)]),
        closings=typeset(CLOSINGS * 15),
        captions=typeset([*CAPTIONS * 15, *(name() for _ in range(150))]),
        digits=typeset(["".join(rng.choice([*string.digits, " "], rng.integers(6, 26))) + "0" for _ in range(80)]),
        logos=typeset([words(PROSE, 3).title() for _ in range(80)], ornate),
        written_words=write([pick([name(), words(NUMBER_WORDS, 3), words(PROSE, 3)], rng) for _ in range(400)]),
        written_figures=write([figure() for _ in range(200)]),
    )


def cut_out(signature: Signature) -> Cutout:
    grey = (signature if isinstance(signature, Scan) else draw(signature, 200)).grey
    paper, pen = float(np.median(grey[::3, ::3])), float(np.percentile(grey[::2, ::2], 0.3))
    ink = (255 * np.clip(1.2 * (paper - np.arange(256)) / max(paper - pen, 30) - 0.2, 0, 1)).astype(np.uint8)[grey]
    _, _, marks, _ = cv2.connectedComponentsWithStats((ink > 64).view(np.uint8))
    x, y, width, height, area = marks[1:].T
    strokes = area >= 0.01 * area.max()  # a speck in a corner must not widen the box
    ink = ink[y[strokes].min() : (y + height)[strokes].max(), x[strokes].min() : (x + width)[strokes].max()]
    scale = min(1, LONGEST_SIDE / max(ink.shape))
    return np.asarray(cv2.resize(ink, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA), np.uint8)


def trim(ink: Cutout) -> Cutout:
    x, y, width, height = cv2.boundingRect((ink > ink.max() // 4).view(np.uint8))
    return ink[y : y + height, x : x + width] if width else ink


def _load_fonts(folder: Path, families: tuple[str, ...]) -> list[ImageFont.FreeTypeFont]:
    paths = sorted((path for path in folder.rglob("*.[ot]tf") if path.name.startswith(families)), key=lambda p: p.name)
    if not paths:
        raise ParaphError(f"{folder} holds none of the fonts {', '.join(families)}.")
    return [ImageFont.truetype(path, FONT_SIZE, layout_engine=ImageFont.Layout.BASIC) for path in paths]


def _typeset(text: str, font: ImageFont.FreeTypeFont) -> Cutout:
    image = Image.new("L", (int(font.getlength(text)) + 2 * FONT_SIZE, 3 * FONT_SIZE))
    ImageDraw.Draw(image).text((FONT_SIZE, FONT_SIZE), text, 255, font)
    return trim(np.asarray(image))


def _waver(ink: Cutout, rng: Generator) -> Cutout:
    """Bend and slant a font's letters, so that no two are alike."""
    ink = np.pad(ink, 12)
    height, width = ink.shape
    y, x = np.indices(ink.shape, np.float32)
    sway = rng.normal(0, 1.8, (4, width // 14 + 2, 2)).astype(np.float32)
    dx, dy = cv2.split(cv2.resize(sway, (width, height), interpolation=cv2.INTER_CUBIC))
    slant = np.float32(rng.uniform(-0.15, 0.4))
    return trim(np.asarray(cv2.remap(ink, x + dx + slant * (y - height / 2), y + dy, cv2.INTER_LINEAR), np.uint8))
