"""From a query to its record: the engine's verdict, limited by what the vault remembers.

Queries are scored outside the lock, then concluded inside it from what is true by then. Several share one
transaction, with the same outcomes as if each had had its own.
"""

from collections.abc import Callable, Iterable, Sequence, Set
from dataclasses import dataclass, replace
from functools import partial
from typing import TYPE_CHECKING

from paraph.errors import ParaphError
from paraph.parallel import Workers
from paraph.rules.attempts import count_attempt, mention_rejects, noting
from paraph.rules.copies import Shape
from paraph.rules.occasions import CHECKED_BEFORE, REFUSED_BEFORE, Occasion, name_copied
from paraph.rules.signings import Signing
from paraph.rules.verification import Verification
from paraph.vault.access.session import Session
from paraph.vault.access.settings import policy_in
from paraph.vault.errors import DatabaseError, LockedError, NotAllowedError
from paraph.vault.records import Action
from paraph.vault.storage.transaction import Transaction
from paraph.vault.verifying.copy_index import Original, find_suspects, remember, repeats
from paraph.vault.verifying.decisions import standing_decisions
from paraph.vault.verifying.history import presentation_of
from paraph.vault.verifying.resuming import Runs, find_runs
from paraph.vault.writers.stored import (
    StoredWriter,
    load_file,
    require_writer,
    save_verification,
    save_writer,
    store_file,
    stored_name,
)
from paraph.vault.writers.templates import Basis, choose_basis, load_template, stored_template
from paraph.verdicts.reasons import as_copy, is_copy
from paraph.verdicts.verdict import Policy, Verdict

if TYPE_CHECKING:
    from paraph.engines.template import Template
    from paraph.verdicts.model import Model
    from paraph.verdicts.verifier import Verifier

FATAL = (DatabaseError, LockedError, NotAllowedError)  # every other query would fail too


@dataclass(frozen=True, eq=False)
class ListRow:
    """A query's row in a list. It had `runs` verifications when it was read, and its writer these recent `rejects`."""

    name: str
    runs: int
    rejects: Set[int]


@dataclass(frozen=True, eq=False)
class Query:
    """A signing that is said to be by the writer of this customer number. If `attended`, they see the result."""

    number: str
    signing: Signing
    occasion: Occasion
    attended: bool
    row: ListRow | None = None


@dataclass(frozen=True, eq=False)
class _Case:
    """What the vault held for a query when it was scored. `comparisons` wait for whether it repeats each suspect."""

    stored: StoredWriter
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


def record_verdicts(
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
            return [record_verdicts(session, verifier, [query], wanted, workers)[0] for query in queries]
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
    stored, shape = require_writer(tx, query.number), query.signing.shape
    basis = choose_basis(stored.writer, shape.kind)
    comparisons = {
        suspect: workers.start(partial(repeats, shape, load_file(tx, stored, suspect.id)))
        for suspect in find_suspects(tx, stored, shape, query.occasion)
    }
    model = verifier.model(basis.engine_for(shape.kind))
    return _Case(stored, basis, model, stored_template(tx, stored, model.engine, basis), comparisons)


def _judge(session: Session, signing: Signing, case: _Case, policy: Policy) -> Verdict:
    from paraph.verdicts.verifier import for_engine, judge

    engine, described = case.model.engine, [signing.description]
    if engine.kind != signing.kind:
        described = engine.describe([for_engine(engine.kind, signing.signature)])
    template = case.template or load_template(session, engine, case.stored.id, case.basis)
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
        runs = find_runs(tx, [query.row.name for query in scored if query.row])
        for query, score in scored.items():
            of_row = runs[query.row.name] if query.row else Runs()
            meanwhile = of_row.records[query.row.runs if query.row else 0 :]  # by another process
            same = (r for r in meanwhile if (r.verdict.policy, r.verdict.model) == (policy, score.verdict.model))
            records[query] = next(same, None) or _record(tx, query, score, of_row, records.values(), shapes)
            shapes[records[query].query] = query.signing.shape
    return records


def _record(
    tx: Transaction, query: Query, scored: _Scored, runs: Runs, group: Iterable[Verification], shapes: dict[int, Shape]
) -> Verification:
    stored = require_writer(tx, query.number)
    if choose_basis(stored.writer, query.signing.kind) != scored.case.basis:
        raise _OvertakenError
    record = _conclude(tx, stored, query, scored, _find_original(tx, stored, query, scored, shapes), runs)
    if query.attended:
        record, stored.failures = count_attempt(record, stored.failures)
    elif query.row:
        record = mention_rejects(record, query.row.rejects, group)

    verdict = record.verdict
    details = {"outcome": verdict.outcome, "policy": verdict.policy, "model": verdict.model}
    details |= {"score": f"{verdict.score:.3f}", "likelihood_ratio": f"{verdict.likelihood_ratio:.4g}"}
    if record.decisions:
        details |= {"standing": record.outcome, "decided_in_entry": str(record.decisions[-1].entry)}
    save_writer(tx, stored, tx.record(Action.VERIFY, stored.id, record.id, **details))
    save_verification(tx, stored, record, runs.free.get(verdict.policy))
    return record


def _find_original(
    tx: Transaction, stored: StoredWriter, query: Query, scored: _Scored, shapes: dict[int, Shape]
) -> Original | None:
    case, shape = scored.case, query.signing.shape

    def is_repeated(id_: int) -> bool:
        if id_ in scored.is_repeated:
            return scored.is_repeated[id_]
        return shape.is_copy(shapes[id_]) if id_ in shapes else repeats(shape, load_file(tx, stored, id_))

    is_as_seen = stored.sketches == case.stored.sketches
    suspects = list(case.comparisons) if is_as_seen else find_suspects(tx, stored, shape, query.occasion)
    return next((suspect for suspect in suspects if is_repeated(suspect.id)), None)


def _conclude(
    tx: Transaction, stored: StoredWriter, query: Query, scored: _Scored, original: Original | None, runs: Runs
) -> Verification:
    """The verdict in the light of the signing's past, with the decisions that stand on it."""
    signing, occasion, verdict, earlier = query.signing, query.occasion, scored.verdict, runs.records[-1:]
    file_id = store_file(tx, stored, signing.file)
    attempt = runs.records[0].query if runs.records else file_id
    if original is None:
        remember(tx, stored, file_id, signing.shape, occasion)
    elif original.is_same_transaction and (first := presentation_of(tx, stored, original.id)):
        attempt, verdict, earlier = first.attempt, noting(verdict, CHECKED_BEFORE), [*earlier, first]
    elif not is_copy(verdict):
        verdict = as_copy(verdict, name_copied(presentation_of(tx, stored, original.id), occasion))
    record = Verification(
        id=tx.state.entries + 1,
        writer=stored.writer.number,
        time=tx.now,
        operator=tx.member.name,
        file=stored_name(signing.file),
        kind=signing.signature.kind,
        verdict=verdict.at_best_review(REFUSED_BEFORE) if attempt in stored.refused else verdict,
        reference=occasion.reference,
        purpose=occasion.purpose,
        query=file_id,
        references=scored.case.basis.specimens,
        attempt=attempt,
        first=occasion.first or attempt,
        repeat=occasion.repeat,
        attended=query.attended,
    )
    return replace(record, decisions=standing_decisions(tx, stored, record, earlier))
