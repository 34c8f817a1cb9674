"""Patterned paper, and what a scanner or a camera does to a sheet."""

from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from paraph.signatures import Floats
from paraph.training.detector.sheet import Sheet
from paraph.training.materials.cutouts import clouds, pick, resize


def pattern(sheet: Sheet, grain: float) -> None:
    """Tint the sheet and cover it with waves or repeated words, as security printers do. `grain` enlarges them."""
    rng = sheet.rng
    for _ in range(rng.integers(1, 3)):
        square = resize(pick(sheet.stock.patterns, rng), grain * sheet.between(130, 400))
        below, beside = (max(0, side - len(square)) for side in sheet.light.shape)
        tiled = cv2.copyMakeBorder(square, 0, below, 0, beside, cv2.BORDER_REFLECT)
        ink = tiled[: sheet.height, : sheet.width] / np.float32(255)
        if sheet.chance(0.3):
            ink = ink * (clouds(sheet.light.shape, 9, rng) > 0.45)
        sheet.light *= 1 - sheet.between(0.04, 0.45) * (1 - ink if sheet.chance(0.25) else ink)
    sheet.light *= rng.uniform(0.75, 1)


def capture(sheet: Sheet) -> tuple[NDArray[np.uint8], Floats, Floats]:
    """The sheet scanned or photographed, with the edges (n, 4) of its signatures and of its decoys."""
    rng = sheet.rng
    light: NDArray[Any] = sheet.light
    edges = np.array([*sheet.signatures, *sheet.decoys], float).reshape(-1, 4)
    photo = sheet.chance(0.08)
    if photo or sheet.chance(0.2):
        scale = rng.uniform(0.65, 1) if photo else 1
        move = cv2.getRotationMatrix2D((sheet.width / 2, sheet.height / 2), rng.normal(0, 3 if photo else 1.5), scale)
        table = rng.uniform(0.05, 0.7) + 0.25 * clouds(light.shape, rng.integers(3, 120), rng) if photo else 1
        table = np.full(light.shape, table, np.float32)
        light = cv2.warpAffine(light, move, light.shape[::-1], table, borderMode=cv2.BORDER_TRANSPARENT)
        centre, half = (edges[:, :2] + edges[:, 2:]) / 2 @ move[:, :2].T + move[:, 2], (edges[:, 2:] - edges[:, :2]) / 2
        edges = np.c_[centre - scale * half, centre + scale * half]
    if photo or sheet.chance(0.15):
        light = light * (1 - rng.uniform(0.1, 0.55) * clouds(light.shape, rng.integers(2, 6), rng))
    if sheet.chance(0.2):
        light = cv2.GaussianBlur(light, (0, 0), rng.uniform(0.3, 0.8))
    if sheet.chance(0.25):  # a fax or a photocopy, which thickens or thins every stroke
        light = np.clip(light / light.max() * rng.uniform(1, 1.3), 0, 1) ** rng.uniform(1, 3)
    if sheet.chance(0.4):
        light = light + sheet.between(0.01, 0.08) * (rng.random(light.shape, np.float32) - 0.5)
    if sheet.chance(0.2):
        specks = round(sheet.between(10, 1500))
        light[rng.integers(sheet.height, size=specks), rng.integers(sheet.width, size=specks)] *= rng.random(specks)
    count = len(sheet.signatures)
    return (255 * light.clip(0, 1)).astype(np.uint8), edges[:count], edges[count:]
