"""Enrolling writers, and keeping their specimens true to their hand."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING

from sqlalchemy import select

from paraph.progress import Progress, silent, track
from paraph.signatures import Floats, Kind, Signature
from paraph.vault import schema
from paraph.vault.copies import remember
from paraph.vault.dossiers import (
    Dossier,
    find_dossier,
    load_file,
    read_dossiers,
    require_dossier,
    require_verification,
    save_dossier,
    store_file,
    stored_name,
)
from paraph.vault.enrolment import Enrolment, EnrolmentCheck, EnrolmentError, check_enrolment
from paraph.vault.errors import NotFoundError, VaultError
from paraph.vault.identification import Identifier
from paraph.vault.inspection import (
    FEWEST_SPECIMENS,
    MOST_SPECIMENS,
    Inspection,
    consistency,
    inspect,
)
from paraph.vault.occasions import Occasion
from paraph.vault.records import Action, Role, SignatureFile, Specimen, Writer, checked
from paraph.vault.session import Session
from paraph.vault.settings import Settings
from paraph.vault.signings import Signing, try_signing
from paraph.vault.templates import Basis, load_template, named, store_template
from paraph.vault.transaction import Transaction
from paraph.vault.writers import checked_accounts
from paraph.verdicts.verdict import Outcome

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
class _Offer:
    """Files that were examined as specimens. `enrolled` has the id of each of the writer's own that they joined."""

    verifier: "Verifier"
    inspection: Inspection
    enrolled: dict[Signing, int]
    check: EnrolmentCheck


class Specimens:
    def __init__(self, session: Session, settings: Settings, identifier: Identifier) -> None:
        self._session, self._settings, self._identifier = session, settings, identifier

    def check(self, files: Sequence[SignatureFile], number: str = "") -> EnrolmentCheck:
        """What `enrol` would say, storing nothing. With the number of an enrolled writer, what `add` would."""
        with self._session.reading() as tx:
            dossier, may_add = find_dossier(tx, number), tx.member.role is Role.SUPERVISOR
        check = self._examine(files, dossier if may_add else None).check
        return replace(check, problems=(TAKEN, *check.problems)) if dossier and not may_add else check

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
        with self._session.writing() as tx:
            _require_free(tx, number)
            dossier = Dossier(tx.new_id(), Writer(number, name, accounts, tx.now))
            _adopt(tx, dossier, offer, Action.ENROL)
        return Enrolment(dossier.writer, offer.check)

    def add(self, number: str, files: Sequence[SignatureFile]) -> Enrolment:
        """More specimens for an enrolled writer, of a kind that they have or of the other."""
        return self._add(number, files, None)

    def add_verified(self, verification: int) -> Enrolment:
        """Make a specimen of an accepted query, because signatures drift."""
        with self._session.reading() as tx:
            dossier, record = require_verification(tx, verification)
            file = load_file(tx, dossier, record.query)
        if record.outcome is not Outcome.ACCEPT:
            raise VaultError("Only an accepted signature can become a specimen.")
        return self._add(record.writer, [file], verification)

    def retire(self, number: str, specimen: int) -> Writer:
        """It is kept for earlier verdicts and the copy check, but no longer scored against."""
        with self._session.reading() as tx:
            tx.require_supervisor(CHANGE)
            before = require_dossier(tx, number)
        kind = next((s.kind for s in before.writer.specimens if s.id == specimen and not s.retired), None)
        if kind is None:
            raise NotFoundError(f"The writer has no specimen {specimen} in use.")
        left = tuple(id_ for id_ in Basis.of(before.writer, kind).specimens if id_ != specimen)
        if len(left) < FEWEST_SPECIMENS:
            raise VaultError(f"A writer needs at least {FEWEST_SPECIMENS} {kind}s; add another before retiring this.")
        engine = self._settings.verifier().model(kind).engine
        template = load_template(self._session, engine, before.id, Basis(kind, left))
        with self._session.writing() as tx:
            dossier = _unchanged(tx, before)
            specimens = tuple(replace(s, retired=tx.now) if s.id == specimen else s for s in dossier.writer.specimens)
            dossier.writer = replace(dossier.writer, specimens=specimens)
            _use(tx, dossier, engine, template)
            entry = tx.record(Action.RETIRE_SPECIMEN, dossier.id, specimens=str(specimen), model=engine.model)
            save_dossier(tx, dossier, entry)
        return dossier.writer

    def view(self, number: str, specimens: Sequence[int] | None = None) -> list[tuple[Specimen, Signature]]:
        """These specimens, or all that are in use. Each call goes into the audit trail."""
        with self._session.writing() as tx:
            dossier = require_dossier(tx, number)
            own = dossier.writer.specimens
            chosen = [s for s in own if (not s.retired if specimens is None else s.id in specimens)]
            if specimens is not None and len(chosen) < len(set(specimens)):
                raise NotFoundError("The writer has no such specimen.")
            files = [load_file(tx, dossier, specimen.id) for specimen in chosen]
            tx.record(Action.VIEW, dossier.id, specimens=" ".join(str(specimen.id) for specimen in chosen))
        return [(specimen, file.shown()) for specimen, file in zip(chosen, files, strict=True)]

    def features(self, kind: Kind, writers: int = 1000, progress: Progress = silent) -> list[SpecimenFeature]:
        """The engine's feature for each specimen of the writers last dealt with, for a map."""
        summaries, table = schema.summaries, schema.writers
        having = select(table.c.id).join(summaries, summaries.c.writer == table.c.id).where(summaries.c.kind == kind)
        with self._session.reading() as tx:
            latest = tx.connection.scalars(having.order_by(table.c.entry.desc()).limit(writers)).all()
            dossiers = list(read_dossiers(tx, latest).values())
        verifier, features = self._settings.verifier(), []
        for dossier in track(dossiers, "Reading specimens", progress):
            template = load_template(
                self._session, verifier.model(kind).engine, dossier.id, Basis.of(dossier.writer, kind)
            )
            features += [SpecimenFeature(dossier.writer, int(r.name), r.feature) for r in template.references]
        return features

    def _add(self, number: str, files: Sequence[SignatureFile], verification: int | None) -> Enrolment:
        with self._session.reading() as tx:
            tx.require_supervisor(CHANGE)
            before = require_dossier(tx, number)
        offer = self._require_fit(files, before)
        with self._session.writing() as tx:
            dossier = _unchanged(tx, before)
            _adopt(tx, dossier, offer, Action.ADD_SPECIMENS, verification)
        return Enrolment(dossier.writer, offer.check)

    def _require_fit(self, files: Sequence[SignatureFile], dossier: Dossier | None) -> _Offer:
        offer = self._examine(files, dossier)
        if not offer.check.ok:
            raise EnrolmentError(offer.check)
        return offer

    def _examine(self, files: Sequence[SignatureFile], dossier: Dossier | None) -> _Offer:
        if len(files) > len(Kind) * MOST_SPECIMENS:
            raise VaultError(f"A writer can have at most {MOST_SPECIMENS} specimens of each kind.")
        verifier = self._settings.verifier()
        enrolled = self._usable(verifier, dossier) if dossier else {}
        inspection = inspect(verifier, [try_signing(verifier, file) for file in files], list(enrolled))
        check = check_enrolment(verifier, self._identifier, inspection, dossier.writer.number if dossier else None)
        return _Offer(verifier, inspection, enrolled, check)

    def _usable(self, verifier: "Verifier", dossier: Dossier) -> dict[Signing, int]:
        """A specimen that would now be refused is passed over, or it would stand in the way of its own renewal."""
        from paraph.engines.coarseness import is_coarse

        with self._session.reading() as tx:
            current = require_dossier(tx, dossier.id)
            files = {s.id: load_file(tx, current, s.id) for s in dossier.writer.specimens if not s.retired}
        signings = {id_: try_signing(verifier, file) for id_, file in files.items()}
        fit = {s: id_ for id_, s in signings.items() if isinstance(s, Signing) and s.kind == s.signature.kind}
        return {s: id_ for s, id_ in fit.items() if not is_coarse(s.description)}


