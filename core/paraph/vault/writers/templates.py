"""What a model makes of a writer's specimens: a template to verify with, and a summary to search by.

Both are caches. A template is half a megabyte, so it is built when needed and only those in use are kept.
"""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray
from sqlalchemy import bindparam, func, select

from paraph.engines.choice import for_engine
from paraph.errors import FileError
from paraph.reading.signature_file import SignatureFile
from paraph.rules.specimen_counts import FEWEST_SPECIMENS
from paraph.rules.verification import Verification
from paraph.signatures import Floats, Kind
from paraph.vault.access.session import Session
from paraph.vault.errors import NotFoundError
from paraph.vault.records import Writer
from paraph.vault.storage import schema
from paraph.vault.storage.rows import open_row, put_row
from paraph.vault.storage.transaction import Transaction
from paraph.vault.writers.stored import StoredWriter, load_file, read_writers, require_writer

if TYPE_CHECKING:
    from paraph.engines.description import Description
    from paraph.engines.engine import Engine
    from paraph.engines.template import Template

MOST_TEMPLATES, MOST_ON_A_SERVER = 2000, 200_000
CULLS = 20  # while that many are stored
LAYOUT = "v4"  # changes with what a template holds, so that earlier ones are built again

templates = schema.templates
STORED = select(templates).filter_by(writer=bindparam("writer"), basis=bindparam("basis"))


@dataclass(frozen=True)
class Basis:
    """The specimens that a template is made of, all of one kind."""

    kind: Kind
    specimens: tuple[int, ...]

    @classmethod
    def of(cls, writer: Writer, kind: Kind) -> "Basis":
        return cls(kind, tuple(specimen.id for specimen in writer.references(kind)))

    @classmethod
    def of_record(cls, writer: Writer, record: Verification) -> "Basis":
        return cls(next(one.kind for one in writer.specimens if one.id in record.references), record.references)

    def label(self, engine: "Engine") -> str:
        return " ".join(map(str, (LAYOUT, engine.model, engine.kind, *self.specimens)))


def choose_basis(writer: Writer, query: Kind) -> Basis:
    """The one place where it is decided what a query is checked against: its own kind, if the writer has any."""
    return Basis.of(writer, query if query in writer.kinds else writer.kinds[0])


def stored_template(tx: Transaction, stored: StoredWriter, engine: "Engine", basis: Basis) -> "Template | None":
    from paraph.engines.template import Template

    for row in tx.ask(STORED, writer=stored.id, basis=basis.label(engine)):
        with suppress(KeyError, TypeError, ValueError):  # another version of Paraph laid it out differently
            return Template.from_bytes(open_row(templates, stored.key, row))
    return None


def load_template(session: Session, engine: "Engine", writer: int, basis: Basis) -> "Template":
    """The stored one, or else one built now. Each reference is named by its specimen's id."""
    with session.reading() as tx:
        stored = require_writer(tx, writer)
        if template := stored_template(tx, stored, engine, basis):
            return template
        files = {id_: load_file(tx, stored, id_) for id_ in basis.specimens}
    template = _build(engine, files)
    with session.writing() as tx:
        current = read_writers(tx, [writer]).get(writer)
        if current and Basis.of(current.writer, basis.kind) == basis:
            store_template(tx, current, engine, template, basis.kind)
    return template


def store_template(tx: Transaction, stored: StoredWriter, engine: "Engine", template: "Template", kind: Kind) -> None:
    """`template` must be that of the writer's specimens of this kind, as they are now."""
    row = {"writer": stored.id, "kind": kind.value if kind == engine.kind else "drawn"}
    serial = (tx.connection.scalar(select(func.max(templates.c.serial))) or 0) + 1
    basis = Basis.of(stored.writer, kind).label(engine)
    put_row(tx.connection, templates, stored.key, template.to_bytes(), basis=basis, serial=serial, **row)
    most = MOST_TEMPLATES if tx.connection.dialect.name == "sqlite" else MOST_ON_A_SERVER
    if serial % -(-most // CULLS) == 0:
        _cull(tx, most, stored.id)
    if kind == engine.kind:
        summary = summarise(engine, template.references).tobytes()
        put_row(tx.connection, schema.summaries, stored.key, summary, model=engine.model, **row)


def _cull(tx: Transaction, most: int, spared: int) -> None:
    """A writer's `entry` moves with each of their verdicts, so using a template costs no write."""
    writers = schema.writers
    by_use = select(templates.c.serial).join(writers, writers.c.id == templates.c.writer).where(writers.c.id != spared)
    unused = by_use.order_by(writers.c.entry.desc()).offset(most - 1)
    tx.connection.execute(templates.delete().where(templates.c.serial.in_(unused)))


def _build(engine: "Engine", files: Mapping[int, SignatureFile]) -> "Template":
    """A new model may doubt or refuse a specimen that an older one passed, but nobody signs again for that.

    Coarse specimens are passed over once there are enough others.
    """
    from paraph.engines.coarseness import is_coarse

    references = []
    for id_, file in files.items():
        with suppress(FileError):
            references += named(engine.describe([for_engine(engine.kind, file.decode())]), [id_])
    if not references:
        raise NotFoundError("The engine can use none of the writer's specimens; a supervisor must renew them.")
    fine = [reference for reference in references if not is_coarse(reference)]
    return engine.assemble_template(fine if len(fine) >= FEWEST_SPECIMENS else references)[0]


def named(descriptions: Sequence["Description"], ids: Sequence[int]) -> list["Description"]:
    return [replace(description, name=str(id_)) for description, id_ in zip(descriptions, ids, strict=True)]


def summarise(engine: "Engine", descriptions: Sequence["Description"]) -> NDArray[np.int8]:
    """The direction from the average stranger to these signatures' mean feature, in a byte a dimension."""
    offset: Floats = np.mean([description.feature for description in descriptions], 0) - engine.negatives.mean(0)
    return np.round(127 * offset / max(float(np.abs(offset).max()), 1e-9)).astype(np.int8)
