"""From scored documents to their records. Each signature becomes a verification of the signatory it is most like."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import PureWindowsPath

from paraph.rules.clearing import UNREAD, Fits, Ruling, doubts_from_the_past, may_come_back, referred, rule_on, signer
from paraph.rules.document import Document, DocumentSignature
from paraph.rules.verification import Particulars, Verification
from paraph.vault.access.session import Session
from paraph.vault.accounts.stored import expect_accounts
from paraph.vault.documents.reading import digest_of
from paraph.vault.documents.scoring import Presentation, ScoredDocument, terms_for
from paraph.vault.documents.stored import (
    StoredDocument,
    expect_serials,
    of_batch_rows,
    require_document,
    same_serial,
    save_document,
    store_pages,
)
from paraph.vault.errors import VaultError
from paraph.vault.records import Action
from paraph.vault.storage.keys import Key
from paraph.vault.storage.transaction import Transaction
from paraph.vault.verifying.recording import OvertakenError, Recorded, expect_queries, record_verdict
from paraph.vault.verifying.resuming import Runs
from paraph.verdicts.reasons import Code, Reason
from paraph.verdicts.verdict import Outcome

Score = Callable[[Sequence[Presentation]], Sequence[ScoredDocument]]


def record_documents(
    session: Session, presented: Sequence[Presentation], scored: Sequence[ScoredDocument], score_again: Score
) -> list[Document]:
    """In one transaction, with the same outcomes as if each had had its own."""
    while presented:
        with suppress(OvertakenError), session.writing() as tx, tx.gathering():
            done = _by_another_process(tx, presented)
            expect_accounts(tx, (one.particulars.account for one in presented))
            expect_serials(tx, (one.particulars for one in presented))
            expect_queries(tx, dict(one.nearest for each in scored for one in each.signatures if one.nearest))
            group: Recorded = {}
            return [done.get(one) or _record(tx, one, its, group) for one, its in zip(presented, scored, strict=True)]
        scored = score_again(presented)
    return []


def withdraw(tx: Transaction, stored: StoredDocument, successor: int) -> None:
    """A new record takes this one's place in the queue and among the outcomes."""
    stored.document = replace(stored.document, replaced_by=successor)
    stored.entry = tx.record(Action.REPLACE_DOCUMENT, None, stored.document.id, by=str(successor))
    save_document(tx, stored)


def _by_another_process(tx: Transaction, presented: Sequence[Presentation]) -> dict[Presentation, Document]:
    rows = {one: one.place.row for one in presented if one.place}
    return {
        one: rival.document
        for one, rivals in zip(rows, of_batch_rows(tx, list(rows.values())), strict=True)
        for rival in reversed(rivals)
        if rival.document.id > (one.replaces.id if one.replaces else 0)
        and rival.digest == digest_of(one.files)
        and not rival.document.replaced_by
    }


