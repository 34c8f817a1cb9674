"""The signatures that a bank has accepted, which stand for its customers' genuine ones."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from typing import TYPE_CHECKING

from sqlalchemy import select

from paraph.engines.choice import engine_kind, for_engine, plain_form
from paraph.errors import FileError
from paraph.progress import Progress, track
from paraph.rules.verification import Verification
from paraph.vault.access.session import Session
from paraph.vault.errors import NotFoundError
from paraph.vault.storage import schema
from paraph.vault.writers.stored import load_file, open_verifications, require_writer
from paraph.vault.writers.templates import Basis, load_template
from paraph.verdicts.verdict import Outcome

if TYPE_CHECKING:
    from paraph.verdicts.forecast import Genuine
    from paraph.verdicts.verifier import Verifier

LATEST = 2000  # verifications


def accepted_signatures(session: Session, verifier: "Verifier", progress: Progress) -> Iterator["Genuine"]:
    """Each signing once, with the specimens that it was checked against: it may have become one itself since."""
    with session.reading() as tx:
        tx.require_supervisor("measure the review rates")
        latest = select(schema.verifications).order_by(schema.verifications.c.id.desc()).limit(LATEST)
        signings = {
            record.attempt: record for record in open_verifications(tx, tx.connection.execute(latest).all()[::-1])
        }
    alike = defaultdict(list)
    for record in signings.values():
        if record.outcome is Outcome.ACCEPT:
            alike[record.writer, record.references, record.kind].append(record)
    for records in track(list(alike.values()), "Judging accepted signatures again", progress):
        with suppress(NotFoundError):  # the writer was erased meanwhile, or today's engine can use no specimen
            yield from _described(session, verifier, records)


def _described(session: Session, verifier: "Verifier", records: list[Verification]) -> Iterator["Genuine"]:
    first = records[0]
    with session.reading() as tx:
        stored = require_writer(tx, first.writer)
        files = [load_file(tx, stored, record.query) for record in records]
    basis = Basis.of_record(stored.writer, first)
    model, queries = verifier.model(engine_kind(basis.kind, first.kind)), []
    for file in files:
        with suppress(FileError):  # an earlier version may have judged what this one refuses
            queries += model.engine.describe([for_engine(model.engine.kind, plain_form(file.decode()))])
    if queries:
        yield model, load_template(session, model.engine, stored.id, basis), queries
