"""From a query to its record: the engine's verdict, limited by what the vault remembers.

Queries are scored outside the lock, then concluded inside it from what is true by then. Several share one
transaction, with the same outcomes as if each had had its own.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from datetime import timedelta
from functools import partial
from typing import TYPE_CHECKING

from paraph.errors import ParaphError
from paraph.parallel import Workers
from paraph.vault.copies import Occasion, Original, find_suspects, name_original, remember, repeats
from paraph.vault.dossiers import (
    Dossier,
    find_batch_rows,
    load_file,
    require_dossier,
    save_dossier,
    save_verification,
    store_file,
    stored_name,
)
from paraph.vault.errors import DatabaseError, LockedError, NotAllowedError
from paraph.vault.likeness import Shape
from paraph.vault.records import Action, Verification
from paraph.vault.session import Session
from paraph.vault.settings import policy_in
from paraph.vault.signings import Signing
from paraph.vault.templates import Basis, choose_basis, load_template, stored_template
from paraph.vault.transaction import Transaction
from paraph.verdicts.reasons import as_copy, is_copy
from paraph.verdicts.verdict import Outcome, Policy, Verdict

if TYPE_CHECKING:
    from paraph.engines.template import Template
    from paraph.verdicts.model import Model
    from paraph.verdicts.verifier import Verifier

RECENT = timedelta(hours=24)
FREE_ATTEMPTS = 2
MOST_FAILURES_KEPT = 100

CHECKED_BEFORE = "This signature was checked before for the same transaction."
REFUSED_BEFORE = "A person has already rejected this signature."

FATAL = (DatabaseError, LockedError, NotAllowedError)  # every other query would fail too


@dataclass(frozen=True, eq=False)
class Query:
    """A signing that is said to be by the writer of this customer number. `batch_row` is its row's fingerprint."""

    number: str
    signing: Signing
    occasion: Occasion
    batch_row: bytes | None = None


@dataclass(frozen=True, eq=False)
class _Case:
    """What the vault held for a query when it was scored. `comparisons` wait for whether it repeats each suspect."""

    dossier: Dossier
    basis: Basis
    model: "Model"
    template: "Template | None"
    comparisons: dict[Original, Callable[[], bool]]


@dataclass(frozen=True, eq=False)
class _Scored:
    case: _Case
    verdict: Verdict
    is_repeated: dict[int, bool]  # by the suspect's id


class _OvertakenError(Exception):
    """The policy or a writer's specimens changed after a query was scored."""


def settle(
    session: Session, verifier: "Verifier", queries: Sequence[Query], wanted: Policy | None, workers: Workers
) -> list[Verification | ParaphError]:
    """A record for each query, on disk when this returns, or the error that is that query's alone."""
    while True:
        policy, scored, errors = _score_all(session, verifier, queries, wanted, workers)
        try:
            records = _record_all(session, scored, wanted, policy) if scored else {}
        except _OvertakenError:
            continue
        except FATAL:
            raise
        except ParaphError as error:  # nothing was stored, and one query's trouble must not cost the others
            if len(queries) == 1:
                return [error]
            return [settle(session, verifier, [query], wanted, workers)[0] for query in queries]
        return [errors.get(query) or records[query] for query in queries]


def _score_all(
    session: Session, verifier: "Verifier", queries: Sequence[Query], wanted: Policy | None, workers: Workers
) -> tuple[Policy, dict[Query, _Scored], dict[Query, ParaphError]]:
    cases, verdicts, errors = {}, {}, {}
    with session.reading() as tx:
        policy = policy_in(tx, wanted)
        for query in queries:
            try:
                cases[query] = _look_up(tx, verifier, query, workers)
            except ParaphError as error:
                errors[query] = error
    for query, case in cases.items():
        try:
            verdicts[query] = _judge(session, query.signing, case, policy)
        except FATAL:
            raise
        except ParaphError as error:
            errors[query] = error
    scored = {query: _Scored(cases[query], verdict, _compare(cases[query])) for query, verdict in verdicts.items()}
    return policy, scored, errors


def _look_up(tx: Transaction, verifier: "Verifier", query: Query, workers: Workers) -> _Case:
    dossier, shape = require_dossier(tx, query.number), query.signing.shape
    basis = choose_basis(dossier.writer, shape.kind)
    comparisons = {
        suspect: workers.start(partial(repeats, shape, load_file(tx, dossier, suspect.id)))
        for suspect in find_suspects(tx, dossier, shape, query.occasion)
    }
    model = verifier.model(basis.engine_for(shape.kind))
    return _Case(dossier, basis, model, stored_template(tx, dossier, model.engine, basis), comparisons)


