"""The sentences that go with a verdict."""

from dataclasses import replace
from statistics import median
from typing import TYPE_CHECKING

from paraph.verdicts.verdict import Verdict

if TYPE_CHECKING:  # the engines bring PyTorch, which showing a stored verdict does not need
    from paraph.engines.description import Description
    from paraph.engines.template import Template

COPY_OF = "This is a copy of "  # stored verdicts are known for copies by these words
COPY = f"{COPY_OF}one of the writer's known signatures; nobody signs identically twice."
NO_EVIDENCE = "How well a copy matches says nothing about who presented it."
NO_PEN = "This was signed without a pen, but the writer's known signatures were signed with one."
DRAWN = (
    "A trace was drawn as ink for this comparison, because the other side is paper or a trace has no timing. "
    "Only the shape was compared, so a person must confirm it."
)
DOUBTED = "It is most like a known signature that is unlike most of the others."
CUT_SHORT = "Its beginning or its end is missing: every known signature has more."
SHARED_PRINT = "A mark that is the same on every known signature was taken for print, and is no evidence."
UNUSUAL_TEMPO = 1.3


def evidence(likelihood_ratio: float) -> str:
    """The strength of the evidence, on the verbal scale that forensic examiners use."""
    odds = max(likelihood_ratio, 1 / likelihood_ratio)
    if odds < 2:
        return "The evidence points neither way."
    strength = "Weak" if odds < 10 else "Moderate" if odds < 100 else "Strong" if odds < 999 else "Very strong"
    return f"{strength} evidence that this is {'' if likelihood_ratio > 1 else 'not '}the writer's own signature."


def as_copy(verdict: Verdict, reason: str = COPY) -> Verdict:
    """This verdict, for a copy: it matches as well as its original, whoever made it. `reason` begins with `COPY_OF`."""
    strength = evidence(verdict.likelihood_ratio)
    sentences = tuple(NO_EVIDENCE if sentence == strength else sentence for sentence in verdict.reasons)
    return replace(verdict, reasons=sentences).at_best_review(reason)


def is_copy(verdict: Verdict) -> bool:
    """If so, its score and likelihood ratio are not to be shown as evidence."""
    return any(reason.startswith(COPY_OF) for reason in verdict.reasons)


def remarks(template: "Template", query: "Description") -> list[str]:
    """What a person could check for themselves, and what limits the verdict."""
    from paraph.verdicts.visible_differences import visible_differences  # brings OpenCV

    sentences = visible_differences([reference.encoding for reference in template.references], query.encoding)
    usual = [reference.manner for reference in template.references if reference.manner]
    if manner := query.manner:
        tempo = manner.seconds / median(reference.seconds for reference in usual)
        if not 1 / UNUSUAL_TEMPO < tempo < UNUSUAL_TEMPO:
            sentences.append(f"It took {tempo:.1f} times as long as usual.")
        strokes = [reference.strokes for reference in usual]
        if not min(strokes) - 1 <= manner.strokes <= max(strokes) + 1:
            sentences.append(f"Its number of strokes is {manner.strokes}, where {median(strokes):.0f} is usual.")
        if not manner.has_pressure and all(reference.has_pressure for reference in usual):
            sentences.append("It has no pen pressure, so only shape and timing were compared.")
    if template.printed is not None:
        sentences.append(SHARED_PRINT)
    if len(template.references) < 3:
        sentences.append("With fewer than three known signatures, verdicts are less sure.")
    return sentences


def lacks_pen(template: "Template", query: "Description") -> bool:
    """A mouse or a finger moves differently from a pen, and no calibration covers the mixture."""
    by_pen = any(reference.manner and reference.manner.with_pen for reference in template.references)
    return by_pen and query.manner is not None and not query.manner.with_pen
