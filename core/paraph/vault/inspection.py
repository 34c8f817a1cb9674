"""Whether some signatures are fit to be a writer's specimens. Nothing here touches a database."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from statistics import median
from typing import TYPE_CHECKING

from paraph.errors import FileError
from paraph.signatures import Kind, Signature
from paraph.vault.complexity import LEAST_COMPLEXITY, complexity
from paraph.vault.likeness import Shape, plain_form
from paraph.vault.records import SignatureFile

if TYPE_CHECKING:
    from paraph.engines.description import Description
    from paraph.engines.engine import Engine
    from paraph.engines.template import Template
    from paraph.verdicts.verifier import Verifier

FEWEST_SPECIMENS, WANTED_SPECIMENS, MOST_SPECIMENS = 3, 5, 30  # of one kind
CONSISTENCY = {0.8: "very consistent", 1.25: "consistent", float("inf"): "variable"}  # by variability, up to

STRANGER = "this looks like another person's signature"
UNTIMED = "this trace has no timing, so nothing could ever be accepted against it"
TOO_SIMPLE = "this mark is too simple to protect; ask for a full signature"


@dataclass(frozen=True, eq=False)
class Sample:
    """A signature that could be read, in the forms that the vault works with. `description` is by `kind`'s engine."""

    file: SignatureFile
    signature: Signature
    description: "Description"
    shape: Shape

    @property
    def kind(self) -> Kind:
        """A trace without timing is a picture like any scan."""
        return self.shape.kind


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
    """A check for each file, and the fit samples and their template for each kind."""

    checks: list[SpecimenCheck]
    samples: dict[Kind, list[Sample]]
    templates: dict[Kind, "Template"]


def consistency(variability: float) -> str:
    return next(word for most, word in CONSISTENCY.items() if variability <= most)


def take_samples(verifier: "Verifier", files: Sequence[SignatureFile]) -> list[Sample]:
    """With one pass through the network for each kind."""
    signatures = [file.decode() for file in files]
    forms = [plain_form(signature) for signature in signatures]
    described = {
        kind: iter(verifier.model(kind).engine.describe(of_kind))
        for kind in Kind
        if (of_kind := [form for form in forms if form.kind == kind])
    }
    return [
        Sample(file, signature, next(described[form.kind]), Shape(form))
        for file, signature, form in zip(files, signatures, forms, strict=True)
    ]


def take_sample(verifier: "Verifier", file: SignatureFile) -> Sample:
    return take_samples(verifier, [file])[0]


def try_sample(verifier: "Verifier", file: SignatureFile) -> Sample | FileError:
    try:
        return take_sample(verifier, file)
    except FileError as error:
        return error


def inspect(verifier: "Verifier", offered: Sequence[Sample | FileError], enrolled: Sequence[Sample] = ()) -> Inspection:
    """`enrolled` are specimens that the writer already has. They are compared with, but never refused."""
    checks = {id(item): SpecimenCheck(item.name, item.problem) for item in offered if isinstance(item, FileError)}
    samples, templates = {}, {}
    for kind in Kind:
        new = [item for item in offered if isinstance(item, Sample) and item.signature.kind == kind]
        if not new:
            continue
        old = [sample for sample in enrolled if sample.signature.kind == kind]
        engine = verifier.model(kind).engine
        problems = _plain_problems(old, new)
        fit = old + [sample for sample in new if sample not in problems]
        distances: dict[Sample, float] = {}
        if fit:
            templates[kind], refused = _assemble(engine, fit, len(old))
            problems |= refused
            distances = _distances(engine, templates[kind], fit)
        samples[kind] = [sample for sample in fit if sample not in problems]
        for sample in new:
            checks[id(sample)] = SpecimenCheck(
                sample.file.name, problems.get(sample), sample.signature, distances.get(sample)
            )
    return Inspection([checks[id(item)] for item in offered], samples, templates)


def _plain_problems(old: Sequence[Sample], new: Sequence[Sample]) -> dict[Sample, str]:
    """One plain signing among fuller ones is the hand's own variation, or else is for the engine to refuse."""
    problems, distinct = {}, list(old)
    complexities = {sample: complexity(sample.signature) for sample in (*old, *new)}
    usual = median(complexities.values())
    for sample in new:
        if sample.kind != sample.signature.kind:
            problems[sample] = UNTIMED
        elif original := next((other for other in distinct if sample.shape.is_copy(other.shape)), None):
            problems[sample] = f"this is a duplicate of {original.file.name}; each specimen must be signed afresh"
        elif max(complexities[sample], usual) < LEAST_COMPLEXITY:
            problems[sample] = TOO_SIMPLE
        else:
            distinct.append(sample)
    return problems


def _assemble(engine: "Engine", samples: Sequence[Sample], enrolled: int) -> tuple["Template", dict[Sample, str]]:
    """The template, with references named by their place among the samples, and the samples that it refuses."""
    template, outlier = engine.assemble_template(
        [replace(sample.description, name=str(place)) for place, sample in enumerate(samples)]
    )
    refused = dict.fromkeys(map(int, template.duplicates), "this is a duplicate of another specimen")
    if outlier is not None and len(template.references) >= FEWEST_SPECIMENS:  # of two, either may be the stranger's
        place = int(template.references[outlier].name)
        if place >= enrolled:
            refused[place] = STRANGER
    return template, {samples[place]: problem for place, problem in refused.items() if place >= enrolled}


def _distances(engine: "Engine", template: "Template", samples: Sequence[Sample]) -> dict[Sample, float]:
    others = len(template.references) - 1
    if not others:
        return {}
    between = template.distances[0].clone().fill_diagonal_(0)
    relative = (between.sum(1) / others / engine.guard.spreads.typical[0]).tolist()
    return {samples[int(r.name)]: value for r, value in zip(template.references, relative, strict=True)}
