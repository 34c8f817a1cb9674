"""What erasing or exporting a writer means for their accounts and documents."""

from collections.abc import Iterator
from dataclasses import replace

from paraph.rules.document import Document, DocumentSignature
from paraph.rules.mandates import Signatory
from paraph.rules.verification import Particulars
from paraph.vault.accounts.stored import Account, account_lookup, read_accounts, record_change
from paraph.vault.documents.stored import StoredDocument, documents, find_documents, pages, save_document
from paraph.vault.storage import schema
from paraph.vault.storage.transaction import Transaction
from paraph.vault.writers.stored import StoredWriter
from paraph.verdicts.reasons import Code, Reason
from paraph.verdicts.verdict import Outcome

ERASED = (Reason(Code.ERASED),)


def accounts_of(tx: Transaction, stored: StoredWriter) -> list[Account]:
    """Every one that they have ever been a signatory of."""
    return list(read_accounts(tx, sorted(stored.mandates)).values())


def documents_of(tx: Transaction, stored: StoredWriter, account: Account | None) -> Iterator[StoredDocument]:
    """Those of this account that may bear the writer's signature. With no account, those that name the writer."""
    if account is None:
        yield from find_documents(tx, documents.c.writer == stored.id)
        return
    own, number = _verifications(tx, stored), stored.writer.number
    for one in find_documents(tx, documents.c.account == account_lookup(tx, account.number)):
        signatures = one.document.signatures
        is_all_others = signatures and all(
            s.verdict is Outcome.ACCEPT and s.verification not in own for s in signatures
        )
        version = account.versions[one.document.mandate - 1] if one.document.mandate else None
        if not is_all_others and (not version or any(s.writer == number for s in version.mandate.signatories)):
            yield one


def erase_from_accounts(tx: Transaction, stored: StoredWriter) -> None:
    """Call this while their verifications are still there. An account that was theirs alone goes with them."""
    own, number = _verifications(tx, stored), stored.writer.number
    for one in documents_of(tx, stored, None):
        _destroy_pages(tx, one, _blank(one.document))
    for account in accounts_of(tx, stored):
        is_shared = any(s.writer not in ("", number) for v in account.versions for s in v.mandate.signatories)
        for one in documents_of(tx, stored, account):
            signatures = tuple(
                DocumentSignature(s.page, s.box, s.verdict) if s.verification in own else s
                for s in one.document.signatures
            )
            _destroy_pages(tx, one, replace(one.document, signatures=signatures) if is_shared else _blank(one.document))
        record_change(tx, _without(account, number) if is_shared else Account(account.id, ""), erased="a signatory")


def _verifications(tx: Transaction, stored: StoredWriter) -> set[int]:
    table = schema.verifications
    return set(tx.connection.scalars(table.select().with_only_columns(table.c.id).filter_by(writer=stored.id)))


def _without(account: Account, number: str) -> Account:
    def anonymous(signatories: tuple[Signatory, ...]) -> tuple[Signatory, ...]:
        return tuple(replace(one, writer="") if one.writer == number else one for one in signatories)

    versions = (
        replace(v, mandate=replace(v.mandate, signatories=anonymous(v.mandate.signatories))) for v in account.versions
    )
    return replace(account, versions=tuple(versions))


def _blank(document: Document) -> Document:
    """It counts as replaced, by itself, so that it leaves the queue and the outcomes."""
    decisions = tuple(replace(decision, note="") for decision in document.decisions)
    blank = replace(document, file="", particulars=Particulars(), findings=ERASED, signatures=(), decisions=decisions)
    return replace(blank, mandate=0, rule=None, replaced_by=document.id)


def _destroy_pages(tx: Transaction, stored: StoredDocument, document: Document) -> None:
    tx.connection.execute(pages.delete().filter_by(id=document.id))
    digest = stored.digest if document.file else ""
    save_document(tx, replace(stored, document=document, key=None, digest=digest, writer=None))
