"""From scored documents to their records. Each signature becomes a verification of the signatory it is most like."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import PureWindowsPath
from typing import TYPE_CHECKING

from paraph.parallel import Workers
from paraph.rules.clearing import UNREAD, Fits, Ruling, doubts_from_the_past, may_come_back, referred, rule_on, signer
from paraph.rules.document import Document, DocumentSignature
from paraph.rules.signings import Signing
from paraph.rules.verification import Verification
from paraph.vault.access.session import Session
from paraph.vault.documents.reading import digest_of
from paraph.vault.documents.scoring import Presentation, ScoredDocument, score_document, terms_for
from paraph.vault.documents.stored import (
    StoredDocument,
    documents,
    find_documents,
    require_document,
    same_serial,
    save_document,
    store_pages,
)
from paraph.vault.errors import VaultError
from paraph.vault.records import Action
from paraph.vault.storage.keys import Key
from paraph.vault.storage.transaction import Transaction
from paraph.vault.verifying.recording import OvertakenError, Recorded, record_verdict
from paraph.vault.verifying.resuming import Runs
from paraph.vault.verifying.scoring import Query
from paraph.verdicts.reasons import Code, Reason
from paraph.verdicts.verdict import Outcome, Policy

if TYPE_CHECKING:
    from paraph.verdicts.verifier import Verifier

BEST_FIRST = list(Outcome)


def record_documents(
    session: Session, verifier: "Verifier", presented: Sequence[Presentation], wanted: Policy | None, workers: Workers
) -> list[Document]:
    """In one transaction, with the same outcomes as if each had had its own."""
    while presented:
        scored = [score_document(session, verifier, one, wanted, workers) for one in presented]
        with suppress(OvertakenError), session.writing() as tx:
            group: Recorded = {}
            return [_by_another_process(tx, one.presentation) or _record(tx, one, wanted, group) for one in scored]
    return []


def withdraw(tx: Transaction, stored: StoredDocument, successor: int) -> None:
    """A new record takes this one's place in the queue and among the outcomes."""
    stored.document = replace(stored.document, replaced_by=successor)
    stored.entry = tx.record(Action.REPLACE_DOCUMENT, None, stored.document.id, by=str(successor))
    save_document(tx, stored)


def _by_another_process(tx: Transaction, presentation: Presentation) -> Document | None:
    if not (place := presentation.place):
        return None
    digest, replaced = digest_of(presentation.contents.files), presentation.replaces.id if presentation.replaces else 0
    rivals = find_documents(tx, documents.c.batch_row == place.row, documents.c.id > replaced)
    same = (one.document for one in rivals if one.digest == digest and not one.document.replaced_by)
    return next(same, None)


def _record(tx: Transaction, scored: ScoredDocument, wanted: Policy | None, group: Recorded) -> Document:
    presentation, terms = scored.presentation, scored.terms
    contents, particulars, place = presentation.contents, presentation.particulars, presentation.place
    if terms_for(tx, particulars, wanted) != terms:
        raise OvertakenError
    replaced = require_document(tx, presentation.replaces.id) if presentation.replaces else None
    if replaced and (replaced.document.decisions or replaced.document.replaced_by):
        raise VaultError(f"Someone else has just dealt with document {replaced.document.id}.")

    nearest = {signing: query for signing in contents.signings if (query := _nearest(scored, signing))}
    id_ = tx.state.entries + len(nearest) + 1
    for query in nearest.values():
        group[query] = record_verdict(tx, query, *scored.verdicts[query], Runs(), group, document=id_)
    checks = {signing: group[query] for signing, query in nearest.items()}
    fits = {signing: _fits(scored, signing, checks.get(signing)) for signing in contents.signings}

    needs_second_person = particulars.is_for_payment and tx.state.limits.needs_second_person(particulars.amount)
    earlier = same_serial(tx, particulars.account, particulars.reference)
    ruling = _ruling(tx, scored, list(fits.values())).at_best_review(_doubts(presentation, earlier, checks.values()))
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
        findings=tuple(_explained(ruling.grounds, [checks.get(signing) for signing in contents.signings])),
        policy=terms.policy,
        signatures=tuple(
            _signature(DocumentSignature(*where), fits[signing], checks.get(signing))
            for signing, where in contents.signings.items()
        ),
        mandate=terms.version,
        rule=str(ruling.rule) if ruling.rule else None,
        needs_second_person=needs_second_person,
        batch=place.batch if place else 0,
        line=place.line if place else 0,
        replaces=replaced.document.id if replaced else 0,
    )
    details = {"outcome": document.verdict, "policy": document.policy, "mandate": str(document.mandate)}
    entry = tx.record(Action.CLEAR, None, id_, **details, **({"replaces": str(document.replaces)} if replaced else {}))
    key, row = Key() if contents.files else None, place.row if place else None
    stored = StoredDocument(document, entry, key, digest_of(contents.files), row, terms.writer)
    save_document(tx, stored)
    store_pages(tx, stored, contents.files)
    if replaced:
        withdraw(tx, replaced, id_)
    return document


def _nearest(scored: ScoredDocument, signing: Signing) -> Query | None:
    verdicts = {query: scored.verdicts[query][1] for query in scored.queries[signing] if query in scored.verdicts}
    return min(verdicts, key=lambda q: (BEST_FIRST.index(verdicts[q].outcome), -verdicts[q].score), default=None)


def _fits(scored: ScoredDocument, signing: Signing, check: Verification | None) -> Fits:
    """Only the nearest signatory's past was looked at. If that holds the signature back, it does so for all."""
    queries, verdicts = scored.queries[signing], scored.verdicts
    fits = {query.number: verdicts[query][1].outcome if query in verdicts else Outcome.REVIEW for query in queries}
    if check and check.verdict.outcome is not Outcome.ACCEPT:
        return {writer: Outcome.REVIEW if outcome is Outcome.ACCEPT else outcome for writer, outcome in fits.items()}
    return fits


def _ruling(tx: Transaction, scored: ScoredDocument, fits: Sequence[Fits]) -> Ruling:
    contents, particulars = scored.presentation.contents, scored.presentation.particulars
    if contents.problem:
        return Ruling(Outcome.REVIEW, (contents.problem,))
    if scored.terms.mandate:
        return rule_on(scored.terms.mandate, particulars.amount, tx.today, fits, saw_all=contents.saw_all)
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
