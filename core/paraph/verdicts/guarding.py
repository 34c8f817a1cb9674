"""What doubts about the references, or about an image, do to a verdict."""

from dataclasses import replace
from statistics import median

from paraph.engines.coarseness import is_coarse
from paraph.engines.description import Description
from paraph.engines.template import Template
from paraph.verdicts.verdict import Outcome, Verdict

MIXED = "The known signatures look like more than one person's; a supervisor must retire those of anyone else."
COARSE = "This signature has too few pixels to judge, because coarse images all look alike; scan it at 300 dpi."
COARSE_REFERENCE = "A known signature has too few pixels to judge by; it must be replaced by a scan at 300 dpi."
OBSCURED = "Print or a seal hides part of this signature or of a known one, which may be why they differ."
HIDDEN = "Print or a seal hides too much of this signature, or of the known ones, to be sure."
MOST_DOUBT_TO_ACCEPT = 0.5
SCORE_A_DOUBT = 40  # twice what genuine signatures of the dev corpora lose under a seal


def guarded(verdict: Verdict, template: Template, query: Description, is_mixed: bool) -> Verdict:
    """The score of a coarse image is no ground to reject either: the writer's own, shrunk, scores as low as any."""
    if is_mixed:
        verdict = verdict.at_best_review(MIXED)
    if _doubt(template, query) > MOST_DOUBT_TO_ACCEPT and verdict.outcome is Outcome.ACCEPT:
        verdict = verdict.at_best_review(HIDDEN)
    for reason, descriptions in ((COARSE_REFERENCE, template.references), (COARSE, [query])):
        if any(map(is_coarse, descriptions)):
            verdict = replace(verdict, outcome=Outcome.REVIEW).at_best_review(reason)
    return verdict


def allowance(template: Template, query: Description) -> float:
    """The score that a genuine signature may have lost where the cleaner could not tell its ink from print."""
    return SCORE_A_DOUBT * _doubt(template, query)


def _doubt(template: Template, query: Description) -> float:
    own, *theirs = (float(one.encoding.get("doubt", 0)) for one in (query, *template.references))
    return max(own, median(theirs))
