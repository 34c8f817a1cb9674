"""From a query to its record: the engine's verdict, limited by what the vault remembers.

Queries are scored outside the lock, then recorded inside it from what is true by then. Several share one
transaction, with the same outcomes as if each had had its own.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace

from paraph.errors import ParaphError
from paraph.rules.attempts import count_attempt, mention_rejects
from paraph.rules.presentations import presented_again
from paraph.rules.verification import Verification
from paraph.vault.access.session import Session
from paraph.vault.access.settings import policy_in
from paraph.vault.errors import FATAL
from paraph.vault.records import Action
from paraph.vault.storage.transaction import Transaction
from paraph.vault.verifying.copy_index import Original, expect_last_pages, find_original, remember
from paraph.vault.verifying.decisions import standing_decisions
from paraph.vault.verifying.history import presentation_of
from paraph.vault.verifying.resuming import Runs, find_runs
from paraph.vault.verifying.scoring import Query, Scored
from paraph.vault.writers.stored import (
    StoredWriter,
    expect_writers,
    find_writer,
    save_verification,
    save_writer,
    store_file,
    stored_name,
)
from paraph.vault.writers.templates import choose_basis
from paraph.verdicts.reasons import Code, Reason

Recorded = dict[Scored, Verification]
Score = Callable[[Sequence[Query]], Sequence[Scored | ParaphError]]


class OvertakenError(Exception):
    """The policy or a writer's specimens changed after a query was scored."""


def record_verdicts(
    session: Session, queries: Sequence[Query], scored: Sequence[Scored | ParaphError], score_again: Score
) -> list[Verification | ParaphError]:
    """A record for each query, on disk when this returns, or the error that is that query's alone."""
    while True:
        due = {query: one for query, one in zip(queries, scored, strict=True) if isinstance(one, Scored)}
        try:
            records = _record_all(session, due) if due else {}
        except OvertakenError:
            scored = score_again(queries)
            continue
        except FATAL:
            raise
        except ParaphError as error:  # nothing was stored, and one query's trouble must not cost the others
            if len(queries) == 1:
                return [error]
            pairs = zip(queries, scored, strict=True)
            return [record_verdicts(session, [query], [one], score_again)[0] for query, one in pairs]
        return [records[one] if isinstance(one, Scored) else one for one in scored]


def expect_queries(tx: Transaction, due: Mapping[Query, Scored]) -> None:
    """Fetch at once what `record_verdict` will read."""
    expect_writers(tx, (query.number for query in due))
    writers = ((find_writer(tx, query.number), one.shape.kind) for query, one in due.items())
    expect_last_pages(tx, [(stored, kind) for stored, kind in writers if stored])


def _record_all(session: Session, due: Mapping[Query, Scored]) -> Recorded:
    group: Recorded = {}
    with session.writing() as tx, tx.gathering():
        runs = find_runs(tx, [query.row.name for query in due if query.row])
        expect_queries(tx, due)
        for query, scored in due.items():
            verdict, of_row = scored.judged.verdict, runs[query.row.name] if query.row else Runs()
            if policy_in(tx, query.policy) != verdict.policy:
                raise OvertakenError
            meanwhile = of_row.records[query.row.runs if query.row else 0 :]  # by another process
            same = (r for r in meanwhile if (r.verdict.policy, r.verdict.model) == (verdict.policy, verdict.model))
            group[scored] = next(same, None) or record_verdict(tx, query, scored, of_row, group)
    return group


def record_verdict(
    tx: Transaction, query: Query, scored: Scored, runs: Runs, group: Recorded, document: int = 0
) -> Verification:
    """`runs` are the earlier checks of its row, and `group` is what this transaction has recorded so far."""
    stored = find_writer(tx, query.number)
    if stored is None or choose_basis(stored.writer, scored.shape.kind) != scored.judged.basis:
        raise OvertakenError
    record = _conclude(tx, stored, query, scored, _original(tx, stored, query, scored, group), runs)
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


def _original(tx: Transaction, stored: StoredWriter, query: Query, scored: Scored, group: Recorded) -> Original | None:
    """Only the signings that were recorded since it was scored are still to be looked at."""
    if any(stored.sketches.get(series, 0) < count for series, count in scored.seen.items()):
        raise OvertakenError
    if stored.sketches == scored.seen:
        return scored.original
    at_hand = {record.query: other.shape for other, record in group.items()}
    later = find_original(tx, stored, scored.shape, query.occasion, scored.seen, at_hand)
    return min(filter(None, (scored.original, later)), key=lambda one: one.is_same_transaction, default=None)


def _conclude(
    tx: Transaction, stored: StoredWriter, query: Query, scored: Scored, original: Original | None, runs: Runs
) -> Verification:
    """The verdict in the light of the signing's past, with the decisions that stand on it."""
    verdict, occasion, earlier = scored.judged.verdict, query.occasion, runs.records[-1:]
    file_id = store_file(tx, stored, query.file)
    attempt = runs.records[0].query if runs.records else file_id
    if original is None:
        remember(tx, stored, file_id, scored.shape, occasion)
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
        file=stored_name(query.file),
        kind=scored.kind,
        verdict=verdict.at_best_review(Reason(Code.REFUSED_BEFORE)) if attempt in stored.refused else verdict,
        reference=occasion.reference,
        purpose=occasion.purpose,
        query=file_id,
        references=scored.judged.basis.specimens,
        attempt=attempt,
        first=occasion.first or attempt,
        repeat=occasion.repeat,
        attended=query.attended,
    )
    return replace(record, decisions=standing_decisions(tx, stored, record, earlier))
