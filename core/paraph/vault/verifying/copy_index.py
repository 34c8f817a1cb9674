"""A writer's memory of every signing seen, specimens and queries alike, for catching copies.

Sketches are packed into pages, so that a history of thousands is a few rows and one matrix product. The marks of
fingerprints have pages of their own, which begin later in a vault that is older than they are. Each whole fingerprint
has a row in the same table, read only when it is a suspect.
"""

from dataclasses import dataclass
from functools import partial

import numpy as np
from numpy.typing import NDArray
from sqlalchemy import bindparam, select

from paraph.engines.choice import plain_form
from paraph.errors import FileError
from paraph.reading.signature_file import SignatureFile
from paraph.rules.copies import CLOSE_SKETCH_SIMILARITY, LEAST_SKETCH_SIMILARITY, SKETCH_SIZE, Shape
from paraph.rules.occasions import Occasion
from paraph.signatures import Kind
from paraph.vault.errors import TamperedError
from paraph.vault.storage import schema
from paraph.vault.storage.rows import open_row, put_row
from paraph.vault.storage.transaction import Transaction
from paraph.vault.writers.stored import StoredWriter
from paraph.verdicts.fingerprints import MARKS, Fingerprint

PAGE = 256
MOST_SUSPECTS = 3
MISSING = "a writer's earlier signatures are missing"
_OCCASION = [("id", "<i8"), ("reference", "<u8"), ("purpose", "<u8")]
SIGNING = np.dtype([*_OCCASION, ("sketch", "i1", SKETCH_SIZE)])
MARKED = np.dtype([*_OCCASION, ("marks", "<u8", MARKS)])
SERIES = {SIGNING: "{}", MARKED: "{} marks"}  # what the `kind` column says, for a kind of signature
FINGERPRINTS = "{} fingerprint"  # the same for a row whose `page` is a signature's id

sketches = schema.sketches
PAGES = (
    select(sketches)
    .filter_by(writer=bindparam("writer"), kind=bindparam("kind"))
    .where(sketches.c.page >= bindparam("first"))
    .order_by(sketches.c.page)
)
FINGERPRINT = select(sketches).filter_by(writer=bindparam("writer"), kind=bindparam("kind"), page=bindparam("id"))


@dataclass(frozen=True)
class Original:
    """The stored signature that a query repeats."""

    id: int
    is_same_transaction: bool


def find_suspects(tx: Transaction, stored: StoredWriter, shape: Shape, occasion: Occasion) -> list[Original]:
    """What a query may repeat. The first that it does repeat counts, so those of other transactions come first."""
    sketched, marked = (_read(tx, stored, shape.kind, layout, 0) for layout in (SIGNING, MARKED))
    least = np.where(np.isin(sketched["id"], marked["id"]), CLOSE_SKETCH_SIMILARITY, LEAST_SKETCH_SIMILARITY)
    wholes = _likeliest(sketched[shape.suspects(sketched["sketch"], least)], occasion)
    parts = [
        suspect
        for suspect in _likeliest(marked[shape.fingerprint.suspects(marked["marks"])], occasion)
        if shape.fingerprint.repeats(_fingerprint(tx, stored, shape.kind, suspect.id))
    ]
    return sorted(dict.fromkeys(parts + wholes), key=lambda suspect: suspect.is_same_transaction)


def repeats(shape: Shape, stored: SignatureFile) -> bool:
    try:
        return shape.is_copy(Shape(plain_form(stored.decode())))
    except FileError:  # what an older Paraph took for a signature must not stop this writer's others
        return False


def remember(tx: Transaction, stored: StoredWriter, id_: int, shape: Shape, occasion: Occasion) -> None:
    """This changes `stored`, which the caller saves."""
    put = partial(put_row, tx.connection, sketches, stored.key, writer=stored.id)
    for layout, values in ((SIGNING, shape.sketch), (MARKED, shape.fingerprint.marks)):
        series = SERIES[layout].format(shape.kind)
        count = stored.sketches.get(series, 0)
        earlier = _read(tx, stored, shape.kind, layout, count // PAGE)
        signing = np.array([(id_, *occasion.tags, values)], layout)
        put(earlier.tobytes() + signing.tobytes(), kind=series, page=count // PAGE)
        stored.sketches[series] = count + 1
    put(shape.fingerprint.to_bytes(), kind=FINGERPRINTS.format(shape.kind), page=id_)


def _likeliest(suspects: NDArray[np.void], occasion: Occasion) -> list[Original]:
    """The first few of other transactions, and of this one."""
    covered = occasion.covers(suspects)
    return [
        Original(id_, is_same_transaction)
        for is_same_transaction in (False, True)
        for id_ in suspects["id"][covered == is_same_transaction][:MOST_SUSPECTS].tolist()
    ]


def _fingerprint(tx: Transaction, stored: StoredWriter, kind: Kind, id_: int) -> Fingerprint:
    row = tx.connection.execute(
        FINGERPRINT, {"writer": stored.id, "kind": FINGERPRINTS.format(kind), "id": id_}
    ).first()
    if row is None:
        raise TamperedError(MISSING)
    return Fingerprint.from_bytes(kind, open_row(sketches, stored.key, row))


def _read(
    tx: Transaction, stored: StoredWriter, kind: Kind, layout: np.dtype[np.void], first_page: int
) -> NDArray[np.void]:
    series = SERIES[layout].format(kind)
    rows = tx.connection.execute(PAGES, {"writer": stored.id, "kind": series, "first": first_page}).all()
    signings = np.frombuffer(b"".join(open_row(sketches, stored.key, row) for row in rows), layout)
    if first_page * PAGE + len(signings) != stored.sketches.get(series, 0):
        raise TamperedError(MISSING)
    return signings
