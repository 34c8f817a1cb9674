"""Verifications: making one, looking at it again, and people's decisions on it."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import islice
from typing import TYPE_CHECKING, Literal

from sqlalchemy import func, select

from paraph.engines.choice import engine_kind, for_engine
from paraph.errors import FileError, ParaphError
from paraph.reading.signature_file import SignatureFile
from paraph.rules.occasions import Occasion
from paraph.rules.verification import Verification
from paraph.signatures import Signature
from paraph.vault.access.delegation import delegated
from paraph.vault.access.session import Session
from paraph.vault.access.settings import Settings
from paraph.vault.errors import NotFoundError, VaultError
from paraph.vault.operations.clearing import BatchResult, refreshed
from paraph.vault.records import Action, Specimen, Writer, checked_occasion
from paraph.vault.storage import schema
from paraph.vault.storage.transaction import Transaction
from paraph.vault.verifying import history
from paraph.vault.verifying.decisions import checked_decision, record_decision, require_right_to_decide
from paraph.vault.verifying.recording import record_verdicts
from paraph.vault.verifying.scoring import Query, score_queries
from paraph.vault.writers.stored import (
    StoredWriter,
    load_file,
    open_verifications,
    require_verification,
    require_writer,
)
from paraph.vault.writers.templates import Basis, load_template
from paraph.verdicts.verdict import Outcome, Policy, Verdict

if TYPE_CHECKING:
    from paraph.engines.matcher import Explanation

MOST_RECENT_SHOWN = 10

verifications = schema.verifications


@dataclass(frozen=True)
class Verified:
    """`recent` are the writer's other verifications of the last 24 hours, newest first."""

    verification: Verification
    writer: Writer
    recent: tuple[Verification, ...]

    @property
    def outcome(self) -> Outcome:
        """What stands: a person may have decided on an earlier check of this signature."""
        return self.verification.outcome

    @property
    def verdict(self) -> Verdict:
        return self.verification.verdict


@dataclass(frozen=True, eq=False)
class Evidence:
    """`explanation.nearest` is an index into `references`. If kinds were crossed, traces come drawn as ink.

    The explanation is by today's model, which `model` names; the verdict stays as it was given.
    `specimens` has the record of each of the `references`.
    """

    verification: Verification
    writer: Writer
    query: Signature = field(repr=False)
    references: tuple[Signature, ...] = field(repr=False)
    explanation: "Explanation | None" = field(repr=False)
    model: str
    specimens: tuple[Specimen, ...]