def _require_free(tx: Transaction, number: str) -> None:
    if find_dossier(tx, number):
        raise VaultError(TAKEN)


def _unchanged(tx: Transaction, before: Dossier) -> Dossier:
    tx.require_supervisor(CHANGE)
    dossier = require_dossier(tx, before.id)
    if dossier.writer.specimens != before.writer.specimens:
        raise VaultError("Someone else has just changed this writer's specimens; look at them and try again.")
    return dossier


def _adopt(tx: Transaction, dossier: Dossier, offer: _Offer, action: Action, verification: int | None = None) -> None:
    added: dict[Signing, int] = {}
    for kind, signings in offer.inspection.signings.items():
        added |= {signing: _store(tx, dossier, signing) for signing in signings if signing not in offer.enrolled}
        template, ids = offer.inspection.templates[kind], offer.enrolled | added
        references = named(template.references, [ids[signings[int(r.name)]] for r in template.references])
        _use(tx, dossier, offer.verifier.model(kind).engine, replace(template, references=tuple(references)))
    models = (template.model for template in offer.inspection.templates.values())
    details = {"specimens": " ".join(map(str, added.values())), "model": " ".join(models)}
    if offer.check.lookalikes:
        details["lookalikes"] = str(len(offer.check.lookalikes))
    save_dossier(tx, dossier, tx.record(action, dossier.id, verification, **details))


def _store(tx: Transaction, dossier: Dossier, signing: Signing) -> int:
    id_ = store_file(tx, dossier, signing.file)
    remember(tx, dossier, id_, signing.shape, Occasion())
    specimen = Specimen(id_, signing.kind, stored_name(signing.file), tx.now)
    dossier.writer = replace(dossier.writer, specimens=(*dossier.writer.specimens, specimen))
    return id_


def _use(tx: Transaction, dossier: Dossier, engine: "Engine", template: "Template") -> None:
    words = {**dossier.writer.consistency, template.kind: consistency(engine.variability(template))}
    dossier.writer = replace(dossier.writer, consistency=words)
    store_template(tx, dossier, engine, template, template.kind)
