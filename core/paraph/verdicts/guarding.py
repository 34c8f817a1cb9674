"""What doubts about the references, or about an image, do to a verdict."""

from statistics import median

from paraph.engines.coarseness import is_coarse
from paraph.engines.description import Description
from paraph.engines.template import Template
from paraph.verdicts.reasons import Code, Reason
from paraph.verdicts.verdict import Outcome, Verdict

MOST_DOUBT_TO_ACCEPT = 0.5
SCORE_A_DOUBT = 40  # twice what genuine signatures of the dev corpora lose under a seal


def guarded(verdict: Verdict, template: Template, query: Description, is_mixed: bool) -> Verdict:
    """The score of a coarse image is no ground to reject either: the writer's own, shrunk, scores as low as any."""
    if is_mixed:
        verdict = verdict.at_best_review(Reason(Code.MIXED_REFERENCES))
    if _doubt(template, query) > MOST_DOUBT_TO_ACCEPT and verdict.outcome is Outcome.ACCEPT:
        verdict = verdict.at_best_review(Reason(Code.HIDDEN))
    for code, descriptions in ((Code.COARSE_REFERENCE, template.references), (Code.COARSE, [query])):
        if any(map(is_coarse, descriptions)):
            verdict = verdict.for_review(Reason(code))
    return verdict


def allowance(template: Template, query: Description) -> float:
    """The score that a genuine signature may have lost where the cleaner could not tell its ink from print."""
    return SCORE_A_DOUBT * _doubt(template, query)


def _doubt(template: Template, query: Description) -> float:
    own, *theirs = (float(one.encoding.get("doubt", 0)) for one in (query, *template.references))
    return max(own, median(theirs))
