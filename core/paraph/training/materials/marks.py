"""Seals, rubber stamps, bar codes and logos."""

import cv2
import numpy as np
from numpy.random import Generator

from paraph.signatures import Floats
from paraph.training.materials.cutouts import Cutout, add, between, pick, resize, thicken, trim, turn
from paraph.training.materials.typesetting import Typesetter

SIDE = 360
MIDDLE = SIDE // 2
FINE = 4  # bits after the point, in OpenCV's drawing
AROUND = np.linspace(0, 2 * np.pi, 720, endpoint=False)


def seal(setter: Typesetter) -> Cutout:
    """Round or oval: rings, words that run between them, and words or an emblem in the middle."""
    rng, ink = setter.rng, np.zeros((SIDE, SIDE), np.uint8)
    outer, inner = MIDDLE - 12.0, MIDDLE * rng.uniform(0.5, 0.75)
    scallops = rng.uniform(2, 5) * np.abs(np.sin(rng.integers(10, 30) * AROUND)) if rng.random() < 0.12 else 0
    rings = [outer + scallops, *[outer - rng.uniform(7, 25)] * (rng.random() < 0.4), *[inner] * (rng.random() < 0.75)]
    for radius in rings:
        _outline(ink, MIDDLE + np.c_[radius * np.cos(AROUND), radius * np.sin(AROUND)], between(1.5, 9, rng))
    if rng.random() < 0.65:
        ink = np.maximum(ink, _words_around(setter, inner + 7, outer - rng.uniform(10, 20)))
    _fill(ink, setter, 1.65 * inner, 1.1 * inner)
    squeeze = rng.uniform(0.55, 0.8) if rng.random() < 0.25 else 1
    return trim(np.asarray(cv2.resize(ink, None, fx=1, fy=squeeze, interpolation=cv2.INTER_AREA), np.uint8))


def stamp(setter: Typesetter) -> Cutout:
    """Lines of words in a frame with square or round corners, in a triangle or a diamond, or in none."""
    rng, ink = setter.rng, np.zeros((SIDE, SIDE), np.uint8)
    half = np.array([MIDDLE - 10, rng.uniform(0.3, 0.95) * MIDDLE])
    if rng.random() < 0.15:
        corners = np.arange(count := pick([3, 4, 6, 8], rng)) * 2 * np.pi / count
        unit, room = np.c_[np.sin(corners), -np.cos(corners)], 1.0
    else:
        circle, rounding = np.c_[np.cos(AROUND + 1e-3), np.sin(AROUND + 1e-3)], pick([0, 0, 12, 30], rng) / half
        unit, room = np.sign(circle) * (1 - rounding) + circle * rounding, 1.7
    for inset in range(pick([0, 1, 1, 1, 2], rng)):
        _outline(ink, MIDDLE + unit * (half - 11 * inset), between(1.5, 8, rng))
    _fill(ink, setter, *room * half)
    return trim(ink)


