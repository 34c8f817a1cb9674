"""Whether some signatures are fit to be a writer's specimens. Nothing here touches a database."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from statistics import median
from typing import TYPE_CHECKING

from paraph.errors import FileError
from paraph.signatures import Kind, Signature
from paraph.vault.complexity import LEAST_COMPLEXITY, complexity
from paraph.vault.signings import Signing

if TYPE_CHECKING:
    from paraph.engines.engine import Engine
    from paraph.engines.template import Template
    from paraph.verdicts.verifier import Verifier

FEWEST_SPECIMENS, WANTED_SPECIMENS, MOST_SPECIMENS = 3, 5, 30  # of one kind
CONSISTENCY = {0.8: "very consistent", 1.25: "consistent", float("inf"): "variable"}  # by variability, up to

STRANGER = "this looks like another person's signature"
UNTIMED = "this trace has no timing, so nothing could ever be accepted against it"
TOO_SIMPLE = "this mark is too simple to protect; ask for a full signature"


@dataclass(frozen=True, eq=False)
class SpecimenCheck:
    """`problem` says why it cannot be a specimen. `signature` is None if the file holds none.

    `distance` is how far it lies from the others, where 1 is usual for a typical writer; None while it is alone.
    """

    name: str
    problem: str | None = None
    signature: Signature | None = field(default=None, repr=False)
    distance: float | None = None

    @property
    def quality(self) -> str:
        if self.problem:
            return "refused"
        return "good" if self.distance is None or consistency(self.distance) != "variable" else "fair"


@dataclass(frozen=True, eq=False)
class Inspection:
    """A check for each file, and the fit signings and their template for each kind."""

    checks: list[SpecimenCheck]
    signings: dict[Kind, list[Signing]]
    templates: dict[Kind, "Template"]


def consistency(variability: float) -> str:
    return next(word for most, word in CONSISTENCY.items() if variability <= most)


def inspect(
    verifier: "Verifier", offered: Sequence[Signing | FileError], enrolled: Sequence[Signing] = ()
) -> Inspection:
    """`enrolled` are specimens that the writer already has. They are compared with, but never refused."""
    checks = {id(item): SpecimenCheck(item.name, item.problem) for item in offered if isinstance(item, FileError)}
    signings, templates = {}, {}
    for kind in Kind:
        new = [item for item in offered if isinstance(item, Signing) and item.signature.kind == kind]
        if not new:
            continue
        old = [signing for signing in enrolled if signing.signature.kind == kind]
        engine = verifier.model(kind).engine
        problems = _plain_problems(old, new)
        fit = old + [signing for signing in new if signing not in problems]
        distances: dict[Signing, float] = {}
        if fit:
            templates[kind], refused = _assemble(engine, fit, len(old))
            problems |= refused
            distances = _distances(engine, templates[kind], fit)
        signings[kind] = [signing for signing in fit if signing not in problems]
        for signing in new:
            checks[id(signing)] = SpecimenCheck(
                signing.file.name, problems.get(signing), signing.signature, distances.get(signing)
            )
    return Inspection([checks[id(item)] for item in offered], signings, templates)


def _plain_problems(old: Sequence[Signing], new: Sequence[Signing]) -> dict[Signing, str]:
    """One plain signing among fuller ones is the hand's own variation, or else is for the engine to refuse."""
    problems, distinct = {}, list(old)
    complexities = {signing: complexity(signing.signature) for signing in (*old, *new)}
    usual = median(complexities.values())
    for signing in new:
        if signing.kind != signing.signature.kind:
            problems[signing] = UNTIMED
        elif original := next((other for other in distinct if signing.shape.is_duplicate(other.shape)), None):
            problems[signing] = f"this is a duplicate of {original.file.name}; each specimen must be signed afresh"
        elif max(complexities[signing], usual) < LEAST_COMPLEXITY:
            problems[signing] = TOO_SIMPLE
        else:
            distinct.append(signing)
    return problems


def _assemble(engine: "Engine", signings: Sequence[Signing], enrolled: int) -> tuple["Template", dict[Signing, str]]:
    """The template, with references named by their place among the signings, and the signings that it refuses."""
    template, outlier = engine.assemble_template(
        [replace(signing.description, name=str(place)) for place, signing in enumerate(signings)]
    )
    refused = dict.fromkeys(map(int, template.duplicates), "this is a duplicate of another specimen")
    if outlier is not None and len(template.references) >= FEWEST_SPECIMENS:  # of two, either may be the stranger's
        place = int(template.references[outlier].name)
        if place >= enrolled:
            refused[place] = STRANGER
    return template, {signings[place]: problem for place, problem in refused.items() if place >= enrolled}


def _distances(engine: "Engine", template: "Template", signings: Sequence[Signing]) -> dict[Signing, float]:
    others = len(template.references) - 1
    if not others:
        return {}
    between = template.distances[0].clone().fill_diagonal_(0)
    relative = (between.sum(1) / others / engine.guard.spreads.typical[0]).tolist()
    return {signings[int(r.name)]: value for r, value in zip(template.references, relative, strict=True)}
