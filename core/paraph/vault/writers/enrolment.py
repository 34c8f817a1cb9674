"""Whether some files may become a writer's specimens: fit in themselves, enough of them, and nobody else's."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from paraph.rules.specimen_counts import WANTED_SPECIMENS, are_full_set
from paraph.rules.specimen_quality import Inspection, SpecimenCheck, consistency, obstacles
from paraph.signatures import Kind
from paraph.vault.errors import VaultError
from paraph.vault.records import Writer
from paraph.vault.writers.identification import Identifier
from paraph.verdicts.reasons import Code
from paraph.verdicts.verdict import Outcome

if TYPE_CHECKING:
    from paraph.rules.specimen_quality import OfferedSpecimen
    from paraph.verdicts.model import Model
    from paraph.verdicts.verifier import Verifier

LOOKALIKES_SCORED = 3
MOST_INDEXED_MEANWHILE = 25  # writers whom an enrolment waits for after a change of model
SHARED_PRINT = (
    "The same mark is on every scan, so it is print or a stamp and counts as no evidence. "
    "Specimens without it would need fewer reviews."
)
NOT_ALL_COMPARED = "Not every enrolled writer was compared: the model is new, and `identify` indexes them."


@dataclass(frozen=True)
class EnrolmentCheck:
    """`specimens` is in the order of the files. `problems` are sentences, the specimens' own included.

    `warnings` do not prevent enrolment. `lookalikes` are enrolled writers whose signature this matches.
    """

    specimens: tuple[SpecimenCheck, ...]
    consistency: Mapping[Kind, str]
    problems: tuple[str, ...]
    warnings: tuple[str, ...]
    lookalikes: tuple[Writer, ...]

    @property
    def ok(self) -> bool:
        return not self.problems


class EnrolmentError(VaultError):
    def __init__(self, check: EnrolmentCheck) -> None:
        super().__init__(" ".join(check.problems))
        self.check = check


@dataclass(frozen=True)
class Enrolment:
    writer: Writer
    check: EnrolmentCheck


def check_enrolment(
    verifier: "Verifier",
    identifier: Identifier | None,
    inspection: Inspection,
    number: str | None,
    fewest: Mapping[Kind, int],
) -> EnrolmentCheck:
    """`number` is the writer's own, if they are already enrolled. With an `identifier`, lookalikes are sought."""
    warnings = [f"{check.name} is left out: {check.problem}." for check in inspection.checks if check.left_out]
    words: dict[Kind, str] = {}
    lookalikes: dict[str, Writer] = {}
    for kind, signings in inspection.signings.items():
        model, count = verifier.model(kind), len(signings)
        if count > 1:
            words[kind] = consistency(model.engine.variability(inspection.templates[kind]))
        if count < fewest[kind]:
            continue
        if not are_full_set(count):
            warnings.append(f"With {WANTED_SPECIMENS} {kind}s in place of {count}, verdicts would be surer.")
        if inspection.templates[kind].printed is not None:
            warnings.append(SHARED_PRINT)
        if not model.engine.guard.trusted(inspection.templates[kind].distances):
            warnings.append(f"The {kind}s differ so much that no verdict would be an accept; ask for more.")
        if identifier is None:
            continue
        if len(identifier.stale(model.engine)) <= MOST_INDEXED_MEANWHILE:
            identifier.catch_up(model.engine)
        else:
            warnings.append(NOT_ALL_COMPARED)
        lookalikes |= {w.number: w for w in _matching_writers(identifier, model, signings) if w.number != number}
    warnings += [f"This matches the signature of writer {other}, who is already enrolled." for other in lookalikes]
    problems = tuple(obstacles(inspection, fewest))
    return EnrolmentCheck(tuple(inspection.checks), words, problems, tuple(warnings), tuple(lookalikes.values()))


def _matching_writers(identifier: Identifier, model: "Model", signings: Sequence["OfferedSpecimen"]) -> list[Writer]:
    """A copy of another writer's specimen is a match too, though it is never accepted."""
    candidates = identifier.rank(model, [signing.description for signing in signings], LOOKALIKES_SCORED)
    return [
        c.writer for c in candidates if c.verdict.outcome is Outcome.ACCEPT or c.verdict.has(Code.COPY_OF_REFERENCE)
    ]
