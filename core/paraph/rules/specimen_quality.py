"""Whether some signatures are fit to be a writer's specimens."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from statistics import median
from typing import TYPE_CHECKING

from paraph.errors import FileError
from paraph.reading.signature_file import SignatureFile
from paraph.rules.complexity import LEAST_COMPLEXITY, complexity
from paraph.rules.signings import Signing, read_signing
from paraph.rules.specimen_counts import FEWEST_SPECIMENS, MOST_SPECIMENS, WANTED_SPECIMENS, are_too_many
from paraph.signatures import Kind, Signature

if TYPE_CHECKING:
    from paraph.engines.description import Description
    from paraph.engines.engine import Engine
    from paraph.engines.template import Template
    from paraph.verdicts.verifier import Verifier

CONSISTENCY = {0.8: "very consistent", 1.25: "consistent", float("inf"): "variable"}  # by variability, up to

STRANGER = "this looks like another person's signature"
DUPLICATE = "this is a duplicate of another specimen"
UNTIMED = "this trace has no timing, so nothing could ever be accepted against it"
TOO_COARSE = "this signature has too few pixels to protect; scan it again at 300 dpi"
TOO_SIMPLE = "this mark is too simple to protect; ask for a full signature"


@dataclass(frozen=True, eq=False)
class OfferedSpecimen(Signing):
    """`description` is by the engine of its kind."""

    description: "Description"


@dataclass(frozen=True, eq=False)
class SpecimenCheck:
    """`problem` says why it cannot be a specimen. `signature` is None if the file holds none.

    `distance` is how far it lies from the others, where 1 is usual for a typical writer; None while it is alone.
    One that is `left_out` has a problem, but does not stand in the way of the others.
    """

    name: str
    problem: str | None = None
    signature: Signature | None = field(default=None, repr=False)
    distance: float | None = None
    left_out: bool = False

    @property
    def blocks(self) -> bool:
        return bool(self.problem) and not self.left_out

    @property
    def quality(self) -> str:
        if self.problem:
            return "refused"
        return "good" if self.distance is None or consistency(self.distance) != "variable" else "fair"


@dataclass(frozen=True, eq=False)
class Inspection:
    """A check for each file, and the fit signings and their template for each kind."""

    checks: list[SpecimenCheck]
    signings: dict[Kind, list[OfferedSpecimen]]
    templates: dict[Kind, "Template"]


def consistency(variability: float) -> str:
    return next(word for most, word in CONSISTENCY.items() if variability <= most)


def offer(verifier: "Verifier", signing: Signing) -> OfferedSpecimen | FileError:
    described, refused = verifier.model(signing.kind).engine.describe_each([signing.form])
    return refused.get(signing.form) or OfferedSpecimen(**vars(signing), description=described[signing.form])


def offer_specimen(verifier: "Verifier", file: SignatureFile) -> OfferedSpecimen | FileError:
    try:
        return offer(verifier, read_signing(file))
    except FileError as error:
        return error


def inspect(
    verifier: "Verifier",
    offered: Sequence[OfferedSpecimen | FileError],
    enrolled: Sequence[OfferedSpecimen] = (),
    *,
    is_complete: bool = False,
) -> Inspection:
    """`enrolled` are specimens that the writer already has. They are compared with, but never refused.

    Two that are unlike each other pass while more may follow, and not if the set `is_complete`.
    """
    from paraph.engines.guard import are_few

    checks = {id(item): SpecimenCheck(item.name, item.problem) for item in offered if isinstance(item, FileError)}
    signings, templates = {}, {}
    for kind in Kind:
        new = [item for item in offered if isinstance(item, OfferedSpecimen) and item.signature.kind == kind]
        if not new:
            continue
        old = [signing for signing in enrolled if signing.signature.kind == kind]
        engine = verifier.model(kind).engine
        problems = _plain_problems(old, new)
        distances: dict[OfferedSpecimen, float] = {}
        left_out: list[OfferedSpecimen] = []
        if fit := old + [signing for signing in new if signing not in problems]:
            template = _assemble(engine, fit)
            problems |= {fit[place]: DUPLICATE for place in map(int, template.duplicates) if place >= len(old)}
            distances = _distances(engine, template, fit)
            strangers = _strangers(engine, template, fit, len(old), is_complete or bool(old))
            if are_few(len(strangers), len(fit) - len(old)):
                left_out = strangers
            problems |= dict.fromkeys(strangers, STRANGER)
            kept = [signing for signing in fit if signing not in problems]
            templates[kind] = template if kept == fit else _assemble(engine, kept)
            distances |= _distances(engine, templates[kind], kept)
        signings[kind] = [signing for signing in fit if signing not in problems]
        for signing in new:
            checks[id(signing)] = SpecimenCheck(
                signing.file.name, problems.get(signing), signing.signature, distances.get(signing), signing in left_out
            )
    return Inspection([checks[id(item)] for item in offered], signings, templates)


def obstacles(inspection: Inspection, fewest: Mapping[Kind, int]) -> Iterator[str]:
    """What stands in the way of enrolling these, if each kind needs so many."""
    yield from (f"{check.name}: {check.problem}." for check in inspection.checks if check.blocks)
    if not inspection.checks:
        yield f"Enrolment needs at least {FEWEST_SPECIMENS} specimens, and is best with {WANTED_SPECIMENS}."
    for kind, signings in inspection.signings.items():
        if len(signings) < fewest[kind]:
            plural = "s" * (fewest[kind] > 1)
            yield f"Enrolment needs at least {fewest[kind]} good {kind}{plural}, and has {len(signings)}."
        if are_too_many(len(signings)):
            yield f"A writer can have at most {MOST_SPECIMENS} {kind}s in use."


def _plain_problems(old: Sequence[OfferedSpecimen], new: Sequence[OfferedSpecimen]) -> dict[OfferedSpecimen, str]:
    """One plain signing among fuller ones is the hand's own variation, or else is for the engine to refuse."""
    from paraph.engines.coarseness import is_coarse

    problems, distinct = {}, list(old)
    complexities = {signing: complexity(signing.signature) for signing in (*old, *new)}
    usual = median(complexities.values())
    for signing in new:
        if signing.kind != signing.signature.kind:
            problems[signing] = UNTIMED
        elif is_coarse(signing.description):
            problems[signing] = TOO_COARSE
        elif original := next((other for other in distinct if signing.shape.is_duplicate(other.shape)), None):
            problems[signing] = f"this is a duplicate of {original.file.name}; each specimen must be signed afresh"
        elif max(complexities[signing], usual) < LEAST_COMPLEXITY:
            problems[signing] = TOO_SIMPLE
        else:
            distinct.append(signing)
    return problems


