"""Any number of files against one writer's references, with no vault."""

from collections.abc import Callable, Iterator, Sequence
from functools import cache
from pathlib import Path

from paraph.engines.choice import engine_kind
from paraph.engines.preparation import Prepared, Preparer
from paraph.engines.template import Template
from paraph.errors import FileError
from paraph.parallel import FEWEST_ITEMS, batched, parallel_map
from paraph.signatures import Kind, Signature
from paraph.verdicts.verdict import Policy, Verdict
from paraph.verdicts.verifier import Verifier, judge


def verify_files(
    verifier: Verifier,
    references: Sequence[Signature],
    files: Sequence[Path],
    policy: Policy,
    on_duplicate: Callable[[str], None],
) -> Iterator[Verdict | FileError]:
    """In order. A bad query gives its error, but bad references raise theirs.

    `on_duplicate` is told the name of each reference that is left out as a copy of another.
    """

    @cache
    def template(kind: Kind) -> Template:
        built = verifier.build_template(references, kind)
        for name in built.duplicates:
            on_duplicate(name)
        return built

    preparer = verifier.preparer() if len(files) >= FEWEST_ITEMS else Preparer()
    for batch in batched(parallel_map(preparer.attempt, files), verifier.batch_size):
        results: dict[Prepared, Verdict | FileError] = {}
        kinds = {query: engine_kind(*references, query.signature) for query in batch if isinstance(query, Prepared)}
        for kind in dict.fromkeys(kinds.values()):
            model, own = verifier.model(kind), template(kind)
            described, refused = model.engine.describe_each([query for query in kinds if kinds[query] is kind])
            results |= refused
            results |= zip(described, judge(model, own, list(described.values()), policy), strict=True)
        yield from (results[query] if isinstance(query, Prepared) else query for query in batch)
