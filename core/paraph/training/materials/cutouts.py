"""Cut-outs, the pieces of ink that made-up paper is put together from, and the dice that choose them."""

import math
from collections.abc import Sequence
from typing import TypeVar

import cv2
import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

T = TypeVar("T")
Cutout = NDArray[np.uint8]  # ink, from 0 for none to 255, with no margin


def pick(items: Sequence[T], rng: Generator) -> T:
    return items[int(rng.integers(len(items)))]


def between(least: float, most: float, rng: Generator) -> float:
    """A size, with equal odds for each ratio."""
    return math.exp(rng.uniform(math.log(least), math.log(most)))


def clouds(shape: tuple[int, ...], cells: int | np.integer, rng: Generator) -> NDArray[np.float32]:
    """Smooth noise from 0 to 1, with this many bumps along each side."""
    return np.asarray(cv2.resize(rng.random((cells, cells), np.float32), shape[1::-1]), np.float32)


def trim(ink: Cutout) -> Cutout:
    x, y, width, height = cv2.boundingRect((ink > ink.max() // 4).view(np.uint8))
    return ink[y : y + height, x : x + width] if width else ink


def resize(ink: Cutout, height: float) -> Cutout:
    size = max(1, round(ink.shape[1] * height / ink.shape[0])), max(1, round(height))
    method = cv2.INTER_AREA if height < ink.shape[0] else cv2.INTER_LINEAR
    return np.asarray(cv2.resize(ink, size, interpolation=method), np.uint8)


def turn(ink: Cutout, degrees: float) -> Cutout:
    height, width = ink.shape
    turning = cv2.getRotationMatrix2D((width / 2, height / 2), degrees, 1)
    size = np.ceil(np.abs(turning[:, :2]) @ [width, height]).astype(int)
    turning[:, 2] += (size - [width, height]) / 2
    return trim(np.asarray(cv2.warpAffine(ink, turning, tuple(size)), np.uint8))


def thicken(ink: Cutout, pixels: int) -> Cutout:
    nib = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (pixels + 1, pixels + 1))
    return np.asarray(cv2.dilate(np.pad(ink, pixels), nib), np.uint8)


def add(ground: Cutout, ink: Cutout, x: float, y: float) -> None:
    """Put ink on the ground, with its corner here. What overhangs is lost."""
    left, top = round(x), round(y)
    under = ground[max(top, 0) : max(top + ink.shape[0], 0), max(left, 0) : max(left + ink.shape[1], 0)]
    np.maximum(under, ink[max(-top, 0) :, max(-left, 0) :][: under.shape[0], : under.shape[1]], out=under)
