"""Enrolling writers, and keeping their specimens true to their hand."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING

from sqlalchemy import select

from paraph.errors import ParaphError
from paraph.progress import Progress, silent, track
from paraph.reading.signature_file import SignatureFile
from paraph.rules.occasions import Occasion
from paraph.rules.overrides import may_become_specimen
from paraph.rules.specimen_counts import FEWEST_SPECIMENS, MOST_SPECIMENS, are_enough
from paraph.rules.specimen_quality import Inspection, OfferedSpecimen, consistency, inspect, offer_specimen
from paraph.rules.verification import Verification
from paraph.signatures import Floats, Kind, Signature
from paraph.vault.access.session import Session
from paraph.vault.access.settings import Settings
from paraph.vault.accounts.mandates import join_accounts
from paraph.vault.errors import FATAL, ConflictError, NotFoundError, VaultError
from paraph.vault.records import Action, Role, Specimen, Writer, checked
from paraph.vault.storage import schema
from paraph.vault.storage.transaction import Transaction
from paraph.vault.verifying.copy_index import remember
from paraph.vault.writers.enrolment import Enrolment, EnrolmentCheck, EnrolmentError, check_enrolment
from paraph.vault.writers.identification import Identifier
from paraph.vault.writers.register import checked_accounts
from paraph.vault.writers.renewal import specimen_candidates
from paraph.vault.writers.stored import (
    StoredWriter,
    find_writer,
    load_file,
    read_writers,
    require_verification,
    require_writer,
    save_writer,
    store_file,
    stored_name,
)
from paraph.vault.writers.templates import Basis, load_template, named, store_template

if TYPE_CHECKING:
    from paraph.engines.engine import Engine
    from paraph.engines.template import Template
    from paraph.verdicts.verifier import Verifier

TAKEN = "A writer is already enrolled under that customer number; a supervisor can add specimens."
CHANGE = "change an enrolled writer's specimens"


@dataclass(frozen=True, eq=False)
class SpecimenFeature:
    writer: Writer
    specimen: int
    feature: Floats = field(repr=False)


@dataclass(frozen=True, eq=False)
class ExaminedSpecimens:
    """Files that were examined as specimens. `enrolled` has the id of each of the writer's own that they joined."""

    verifier: "Verifier"
    inspection: Inspection
    enrolled: dict[OfferedSpecimen, int]
    check: EnrolmentCheck