class Verifications:
    def __init__(self, session: Session, settings: Settings) -> None:
        self._session, self._settings = session, settings

    def verify(
        self,
        number: str,
        file: SignatureFile,
        *,
        reference: str = "",
        purpose: str = "",
        policy: Policy | None = None,
        again: int | None = None,
        attended: bool = True,
    ) -> Verified:
        """`policy` may be stricter than the vault's.

        A signature that was checked for the same `reference` and `purpose` is no copy. Nor is that of the verification
        `again`, whose reference and purpose are taken over. The rule on repeated attempts is for `attended` checks,
        where whoever presents the signature sees the result.
        """
        occasion = checked_occasion(Occasion(reference, purpose))
        with self._session.reading() as tx:
            stored = require_writer(tx, number)
            if again is not None:
                owner, earlier = require_verification(tx, again)
                if owner.id != stored.id:
                    raise VaultError(f"Verification {again} is of another writer.")
                occasion = Occasion(earlier.reference, earlier.purpose, earlier.first, earlier.repeat)
        queries = [Query(number, file, occasion, attended, policy)]
        score = delegated(score_queries, self._session, self._settings)
        [record] = record_verdicts(self._session, queries, score(queries), score)
        if isinstance(record, ParaphError):
            raise record
        with self._session.reading() as tx:
            stored = require_writer(tx, number)
            return Verified(record, stored.writer, _recent(tx, stored, before=record.id))

    def prepare(self, number: str) -> None:
        """Load the models and templates that this writer needs, so that the verdict comes at once."""
        with self._session.reading() as tx:
            stored = require_writer(tx, number)
        for kind in stored.writer.kinds:
            engine = self._settings.verifier().model(kind).engine
            load_template(self._session, engine, stored.id, Basis.of(stored.writer, kind))

    def get(self, verification: int) -> Verification:
        with self._session.reading() as tx:
            return require_verification(tx, verification)[1]

    def history(self, number: str, limit: int = 50, before: int | None = None) -> list[Verification]:
        """Newest first. For the next page, `before` is the last one's id."""
        with self._session.reading() as tx:
            return list(islice(history.newest_first(tx, require_writer(tx, number), before), limit))

    def recent(self, number: str) -> tuple[Verification, ...]:
        with self._session.reading() as tx:
            return _recent(tx, require_writer(tx, number))

    def refresh(self, results: Sequence[BatchResult]) -> list[BatchResult]:
        """A batch's results with the decisions that people have made since."""
        with self._session.reading() as tx:
            return refreshed(tx, results)

    def queue(self, limit: int = 200, after: int = 0) -> list[Verification]:
        """Reviews that nobody has decided, oldest first. For the next page, `after` is the last one's id."""
        waiting = select(verifications).filter_by(pending=True).where(verifications.c.id > after)
        with self._session.reading() as tx:
            return open_verifications(tx, tx.connection.execute(waiting.order_by("id").limit(limit)).all())

    def queue_length(self) -> int:
        with self._session.reading() as tx:
            return tx.connection.scalar(select(func.count()).select_from(verifications).filter_by(pending=True)) or 0

    def evidence(self, verification: int) -> Evidence:
        """What a review or a report shows. It shows specimens, so each call goes into the audit trail."""
        verifier = self._settings.verifier()
        with self._session.writing() as tx:
            stored, record = require_verification(tx, verification)
            files = {id_: load_file(tx, stored, id_) for id_ in (record.query, *record.references)}
            tx.record(Action.VIEW, stored.id, verification, specimens=" ".join(map(str, record.references)))
        basis, query = Basis.of_record(stored.writer, record), files[record.query].shown()
        engine = verifier.model(engine_kind(basis.kind, query)).engine
        query, shown, explanation = for_engine(engine.kind, query), record.references, None
        with suppress(FileError, NotFoundError):  # an earlier version may have judged what this one refuses
            template = load_template(self._session, engine, stored.id, basis)
            explanation = verifier.explain(template, query)
            shown = tuple(int(reference.name) for reference in template.references)
        references = tuple(for_engine(engine.kind, files[id_].shown()) for id_ in shown)
        by_id = {specimen.id: specimen for specimen in stored.writer.specimens}
        specimens = tuple(by_id[id_] for id_ in shown)
        return Evidence(record, stored.writer, query, references, explanation, engine.model, specimens)

    def view(self, ids: Sequence[int]) -> list[Signature]:
        """The signature that each of these checked, without its specimens. Each goes into the audit trail."""
        files = []
        with self._session.writing() as tx:
            for id_ in ids:
                stored, record = require_verification(tx, id_)
                files.append(load_file(tx, stored, record.query))
                tx.record(Action.VIEW, stored.id, id_)
        return [file.shown() for file in files]

    def record_report(self, verification: int, to: Literal["file", "printer"]) -> None:
        """Call this before a report is saved or printed: it takes the query and the specimens out of the vault."""
        with self._session.writing() as tx:
            stored, record = require_verification(tx, verification)
            specimens = " ".join(map(str, record.references))
            tx.record(Action.EXPORT_REPORT, stored.id, verification, to=to, specimens=specimens)

    def decide(self, verification: int, outcome: Outcome, note: str = "") -> Verification:
        """Decide a review, or record that a person agrees with a verdict or refuses an accepted signature.

        Accepting a rejected signature, or changing another decision, takes `override`.
        """
        return self._decide(verification, Outcome(outcome), note, Action.DECIDE)

    def override(self, verification: int, outcome: Outcome, note: str) -> Verification:
        """A supervisor's word against a verdict or a decision. It needs a note."""
        return self._decide(verification, Outcome(outcome), note, Action.OVERRIDE)

    def _decide(self, verification: int, outcome: Outcome, note: str, action: Action) -> Verification:
        note = checked_decision(outcome, note, is_override=action is Action.OVERRIDE)
        with self._session.writing() as tx:
            stored, record = require_verification(tx, verification)
            if record.document:
                raise VaultError(f"This signature is on document {record.document}; decide on that.")
            require_right_to_decide(tx, record, outcome, is_override=action is Action.OVERRIDE)
            return record_decision(tx, stored, record, outcome, note, action)


def _recent(tx: Transaction, stored: StoredWriter, before: int | None = None) -> tuple[Verification, ...]:
    return tuple(islice(history.recent(tx, stored, before), MOST_RECENT_SHOWN))
