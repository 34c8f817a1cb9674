"""A night's work: a corpus's signatures laid on whole real cheques, in 1 bit at 200 dpi, with the lists for them."""

import io
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain, islice, zip_longest
from pathlib import Path

import numpy as np
from PIL import Image, ImageOps

from paraph import Scan
from paraph.evaluation.stress import overprints
from paraph.evaluation.stress.scan_changes import one_bit
from paraph.parallel import parallel_map
from paraph.reading.corpora.corpus import read_images

SPECIMENS = 5
ROOM_MM = (75, 35)


@dataclass(frozen=True)
class Cheque:
    account: str
    serial: str
    path: Path
    specimens: Path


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


def write_night(folder, corpus, papers, each):
    """A writer's `specimens` and so many cheques, dealt out among the writers. No signature comes twice.

    One cheque in five is forged, and more once the genuine signatures run out.
    """
    signed = parallel_map(partial(_write_account, folder, papers, each), list(enumerate(corpus.writers, 100)))
    return list(filter(None, chain.from_iterable(zip_longest(*signed))))


def cloned(cheques, times):
    """The same files again for further accounts, each with a holder and a history of its own."""
    return [replace(one, account=f"{clone + 1}{one.account}") for clone in range(times) for one in cheques]


def write_list(path, cheques, by="account"):
    rows = (f"{one.account},{one.path},{one.serial}" for one in cheques)
    path.write_text("\n".join([f"{by},file,reference", *rows]))
    return path


def write_customers(path, cheques):
    """Each account's holder has the account's number."""
    rows = dict.fromkeys(f"{one.account},{one.specimens},{one.account}" for one in cheques)
    path.write_text("\n".join(["writer,file,account", *rows]))
    return path


def _write_account(folder, papers, each, holder):
    """Without `papers`, the queries are the corpus's own files."""
    number, writer = holder
    rng, specimens = np.random.default_rng(number), folder / str(number)
    specimens.mkdir(parents=True)
    for place, file in enumerate(writer.genuine[:SPECIMENS]):
        (specimens / str(place)).write_bytes(file.read_bytes())
    genuine, forged, cheques = list(writer.genuine[SPECIMENS:]), list(writer.forged), []
    for serial in range(101, 101 + min(each, len(genuine) + len(forged))):
        file = (forged if forged and (not genuine or rng.random() < 0.2) else genuine).pop()
        data = on_cheque(file.read(), *papers[rng.integers(len(papers))], rng) if papers else file.read_bytes()
        cheques.append(Cheque(str(number), str(serial), folder / f"{number}-{serial}", specimens))
        cheques[-1].path.write_bytes(data)
    return cheques
