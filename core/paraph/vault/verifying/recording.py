"""From a query to its record: the engine's verdict, limited by what the vault remembers.

Queries are scored outside the lock, then recorded inside it from what is true by then. Several share one
transaction, with the same outcomes as if each had had its own.
"""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from paraph.errors import ParaphError
from paraph.parallel import Workers
from paraph.rules.attempts import count_attempt, mention_rejects
from paraph.rules.presentations import presented_again
from paraph.rules.verification import Verification
from paraph.vault.access.session import Session
from paraph.vault.access.settings import policy_in
from paraph.vault.errors import FATAL
from paraph.vault.records import Action
from paraph.vault.storage.transaction import Transaction
from paraph.vault.verifying.copy_index import Original, find_suspects, remember, repeats
from paraph.vault.verifying.decisions import standing_decisions
from paraph.vault.verifying.history import presentation_of
from paraph.vault.verifying.resuming import Runs, find_runs
from paraph.vault.verifying.scoring import Query, Snapshot, score_queries
from paraph.vault.writers.stored import (
    StoredWriter,
    load_file,
    require_writer,
    save_verification,
    save_writer,
    store_file,
    stored_name,
)
from paraph.vault.writers.templates import choose_basis
from paraph.verdicts.reasons import Code, Reason
from paraph.verdicts.verdict import Policy, Verdict

if TYPE_CHECKING:
    from paraph.verdicts.verifier import Verifier

Recorded = dict[Query, Verification]


class OvertakenError(Exception):
    """The policy or a writer's specimens changed after a query was scored."""


def record_verdicts(
    session: Session, verifier: "Verifier", queries: Sequence[Query], wanted: Policy | None, workers: Workers
) -> list[Verification | ParaphError]:
    """A record for each query, on disk when this returns, or the error that is that query's alone."""
    while True:
        policy, scored, errors = score_queries(session, verifier, queries, wanted, workers)
        try:
            records = _record_all(session, scored, wanted, policy) if scored else {}
        except OvertakenError:
            continue
        except FATAL:
            raise
        except ParaphError as error:  # nothing was stored, and one query's trouble must not cost the others
            if len(queries) == 1:
                return [error]
            return [record_verdicts(session, verifier, [query], wanted, workers)[0] for query in queries]
        return [errors.get(query) or records[query] for query in queries]


def _record_all(
    session: Session, scored: Mapping[Query, tuple[Snapshot, Verdict]], wanted: Policy | None, policy: Policy
) -> Recorded:
    group: Recorded = {}
    with session.writing() as tx:
        if policy_in(tx, wanted) != policy:
            raise OvertakenError
        runs = find_runs(tx, [query.row.name for query in scored if query.row])
        for query, (snapshot, verdict) in scored.items():
            of_row = runs[query.row.name] if query.row else Runs()
            meanwhile = of_row.records[query.row.runs if query.row else 0 :]  # by another process
            same = (r for r in meanwhile if (r.verdict.policy, r.verdict.model) == (policy, verdict.model))
            group[query] = next(same, None) or record_verdict(tx, query, snapshot, verdict, of_row, group)
    return group


def record_verdict(
    tx: Transaction, query: Query, snapshot: Snapshot, verdict: Verdict, runs: Runs, group: Recorded, document: int = 0
) -> Verification:
    """`runs` are the earlier checks of its row, and `group` is what this transaction has recorded so far."""
    stored = require_writer(tx, query.number)
    if choose_basis(stored.writer, query.signing.kind) != snapshot.basis:
        raise OvertakenError
    record = _conclude(tx, stored, query, snapshot, verdict, _find_original(tx, stored, query, snapshot, group), runs)
    record = replace(record, document=document, batch=query.row.batch if query.row else 0)
    if query.attended:
        record, stored.failures = count_attempt(record, stored.failures)
    elif query.row:
        record = mention_rejects(record, query.row.rejects, group.values())

    verdict = record.verdict
    details = {"outcome": verdict.outcome, "policy": verdict.policy, "model": verdict.model}
    details |= {"score": f"{verdict.score:.3f}", "likelihood_ratio": f"{verdict.likelihood_ratio:.4g}"}
    if document:
        details["document"] = str(document)
    if record.decisions:
        details |= {"standing": record.outcome, "decided_in_entry": str(record.decisions[-1].entry)}
    save_writer(tx, stored, tx.record(Action.VERIFY, stored.id, record.id, **details))
    save_verification(tx, stored, record, runs.free.get(verdict.policy))
    return record


def _find_original(
    tx: Transaction, stored: StoredWriter, query: Query, snapshot: Snapshot, group: Recorded
) -> Original | None:
    shape = query.signing.shape
    just_stored = {record.query: other.signing.shape for other, record in group.items()}

    def is_repeated(suspect: Original) -> bool:
        if suspect in snapshot.is_repeated:
            return snapshot.is_repeated[suspect]()
        if suspect.id in just_stored:  # so that none is decoded again under the lock
            return shape.is_copy(just_stored[suspect.id])
        return repeats(shape, load_file(tx, stored, suspect.id))

    is_as_seen = stored.sketches == snapshot.stored.sketches
    suspects = list(snapshot.is_repeated) if is_as_seen else find_suspects(tx, stored, shape, query.occasion)
    return next(filter(is_repeated, suspects), None)


def _conclude(
    tx: Transaction,
    stored: StoredWriter,
    query: Query,
    snapshot: Snapshot,
    verdict: Verdict,
    original: Original | None,
    runs: Runs,
) -> Verification:
    """The verdict in the light of the signing's past, with the decisions that stand on it."""
    signing, occasion, earlier = query.signing, query.occasion, runs.records[-1:]
    file_id = store_file(tx, stored, signing.file)
    attempt = runs.records[0].query if runs.records else file_id
    if original is None:
        remember(tx, stored, file_id, signing.shape, occasion)
    else:
        first = presentation_of(tx, stored, original.id)
        verdict = presented_again(verdict, first, occasion, is_same_transaction=original.is_same_transaction)
        if first and original.is_same_transaction:
            attempt, earlier = first.attempt, [*earlier, first]
    record = Verification(
        id=tx.state.entries + 1,
        writer=stored.writer.number,
        time=tx.now,
        operator=tx.member.name,
        file=stored_name(signing.file),
        kind=signing.signature.kind,
        verdict=verdict.at_best_review(Reason(Code.REFUSED_BEFORE)) if attempt in stored.refused else verdict,
        reference=occasion.reference,
        purpose=occasion.purpose,
        query=file_id,
        references=snapshot.basis.specimens,
        attempt=attempt,
        first=occasion.first or attempt,
        repeat=occasion.repeat,
        attended=query.attended,
    )
    return replace(record, decisions=standing_decisions(tx, stored, record, earlier))