def _judge(session: Session, signing: Signing, case: _Case, policy: Policy) -> Verdict:
    from paraph.verdicts.verifier import for_engine, judge

    engine, described = case.model.engine, [signing.description]
    if engine.kind != signing.kind:
        described = engine.describe([for_engine(engine.kind, signing.signature)])
    template = case.template or load_template(session, engine, case.dossier.id, case.basis)
    return judge(case.model, template, described, policy)[0]


def _compare(case: _Case) -> dict[int, bool]:
    """Up to the first suspect that the query repeats."""
    is_repeated = {}
    for suspect, wait in case.comparisons.items():
        is_repeated[suspect.id] = wait()
        if is_repeated[suspect.id]:
            break
    return is_repeated


def _record_all(
    session: Session, scored: dict[Query, _Scored], wanted: Policy | None, policy: Policy
) -> dict[Query, Verification]:
    records: dict[Query, Verification] = {}
    shapes: dict[int, Shape] = {}  # of the queries just stored, so that none is decoded again under the lock
    with session.writing() as tx:
        if policy_in(tx, wanted) != policy:
            raise _OvertakenError
        done = find_batch_rows(tx, [query.batch_row for query in scored if query.batch_row])  # by another process
        for query, score in scored.items():
            records[query] = done.get(query.batch_row or b"") or _record(tx, query, score, shapes)
            shapes[records[query].query] = query.signing.shape
    return records


def _record(tx: Transaction, query: Query, scored: _Scored, shapes: dict[int, Shape]) -> Verification:
    dossier, case, shape = require_dossier(tx, query.number), scored.case, query.signing.shape

    def is_repeated(id_: int) -> bool:
        if id_ in scored.is_repeated:
            return scored.is_repeated[id_]
        return shape.is_copy(shapes[id_]) if id_ in shapes else repeats(shape, load_file(tx, dossier, id_))

    if choose_basis(dossier.writer, shape.kind) != case.basis:
        raise _OvertakenError
    is_as_seen = dossier.sketches == case.dossier.sketches
    suspects = list(case.comparisons) if is_as_seen else find_suspects(tx, dossier, shape, query.occasion)
    original = next((suspect for suspect in suspects if is_repeated(suspect.id)), None)
    record = _conclude(tx, dossier, query, case.basis, scored.verdict, original)
    save_verification(tx, dossier, record, query.batch_row)
    return record


def _conclude(
    tx: Transaction, dossier: Dossier, query: Query, basis: Basis, verdict: Verdict, original: Original | None
) -> Verification:
    signing, occasion = query.signing, query.occasion
    attempt = stored = store_file(tx, dossier, signing.file)
    if original is None:
        remember(tx, dossier, stored, signing.shape, occasion)
    elif original.is_same_transaction:
        attempt, verdict = original.id, replace(verdict, reasons=(*verdict.reasons, CHECKED_BEFORE))
    elif not is_copy(verdict):
        verdict = as_copy(verdict, name_original(tx, dossier, original, occasion))
    if attempt in dossier.refused:
        verdict = verdict.at_best_review(REFUSED_BEFORE)
    verdict = _count_attempt(tx, dossier, attempt, verdict)

    id_ = tx.state.entries + 1
    details = {"outcome": verdict.outcome, "policy": verdict.policy, "model": verdict.model}
    details |= {"score": f"{verdict.score:.3f}", "likelihood_ratio": f"{verdict.likelihood_ratio:.4g}"}
    save_dossier(tx, dossier, tx.record(Action.VERIFY, dossier.id, id_, **details))
    return Verification(
        id=id_,
        writer=dossier.writer.number,
        time=tx.now,
        operator=tx.member.name,
        file=stored_name(signing.file),
        kind=signing.signature.kind,
        verdict=verdict,
        reference=occasion.reference,
        purpose=occasion.purpose,
        query=stored,
        references=basis.specimens,
        attempt=attempt,
        first=occasion.first or attempt,
    )


def _count_attempt(tx: Transaction, dossier: Dossier, attempt: int, verdict: Verdict) -> Verdict:
    """An attempt that only the limit holds back is no failure, or the limit would never lift for a busy writer."""
    others = [(id_, time) for id_, time in dossier.failures.items() if id_ != attempt and tx.now - time < RECENT]
    dossier.failures = dict(others[-MOST_FAILURES_KEPT:])
    if verdict.outcome is not Outcome.ACCEPT:
        dossier.failures[attempt] = tx.now
    if len(others) < FREE_ATTEMPTS:
        return verdict
    reason = f"{len(others)} other attempts in the last 24 hours were not accepted."
    if verdict.outcome is Outcome.ACCEPT:
        return verdict.at_best_review(reason)
    return replace(verdict, reasons=(*verdict.reasons, reason))
