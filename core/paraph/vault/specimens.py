"""Enrolling writers, and keeping their specimens true to their hand."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING

from sqlalchemy import select

from paraph.progress import Progress, silent, track
from paraph.signatures import Floats, Kind, Signature
from paraph.vault import schema
from paraph.vault.copies import Occasion, remember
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
from paraph.vault.errors import NotFoundError, VaultError
from paraph.vault.identification import Identifier
from paraph.vault.inspection import (
    FEWEST_SPECIMENS,
    MOST_SPECIMENS,
    WANTED_SPECIMENS,
    Inspection,
    SpecimenCheck,
    consistency,
    inspect,
    try_signing,
)
from paraph.vault.records import Action, Role, SignatureFile, Specimen, Writer, checked, folded
from paraph.vault.session import Session
from paraph.vault.settings import Settings
from paraph.vault.signings import read_signing
from paraph.vault.templates import Basis, load_template, named, store_template
from paraph.vault.transaction import Transaction
from paraph.vault.writers import checked_accounts
from paraph.verdicts.verdict import Outcome, Verdict

if TYPE_CHECKING:
    from paraph.engines.engine import Engine
    from paraph.engines.template import Template
    from paraph.verdicts.verifier import Verifier

LOOKALIKES_SCORED = 3
MOST_INDEXED_MEANWHILE = 25  # writers whom an enrolment waits for after a change of model
TAKEN = "A writer is already enrolled under that customer number; a supervisor can add specimens."
CHANGE = "change an enrolled writer's specimens"


@dataclass(frozen=True)
class EnrolmentCheck:
    """`specimens` is in the order of the files. `problems` are sentences, the specimens' own included.

    `warnings` do not prevent enrolment. `lookalikes` are enrolled writers whose signature this matches.
    """

    specimens: tuple[SpecimenCheck, ...]
    consistency: Mapping[Kind, str]
    problems: tuple[str, ...]
    warnings: tuple[str, ...]
    lookalikes: tuple[Writer, ...]

    @property
    def ok(self) -> bool:
        return not self.problems


class EnrolmentError(VaultError):
    def __init__(self, check: EnrolmentCheck) -> None:
        super().__init__(" ".join(check.problems))
        self.check = check


@dataclass(frozen=True)
class Enrolment:
    writer: Writer
    check: EnrolmentCheck


@dataclass(frozen=True, eq=False)
class SpecimenFeature:
    writer: Writer
    specimen: int
    feature: Floats = field(repr=False)


class Specimens:
    def __init__(self, session: Session, settings: Settings, identifier: Identifier) -> None:
        self._session, self._settings, self._identifier = session, settings, identifier

    def check(self, files: Sequence[SignatureFile], number: str = "") -> EnrolmentCheck:
        """What `enrol` would say, storing nothing. With the number of an enrolled writer, what `add` would."""
        with self._session.reading() as tx:
            dossier, may_add = find_dossier(tx, number), tx.member.role is Role.SUPERVISOR
        check, _ = self._examine(self._settings.verifier(), files, dossier if may_add else None)
        return replace(check, problems=(TAKEN, *check.problems)) if dossier and not may_add else check

    def enrol(
        self, number: str, files: Sequence[SignatureFile], *, name: str = "", accounts: Iterable[str] = ()
    ) -> Enrolment:
        """A new writer, from scans, traces or both. One unfit specimen refuses them all, and nothing is stored."""
        number, name = checked(number, "customer number", required=True), checked(name, "name")
        accounts = checked_accounts(accounts)
        with self._session.reading() as tx:
            _require_free(tx, number)
        verifier = self._settings.verifier()
        check, inspection = self._require_fit(verifier, files, None)
        with self._session.writing() as tx:
            _require_free(tx, number)
            dossier = Dossier(tx.new_id(), Writer(number, name, accounts, tx.now))
            _adopt(tx, dossier, verifier, check, inspection, Action.ENROL)
        return Enrolment(dossier.writer, check)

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
        return [(specimen, file.decode()) for specimen, file in zip(chosen, files, strict=True)]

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
        verifier = self._settings.verifier()
        check, inspection = self._require_fit(verifier, files, before)
        with self._session.writing() as tx:
            dossier = _unchanged(tx, before)
            _adopt(tx, dossier, verifier, check, inspection, Action.ADD_SPECIMENS, verification)
        return Enrolment(dossier.writer, check)

    def _require_fit(
        self, verifier: "Verifier", files: Sequence[SignatureFile], dossier: Dossier | None
    ) -> tuple[EnrolmentCheck, Inspection]:
        check, inspection = self._examine(verifier, files, dossier)
        if not check.ok:
            raise EnrolmentError(check)
        return check, inspection

    def _examine(
        self, verifier: "Verifier", files: Sequence[SignatureFile], dossier: Dossier | None
    ) -> tuple[EnrolmentCheck, Inspection]:
        if len(files) > len(Kind) * MOST_SPECIMENS:
            raise VaultError(f"A writer can have at most {MOST_SPECIMENS} specimens of each kind.")
        offered = [try_signing(verifier, file) for file in files]
        enrolled = []
        if dossier:
            with self._session.reading() as tx:
                current = require_dossier(tx, dossier.id)
                enrolled = [load_file(tx, current, s.id) for s in dossier.writer.specimens if not s.retired]
        inspection = inspect(verifier, offered, [read_signing(verifier, file) for file in enrolled])

        problems = [f"{check.name}: {check.problem}." for check in inspection.checks if check.problem]
        warnings: list[str] = []
        words, lookalikes = {}, {}
        if not files:
            problems.append(
                f"Enrolment needs at least {FEWEST_SPECIMENS} specimens, and is best with {WANTED_SPECIMENS}."
            )
        for kind, signings in inspection.signings.items():
            model, count = verifier.model(kind), len(signings)
            if count > 1:
                words[kind] = consistency(model.engine.variability(inspection.templates[kind]))
            if count < FEWEST_SPECIMENS:
                problems.append(f"Enrolment needs at least {FEWEST_SPECIMENS} good {kind}s, and has {count}.")
                continue
            if count > MOST_SPECIMENS:
                problems.append(f"A writer can have at most {MOST_SPECIMENS} {kind}s in use.")
            if count < WANTED_SPECIMENS:
                warnings.append(f"With {WANTED_SPECIMENS} {kind}s in place of {count}, verdicts would be surer.")
            if len(self._identifier.stale(model.engine)) <= MOST_INDEXED_MEANWHILE:
                self._identifier.catch_up(model.engine)
            else:
                warnings.append(
                    "Not every enrolled writer was compared: the model is new, and `identify` indexes them."
                )
            for candidate in self._identifier.rank(model, [s.description for s in signings], LOOKALIKES_SCORED):
                is_own = dossier and folded(candidate.writer.number) == folded(dossier.writer.number)
                if is_match(candidate.verdict) and not is_own:
                    lookalikes[candidate.writer.number] = candidate.writer
        warnings += [
            f"This matches the signature of writer {number}, who is already enrolled." for number in lookalikes
        ]
        found = tuple(lookalikes.values())
        return EnrolmentCheck(tuple(inspection.checks), words, tuple(problems), tuple(warnings), found), inspection


def is_match(verdict: Verdict) -> bool:
    """A copy of another writer's specimen is a match too, though it is never accepted."""
    from paraph.verdicts.reasons import COPY

    return verdict.outcome is Outcome.ACCEPT or COPY in verdict.reasons