class Specimens:
    def __init__(self, session: Session, settings: Settings, identifier: Identifier) -> None:
        self._session, self._settings, self._identifier = session, settings, identifier

    def check(self, files: Sequence[SignatureFile], number: str = "") -> EnrolmentCheck:
        """What `enrol` would say, storing nothing. With the number of an enrolled writer, what `add` would."""
        with self._session.reading() as tx:
            stored, may_add = find_writer(tx, number), tx.member.role is Role.SUPERVISOR
        check = self._examine(files, stored if may_add else None).check
        return replace(check, problems=(TAKEN, *check.problems)) if stored and not may_add else check

    def enrol(
        self, number: str, files: Sequence[SignatureFile], *, name: str = "", accounts: Iterable[str] = ()
    ) -> Enrolment:
        """A new writer, from scans, traces or both. An unfit specimen refuses them all, and nothing is stored.

        But one among four or more that looks like another person's is left out, with a warning.
        """
        number, name = checked(number, "customer number", required=True), checked(name, "name")
        accounts = checked_accounts(accounts)
        with self._session.reading() as tx:
            _require_free(tx, number)
        offer = self._require_fit(files, None)
        self._identifier.keep_up()
        with self._session.writing() as tx:
            _require_free(tx, number)
            stored = StoredWriter(tx.new_id(), Writer(number, name, (), tx.now))
            return store_new_writer(tx, stored, offer, [(account, "") for account in accounts])

    def add(self, number: str, files: Sequence[SignatureFile]) -> Enrolment:
        """More specimens for an enrolled writer, of a kind that they have or of the other."""
        return self._add(number, files, None)

    def add_verified(self, verification: int) -> Enrolment:
        """Make a specimen of an accepted query, because signatures drift."""
        with self._session.reading() as tx:
            stored, record = require_verification(tx, verification)
            file = load_file(tx, stored, record.query)
        if not may_become_specimen(record):
            raise VaultError("Only an accepted signature can become a specimen.")
        return self._add(record.writer, [file], record)

    def candidates(self, limit: int = 200) -> list[Verification]:
        """For supervisors: the latest accepted signatures of writers who have fewer than five specimens."""
        with self._session.reading() as tx:
            tx.require_supervisor(CHANGE)
            return specimen_candidates(tx, limit)

    def keep(self, verifications: Sequence[int], progress: Progress = silent) -> dict[int, Enrolment | ParaphError]:
        """`add_verified` for each. One that is refused does not stop the others."""
        results: dict[int, Enrolment | ParaphError] = {}
        for verification in track(verifications, "Keeping specimens", progress):
            try:
                results[verification] = self.add_verified(verification)
            except FATAL:
                raise
            except ParaphError as error:
                results[verification] = error
        return results

    def retire(self, number: str, specimen: int) -> Writer:
        """It is kept for earlier verdicts and the copy check, but no longer scored against."""
        with self._session.reading() as tx:
            tx.require_supervisor(CHANGE)
            before = require_writer(tx, number)
        kind = next((s.kind for s in before.writer.specimens if s.id == specimen and not s.retired), None)
        if kind is None:
            raise NotFoundError(f"The writer has no specimen {specimen} in use.")
        left = tuple(id_ for id_ in Basis.of(before.writer, kind).specimens if id_ != specimen)
        if not are_enough(len(left)):
            raise VaultError(f"A writer needs at least {FEWEST_SPECIMENS} {kind}s; add another before retiring this.")
        engine = self._settings.verifier().model(kind).engine
        template = load_template(self._session, engine, before.id, Basis(kind, left))
        with self._session.writing() as tx:
            stored = _unchanged(tx, before)
            specimens = tuple(replace(s, retired=tx.now) if s.id == specimen else s for s in stored.writer.specimens)
            stored.writer = replace(stored.writer, specimens=specimens)
            _use(tx, stored, engine, template)
            entry = tx.record(Action.RETIRE_SPECIMEN, stored.id, specimens=str(specimen), model=engine.model)
            save_writer(tx, stored, entry)
        return stored.writer

    def view(self, number: str, specimens: Sequence[int] | None = None) -> list[tuple[Specimen, Signature]]:
        """These specimens, or all that are in use. Each call goes into the audit trail."""
        with self._session.writing() as tx:
            stored = require_writer(tx, number)
            own = stored.writer.specimens
            chosen = [s for s in own if (not s.retired if specimens is None else s.id in specimens)]
            if specimens is not None and len(chosen) < len(set(specimens)):
                raise NotFoundError("The writer has no such specimen.")
            files = [load_file(tx, stored, specimen.id) for specimen in chosen]
            tx.record(Action.VIEW, stored.id, specimens=" ".join(str(specimen.id) for specimen in chosen))
        return [(specimen, file.shown()) for specimen, file in zip(chosen, files, strict=True)]

    def features(self, kind: Kind, writers: int = 1000, progress: Progress = silent) -> list[SpecimenFeature]:
        """The engine's feature for each specimen of the writers last dealt with, for a map."""
        summaries, table = schema.summaries, schema.writers
        having = select(table.c.id).join(summaries, summaries.c.writer == table.c.id).where(summaries.c.kind == kind)
        with self._session.reading() as tx:
            latest = tx.connection.scalars(having.order_by(table.c.entry.desc()).limit(writers)).all()
            stored_writers = list(read_writers(tx, latest).values())
        verifier, features = self._settings.verifier(), []
        for stored in track(stored_writers, "Reading specimens", progress):
            template = load_template(
                self._session, verifier.model(kind).engine, stored.id, Basis.of(stored.writer, kind)
            )
            features += [SpecimenFeature(stored.writer, int(r.name), r.feature) for r in template.references]
        return features

    def _add(self, number: str, files: Sequence[SignatureFile], record: Verification | None) -> Enrolment:
        with self._session.reading() as tx:
            tx.require_supervisor(CHANGE)
            before = require_writer(tx, number)
        offer = self._require_fit(files, before)
        with self._session.writing() as tx:
            stored = _unchanged(tx, before)
            stored.kept |= {record.attempt} if record else set()
            _adopt(tx, stored, offer, Action.ADD_SPECIMENS, record.id if record else None)
        return Enrolment(stored.writer, offer.check)

    def _require_fit(self, files: Sequence[SignatureFile], stored: StoredWriter | None) -> ExaminedSpecimens:
        offer = self._examine(files, stored)
        if not offer.check.ok:
            raise EnrolmentError(offer.check)
        return offer

    def _examine(self, files: Sequence[SignatureFile], stored: StoredWriter | None) -> ExaminedSpecimens:
        if len(files) > len(Kind) * MOST_SPECIMENS:
            raise VaultError(f"A writer can have at most {MOST_SPECIMENS} specimens of each kind.")
        verifier = self._settings.verifier()
        enrolled = self._usable(verifier, stored) if stored else {}
        inspection = inspect(verifier, [offer_specimen(verifier, file) for file in files], list(enrolled))
        number, kinds = (stored.writer.number, stored.writer.kinds) if stored else (None, ())
        is_few = stored and stored.writer.has_few_specimens  # then each further one is a gain
        fewest = {kind: 1 if is_few and kind in kinds else FEWEST_SPECIMENS for kind in Kind}
        check = check_enrolment(verifier, self._identifier, inspection, number, fewest)
        return ExaminedSpecimens(verifier, inspection, enrolled, check)

    def _usable(self, verifier: "Verifier", stored: StoredWriter) -> dict[OfferedSpecimen, int]:
        """A specimen that would now be refused is passed over, or it would stand in the way of its own renewal."""
        from paraph.engines.coarseness import is_coarse

        with self._session.reading() as tx:
            current = require_writer(tx, stored.id)
            files = {s.id: load_file(tx, current, s.id) for s in stored.writer.specimens if not s.retired}
        signings = {id_: offer_specimen(verifier, file) for id_, file in files.items()}
        fit = {s: id_ for id_, s in signings.items() if isinstance(s, OfferedSpecimen) and s.kind == s.signature.kind}
        return {s: id_ for s, id_ in fit.items() if not is_coarse(s.description)}


