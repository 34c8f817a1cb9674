"""What the cleaner learns from: a piece of made-up paper as it is scanned, and the pen's ink on it alone."""

import math
from collections.abc import Sequence

import cv2
import numpy as np
from numpy.random import Generator

from paraph.signatures import Floats, Pixels
from paraph.training.materials.cutouts import Cutout, add, between, clouds, pick, resize, thicken
from paraph.training.materials.stock import Stock

HEIGHT, WIDTH = 224, 320
SIZE = np.array([WIDTH, HEIGHT])
UNSIGNED, BARE = 0.07, 0.12  # shares of the tiles
GREY, ONE_BIT = 0.45, 0.22

# Red, green and blue at full strength.
BLACK, BLUE, NAVY, VIOLET, RED, GREEN = np.array(
    [(15, 15, 20), (25, 35, 165), (25, 25, 85), (85, 45, 160), (200, 30, 45), (20, 115, 70)]
)
PENS = [BLACK] * 6 + [BLUE] * 4 + [NAVY] * 2 + [VIOLET, RED, GREEN]
STAMP_PADS = [BLACK, BLACK, BLUE, BLUE, VIOLET, VIOLET, VIOLET, RED, RED, GREEN]
PRINT = [BLACK] * 12 + [BLUE, NAVY, RED, GREEN]
GRAIN = np.random.default_rng(0).standard_normal((3 * HEIGHT, 3 * WIDTH), np.float32)


