"""What a model makes of a writer's specimens: a template to verify with, and a summary to search by.

Both are caches. A template is half a megabyte, so it is built when needed and only the latest are kept.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray
from sqlalchemy import func, select

from paraph.errors import WrongKindError
from paraph.signatures import Floats, Kind, Signature
from paraph.vault import schema
from paraph.vault.dossiers import Dossier, load_file, read_dossiers, require_dossier
from paraph.vault.records import Writer
from paraph.vault.rows import open_row, put_row
from paraph.vault.session import Session
from paraph.vault.transaction import Transaction

if TYPE_CHECKING:
    from paraph.engines.description import Description
    from paraph.engines.engine import Engine
    from paraph.engines.template import Template

MOST_TEMPLATES = 2000

templates = schema.templates


@dataclass(frozen=True)
class Basis:
    """The specimens that a template is made of."""

    kind: Kind
    specimens: tuple[int, ...]

    @classmethod
    def of(cls, writer: Writer, kind: Kind) -> "Basis":
        return cls(kind, tuple(specimen.id for specimen in writer.references(kind)))

    def label(self, engine: "Engine") -> str:
        return " ".join(map(str, (engine.model, *self.specimens)))


def choose_basis(writer: Writer, query: Signature) -> Basis:
    """The one place where it is decided what a query is checked against."""
    if query.kind not in writer.kinds:
        raise WrongKindError(query.name, f"this is a {query.kind}, but the writer has only {writer.kinds[0]}s enrolled")
    return Basis.of(writer, query.kind)


def load_template(session: Session, engine: "Engine", writer: int, basis: Basis) -> "Template":
    """Each reference is named by its specimen's id."""
    from paraph.engines.template import Template

    with session.reading() as tx:
        dossier = require_dossier(tx, writer)
        same = (templates.c.writer == writer) & (templates.c.basis == basis.label(engine))
        if row := tx.connection.execute(select(templates).where(same)).first():
            return Template.from_bytes(open_row(templates, dossier.key, row), engine.matcher.device)
        files = [load_file(tx, dossier, id_) for id_ in basis.specimens]
    # A new model may doubt a specimen that an older one passed, but nobody is made to sign again for that.
    template, _ = engine.assemble_template(named(engine.describe(file.decode() for file in files), basis.specimens))
    with session.writing() as tx:
        current = read_dossiers(tx, [writer]).get(writer)
        if current and Basis.of(current.writer, basis.kind) == basis:
            store_template(tx, current, engine, template)
    return template


def store_template(tx: Transaction, dossier: Dossier, engine: "Engine", template: "Template") -> None:
    """`template` must be that of the specimens now in use."""
    row = {"writer": dossier.id, "kind": template.kind.value}
    serial = (tx.connection.scalar(select(func.max(templates.c.serial))) or 0) + 1
    basis = Basis.of(dossier.writer, template.kind).label(engine)
    put_row(tx.connection, templates, dossier.key, template.to_bytes(), basis=basis, serial=serial, **row)
    tx.connection.execute(templates.delete().where(templates.c.serial <= serial - MOST_TEMPLATES))
    summary = summarise(engine, template.references).tobytes()
    put_row(tx.connection, schema.summaries, dossier.key, summary, model=engine.model, **row)


def named(descriptions: Sequence["Description"], ids: Sequence[int]) -> list["Description"]:
    return [replace(description, name=str(id_)) for description, id_ in zip(descriptions, ids, strict=True)]


def summarise(engine: "Engine", descriptions: Sequence["Description"]) -> NDArray[np.int8]:
    """The direction from the average stranger to these signatures' mean feature, in a byte a dimension."""
    offset: Floats = np.mean([description.feature for description in descriptions], 0) - engine.negatives.mean(0)
    return np.round(127 * offset / max(float(np.abs(offset).max()), 1e-9)).astype(np.int8)