def store_new_writer(
    tx: Transaction, stored: StoredWriter, offer: ExaminedSpecimens, accounts: Iterable[tuple[str, str]]
) -> Enrolment:
    """`accounts` pairs each account with the writer's group there."""
    warnings = join_accounts(tx, stored, accounts)
    _adopt(tx, stored, offer, Action.ENROL)
    return Enrolment(stored.writer, replace(offer.check, warnings=(*offer.check.warnings, *warnings)))


def _require_free(tx: Transaction, number: str) -> None:
    if find_writer(tx, number):
        raise ConflictError(TAKEN)


def _unchanged(tx: Transaction, before: StoredWriter) -> StoredWriter:
    tx.require_supervisor(CHANGE)
    stored = require_writer(tx, before.id)
    if stored.writer.specimens != before.writer.specimens:
        raise VaultError("Someone else has just changed this writer's specimens; look at them and try again.")
    return stored


def _adopt(
    tx: Transaction, stored: StoredWriter, offer: ExaminedSpecimens, action: Action, verification: int | None = None
) -> None:
    added: dict[OfferedSpecimen, int] = {}
    for kind, signings in offer.inspection.signings.items():
        added |= {signing: _store(tx, stored, signing) for signing in signings if signing not in offer.enrolled}
        template, ids = offer.inspection.templates[kind], offer.enrolled | added
        references = named(template.references, [ids[signings[int(r.name)]] for r in template.references])
        _use(tx, stored, offer.verifier.model(kind).engine, replace(template, references=tuple(references)))
    models = (template.model for template in offer.inspection.templates.values())
    details = {"specimens": " ".join(map(str, added.values())), "model": " ".join(models)}
    if offer.check.lookalikes:
        details["lookalikes"] = str(len(offer.check.lookalikes))
    save_writer(tx, stored, tx.record(action, stored.id, verification, **details))


def _store(tx: Transaction, stored: StoredWriter, signing: OfferedSpecimen) -> int:
    id_ = store_file(tx, stored, signing.file)
    remember(tx, stored, id_, signing.shape, Occasion())
    specimen = Specimen(id_, signing.kind, stored_name(signing.file), tx.now)
    stored.writer = replace(stored.writer, specimens=(*stored.writer.specimens, specimen))
    return id_


def _use(tx: Transaction, stored: StoredWriter, engine: "Engine", template: "Template") -> None:
    word = consistency(engine.variability(template)) if len(template.references) > 1 else "too few to compare"
    words = {**stored.writer.consistency, template.kind: word}
    stored.writer = replace(stored.writer, consistency=words)
    store_template(tx, stored, engine, template, template.kind)
