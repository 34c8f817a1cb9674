"""Making a vault fit for work again, once its damaged rows are gone."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

import msgspec
from sqlalchemy import select

from paraph.errors import FileError
from paraph.progress import Progress
from paraph.vault import schema
from paraph.vault.copies import remember
from paraph.vault.dossiers import Dossier, load_file, open_verification, read_dossiers, save_dossier
from paraph.vault.faults import LOST, SEPARATOR, Fault, Survey, describe
from paraph.vault.integrity import rollback_faults
from paraph.vault.likeness import Shape, plain_form
from paraph.vault.occasions import Occasion
from paraph.vault.records import SignatureFile
from paraph.vault.rows import put_row
from paraph.vault.transaction import Transaction
from paraph.verdicts.reasons import is_copy

# It stands where a signature was lost, and is passed over like any file that the engine cannot use.
PLACEHOLDER = SignatureFile("A signature that was lost to damage", b"")


@dataclass(frozen=True)
class Losses:
    """`sentences` are for the supervisor, and `details` for the audit entry, which must follow."""

    sentences: tuple[str, ...]
    details: dict[str, str]


def mend(tx: Transaction, dropped: Sequence[Fault], progress: Progress) -> Losses:
    survey = Survey(tx, progress)
    lost = [fault for fault in (*survey.faults, *dropped, *rollback_faults(tx.state)) if fault.subject]
    tx.state.rollbacks.clear()
    for dossier in read_dossiers(tx, sorted(survey.damaged_writers)).values():
        signatures = dict(_signatures_of(tx, dossier))
        _stand_in_for_lost_files(tx, dossier, list(signatures))
        if dossier.id in survey.without_sketches:
            _sketch_again(tx, dossier, signatures)
        for kind in dossier.writer.kinds:  # by no model, so the next search builds it again
            put_row(tx.connection, schema.summaries, dossier.key, b"", writer=dossier.id, kind=kind.value, model="")
        save_dossier(tx, dossier, dossier.entry)
    return Losses(describe(tx, lost), {LOST: SEPARATOR.join(fault.subject for fault in lost)} if lost else {})


def _signatures_of(tx: Transaction, dossier: Dossier) -> Iterator[tuple[int, Occasion | None]]:
    """Each stored file, with the occasion of its signing unless it repeats an earlier one."""
    yield from ((specimen.id, Occasion()) for specimen in dossier.writer.specimens)
    for row in tx.connection.execute(select(schema.verifications).filter_by(writer=dossier.id).order_by("id")).all():
        record = open_verification(dossier, row)
        first = 0 if record.first == record.query else record.first
        occasion = Occasion(record.reference, record.purpose, first, record.repeat)
        yield record.query, occasion if record.attempt == record.query and not is_copy(record.verdict) else None


def _stand_in_for_lost_files(tx: Transaction, dossier: Dossier, ids: Sequence[int]) -> None:
    """A lost specimen is retired, unless none would be left: a writer cannot be without."""
    lost = set(ids).difference(tx.connection.scalars(select(schema.signatures.c.id).filter_by(writer=dossier.id)))
    for id_ in lost:
        data = msgspec.msgpack.encode(PLACEHOLDER)
        put_row(tx.connection, schema.signatures, dossier.key, data, id=id_, writer=dossier.id)
    specimens = [replace(s, retired=s.retired or tx.now) if s.id in lost else s for s in dossier.writer.specimens]
    if (writer := replace(dossier.writer, specimens=tuple(specimens))).kinds:
        dossier.writer = writer


def _sketch_again(tx: Transaction, dossier: Dossier, signatures: dict[int, Occasion | None]) -> None:
    tx.connection.execute(schema.sketches.delete().filter_by(writer=dossier.id))
    dossier.sketches = {}
    for id_ in sorted(signatures):
        if occasion := signatures[id_]:
            with suppress(FileError):
                remember(tx, dossier, id_, Shape(plain_form(load_file(tx, dossier, id_).decode())), occasion)
