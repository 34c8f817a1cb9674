"""A writer's memory of every signing seen, specimens and queries alike, for catching copies.

Sketches are packed into pages, so that a history of thousands is a few rows and one matrix product. The marks of
fingerprints have pages of their own, which begin later in a vault that is older than they are. Each whole fingerprint
has a row in the same table, read only when it is a suspect.
"""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import partial

import numpy as np
from numpy.typing import NDArray

from paraph.engines.choice import plain_form
from paraph.errors import FileError
from paraph.reading.signature_file import SignatureFile
from paraph.rules.copies import CLOSE_SKETCH_SIMILARITY, LEAST_SKETCH_SIMILARITY, SKETCH_SIZE, Shape
from paraph.rules.occasions import Occasion
from paraph.signatures import Kind
from paraph.vault.errors import TamperedError
from paraph.vault.storage import schema
from paraph.vault.storage.rows import open_row
from paraph.vault.storage.transaction import Transaction
from paraph.vault.writers.stored import StoredWriter, load_file
from paraph.verdicts.fingerprints import MARKS, Fingerprint

PAGE = 256
MOST_SUSPECTS = 3
MISSING = "a writer's earlier signatures are missing"
_OCCASION = [("id", "<i8"), ("reference", "<u8"), ("purpose", "<u8")]
SIGNING = np.dtype([*_OCCASION, ("sketch", "i1", SKETCH_SIZE)])
MARKED = np.dtype([*_OCCASION, ("marks", "<u8", MARKS)])
SERIES = {SIGNING: "{}", MARKED: "{} marks"}  # what the `kind` column says, for a kind of signature
FINGERPRINTS = "{} fingerprint"  # the same for a row whose `page` is a signature's id

sketches, KEY = schema.sketches, ("writer", "kind", "page")


@dataclass(frozen=True)
class Original:
    """The stored signature that a query repeats."""

    id: int
    is_same_transaction: bool


def find_original(
    tx: Transaction,
    stored: StoredWriter,
    shape: Shape,
    occasion: Occasion,
    seen: Mapping[str, int] = {},
    at_hand: Mapping[int, Shape] = {},
) -> Original | None:
    """What a query repeats, among the signings that came after so many were `seen`. Other transactions come first.

    Shapes that are `at_hand`, by their signatures' ids, need not be decoded.
    """
    sketched, marked = (
        _read(tx, stored, shape.kind, layout, seen.get(SERIES[layout].format(shape.kind), 0)) for layout in SERIES
    )
    least = np.where(np.isin(sketched["id"], marked["id"]), CLOSE_SKETCH_SIMILARITY, LEAST_SKETCH_SIMILARITY)
    wholes, parts = (
        sketched[shape.suspects(sketched["sketch"], least)],
        marked[shape.fingerprint.suspects(marked["marks"])],
    )
    for is_same_transaction in (False, True):
        for id_ in _likeliest(parts, occasion, is_same_transaction):
            theirs = at_hand[id_].fingerprint if id_ in at_hand else _fingerprint(tx, stored, shape.kind, id_)
            if shape.fingerprint.repeats(theirs):
                return Original(id_, is_same_transaction)
        for id_ in _likeliest(wholes, occasion, is_same_transaction):
            if shape.is_copy(at_hand[id_]) if id_ in at_hand else _repeats(shape, load_file(tx, stored, id_)):
                return Original(id_, is_same_transaction)
    return None


def expect_last_pages(tx: Transaction, signings: Iterable[tuple[StoredWriter, Kind]]) -> None:
    """Fetch at once what `remember` will add to."""
    named = ((stored, series.format(kind)) for stored, kind in signings for series in SERIES.values())
    tx.expect(sketches, KEY, [(stored.id, name, stored.sketches.get(name, 0) // PAGE) for stored, name in named])


def _repeats(shape: Shape, stored: SignatureFile) -> bool:
    try:
        return shape.is_copy(Shape(plain_form(stored.decode())))
    except FileError:  # what an older Paraph took for a signature must not stop this writer's others
        return False


def remember(tx: Transaction, stored: StoredWriter, id_: int, shape: Shape, occasion: Occasion) -> None:
    """This changes `stored`, which the caller saves."""
    put = partial(tx.put, sketches, stored.key, writer=stored.id)
    for layout, values in ((SIGNING, shape.sketch), (MARKED, shape.fingerprint.marks)):
        series = SERIES[layout].format(shape.kind)
        count = stored.sketches.get(series, 0)
        earlier = _read(tx, stored, shape.kind, layout, count // PAGE * PAGE)
        signing = np.array([(id_, *occasion.tags, values)], layout)
        put(earlier.tobytes() + signing.tobytes(), kind=series, page=count // PAGE)
        stored.sketches[series] = count + 1
    put(shape.fingerprint.to_bytes(), kind=FINGERPRINTS.format(shape.kind), page=id_)


def _likeliest(suspects: NDArray[np.void], occasion: Occasion, is_same_transaction: bool) -> list[int]:
    if not len(suspects):
        return []
    return suspects["id"][occasion.covers(suspects) == is_same_transaction][:MOST_SUSPECTS].tolist()


def _fingerprint(tx: Transaction, stored: StoredWriter, kind: Kind, id_: int) -> Fingerprint:
    if not (rows := tx.find(sketches, writer=stored.id, kind=FINGERPRINTS.format(kind), page=id_)):
        raise TamperedError(MISSING)
    return Fingerprint.from_bytes(kind, open_row(sketches, stored.key, rows[0]))


def _read(tx: Transaction, stored: StoredWriter, kind: Kind, layout: np.dtype[np.void], first: int) -> NDArray[np.void]:
    """From the `first` signing on."""
    series = SERIES[layout].format(kind)
    count = stored.sketches.get(series, 0)
    pages = range(first // PAGE, count // PAGE + 1)
    tx.expect(sketches, KEY, [(stored.id, series, page) for page in pages])
    rows = (row for page in pages for row in tx.find(sketches, writer=stored.id, kind=series, page=page))
    signings = np.frombuffer(b"".join(open_row(sketches, stored.key, row) for row in rows), layout)
    if pages.start * PAGE + len(signings) != count:
        raise TamperedError(MISSING)
    return signings[first % PAGE :]
