"""What doubts about the references, or about an image, do to a verdict."""

from dataclasses import replace

from paraph.engines.coarseness import is_coarse
from paraph.engines.description import Description
from paraph.engines.template import Template
from paraph.verdicts.verdict import Outcome, Verdict

MIXED = "The known signatures look like more than one person's; a supervisor must retire those of anyone else."
COARSE = "This signature has too few pixels to judge, because coarse images all look alike; scan it at 300 dpi."
COARSE_REFERENCE = "A known signature has too few pixels to judge by; it must be replaced by a scan at 300 dpi."
OBSCURED = "Print or a seal hides part of this signature or of a known one, which may be why they differ."
MOST_DOUBT_TO_REJECT = 0.1  # of the cleaner's


def guarded(verdict: Verdict, template: Template, query: Description, is_mixed: bool) -> Verdict:
    """The score of a coarse image is no ground to reject either: the writer's own, shrunk, scores as low as any."""
    if is_mixed:
        verdict = verdict.at_best_review(MIXED)
    if verdict.outcome is Outcome.REJECT and any(map(_is_obscured, (query, *template.references))):
        verdict = replace(verdict, outcome=Outcome.REVIEW).at_best_review(OBSCURED)
    for reason, descriptions in ((COARSE_REFERENCE, template.references), (COARSE, [query])):
        if any(map(is_coarse, descriptions)):
            verdict = replace(verdict, outcome=Outcome.REVIEW).at_best_review(reason)
    return verdict


def _is_obscured(description: Description) -> bool:
    return float(description.encoding.get("doubt", 0)) > MOST_DOUBT_TO_REJECT