def _record(tx: Transaction, presentation: Presentation, scored: ScoredDocument, group: Recorded) -> Document:
    terms, files, particulars, place = scored.terms, presentation.files, presentation.particulars, presentation.place
    if terms_for(tx, particulars, presentation.policy) != terms:
        raise OvertakenError
    replaced = require_document(tx, presentation.replaces.id) if presentation.replaces else None
    if replaced and (replaced.document.decisions or replaced.document.replaced_by):
        raise VaultError(f"Someone else has just dealt with document {replaced.document.id}.")

    nearest = [one.nearest for one in scored.signatures if one.nearest]
    id_ = tx.state.entries + len(nearest) + 1
    for query, its in nearest:
        group[its] = record_verdict(tx, query, its, Runs(), group, document=id_)
    checks = [group[one.nearest[1]] if one.nearest else None for one in scored.signatures]
    fits = [_fits(one.fits, check) for one, check in zip(scored.signatures, checks, strict=True)]

    needs_second_person = particulars.is_for_payment and tx.state.limits.needs_second_person(particulars.amount)
    earlier = same_serial(tx, particulars.account, particulars.reference)
    ruling = _ruling(tx, particulars, scored, fits).at_best_review(_doubts(presentation, earlier, filter(None, checks)))
    if not replaced and (returned := [one for one in earlier if may_come_back(one, particulars)]):
        replaced = require_document(tx, returned[-1].id)
    ruling = ruling.at_best_review([Reason(Code.SECOND_PERSON)] * needs_second_person)
    document = Document(
        id=id_,
        time=tx.now,
        operator=tx.member.name,
        file=PureWindowsPath(presentation.name).name,
        particulars=particulars,
        verdict=ruling.outcome,
        findings=tuple(_explained(ruling.grounds, checks)),
        policy=terms.policy,
        signatures=tuple(map(_signature, (DocumentSignature(*one.place) for one in scored.signatures), fits, checks)),
        mandate=terms.version,
        rule=str(ruling.rule) if ruling.rule else None,
        needs_second_person=needs_second_person,
        batch=place.batch if place else 0,
        line=place.line if place else 0,
        replaces=replaced.document.id if replaced else 0,
    )
    details = {"outcome": document.verdict, "policy": document.policy, "mandate": str(document.mandate)}
    entry = tx.record(Action.CLEAR, None, id_, **details, **({"replaces": str(document.replaces)} if replaced else {}))
    key, row = Key() if files else None, place.row if place else None
    stored = StoredDocument(document, entry, key, digest_of(files), row, terms.writer)
    save_document(tx, stored)
    store_pages(tx, stored, files)
    if replaced:
        withdraw(tx, replaced, id_)
    return document


def _fits(fits: Fits, check: Verification | None) -> Fits:
    """If the nearest signatory's past holds the signature back, it does so for all."""
    if check and check.verdict.outcome is not Outcome.ACCEPT:
        return {writer: Outcome.REVIEW if outcome is Outcome.ACCEPT else outcome for writer, outcome in fits.items()}
    return fits


def _ruling(tx: Transaction, particulars: Particulars, scored: ScoredDocument, fits: Sequence[Fits]) -> Ruling:
    if scored.problem:
        return Ruling(Outcome.REVIEW, (scored.problem,))
    if scored.terms.mandate:
        return rule_on(scored.terms.mandate, particulars.amount, tx.today, fits, saw_all=scored.saw_all)
    if not particulars.account:
        return referred(Code.UNKNOWN_WRITER if particulars.writer else Code.NO_ACCOUNT)
    return referred(Code.ACCOUNT_UNREAD if UNREAD in particulars.account else Code.UNKNOWN_ACCOUNT)


def _doubts(presentation: Presentation, same: Iterable[Document], checks: Iterable[Verification]) -> Iterator[Reason]:
    particulars, replaced = presentation.particulars, presentation.replaces.id if presentation.replaces else 0
    earlier = [one for one in same if one.id != replaced]
    yield from doubts_from_the_past(particulars, earlier)
    if not (earlier or replaced) and any(check.verdict.has(Code.CHECKED_BEFORE) for check in checks):
        yield Reason(Code.CHECKED_BEFORE)  # though no document says so


def _explained(grounds: Sequence[Reason], checks: Sequence[Verification | None]) -> Iterator[Reason]:
    """A signature that is in doubt is followed by the weightiest of its own reasons."""
    for reason in grounds:
        yield reason
        if reason.code is Code.SIGNATURE_IN_DOUBT and (check := checks[int(reason.values["signature"]) - 1]):
            yield check.verdict.grounds[0]


def _signature(unchecked: DocumentSignature, fits: Fits, check: Verification | None) -> DocumentSignature:
    if check is None:
        return unchecked
    outcome = (
        Outcome.ACCEPT if signer(fits) else Outcome.REJECT if {*fits.values()} == {Outcome.REJECT} else Outcome.REVIEW
    )
    writer = None if check.verdict.outcome is Outcome.REJECT else check.writer
    ratio = None if check.verdict.is_copy else check.verdict.likelihood_ratio
    return replace(unchecked, verdict=outcome, writer=writer, likelihood_ratio=ratio, verification=check.id)