def _assemble(engine: "Engine", signings: Sequence[OfferedSpecimen]) -> "Template":
    """Its references are named by their place among the signings."""
    return engine.assemble_template([replace(s.description, name=str(place)) for place, s in enumerate(signings)])[0]


def _strangers(
    engine: "Engine", template: "Template", signings: Sequence[OfferedSpecimen], enrolled: int, is_complete: bool
) -> list[OfferedSpecimen]:
    """The new signings that are another person's. The first `enrolled` say who the writer is, however many follow."""
    places = [int(reference.name) for reference in template.references]
    if len(places) < FEWEST_SPECIMENS and not is_complete:  # of two, either may be the stranger's
        return []
    groups, old = engine.guard.groups(template.distances), sum(place < enrolled for place in places)
    known = set(engine.guard.trusted(template.distances[:, :old, :old])) if old else set()
    own = max(groups, key=lambda group: len(set(group) & (known or set(range(old)))))
    if known and known.isdisjoint(engine.guard.trusted(template.distances)):  # they would outvote the writer
        own = []
    return [signings[places[index]] for index in range(old, len(places)) if index not in own]


def _distances(
    engine: "Engine", template: "Template", signings: Sequence[OfferedSpecimen]
) -> dict[OfferedSpecimen, float]:
    others = len(template.references) - 1
    if not others:
        return {}
    between = template.distances[0].clone().fill_diagonal_(0)
    relative = (between.sum(1) / others / engine.guard.spreads.typical[0]).tolist()
    return {signings[int(r.name)]: value for r, value in zip(template.references, relative, strict=True)}
