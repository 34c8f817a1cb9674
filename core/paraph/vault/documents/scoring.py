"""Scoring each signature of a document against each signatory of its account. It holds no lock, so workers do it."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from paraph.reading.signature_file import SignatureFile
from paraph.rules.clearing import Fits
from paraph.rules.document import Document
from paraph.rules.mandates import Mandate, Signatory, account_key
from paraph.rules.occasions import Occasion
from paraph.rules.verification import Particulars
from paraph.vault.access.session import Session
from paraph.vault.access.settings import policy_in
from paraph.vault.accounts.stored import expect_accounts, find_account
from paraph.vault.documents.reading import Contents, Cropped, Place, read_contents
from paraph.vault.storage.transaction import Transaction
from paraph.vault.verifying.scoring import Judged, Query, Scored, judge_signings, with_their_past
from paraph.vault.writers.stored import find_writer, require_verification
from paraph.verdicts.reasons import Reason
from paraph.verdicts.verdict import Outcome, Policy

if TYPE_CHECKING:
    from paraph.verdicts.verifier import Verifier

BEST_FIRST = list(Outcome)


@dataclass(frozen=True)
class BatchPlace:
    """`row` is the name that a later run of the same batch finds it by."""

    batch: int
    line: int
    row: bytes


@dataclass(frozen=True, eq=False)
class Presentation:
    """A document on its way to a verdict. If `attended`, whoever brought it sees the result.

    `policy` is None for the vault's own. A clerk's `crops` take the place of what the detector finds. With a
    `problem`, the files are not looked at.
    """

    name: str
    files: Sequence[SignatureFile]
    particulars: Particulars
    policy: Policy | None = None
    attended: bool = False
    place: BatchPlace | None = None
    replaces: Document | None = None
    crops: Sequence[Cropped] | None = None
    problem: Reason | None = None


@dataclass(frozen=True)
class Terms:
    """What a document is judged under. `mandate` is None if its account or writer is unknown."""

    policy: Policy
    mandate: Mandate | None
    version: int = 0
    writer: int | None = None


@dataclass(frozen=True, eq=False)
class ScoredSignature:
    """A signatory who could not be scored against `fits` as review. Only the `nearest` one's past was looked at."""

    place: Place
    fits: Fits
    nearest: tuple[Query, Scored] | None


@dataclass(frozen=True, eq=False)
class ScoredDocument:
    """`saw_all` says that nothing else looks like a signature. With a `problem` the document cannot be judged."""

    terms: Terms
    signatures: list[ScoredSignature]
    saw_all: bool
    problem: Reason | None


def terms_for(tx: Transaction, particulars: Particulars, wanted: Policy | None) -> Terms:
    policy = policy_in(tx, wanted)
    if particulars.is_for_payment:
        policy = tx.state.limits.policy(policy, particulars.amount)
    if particulars.account and (account := find_account(tx, particulars.account)):
        return Terms(policy, account.mandate, account.version)
    if not particulars.account and (stored := find_writer(tx, particulars.writer)):
        return Terms(policy, Mandate((Signatory(stored.writer.number),)), writer=stored.id)
    return Terms(policy, None)


def score_documents(session: Session, verifier: "Verifier", presented: Sequence[Presentation]) -> list[ScoredDocument]:
    """Signatories outside their dates are scored too, so that the verdict can say why they do not count."""
    contents = {
        one: Contents(problem=one.problem) if one.problem else read_contents(one.files, one.crops) for one in presented
    }
    with session.reading() as tx, tx.gathering():
        expect_accounts(tx, (one.particulars.account for one in presented))
        terms = {one: terms_for(tx, one.particulars, one.policy) for one in presented}
        queries = {
            signing: _queries(tx, one, terms[one], signing.file)
            for one in presented
            for signing in contents[one].signings
        }
    signings = {query: signing for signing, own in queries.items() for query in own}
    judged = judge_signings(session, verifier, signings, {})

    def rank(query: Query) -> tuple[int, float]:
        return BEST_FIRST.index(judged[query].verdict.outcome), -judged[query].verdict.score

    nearest = filter(None, (min(filter(judged.get, own), key=rank, default=None) for own in queries.values()))
    scored = with_their_past(session, signings, {query: judged[query] for query in nearest}, {})
    return [
        ScoredDocument(
            terms[one],
            [_signature(place, queries[signing], judged, scored) for signing, place in found.signings.items()],
            found.saw_all,
            found.problem,
        )
        for one, found in contents.items()
    ]


def refer_documents(session: Session, presented: Sequence[Presentation]) -> list[ScoredDocument]:
    """For those that have a problem already, which need no engine."""
    with session.reading() as tx:
        return [ScoredDocument(terms_for(tx, one.particulars, one.policy), [], True, one.problem) for one in presented]


def _signature(
    place: Place, queries: Sequence[Query], judged: dict[Query, Judged], scored: dict[Query, Scored]
) -> ScoredSignature:
    nearest = next(((query, scored[query]) for query in queries if query in scored), None)
    fits = {q.number: judged[q].verdict.outcome if nearest and q in judged else Outcome.REVIEW for q in queries}
    return ScoredSignature(place, fits, nearest)


def _queries(tx: Transaction, presentation: Presentation, terms: Terms, file: SignatureFile) -> list[Query]:
    """The account is the purpose, so the same signature on another account or serial is a copy."""
    particulars, mandate, firsts = presentation.particulars, terms.mandate or Mandate(), {}
    for signature in presentation.replaces.signatures if presentation.replaces else ():
        if signature.verification:
            earlier = require_verification(tx, signature.verification)[1]
            firsts[earlier.writer] = earlier.first
    purpose = f"Account {account_key(particulars.account).upper()}" if particulars.account else particulars.purpose
    chances = max(len(mandate.current(tx.today)), 1)
    return [
        Query(
            one.writer,
            file,
            Occasion(particulars.reference, purpose, firsts.get(one.writer, 0)),
            presentation.attended,
            terms.policy,
            chances=chances,
        )
        for one in mandate.signatories
        if one.writer
    ]
