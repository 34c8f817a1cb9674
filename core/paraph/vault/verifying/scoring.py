"""Scoring queries against their writers. This is the slow part of a verification, and it holds no lock."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache, partial
from typing import TYPE_CHECKING

from paraph.engines.choice import engine_kind
from paraph.engines.preparation import Prepared
from paraph.errors import ParaphError
from paraph.parallel import Workers
from paraph.rules.occasions import Occasion
from paraph.rules.signings import Signing
from paraph.vault.access.session import Session
from paraph.vault.access.settings import policy_in
from paraph.vault.errors import FATAL
from paraph.vault.storage.transaction import Transaction
from paraph.vault.verifying.copy_index import Original, find_suspects, repeats
from paraph.vault.verifying.resuming import ListRow
from paraph.vault.writers.stored import StoredWriter, load_file, require_writer
from paraph.vault.writers.templates import Basis, choose_basis, load_template, stored_template
from paraph.verdicts.verdict import Policy, Verdict

if TYPE_CHECKING:
    from paraph.engines.description import Description
    from paraph.engines.engine import Engine
    from paraph.engines.template import Template
    from paraph.verdicts.model import Model
    from paraph.verdicts.verifier import Verifier


@dataclass(frozen=True, eq=False)
class Query:
    """A signing that is said to be by the writer of this customer number. If `attended`, they see the result.

    `chances` counts the writers whose signature it might pass for.
    """

    number: str
    signing: Signing
    occasion: Occasion
    attended: bool
    row: ListRow | None = None
    chances: int = 1


@dataclass(frozen=True, eq=False)
class Snapshot:
    """What the vault held for a query when it was scored. `is_repeated` waits for whether it repeats each suspect."""

    stored: StoredWriter
    basis: Basis
    model: "Model"
    template: "Template | None"
    is_repeated: dict[Original, Callable[[], bool]]


Errors = dict[Query, ParaphError]


def score_queries(
    session: Session, verifier: "Verifier", queries: Sequence[Query], wanted: Policy | None, workers: Workers
) -> tuple[Policy, dict[Query, tuple[Snapshot, Verdict]], Errors]:
    """The policy in force, the engine's verdicts, and the errors that are one query's alone."""
    snapshots, scored = {}, {}
    errors: Errors = {}
    with session.reading() as tx:
        policy = policy_in(tx, wanted)
        for query in queries:
            with _blaming(query, errors):
                snapshots[query] = _look_up(tx, verifier, query, workers)
    for query, description in _describe(snapshots, errors).items():
        with _blaming(query, errors):
            verdict = _judge(session, snapshots[query], description, policy, query.chances)
            any(wait() for wait in snapshots[query].is_repeated.values())  # so that the lock need not wait for them
            scored[query] = snapshots[query], verdict
    return policy, scored, errors


@contextmanager
def _blaming(query: Query, errors: Errors) -> Iterator[None]:
    try:
        yield
    except FATAL:
        raise
    except ParaphError as error:
        errors[query] = error


def _look_up(tx: Transaction, verifier: "Verifier", query: Query, workers: Workers) -> Snapshot:
    stored, shape = require_writer(tx, query.number), query.signing.shape
    basis = choose_basis(stored.writer, shape.kind)
    is_repeated = {
        suspect: cache(workers.start(partial(repeats, shape, load_file(tx, stored, suspect.id))))
        for suspect in find_suspects(tx, stored, shape, query.occasion)
    }
    model = verifier.model(engine_kind(basis.kind, shape.kind))
    return Snapshot(stored, basis, model, stored_template(tx, stored, model.engine, basis), dict(is_repeated))


def _describe(snapshots: Mapping[Query, Snapshot], errors: Errors) -> dict[Query, "Description"]:
    """In order, with one pass through each engine's network."""
    forms = defaultdict(list)
    descriptions: dict[tuple[Engine, Prepared], Description] = {}
    for query, snapshot in snapshots.items():
        forms[snapshot.model.engine].append(query.signing.form)
    for engine, own in forms.items():
        described, refused = engine.describe_each(list(dict.fromkeys(own)))
        descriptions |= {(engine, form): description for form, description in described.items()}
        own_queries = (query for query, snapshot in snapshots.items() if snapshot.model.engine is engine)
        errors |= {query: refused[query.signing.form] for query in own_queries if query.signing.form in refused}
    return {
        q: descriptions[snapshot.model.engine, q.signing.form] for q, snapshot in snapshots.items() if q not in errors
    }


def _judge(session: Session, snapshot: Snapshot, description: "Description", policy: Policy, chances: int) -> Verdict:
    from paraph.verdicts.verifier import judge

    template = snapshot.template or load_template(session, snapshot.model.engine, snapshot.stored.id, snapshot.basis)
    return judge(snapshot.model, template, [description], policy, chances)[0]
