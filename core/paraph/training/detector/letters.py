"""Real pages with boxed signatures: a zip of images and `boxes.json`, which gives `[x, y, width, height]` for each."""

import json
import zipfile
import zlib
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from PIL import Image

from paraph.signatures import Floats, Scan

HELD_OUT_TENTHS = 3


@dataclass(frozen=True)
class BoxedPage:
    """`edges` is (n, 4): the left, top, right and bottom of each signature."""

    scan: Scan
    edges: Floats


def is_held_out(name: str) -> bool:
    """Whether training never sees this page. The pages of one document, `NAME_1`, `NAME_2`, stay together."""
    return zlib.crc32(Path(name).stem.split("_")[0].encode()) % 10 < HELD_OUT_TENTHS


def read_letters(path: Path, held_out: bool) -> list[BoxedPage]:
    pages = []
    with zipfile.ZipFile(path) as archive:
        for name, boxes in json.loads(archive.read("boxes.json")).items():
            if is_held_out(name) == held_out:
                with archive.open(name) as file, Image.open(file) as image:
                    scan = Scan(np.asarray(image.convert("L")), name=name)
                corner, size = np.hsplit(np.array(boxes, float).reshape(-1, 4), 2)
                pages.append(BoxedPage(scan, np.c_[corner, corner + size]))
    return pages
