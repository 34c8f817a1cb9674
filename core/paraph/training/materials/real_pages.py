"""Real pages with boxed signatures: a zip of images and `boxes.json`, which gives `[x, y, width, height]` for each."""

import zipfile
import zlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import cv2
import msgspec
import numpy as np

from paraph.errors import UnreadableFileError
from paraph.reading.files import decode_pages
from paraph.signatures import Floats, Pixels, Scan

Boxes = Mapping[str, Sequence[tuple[float, float, float, float]]]

BOXES = "boxes.json"
HELD_OUT_TENTHS = 3


@dataclass(frozen=True)
class BoxedPage:
    """`edges` is (n, 4): the left, top, right and bottom of each signature."""

    scan: Scan
    edges: Floats

    def unsigned(self) -> Scan:
        """With each signature painted over by the paper around it."""

        def paint(pixels: Pixels) -> Pixels:
            painted = pixels.copy()
            for left, top, right, bottom in np.rint(self.edges + np.array([-6, -6, 6, 6])).clip(0).astype(int).tolist():
                patch = pixels[top:bottom, left:right]
                closed = cv2.morphologyEx(patch, cv2.MORPH_CLOSE, np.ones((25, 25), np.uint8))
                painted[top:bottom, left:right] = cv2.subtract(closed, np.full_like(patch, np.median(closed - patch)))
            return painted

        return self.scan.mapped(paint)


def is_held_out(name: str) -> bool:
    """Whether training never sees this page. The pages of one document, `NAME_1`, `NAME_2`, stay together."""
    return zlib.crc32(Path(name).stem.split("_")[0].encode()) % 10 < HELD_OUT_TENTHS


def read_pages(path: Path, boxes: Path | None = None) -> list[BoxedPage]:
    """The pages that have an entry in the zip's own boxes or, if it has none, in the file `boxes`."""
    try:
        with zipfile.ZipFile(path) as archive:
            listed = boxes.read_bytes() if boxes and BOXES not in archive.namelist() else archive.read(BOXES)
            entries = msgspec.json.decode(listed, type=Boxes)
            return [BoxedPage(decode_pages(archive.read(name), name)[0], _edges(own)) for name, own in entries.items()]
    except (OSError, KeyError, zipfile.BadZipFile, msgspec.DecodeError) as error:
        raise UnreadableFileError(str(path), f"this is no zip of pages with their {BOXES} ({error})") from error


def _edges(boxes: Sequence[Sequence[float]]) -> Floats:
    corner, size = np.hsplit(np.array(boxes, float).reshape(-1, 4), 2)
    return np.c_[corner, corner + size]
