"""Scoring each signature of a document against each signatory of its account. It holds no lock."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

from paraph.parallel import Workers
from paraph.rules.document import Document
from paraph.rules.mandates import Mandate, Signatory, account_key
from paraph.rules.occasions import Occasion
from paraph.rules.signings import Signing
from paraph.rules.verification import Particulars
from paraph.vault.access.session import Session
from paraph.vault.access.settings import policy_in
from paraph.vault.accounts.stored import find_account
from paraph.vault.documents.reading import Contents
from paraph.vault.storage.transaction import Transaction
from paraph.vault.verifying.scoring import Query, Snapshot, score_queries
from paraph.vault.writers.stored import find_writer, require_verification
from paraph.verdicts.verdict import Policy, Verdict

if TYPE_CHECKING:
    from paraph.verdicts.verifier import Verifier


@dataclass(frozen=True)
class BatchPlace:
    """`row` is the name that a later run of the same batch finds it by."""

    batch: int
    line: int
    row: bytes


@dataclass(frozen=True, eq=False)
class Presentation:
    """A document on its way to a verdict. If `attended`, whoever brought it sees the result."""

    name: str
    contents: Contents
    particulars: Particulars
    attended: bool = False
    place: BatchPlace | None = None
    replaces: Document | None = None


@dataclass(frozen=True)
class Terms:
    """What a document is judged under. `mandate` is None if its account or writer is unknown."""

    policy: Policy
    mandate: Mandate | None
    version: int = 0
    writer: int | None = None


@dataclass(frozen=True, eq=False)
class ScoredDocument:
    """A signatory who could not be scored against is among the `queries`, and not in `verdicts`."""

    presentation: Presentation
    terms: Terms
    queries: dict[Signing, list[Query]]
    verdicts: dict[Query, tuple[Snapshot, Verdict]]


def terms_for(tx: Transaction, particulars: Particulars, wanted: Policy | None) -> Terms:
    policy = policy_in(tx, wanted)
    if particulars.is_for_payment:
        policy = tx.state.limits.policy(policy, particulars.amount)
    if particulars.account and (account := find_account(tx, particulars.account)):
        return Terms(policy, account.mandate, account.version)
    if not particulars.account and (stored := find_writer(tx, particulars.writer)):
        return Terms(policy, Mandate((Signatory(stored.writer.number),)), writer=stored.id)
    return Terms(policy, None)


def score_document(
    session: Session, verifier: "Verifier", presentation: Presentation, wanted: Policy | None, workers: Workers
) -> ScoredDocument:
    """Signatories outside their dates are scored too, so that the verdict can say why they do not count."""
    with session.reading() as tx:
        terms = terms_for(tx, presentation.particulars, wanted)
        mandate = terms.mandate or Mandate()
        chances, occasions = max(len(mandate.current(tx.today)), 1), _occasions(tx, presentation, mandate)
    queries = {
        signing: [
            Query(writer, signing, occasion, presentation.attended, chances=chances)
            for writer, occasion in occasions.items()
        ]
        for signing in presentation.contents.signings
    }
    every = [query for own in queries.values() for query in own]
    verdicts = score_queries(session, verifier, every, terms.policy, workers)[1] if every else {}
    return ScoredDocument(presentation, terms, queries, verdicts)


def _occasions(tx: Transaction, presentation: Presentation, mandate: Mandate) -> dict[str, Occasion]:
    """The account is the purpose, so the same signature on another account or serial is a copy."""
    particulars, firsts = presentation.particulars, {}
    for signature in presentation.replaces.signatures if presentation.replaces else ():
        if signature.verification:
            earlier = require_verification(tx, signature.verification)[1]
            firsts[earlier.writer] = earlier.first
    purpose = f"Account {account_key(particulars.account).upper()}" if particulars.account else particulars.purpose
    return {
        one.writer: Occasion(particulars.reference, purpose, firsts.get(one.writer, 0))
        for one in mandate.signatories
        if one.writer
    }