def _require_free(tx: Transaction, number: str) -> None:
    if find_dossier(tx, number):
        raise VaultError(TAKEN)


def _unchanged(tx: Transaction, before: Dossier) -> Dossier:
    tx.require_supervisor(CHANGE)
    dossier = require_dossier(tx, before.id)
    if dossier.writer.specimens != before.writer.specimens:
        raise VaultError("Someone else has just changed this writer's specimens; look at them and try again.")
    return dossier


def _adopt(
    tx: Transaction,
    dossier: Dossier,
    verifier: "Verifier",
    check: EnrolmentCheck,
    inspection: Inspection,
    action: Action,
    verification: int | None = None,
) -> None:
    added = []
    for kind, signings in inspection.signings.items():
        for signing in signings[len(dossier.writer.references(kind)) :]:
            id_ = store_file(tx, dossier, signing.file)
            remember(tx, dossier, id_, signing.shape, Occasion())
            specimens = (*dossier.writer.specimens, Specimen(id_, kind, stored_name(signing.file), tx.now))
            dossier.writer = replace(dossier.writer, specimens=specimens)
            added.append(str(id_))
        template, ids = inspection.templates[kind], Basis.of(dossier.writer, kind).specimens
        references = named(template.references, [ids[int(reference.name)] for reference in template.references])
        _use(tx, dossier, verifier.model(kind).engine, replace(template, references=tuple(references)))
    details = {"specimens": " ".join(added), "model": " ".join(t.model for t in inspection.templates.values())}
    if check.lookalikes:
        details["lookalikes"] = str(len(check.lookalikes))
    save_dossier(tx, dossier, tx.record(action, dossier.id, verification, **details))


def _use(tx: Transaction, dossier: Dossier, engine: "Engine", template: "Template") -> None:
    words = {**dossier.writer.consistency, template.kind: consistency(engine.variability(template))}
    dossier.writer = replace(dossier.writer, consistency=words)
    store_template(tx, dossier, engine, template, template.kind)
