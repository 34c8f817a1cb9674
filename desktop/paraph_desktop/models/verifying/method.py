"""How Paraph comes to a verdict and how often it is wrong, for someone who reads a report."""

from collections.abc import Iterable

from paraph.signatures import Kind
from paraph.vault import Evidence
from paraph.verdicts.measured import measured_rates
from paraph.verdicts.verdict import GENUINE_REJECTED, Policy
from paraph_desktop.models.wording import KINDS

HOW = (
    "Paraph compares a signature with the specimens that the writer gave, and scores how alike they are. The score is "
    "weighed by how much more often the writer reaches it than a skilled forger "
    "does. Paraph accepts or rejects only on enough evidence, and leaves the rest to a person. A verdict is evidence, "
    "not proof, and it is no opinion of a forensic examiner."
)


def method(policy: Policy, evidence: Iterable[Evidence]) -> list[str]:
    """Paragraphs. The rates are those of the models that gave these verdicts."""
    promise = (
        f"The {policy} policy is calibrated to accept at most {100 * policy.forgeries_accepted:g} in 100 skilled "
        f"forgeries, and to reject at most {100 * GENUINE_REJECTED:g} in 100 genuine signatures."
    )
    models = dict.fromkeys((one.query.kind, one.verification.verdict.model) for one in evidence)
    return [f"{HOW} {promise}", *(_measured(kind, model) for kind, model in models)]


def _measured(kind: Kind, model: str) -> str:
    which = f"the model for signatures {KINDS[kind]} ({model})"
    if not (rates := measured_rates(kind, model)):
        return f"The error rates of {which} have not been measured."
    sentences = (
        f"On {one.setting}, it accepted {one.forgeries_accepted:g}% of skilled forgeries; of genuine signatures, it "
        f"rejected {one.genuine_rejected:g}% and sent {one.genuine_reviewed:g}% to review."
        for one in rates
    )
    opening = f"The error rates of {which} were measured under the {Policy.STANDARD} policy."
    return " ".join([opening, *sentences, "With other writers, pens and scanners the rates may differ."])
