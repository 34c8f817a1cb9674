"""Documents: clearing one, looking at it again, and people's decisions on it."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from decimal import Decimal
from typing import Literal

from sqlalchemy import select

from paraph.errors import FileError
from paraph.reading.lists.amounts import to_amount
from paraph.reading.signature_file import SignatureFile
from paraph.rules.document import Document
from paraph.rules.mandates import Mandate
from paraph.rules.overrides import is_own_work, is_unchecked
from paraph.rules.verification import Decision, Particulars
from paraph.signatures import Signature
from paraph.vault.access.delegation import delegated
from paraph.vault.access.session import Session
from paraph.vault.access.settings import Settings
from paraph.vault.accounts.stored import account_lookup, find_account
from paraph.vault.documents.reading import MOST_SIGNATURES, Cropped, pages_of
from paraph.vault.documents.recording import record_documents
from paraph.vault.documents.scoring import BatchPlace, Presentation, score_documents
from paraph.vault.documents.stored import documents, load_pages, open_document, require_document, save_document
from paraph.vault.errors import NotAllowedError, VaultError
from paraph.vault.records import Action, checked_particulars
from paraph.vault.storage.transaction import Transaction
from paraph.vault.verifying.decisions import checked_decision, record_decision, require_right_to_decide
from paraph.vault.writers.stored import require_verification
from paraph.verdicts.verdict import Outcome, Policy

Amount = Decimal | int | str | None


@dataclass(frozen=True, eq=False)
class DocumentView:
    """`mandate` is the version that it was judged under. `pages` is empty if they are gone, or cannot be read."""

    document: Document
    mandate: Mandate | None
    files: tuple[SignatureFile, ...] = field(repr=False)
    pages: tuple[Signature, ...] = field(repr=False)


class Documents:
    def __init__(self, session: Session, settings: Settings) -> None:
        self._session, self._settings = session, settings

    def clear(
        self,
        account: str,
        files: SignatureFile | Sequence[SignatureFile],
        *,
        amount: Amount = None,
        reference: str = "",
        purpose: str = "",
        policy: Policy | None = None,
        crops: Sequence[Cropped] | None = None,
        attended: bool = True,
    ) -> Document:
        """A recorded verdict on one document, whose files may be pages, traces or both.

        `reference` is a cheque's serial. What cannot be read or has no known account is recorded too, for review.
        """
        files = [files] if isinstance(files, SignatureFile) else list(files)
        if not 1 <= len(files) <= MOST_SIGNATURES:
            raise VaultError(f"A document has from 1 to {MOST_SIGNATURES} files.")
        particulars = checked_particulars(Particulars(account, to_amount(amount), reference, purpose))
        return self._record(Presentation(files[0].name, files, particulars, policy, attended, crops=crops))

    def check_again(
        self,
        document: int,
        *,
        account: str | None = None,
        writer: str | None = None,
        amount: Amount = None,
        reference: str | None = None,
        crops: Sequence[Cropped] | None = None,
        files: Sequence[SignatureFile] | None = None,
    ) -> Document:
        """A new record in place of one that waits: on another account, with a clerk's crops, or from a new scan.

        A missing amount may be given. It takes a supervisor to change an amount, to put a writer in the place of a
        known account, or to check a reject again.
        """
        with self._session.reading() as tx:
            stored = require_document(tx, document)
            before, kept, given = stored.document, load_pages(tx, stored), stored.document.particulars
            if not before.is_waiting:
                raise VaultError(f"Document {document} is not waiting for a decision.")
            if before.verdict is Outcome.REJECT:
                tx.require_supervisor("check a rejected document again")
            if given.amount and to_amount(amount) not in (None, given.amount):
                tx.require_supervisor("change a document's amount")
            if writer and before.mandate:
                tx.require_supervisor("check a document without its account's mandate")
        if account is not None or writer is not None:
            given = replace(given, account=account or "", writer=writer or "")
        reference = given.reference if reference is None else reference
        particulars = checked_particulars(replace(given, amount=to_amount(amount) or given.amount, reference=reference))
        if not (pages := files or kept):
            raise VaultError("This document has no page; bring its file or scan it.")
        place = BatchPlace(before.batch, before.line, stored.batch_row) if stored.batch_row else None
        return self._record(Presentation(before.file, pages, particulars, place=place, replaces=before, crops=crops))

    def get(self, document: int) -> Document:
        with self._session.reading() as tx:
            return require_document(tx, document).document

    def history(self, account: str, limit: int = 50, before: int | None = None) -> list[Document]:
        """Newest first. For the next page, `before` is the last one's id."""
        with self._session.reading() as tx:
            own = select(documents).filter_by(account=account_lookup(tx, account))
            query = (own.where(documents.c.id < before) if before else own).order_by(documents.c.id.desc()).limit(limit)
            return [open_document(tx, row).document for row in tx.connection.execute(query).all()]

    def view(self, document: int) -> DocumentView:
        """What a review or a report shows. Each call goes into the audit trail."""
        with self._session.writing() as tx:
            stored = require_document(tx, document)
            record, files = stored.document, load_pages(tx, stored)
            account = find_account(tx, record.particulars.account) if record.mandate else None
            tx.record(Action.VIEW, None, document)
        try:
            pages = tuple(page for file in files for page in pages_of(file))
        except FileError:
            pages = ()
        return DocumentView(record, account.versions[record.mandate - 1].mandate if account else None, files, pages)

    def record_report(self, document: int, to: Literal["file", "printer"]) -> None:
        """Call this before a report is saved or printed: it takes the pages out of the vault."""
        with self._session.writing() as tx:
            tx.record(Action.EXPORT_REPORT, None, require_document(tx, document).document.id, to=to)

    def decide(self, document: int, outcome: Outcome, note: str = "") -> Document:
        """Any first decision, except to accept a reject. It holds for the signatures that were in doubt, too."""
        return self._decide(document, Outcome(outcome), note, is_override=False)

    def override(self, document: int, outcome: Outcome, note: str) -> Document:
        """A supervisor's word against a verdict or a decision. It needs a note."""
        return self._decide(document, Outcome(outcome), note, is_override=True)

    def _record(self, presentation: Presentation) -> Document:
        score = delegated(score_documents, self._session, self._settings)
        return record_documents(self._session, [presentation], score([presentation]), score)[0]

    def _decide(self, id_: int, outcome: Outcome, note: str, *, is_override: bool) -> Document:
        note = checked_decision(outcome, note, is_override=is_override)
        with self._session.writing() as tx:
            stored = require_document(tx, id_)
            document = stored.document
            if document.replaced_by:
                raise VaultError(f"Document {id_} was checked again; decide on {document.replaced_by}.")
            require_right_to_decide(tx, document, outcome, is_override=is_override)
            if is_own_work(document, outcome, tx.member.name):
                raise NotAllowedError("At this amount, someone other than the operator who cleared it must accept it.")
            if is_unchecked(document, outcome) and not note:
                raise VaultError("No signature on this document was checked, so accepting it takes a note.")
            action = Action.OVERRIDE_DOCUMENT if is_override else Action.DECIDE_DOCUMENT
            stored.entry = tx.record(action, None, id_, outcome=outcome, before=document.outcome)
            decision = Decision(outcome, note, tx.member.name, tx.now, stored.entry)
            stored.document = replace(document, decisions=(*document.decisions, decision))
            save_document(tx, stored)
            _decide_signatures(tx, stored.document, is_override)
        return stored.document


def _decide_signatures(tx: Transaction, document: Document, is_override: bool) -> None:
    for id_ in filter(None, (signature.verification for signature in document.signatures)):
        writer, check = require_verification(tx, id_)
        if check.verdict.outcome is Outcome.REVIEW and check.outcome is not document.outcome:
            action = Action.OVERRIDE if is_override else Action.DECIDE
            record_decision(tx, writer, check, document.outcome, "", action, document=str(document.id))