def code(setter: Typesetter) -> Cutout:
    """A bar code, perhaps over its digits, or a QR code."""
    rng = setter.rng
    if rng.random() < 0.35:
        count = int(rng.integers(14, 42))
        cells = rng.random((count, count)) < 0.5
        ring = np.abs(np.indices((8, 8)) - 3).max(0)
        for corner in (cells, cells[::-1], cells[:, ::-1])[: pick([0, 3, 3], rng)]:
            corner[:8, :8] = (ring != 2) & (ring != 4)
        return np.kron(cells, np.full((SIDE // count,) * 2, 255)).astype(np.uint8)
    widths = rng.choice([2, 2, 2, 4, 4, 6, 8], 2 * rng.integers(18, 50) + 1)
    bars = np.repeat(255 * (1 - np.arange(len(widths)) % 2), widths).astype(np.uint8)
    height = round(len(bars) * between(0.07, 0.55, rng))
    ink = np.pad(np.tile(bars, (height, 1)), ((0, 30), (0, 0)))
    if rng.random() < 0.4:
        add(ink, resize(setter.digits(), 18), 10, height + 4)
    return trim(ink)


def logo(setter: Typesetter) -> Cutout:
    """An emblem, often with a name beside it, and sometimes left white in a solid block."""
    rng = setter.rng
    ink = resize(emblem(setter), 110)
    if rng.random() < 0.5:
        name = resize(setter.label(2), rng.uniform(35, 80))
        left, ink = ink.shape[1] + 10, np.pad(ink, ((0, 0), (0, name.shape[1] + 10)))
        add(ink, name, left, (110 - len(name)) / 2)
    return ~np.pad(ink, rng.integers(4, 20)) if rng.random() < 0.15 else ink


def emblem(setter: Typesetter) -> Cutout:
    rng = setter.rng
    if rng.random() < 0.5:
        return setter.symbol()
    ink = np.zeros((160, 160), np.uint8)
    for _ in range(rng.integers(2, 5)):
        shape = np.zeros_like(ink)
        if (choice := rng.random()) < 0.45:
            cv2.fillPoly(shape, [rng.integers(5, 155, (rng.integers(3, 6), 2), np.int32)], (255,), cv2.LINE_AA)
        elif choice < 0.8:
            centre, axes = rng.integers(60, 100, 2).tolist(), rng.integers(15, 58, 2).tolist()
            cv2.ellipse(shape, centre, axes, rng.uniform(0, 180), 0, 360, (255,), pick([-1, -1, 10], rng), cv2.LINE_AA)
        else:
            add(shape, resize(thicken(setter.set(setter.name()[0]), 2), 110), 25, 25)
        ink = np.asarray(cv2.absdiff(ink, shape), np.uint8)
    if rng.random() < 0.4:
        ink = np.maximum(ink, pick([ink[:, ::-1], ink[::-1, ::-1]], rng))
    return trim(ink)


def security_pattern(setter: Typesetter) -> Cutout:
    """A square of guilloche, hatching, dots or repeated words."""
    rng, ink = setter.rng, np.zeros((2 * SIDE, 2 * SIDE), np.uint8)
    if (choice := rng.random()) < 0.55:
        for path in _waves(rng) if choice < 0.42 else _rosettes(rng):
            cv2.polylines(ink, [np.rint(path * 2**FINE).astype(np.int32)], False, (255,), 1, cv2.LINE_AA, FINE)
        ink = thicken(ink, pick([0, 1, 1, 2, 4], rng))
    elif choice < 0.7:
        pitch = round(between(6, 40, rng))
        ink[::pitch, ::pitch] = 255
        ink = thicken(ink, round(pitch * rng.uniform(0.15, 0.5)))
    else:
        word = resize(setter.label(2) if rng.random() < 0.75 else emblem(setter), between(10, 160, rng))
        word = np.pad(word, rng.integers(2, 14))
        if len(word) > 60 and rng.random() < 0.6:
            word = np.asarray(cv2.morphologyEx(word, cv2.MORPH_GRADIENT, np.ones((3, 3), np.uint8)), np.uint8)
        y, x = np.ogrid[: len(ink), : len(ink)]
        ink = word[y % len(word), (x + y // len(word) * rng.integers(60)) % word.shape[1]]
    return resize(ink, SIDE)


def _waves(rng: Generator) -> list[Floats]:
    """One to three families of parallel lines, straight or waving."""
    x, pitch = np.arange(-SIDE, SIDE * 3, 4.0), between(7, 50, rng)
    height, length = pick([0, 1, 1], rng) * between(4, 60, rng), between(8, 90, rng)
    drift, crossing = pick([0, 0, 0.15, 0.5], rng), pick([1, 1, np.exp(1j * np.pi / 3), 1j], rng)
    paths = []
    for family in range(rng.integers(1, 4)):
        for number, y in enumerate(np.arange(-SIDE, SIDE * 3, pitch)):
            wave = x + 1j * (y + height * np.sin(x / length + drift * number + np.pi * family))
            points = (wave - SIDE * (1 + 1j)) * crossing**family + SIDE * (1 + 1j)
            paths.append(np.c_[points.real, points.imag])
    return paths


def _rosettes(rng: Generator) -> list[Floats]:
    petals, depth, pitch = rng.integers(5, 40), between(6, 50, rng), between(8, 30, rng)
    around = np.linspace(0, 2 * np.pi, 900)
    radii = [r + depth * np.sin(petals * around + r / pitch * np.pi) for r in np.arange(20, 1.5 * SIDE, pitch)]
    return [SIDE + np.c_[radius * np.cos(around), radius * np.sin(around)] for radius in radii]


def _outline(ink: Cutout, points: Floats, width: float) -> None:
    cv2.polylines(ink, [np.rint(points * 2**FINE).astype(np.int32)], True, (255,), round(width), cv2.LINE_AA, FINE)


def _words_around(setter: Typesetter, inner: float, outer: float) -> Cutout:
    rng, length = setter.rng, round(np.pi * (inner + outer))
    strip = np.zeros((round(outer - inner), length), np.uint8)
    x = 0.0
    while x < length * rng.uniform(0.55, 0.95):
        words = resize(setter.label(3) if rng.random() < 0.75 else setter.symbol(), len(strip) * rng.uniform(0.6, 1))
        add(strip, turn(words, 180) if x > length / 2 else words, x, (len(strip) - len(words)) / 2)
        x += words.shape[1] + rng.uniform(10, 40)
    down, across = np.indices((SIDE, SIDE), np.float32) - MIDDLE
    along = (np.arctan2(-down, -across) / (2 * np.pi) + 0.05) % 1 * length
    return np.asarray(cv2.remap(strip, along, np.float32(outer) - np.hypot(down, across), cv2.INTER_LINEAR), np.uint8)


def _fill(ink: Cutout, setter: Typesetter, width: float, height: float) -> None:
    """Up to four lines in the middle."""
    rng = setter.rng
    count = pick([1, 1, 2, 2, 3, 4], rng)
    for line in range(count):
        words = pick([setter.digits, setter.symbol, lambda: emblem(setter), *[lambda: setter.label(2)] * 7], rng)()
        words = thicken(words, pick([0, 0, 1, 2], rng))
        words = resize(words, min(height / count * rng.uniform(0.5, 0.85), width * len(words) / words.shape[1]))
        add(ink, words, MIDDLE - words.shape[1] / 2, MIDDLE + height * ((line + 0.5) / count - 0.5) - len(words) / 2)
