"""The cut-outs that made-up paper is made of: signatures, print, other handwriting, seals, codes and patterns."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np
from numpy.random import Generator

from paraph.progress import Progress, track
from paraph.reading.corpora.corpus import Corpus
from paraph.signatures import Scan, Signature
from paraph.synthetic import SyntheticWriter
from paraph.traces.drawing import draw
from paraph.training.materials import marks
from paraph.training.materials.cutouts import Cutout, pick, trim
from paraph.training.materials.typesetting import Typesetter

SIGNINGS = 800  # of each corpus, at most
SYNTHETIC_WRITERS = range(1000, 1200)  # apart from those of the tests and the demonstration
LONGEST_SIDE = 560

NUMBER_WORDS = "one two three four five six seven eight nine ten twenty forty fifty sixty hundred thousand lakh only"
CLOSINGS = ("Sincerely,", "Yours faithfully,", "Very truly yours,", "Kind regards,", "Sincerely yours,", "Approved:")
CAPTIONS = ("Signature", "Authorised signatory", "Please sign above", "Sign here", "Director", "Account holder", "X")


@dataclass(frozen=True)
class Stock:
    """`signatures` holds a list for each corpus, and `prose` a list of lines for each font."""

    signatures: list[list[Cutout]]
    prose: list[list[Cutout]]
    labels: list[Cutout]
    closings: list[Cutout]
    captions: list[Cutout]
    digits: list[Cutout]
    wordmarks: list[Cutout]
    written_words: list[Cutout]
    written_figures: list[Cutout]
    seals: list[Cutout]
    codes: list[Cutout]
    logos: list[Cutout]
    patterns: list[Cutout]


def gather_stock(corpora: Sequence[Corpus], fonts: Path, rng: Generator, progress: Progress, share: float = 1) -> Stock:
    """A short run needs only a `share` of the whole stock."""
    setter = Typesetter(fonts, rng)

    def some(count: int) -> int:
        return max(1, round(share * count))

    def many(count: int, make: Callable[[], Cutout]) -> list[Cutout]:
        return [make() for _ in range(some(count))]

    def signings(corpus: Corpus) -> list[Cutout]:
        files = [file for writer in corpus.writers for file in (*writer.genuine, *writer.forged)]
        chosen = rng.permutation(len(files))[: some(SIGNINGS if corpus.kind == Scan.kind else SIGNINGS // 3)].tolist()
        return [cut_out(files[number].read()) for number in track(chosen, f"Reading {corpus.name}", progress)]

    def figure() -> str:
        day, month, amount = rng.integers(1, [29, 13, 99_999])
        return pick([f"{day}/{month}/27", f"{day:02} {month:02} 2026", f"{amount:,}/-", f"{amount / 100:.2f}"], rng)

    def write(*texts: str) -> Cutout:
        return _waver(setter.set(pick(texts, rng), setter.written), rng)

    synthetic = [SyntheticWriter(seed).genuine_trace(0) for seed in SYNTHETIC_WRITERS[: some(len(SYNTHETIC_WRITERS))]]
    latin = [[setter.set(setter.words(14, 11), [font]) for _ in range(some(5))] for font in setter.printed]
    return Stock(
        signatures=[*map(signings, corpora), list(map(cut_out, synthetic))],
        prose=[*latin, *(many(2, lambda: setter.foreign(18, 14)) for _ in range(some(30)))],
        labels=many(2500, setter.label),
        closings=many(90, lambda: setter.set(pick(CLOSINGS, rng))),
        captions=many(700, lambda: setter.set(pick([pick(CAPTIONS, rng), setter.name()], rng))),
        digits=many(200, setter.digits),
        wordmarks=many(80, lambda: setter.set(setter.words(3).title(), setter.ornate)),
        written_words=many(500, lambda: write(setter.name(), setter.words(3, 1, NUMBER_WORDS), setter.words(3))),
        written_figures=many(200, lambda: write(figure())),
        seals=many(1500, lambda: marks.seal(setter)) + many(800, lambda: marks.stamp(setter)),
        codes=many(300, lambda: marks.code(setter)),
        logos=many(700, lambda: marks.logo(setter)),
        patterns=many(400, lambda: marks.security_pattern(setter)),
    )


def cut_out(signature: Signature) -> Cutout:
    grey = (signature if isinstance(signature, Scan) else draw(signature, 240)).grey
    paper, pen = float(np.median(grey[::3, ::3])), float(np.percentile(grey[::2, ::2], 0.3))
    ink = (255 * np.clip(1.1 * (paper - np.arange(256)) / max(paper - pen, 30) - 0.1, 0, 1)).astype(np.uint8)[grey]
    _, _, found, _ = cv2.connectedComponentsWithStats((ink > 64).view(np.uint8))
    x, y, width, height, area = found[1:].T
    strokes = area >= 0.01 * area.max()  # a speck in a corner must not widen the box
    ink = ink[y[strokes].min() : (y + height)[strokes].max(), x[strokes].min() : (x + width)[strokes].max()]
    scale = min(1, LONGEST_SIDE / max(ink.shape))
    return np.asarray(cv2.resize(ink, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA), np.uint8)


def _waver(ink: Cutout, rng: Generator) -> Cutout:
    """Bend and slant a font's letters, so that no two are alike."""
    ink = np.pad(ink, 18)
    height, width = ink.shape
    y, x = np.indices(ink.shape, np.float32)
    sway = rng.normal(0, 2.8, (4, width // 22 + 2, 2)).astype(np.float32)
    dx, dy = cv2.split(cv2.resize(sway, (width, height), interpolation=cv2.INTER_CUBIC))
    slant = np.float32(rng.uniform(-0.15, 0.4))
    return trim(np.asarray(cv2.remap(ink, x + dx + slant * (y - height / 2), y + dy, cv2.INTER_LINEAR), np.uint8))
