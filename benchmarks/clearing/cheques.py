"""A night's work: a corpus's signatures laid on whole real cheques, in 1 bit at 200 dpi, with the lists for them."""

import io
from dataclasses import dataclass
from functools import partial
from itertools import chain, islice, product, zip_longest
from pathlib import Path

import numpy as np
from PIL import Image, ImageOps

from paraph import Scan
from paraph.evaluation.stress import overprints
from paraph.evaluation.stress.scan_changes import one_bit
from paraph.parallel import parallel_map
from paraph.reading.corpora.corpus import read_images
from paraph.reading.images.raster import encode_png

SPECIMENS = 5
ROOM_MM = (75, 35)
MIRRORS = [np.s_[::down, ::across] for down, across in product((1, -1), repeat=2)]  # each makes new writers


@dataclass(frozen=True)
class Cheque:
    account: str
    serial: str
    path: Path


def unsigned_cheques(path, every):
    """Each with its signature painted out, and the x and y where that was."""
    for page in islice(read_images(path), 0, None, every):
        if corner := overprints.signing_corner(page):
            top = len(page.grey) // 2
            yield np.vstack([page.grey[:top], corner.paper.grey]), corner.place + np.array([0, top])


def on_cheque(signature, paper, place, rng):
    """A G4 TIFF, as in a clearing file. The signature has its true size, unless a cheque has no room for that."""
    pixels_a_mm = paper.shape[1] / overprints.CHEQUE_MM
    ink = Image.fromarray(np.uint8(255 * np.minimum(signature.grey / np.median(signature.grey), 1)))
    scale = min(pixels_a_mm * 25.4 / signature.dpi, *(pixels_a_mm * np.divide(ROOM_MM, ink.size)))
    ink, layer = ImageOps.scale(ink, scale), Image.new("L", paper.shape[::-1], 255)
    layer.paste(ink, np.minimum(place - np.divide(ink.size, 2), np.subtract(layer.size, ink.size)).astype(int).tolist())
    page = one_bit(Scan(np.uint8(paper * (np.asarray(layer) / 255)), pixels_a_mm * 25.4), rng)
    Image.fromarray(page.grey > 0).save(tiff := io.BytesIO(), "TIFF", compression="group4", dpi=(page.dpi, page.dpi))
    return tiff.getvalue()


def write_night(folder, corpus, papers, accounts, each):
    """Each account has one holder of the same number, with `specimens/NUMBER`. No signature comes twice.

    The cheques come dealt out among the accounts. One in five is forged, and more once the genuine ones run out.
    """
    holders = list(islice(enumerate(product(MIRRORS, corpus.writers), 1000), accounts))
    signed = parallel_map(partial(_write_account, folder, papers, each), holders)
    return list(filter(None, chain.from_iterable(zip_longest(*signed))))


def write_list(path, cheques, by="account"):
    rows = (f"{one.account},{one.path},{one.serial}" for one in cheques)
    path.write_text("\n".join([f"{by},file,reference", *rows]))
    return path


def _write_account(folder, papers, each, holder):
    number, (mirror, writer) = holder
    rng, specimens = np.random.default_rng(number), folder / "specimens" / str(number)
    specimens.mkdir(parents=True)

    def read(file):
        return file.read().mapped(lambda pixels: pixels[mirror].copy())

    for place, file in enumerate(writer.genuine[:SPECIMENS]):
        (specimens / f"{place}.png").write_bytes(encode_png(read(file)))
    genuine, forged, cheques = list(writer.genuine[SPECIMENS:]), list(writer.forged), []
    for serial in range(1, 1 + min(each, len(genuine) + len(forged))):
        file = (forged if forged and (not genuine or rng.random() < 0.2) else genuine).pop()
        cheques.append(Cheque(str(number), str(100 + serial), folder / f"{number}-{serial}.tiff"))
        cheques[-1].path.write_bytes(on_cheque(read(file), *papers[rng.integers(len(papers))], rng))
    return cheques
