"""A page being made up, at the size of the detector's near view, and the things that can be put on it."""

import math
from dataclasses import dataclass, field

import cv2
import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from paraph.training.materials.cutouts import Cutout, between, pick, resize, thicken, turn
from paraph.training.materials.stock import Stock

Edges = tuple[float, float, float, float]  # left, top, right, bottom


@dataclass
class Sheet:
    """`light` is the share of light that each pixel reflects. `decoys` are the marks most like a signature.

    A `close` sheet is no page, but a view of just the place where one is signed.
    """

    light: NDArray[np.float32]
    stock: Stock
    rng: Generator
    signatures: list[Edges] = field(default_factory=list)
    decoys: list[Edges] = field(default_factory=list)
    close: bool = False

    @property
    def width(self) -> int:
        return self.light.shape[1]

    @property
    def height(self) -> int:
        return self.light.shape[0]

    def chance(self, probability: float) -> bool:
        return self.rng.random() < probability

    def between(self, least: float, most: float) -> float:
        return between(least, most, self.rng)

    def anywhere(self) -> tuple[float, float]:
        return self.rng.uniform(0, 0.85) * self.width, self.rng.uniform(0, 0.95) * self.height

    def paste(self, ink: Cutout, x: float, y: float, height: float, darkness: float = 0.9) -> Edges:
        ink = resize(ink, height)
        left, top = round(x), round(y)
        under = self.light[max(top, 0) : max(top + ink.shape[0], 0), max(left, 0) : max(left + ink.shape[1], 0)]
        ink = ink[max(-top, 0) :, max(-left, 0) :][: under.shape[0], : under.shape[1]]
        under *= 1 - ink * np.float32(darkness / 255)
        return max(left, 0), max(top, 0), max(left, 0) + under.shape[1], max(top, 0) + under.shape[0]

    def print(self, cutouts: list[Cutout], x: float, y: float, height: float) -> Edges:
        return self.paste(pick(cutouts, self.rng), x, y, height, self.rng.uniform(0.65, 1))

    def rule(self, left: float, top: float, right: float, bottom: float) -> None:
        """A box, or a line if it has no height."""
        corners = (round(left), round(top)), (round(right), round(bottom))
        cv2.rectangle(self.light, *corners, (self.rng.uniform(0, 0.65),), 1 + self.chance(0.15))

    def new_signature(self, length: float) -> Cutout:
        """A signature with some pen and tilt, whose diagonal is about this long."""
        ink = pick(pick(self.stock.signatures, self.rng), self.rng)
        if self.chance(0.45):
            ink = thicken(ink, round(self.between(1, 9)))
        ink = turn(ink, self.rng.uniform(-10, 35) if self.chance(0.25) else self.rng.normal(0, 3))
        height, width = ink.shape[0] * self.between(0.75, 1.15), ink.shape[1]
        scale = min(length / math.hypot(width, 1.3 * height), 0.95 * self.height / height, 0.97 * self.width / width)
        size = max(2, round(width * scale)), max(2, round(height * scale))
        return np.asarray(cv2.resize(ink, size, interpolation=cv2.INTER_AREA if scale < 1 else cv2.INTER_LINEAR))

    def sign(self, ink: Cutout, x: float, y: float) -> Edges:
        """Sign here, or as near as keeps the signature on the sheet."""
        x, y = np.clip([x, y], 0, [self.width - ink.shape[1], self.height - ink.shape[0]])
        darkness = self.rng.uniform(0.2, 0.6) if self.chance(0.25) else self.rng.uniform(0.6, 1)
        self.signatures.append(self.paste(ink, x, y, ink.shape[0], darkness))
        return self.signatures[-1]

    def free_place(self, shape: tuple[int, ...]) -> tuple[float, float] | None:
        """The corner of a nearly empty patch of this shape, if a few tries find one."""
        for _ in range(12):
            x, y = self.rng.integers(0, [max(1, self.width - shape[1]), max(1, self.height - shape[0])])
            patch = self.light[y : y + shape[0], x : x + shape[1]]
            if (patch < 0.75 * patch.max()).mean() < 0.004:
                return x, y
        return None

    def write(self, x: float, y: float, right: float, height: float, real: bool = False) -> None:
        """A line of handwriting that is no signature. With `real`, its words are flat signatures in a row."""
        darkness, start = self.rng.uniform(0.5, 1), x
        source = pick(self.stock.signatures, self.rng) if real else self.stock.written_words
        nib = pick([0, 0, 1, 2, 4], self.rng) * (1 + real)
        for _ in range(40):
            ink = pick(source, self.rng)
            if ink.shape[1] > 2.4 * ink.shape[0]:
                ink = thicken(ink, nib)
                x = self.paste(ink, x, y + self.rng.normal(0, 1.5), height * self.between(0.85, 1.2), darkness)[2]
                x += height * self.rng.uniform(0.3, 0.9)
            if x > right:
                break
        self.decoys.append((start, y, x, y + height))

    def write_figure(self, x: float, y: float, height: float) -> None:
        ink = pick(self.stock.written_figures, self.rng)
        self.decoys.append(self.paste(ink, x, y, height, self.rng.uniform(0.5, 1)))

    def stamp(self, x: float, y: float, size: float) -> None:
        """A seal or a rubber stamp, with its middle here."""
        ink = pick(self.stock.seals, self.rng)
        ink = turn(resize(ink, size * len(ink) / max(ink.shape)), self.rng.normal(0, 15))
        self.decoys.append(
            self.paste(ink, x - ink.shape[1] / 2, y - len(ink) / 2, len(ink), self.rng.uniform(0.3, 0.9))
        )

    def logo(self, x: float, y: float, size: float) -> None:
        self.decoys.append(self.print(self.stock.logos, x, y, size))

    def code(self, x: float, y: float, size: float) -> None:
        """A bar code, level or upright, or a QR code."""
        ink = np.ascontiguousarray(np.rot90(pick(self.stock.codes, self.rng), int(self.rng.integers(2))))
        self.decoys.append(self.paste(ink, x, y, size * math.sqrt(len(ink) / ink.shape[1])))

    def strike(self, x: float, y: float, size: float) -> None:
        """A stroke of the pen: a tick, an underline, a crossing-out."""
        start, bend, end = self.rng.normal(0, size / 2, (3, 2)) + np.array([x, y])
        along = np.linspace(0, 1, pick([3, 20, 20], self.rng))[:, None]
        path = (1 - along) ** 2 * start + 2 * along * (1 - along) * bend + along**2 * end
        ink = cv2.polylines(
            np.zeros(self.light.shape, np.uint8), [path.astype(np.int32)], False, (255,), 1, cv2.LINE_AA
        )
        self.paste(np.asarray(ink, np.uint8), 0, 0, self.height, self.rng.uniform(0.3, 0.9))