class Tile:
    """`light` is (height, width, 3), and `pen` how much of each pixel the signature covers."""

    def __init__(self, stock: Stock, backgrounds: Sequence[Sequence[Pixels]], rng: Generator) -> None:
        self.stock, self.rng = stock, rng
        self.light: Pixels = np.full((HEIGHT, WIDTH, 3), 255, np.uint8)
        self.pen: Cutout = _blank()
        if not self.chance(UNSIGNED):
            self.sign()
        if not self.chance(BARE):
            self.clutter(backgrounds)

    def chance(self, probability: float) -> bool:
        return self.rng.random() < probability

    def sign(self) -> None:
        rng = self.rng
        ink = pick(pick(self.stock.signatures, rng), rng)
        if self.chance(0.25):
            ink = thicken(ink, round(between(1, 9, rng)))
        elif self.chance(0.25) and (thin := cv2.erode(ink, np.ones((2, 2), np.uint8))).sum() > 0.4 * ink.sum():
            ink = np.asarray(thin, np.uint8)
        length = between(80, 160, rng) if self.chance(0.15) else between(160, 420, rng)
        degrees = rng.uniform(-20, 40) if self.chance(0.25) else rng.normal(0, 3)
        pen = self.lay(ink, length, degrees, 0.16, between(0.8, 1.25, rng))
        if self.chance(0.45):  # a ballpoint skips, and a pencil is grainy
            pen = self.wear(pen, rng.uniform(0.05, 0.3), rng.uniform(0.1, 0.5))
        self.pen = np.asarray(cv2.convertScaleAbs(pen, alpha=255 / max(pen.max(), 128)), np.uint8)

    def clutter(self, backgrounds: Sequence[Sequence[Pixels]]) -> None:
        if backgrounds and self.chance(0.2):
            self.real_background(pick(pick(backgrounds, self.rng), self.rng))
        elif self.chance(0.2):
            self.pattern()
        things = [self.seal] * 13 + [self.lines] * 3 + [self.words] * 5 + [self.code, self.code, self.logo, self.dirt]
        for _ in range(pick([0, 1, 1, 1, 1, 1, 2, 2, 2, 3], self.rng)):
            pick(things, self.rng)()

    def real_background(self, pixels: Pixels) -> None:
        move = cv2.getRotationMatrix2D((0, 0), self.rng.normal(0, 2), between(0.7, 1.7, self.rng))
        move[:, 2] = SIZE / 2 - move[:, :2] @ (self.rng.random(2) * pixels.shape[1::-1])
        patch = cv2.warpAffine(pixels, move, (WIDTH, HEIGHT), borderMode=cv2.BORDER_WRAP)
        self.light = np.asarray(patch[..., self.rng.permutation(3)] if patch.ndim == 3 else np.dstack([patch] * 3))

    def pattern(self) -> None:
        rng, colour = self.rng, self.rng.uniform(0, 170, 3)
        self.print(np.full_like(self.pen, 255), colour, rng.uniform(0, 0.3))
        for _ in range(pick([1, 1, 2], rng)):
            degrees = pick([0, rng.uniform(0, 360)], rng)
            move = cv2.getRotationMatrix2D(rng.uniform(0, SIZE).tolist(), degrees, between(0.7, 1.8, rng))
            whole = pick(self.stock.patterns, rng)
            ink = np.asarray(cv2.warpAffine(whole, move, (WIDTH, HEIGHT), borderMode=cv2.BORDER_REFLECT), np.uint8)
            ink = ~ink if self.chance(0.2) else ink
            self.print(ink * (clouds(ink.shape, 4, rng) > pick([0, 0, 0.5], rng)), colour, between(0.07, 0.55, rng))

    def seal(self) -> None:
        rng = self.rng
        degrees = rng.uniform(0, 360) if self.chance(0.3) else rng.normal(0, 10)
        ink = self.lay(pick(self.stock.seals, rng), between(100, 340, rng), degrees, 0.24)
        if self.chance(0.55):
            ink = self.wear(ink, rng.uniform(0, 0.3), rng.uniform(0.1, 0.7))
        self.print(ink, pick(STAMP_PADS, rng), rng.uniform(0.3, 1))

    def code(self) -> None:
        degrees = self.rng.uniform(0, 360) if self.chance(0.3) else pick([0, 90], self.rng) + self.rng.normal(0, 1)
        ink = self.lay(pick(self.stock.codes, self.rng), between(60, 400, self.rng), degrees, 0.55)
        self.print(ink, pick(PRINT, self.rng), self.rng.uniform(0.65, 1))

    def logo(self) -> None:
        rng = self.rng
        cutout = pick(self.stock.wordmarks if self.chance(0.08) else self.stock.logos, rng)
        length = between(20, 130, rng) * math.sqrt(max(1, cutout.shape[1] / len(cutout)))
        ink = self.lay(cutout, length, rng.normal(0, 1), 0.5)
        self.print(ink, pick([BLACK, rng.uniform(0, 200, 3)], rng), rng.uniform(0.25, 1))

    def words(self) -> None:
        """A caption, or lines of print."""
        rng, stock, ink = self.rng, self.stock, _blank()
        lines = pick([stock.labels] * 4 + [stock.captions] * 3 + [stock.digits, pick(stock.prose, rng)], rng)
        height, (x, y) = between(6, 42, rng), rng.uniform([-0.2, -0.05], [0.6, 0.95]) * SIZE
        for _ in range(pick([1, 1, 1, 2, 2, 3, 6], rng)):
            line = pick(lines, rng)
            line = line[:, : round(1.3 * WIDTH * len(line) / height)]
            add(ink, resize(thicken(line, 2) if self.chance(0.08) else line, height), x + rng.uniform(-15, 15), y)
            y += height * rng.uniform(1.15, 2.2)
        if self.chance(0.5):
            degrees = pick([90, -90, 180, rng.uniform(-30, 30)], rng) if self.chance(0.25) else rng.normal(0, 1.5)
            ink = self.lay(ink, WIDTH, degrees, 0)
        self.print(ink, pick(PRINT, rng), rng.uniform(0.5, 1))

    def lines(self) -> None:
        """A signing line, a box or a grid: solid, dashed or dotted. They are drawn at twice the size."""
        rng, ink = self.rng, np.zeros((2 * HEIGHT, 2 * WIDTH), np.uint8)
        width = round(between(1, 11, rng))
        (left, top), (right, bottom) = rng.uniform([[-0.4, -0.3], [0.65, 0.35]], [[0.35, 0.3], [1.4, 1]]) * 2 * SIZE
        level, upright = np.zeros((2, *ink.shape), np.uint8)
        rows, columns = slice(max(round(top), 0), round(bottom) + width), slice(max(round(left), 0), round(right))
        boxed, pitch = self.chance(0.45), between(50, 300, rng) if self.chance(0.2) else 10**4
        for y in np.r_[np.arange(bottom, top, -pitch), [top] * boxed].round().astype(int):
            level[max(y, 0) : max(y + width, 0), columns] = 255
        for x in np.r_[np.arange(left, right, pitch), right].round().astype(int) if boxed else ():
            upright[rows, max(x, 0) : max(x + width, 0)] = 255
        if self.chance(0.3):
            dash, gap = pick([width, between(8, 60, rng)], rng), between(4, 22, rng)
            level[:, np.arange(2 * WIDTH) % (dash + gap) >= dash] = 0
            upright[np.arange(2 * HEIGHT) % (dash + gap) >= dash] = 0
        ink = level | upright
        if boxed and self.chance(0.2):
            ink = _rounded_box(left, top, right, bottom, between(8, 50, rng), width)
        ink = self.lay(ink, WIDTH, rng.normal(0, pick([0, 0.5, 0.7, 2.5], rng)), 0)
        self.print(self.wear(ink, 0.15, 0.4) if self.chance(0.2) else ink, pick(PRINT, rng), rng.uniform(0.3, 1))

    def dirt(self) -> None:
        """Patches of speckle, or the dark edge of a scan."""
        rng = self.rng
        if self.chance(0.65):
            noise = cv2.GaussianBlur(self.grain(), (0, 0), sigma := rng.uniform(0.4, 1.2)) * 3.5 * sigma
            dirty = noise + 2 * clouds(self.pen.shape, 4, rng) > rng.uniform(3, 4.2)
        else:
            dirty = np.zeros(self.pen.shape, bool)
            np.rot90(dirty, int(rng.integers(4)))[: round(between(1, 30, rng))] = True
        self.print(dirty * np.uint8(255), BLACK, rng.uniform(0.4, 1))

    def lay(self, ink: Cutout, length: float, degrees: float, scatter: float, stretch: float = 1) -> Cutout:
        """The ink on an empty tile, with its longer side this long, and its middle within `scatter` of the tile's."""
        scale = length / max(ink.shape)
        while scale < 0.6 and min(ink.shape) > 3:  # or thin strokes would break up
            ink, scale = np.asarray(cv2.resize(ink, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)), 2 * scale
        move = cv2.getRotationMatrix2D((0, 0), degrees, scale) * [1, stretch, 0]
        move[:, 2] = SIZE * (0.5 + self.rng.uniform(-scatter, scatter, 2)) - move[:, :2] @ ink.shape[::-1] / 2
        return np.asarray(cv2.warpAffine(ink, move, (WIDTH, HEIGHT)), np.uint8)

    def wear(self, ink: Cutout, grain: float, fading: float) -> Cutout:
        strength = 1 + grain * self.grain() - fading * clouds(ink.shape, self.rng.integers(3, 24), self.rng) ** 2
        return np.asarray(cv2.multiply(ink, strength, dtype=cv2.CV_8U), np.uint8)

    def grain(self) -> Floats:
        x, y = self.rng.integers(2 * SIZE)
        return GRAIN[y : y + HEIGHT, x : x + WIDTH]

    def print(self, ink: Cutout, colour: Floats, strength: float) -> None:
        self.light = _darkened(self.light, self._tinted(ink, colour, strength))

    def scan(self) -> tuple[Pixels, Floats]:
        """The tile's pixels, grey or in colour, and the share of the paper's light that the pen takes from each."""
        rng = self.rng
        strength = rng.uniform(0.2, 0.6) if self.chance(0.3) else rng.uniform(0.6, 1)
        pen = self._tinted(self.pen, pick(PENS, rng), strength)
        light, pen = _darkened(self.light, pen), _grey(pen)
        if (medium := rng.random()) < GREY + ONE_BIT:
            light = _grey(light)
        if self.chance(0.55):
            blur = between(0.4, 1.2, rng)
            light, pen = (np.asarray(cv2.GaussianBlur(one, (0, 0), blur), np.uint8) for one in (light, pen))
        dark = 1 - pen / np.float32(255)
        light = self._lit(light)
        if medium < ONE_BIT:
            paper = np.percentile(light[::4, ::4], 70)
            least = rng.uniform(0.25, 0.6) * max(dark.max(), 0.4)
            black = light < paper * (1 - least)
            light, dark = np.uint8(255) * ~black, (black & (dark > 0.7 * least)).astype(np.float32)
            soft = pick([0.01, rng.uniform(0.4, 0.8)], rng)  # as when it is shrunk for the cleaner
            return np.asarray(cv2.GaussianBlur(light, (3, 3), soft), np.uint8), np.asarray(
                cv2.GaussianBlur(dark, (3, 3), soft)
            )
        if self.chance(0.6):
            _, data = cv2.imencode(".jpg", light, [cv2.IMWRITE_JPEG_QUALITY, int(rng.integers(35, 95))])
            light = np.asarray(cv2.imdecode(data, cv2.IMREAD_UNCHANGED), np.uint8)
        return light, dark

    def _lit(self, light: Pixels) -> Pixels:
        """With the paper's own tone and grain, and sometimes a shadow."""
        rng = self.rng
        if self.chance(0.2):
            return light
        tone = rng.uniform(0.8, 1) + between(0.002, 0.025, rng) * self.grain()
        if self.chance(0.1):
            tone *= 1 - rng.uniform(0.1, 0.4) * clouds(light.shape, rng.integers(2, 4), rng)
        return np.asarray(cv2.multiply(light, cv2.merge([tone] * 3) if light.ndim == 3 else tone, dtype=cv2.CV_8U))

    def _tinted(self, ink: Cutout, colour: Floats, strength: float) -> Pixels:
        """The ink on white."""
        taken = strength * (255 - (colour + self.rng.normal(0, 9, 3)).clip(0, 255))
        table = (255.5 - np.linspace(0, 1, 256)[:, None, None] * taken).astype(np.uint8)
        return np.asarray(cv2.applyColorMap(ink, table), np.uint8)


def _blank() -> Cutout:
    return np.zeros((HEIGHT, WIDTH), np.uint8)


def _grey(light: Pixels) -> Pixels:
    return np.asarray(cv2.cvtColor(light, cv2.COLOR_RGB2GRAY), np.uint8)


def _darkened(light: Pixels, by: Pixels) -> Pixels:
    return np.asarray(cv2.multiply(light, by, scale=1 / 255), np.uint8)


def _rounded_box(left: float, top: float, right: float, bottom: float, radius: float, width: int) -> Cutout:
    around = np.linspace(0.01, 2 * np.pi, 80, endpoint=False)
    circle = np.c_[np.cos(around), np.sin(around)]
    centres = np.where(circle > 0, [right - radius, bottom - radius], [left + radius, top + radius])
    ink = np.zeros((2 * HEIGHT, 2 * WIDTH), np.uint8)
    return np.asarray(cv2.polylines(ink, [(centres + radius * circle).astype(np.int32)], True, (255,), width), np.uint8)
