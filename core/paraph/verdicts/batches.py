"""Many queries at once. The network gets them in batches, and a bad one is an error in its place among the others."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress

from paraph.engines.description import Description, description_of
from paraph.engines.engine import BATCH, Engine
from paraph.engines.preparation import Prepared, Preparer
from paraph.engines.template import Template
from paraph.errors import FileError, ModelError
from paraph.parallel import batched
from paraph.signatures import Kind
from paraph.verdicts.verdict import Policy, Verdict
from paraph.verdicts.verifier import Verifier, for_engine, judge

CPU_BATCH = 16  # a processor gains nothing from more, and results would come in longer bursts


def batch_size(verifier: Verifier) -> int:
    return CPU_BATCH if verifier.device.type == "cpu" else BATCH


def scan_preparer(verifier: Verifier) -> Preparer:
    """Scans are what is slow to prepare."""
    with suppress(ModelError):  # which a scan will meet again, if one comes
        return Preparer.of(verifier.model(Kind.SCAN).engine.matcher)
    return Preparer()


def describe_each(engine: Engine, queries: Sequence[Prepared]) -> list[Description | FileError]:
    """For the scan engine, traces are drawn as ink."""
    results: dict[int, Description | FileError] = {}
    signatures, inputs = {}, []
    for place, query in enumerate(queries):
        try:
            signature = for_engine(engine.kind, query.signature)
            inputs.append(Prepared(signature, query.inputs).input_for(engine.matcher))
            signatures[place] = signature
        except FileError as error:
            results[place] = error
    encoded = engine.matcher.encode(inputs) if inputs else []
    for (place, signature), encoding in zip(signatures.items(), encoded, strict=True):
        results[place] = description_of(signature, encoding)
    return [results[place] for place in range(len(queries))]


def verify_each(
    verifier: Verifier, template: Template, queries: Iterable[Prepared], policy: Policy
) -> Iterator[Verdict | FileError]:
    model = verifier.model(template.kind)
    for batch in batched(queries, batch_size(verifier)):
        described = describe_each(model.engine, batch)
        fit = [query for query in described if isinstance(query, Description)]
        verdicts = iter(judge(model, template, fit, policy) if fit else [])
        yield from (next(verdicts) if isinstance(query, Description) else query for query in described)
