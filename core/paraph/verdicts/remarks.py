"""What a person could check for themselves about a query, and what limits its verdict."""

from collections.abc import Iterator, Sequence
from statistics import median

from paraph.engines.description import Description, Manner, encodings
from paraph.engines.template import Template
from paraph.verdicts.reasons import Code, Reason
from paraph.verdicts.visible_differences import visible_differences

UNUSUAL_TEMPO = 1.3
ENOUGH_REFERENCES = 3


def remarks(template: Template, query: Description) -> Iterator[Reason]:
    yield from visible_differences(encodings(template.references), query.encoding)
    if query.manner:
        yield from _of_manner(query.manner, [one.manner for one in template.references if one.manner])
    if template.printed is not None:
        yield Reason(Code.SHARED_PRINT)
    if len(template.references) < ENOUGH_REFERENCES:
        yield Reason(Code.FEW_REFERENCES)


def lacks_pen(template: Template, query: Description) -> bool:
    """A mouse or a finger moves differently from a pen, and no calibration covers the mixture."""
    by_pen = any(reference.manner and reference.manner.with_pen for reference in template.references)
    return by_pen and query.manner is not None and not query.manner.with_pen


def _of_manner(manner: Manner, usual: Sequence[Manner]) -> Iterator[Reason]:
    tempo = float(manner.seconds / median(reference.seconds for reference in usual))
    if not 1 / UNUSUAL_TEMPO < tempo < UNUSUAL_TEMPO:
        yield Reason(Code.TEMPO, {"times": tempo})
    strokes = [reference.strokes for reference in usual]
    if not min(strokes) - 1 <= manner.strokes <= max(strokes) + 1:
        yield Reason(Code.STROKES, {"count": manner.strokes, "usual": median(strokes)})
    if not manner.has_pressure and all(reference.has_pressure for reference in usual):
        yield Reason(Code.NO_PRESSURE)
