"""Scoring queries against their writers. This is the slow part, and it holds no lock, so workers do it."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import TYPE_CHECKING

from paraph.engines.choice import engine_kind
from paraph.engines.preparation import Prepared
from paraph.errors import ParaphError
from paraph.parallel import batched
from paraph.reading.signature_file import SignatureFile
from paraph.rules.copies import Shape
from paraph.rules.occasions import Occasion
from paraph.rules.signings import Signing, read_signing
from paraph.signatures import Kind
from paraph.vault.access.session import Session
from paraph.vault.access.settings import policy_in
from paraph.vault.errors import FATAL
from paraph.vault.verifying.copy_index import Original, find_original
from paraph.vault.verifying.resuming import ListRow
from paraph.vault.writers.stored import expect_writers, require_writer
from paraph.vault.writers.templates import Basis, choose_basis, load_template, stored_template
from paraph.verdicts.verdict import Policy, Verdict

if TYPE_CHECKING:
    from paraph.engines.description import Description
    from paraph.engines.template import Template
    from paraph.verdicts.verifier import Verifier

MOST_AT_ONCE = 64  # queries, each with a template in memory


@dataclass(frozen=True, eq=False)
class Query:
    """A signature that is said to be by the writer of this customer number. If `attended`, they see the result.

    `policy` is None for the vault's own. `chances` counts the writers whose signature it might pass for.
    """

    number: str
    file: SignatureFile
    occasion: Occasion
    attended: bool
    policy: Policy | None
    row: ListRow | None = None
    chances: int = 1


@dataclass(frozen=True, eq=False)
class Judged:
    verdict: Verdict
    basis: Basis


@dataclass(frozen=True, eq=False)
class Scored:
    """All that recording a query needs. It repeats `original`, among as many signings as had been `seen` by then."""

    judged: Judged
    kind: Kind
    shape: Shape
    original: Original | None
    seen: Mapping[str, int]


Errors = dict[Query, ParaphError]


def score_queries(session: Session, verifier: "Verifier", queries: Sequence[Query]) -> list[Scored | ParaphError]:
    """An error here is that query's alone."""
    signings: dict[Query, Signing] = {}
    errors: Errors = {}
    for query in queries:
        with _blaming(query, errors):
            signings[query] = read_signing(query.file)
    scored = with_their_past(session, signings, judge_signings(session, verifier, signings, errors), errors)
    return [errors.get(query) or scored[query] for query in queries]


def judge_signings(
    session: Session, verifier: "Verifier", signings: Mapping[Query, Signing], errors: Errors
) -> dict[Query, Judged]:
    """The engine's verdicts. A signing passes through the network once, however many queries it is in."""
    judged: dict[Query, Judged] = {}
    described: dict[Kind, dict[Prepared, Description]] = defaultdict(dict)
    for group in batched(signings, MOST_AT_ONCE):
        found = _look_up(session, verifier, {query: signings[query].kind for query in group}, errors)
        for kind in dict.fromkeys(one.template.kind for one in found.values()):
            forms = {query: signings[query].form for query, one in found.items() if one.template.kind is kind}
            due = [form for form in dict.fromkeys(forms.values()) if form not in described[kind]]
            fresh, refused = verifier.model(kind).engine.describe_each(due)
            described[kind] |= fresh
            errors |= {query: refused[form] for query, form in forms.items() if form in refused}
            ready = {query: described[kind][form] for query, form in forms.items() if form not in refused}
            judged |= _judge(verifier, kind, found, ready)
    return judged


def with_their_past(
    session: Session, signings: Mapping[Query, Signing], judged: Mapping[Query, Judged], errors: Errors
) -> dict[Query, Scored]:
    """Each is held against its writer's earlier signings."""
    scored = {}
    with session.reading() as tx, tx.gathering():
        expect_writers(tx, (query.number for query in judged))
        for query, one in judged.items():
            with _blaming(query, errors):
                stored, signing = require_writer(tx, query.number), signings[query]
                original = find_original(tx, stored, signing.shape, query.occasion)
                scored[query] = Scored(one, signing.signature.kind, signing.shape, original, stored.sketches)
    return scored


@contextmanager
def _blaming(query: Query, errors: Errors) -> Iterator[None]:
    try:
        yield
    except FATAL:
        raise
    except ParaphError as error:
        errors[query] = error


@dataclass(frozen=True, eq=False)
class _Standard:
    """What a query is judged by."""

    basis: Basis
    template: "Template"
    policy: Policy


def _look_up(
    session: Session, verifier: "Verifier", kinds: Mapping[Query, Kind], errors: Errors
) -> dict[Query, _Standard]:
    wanted, found = {}, {}
    templates: dict[tuple[int, Basis, Kind], Template | None] = {}
    with session.reading() as tx, tx.gathering():
        expect_writers(tx, (query.number for query in kinds))
        for query, kind in kinds.items():
            with _blaming(query, errors):
                policy, stored = policy_in(tx, query.policy), require_writer(tx, query.number)
                basis = choose_basis(stored.writer, kind)
                engine = verifier.model(engine_kind(basis.kind, kind)).engine
                if (key := (stored.id, basis, engine.kind)) not in templates:
                    templates[key] = stored_template(tx, stored, engine, basis)
                wanted[query] = key, engine, policy
    for query, (key, engine, policy) in wanted.items():
        with _blaming(query, errors):
            templates[key] = template = templates[key] or load_template(session, engine, *key[:2])
            found[query] = _Standard(key[1], template, policy)
    return found


def _judge(
    verifier: "Verifier", kind: Kind, found: Mapping[Query, _Standard], described: Mapping[Query, "Description"]
) -> dict[Query, Judged]:
    from paraph.verdicts.verifier import decide

    model, judged = verifier.model(kind), {}
    claims = [(found[query].template, [description]) for query, description in described.items()]
    for query, claim, scores in zip(described, claims, model.engine.score_all(claims), strict=True):
        judged[query] = Judged(decide(model, *claim, scores, found[query].policy, query.chances)[0], found[query].basis)
    return judged
