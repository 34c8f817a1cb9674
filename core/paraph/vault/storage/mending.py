"""Making a vault fit for work again, once its damaged rows are gone."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

import msgspec
from sqlalchemy import select

from paraph.engines.choice import plain_form
from paraph.errors import FileError
from paraph.progress import Progress
from paraph.reading.signature_file import SignatureFile
from paraph.rules.copies import Shape
from paraph.rules.occasions import Occasion
from paraph.vault.audit.faults import LOST, SEPARATOR, Fault, FaultSearch, describe
from paraph.vault.audit.integrity import rollback_faults
from paraph.vault.storage import schema
from paraph.vault.storage.rows import put_row
from paraph.vault.storage.transaction import Transaction
from paraph.vault.verifying.copy_index import remember
from paraph.vault.writers.stored import StoredWriter, load_file, open_verification, read_writers, save_writer

# It stands where a signature was lost, and is passed over like any file that the engine cannot use.
PLACEHOLDER = SignatureFile("A signature that was lost to damage", b"")


@dataclass(frozen=True)
class Losses:
    """`sentences` are for the supervisor, and `details` for the audit entry, which must follow."""

    sentences: tuple[str, ...]
    details: dict[str, str]


def mend(tx: Transaction, dropped: Sequence[Fault], progress: Progress) -> Losses:
    survey = FaultSearch(tx, progress)
    lost = [fault for fault in (*survey.faults, *dropped, *rollback_faults(tx.state)) if fault.subject]
    tx.state.rollbacks.clear()
    for stored in read_writers(tx, sorted(survey.damaged_writers)).values():
        signatures = dict(_signatures_of(tx, stored))
        _stand_in_for_lost_files(tx, stored, list(signatures))
        if stored.id in survey.without_sketches:
            _sketch_again(tx, stored, signatures)
        for kind in stored.writer.kinds:  # by no model, so the next search builds it again
            put_row(tx.connection, schema.summaries, stored.key, b"", writer=stored.id, kind=kind.value, model="")
        save_writer(tx, stored, stored.entry)
    return Losses(describe(tx, lost), {LOST: SEPARATOR.join(fault.subject for fault in lost)} if lost else {})


def _signatures_of(tx: Transaction, stored: StoredWriter) -> Iterator[tuple[int, Occasion | None]]:
    """Each stored file, with the occasion of its signing unless it repeats an earlier one."""
    yield from ((specimen.id, Occasion()) for specimen in stored.writer.specimens)
    for row in tx.connection.execute(select(schema.verifications).filter_by(writer=stored.id).order_by("id")).all():
        record = open_verification(stored, row)
        first = 0 if record.first == record.query else record.first
        occasion = Occasion(record.reference, record.purpose, first, record.repeat)
        yield record.query, occasion if record.attempt == record.query and not record.verdict.is_copy else None


def _stand_in_for_lost_files(tx: Transaction, stored: StoredWriter, ids: Sequence[int]) -> None:
    """A lost specimen is retired, unless none would be left: a writer cannot be without."""
    lost = set(ids).difference(tx.connection.scalars(select(schema.signatures.c.id).filter_by(writer=stored.id)))
    for id_ in lost:
        data = msgspec.msgpack.encode(PLACEHOLDER)
        put_row(tx.connection, schema.signatures, stored.key, data, id=id_, writer=stored.id)
    specimens = [replace(s, retired=s.retired or tx.now) if s.id in lost else s for s in stored.writer.specimens]
    if (writer := replace(stored.writer, specimens=tuple(specimens))).kinds:
        stored.writer = writer


def _sketch_again(tx: Transaction, stored: StoredWriter, signatures: dict[int, Occasion | None]) -> None:
    tx.connection.execute(schema.sketches.delete().filter_by(writer=stored.id))
    stored.sketches = {}
    for id_ in sorted(signatures):
        if occasion := signatures[id_]:
            with suppress(FileError):
                remember(tx, stored, id_, Shape(plain_form(load_file(tx, stored, id_).decode())), occasion)
