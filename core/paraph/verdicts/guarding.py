"""What the guard's findings do to a verdict."""

from dataclasses import replace

from paraph.engines.coarseness import is_coarse
from paraph.engines.description import Description
from paraph.engines.template import Template
from paraph.verdicts.verdict import Outcome, Verdict

MIXED = "The known signatures look like more than one person's; a supervisor must retire those of anyone else."
COARSE = "This signature has too few pixels to judge, because coarse images all look alike; scan it at 300 dpi."
COARSE_REFERENCE = "A known signature has too few pixels to judge by; it must be replaced by a scan at 300 dpi."


def guarded(verdict: Verdict, template: Template, query: Description, is_mixed: bool) -> Verdict:
    """The score of a coarse image is no ground to reject either: the writer's own, shrunk, scores as low as any."""
    if is_mixed:
        verdict = verdict.at_best_review(MIXED)
    for reason, descriptions in ((COARSE_REFERENCE, template.references), (COARSE, [query])):
        if any(map(is_coarse, descriptions)):
            verdict = replace(verdict, outcome=Outcome.REVIEW).at_best_review(reason)
    return verdict
