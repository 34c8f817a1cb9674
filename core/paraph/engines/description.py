"""What an engine keeps of a signature."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from torch import Tensor

from paraph.signatures import Floats, Signature, Trace
from paraph.traces.rests import without_rests
from paraph_common.tools import is_pen

Encoding = Mapping[str, Tensor]
"""A network's output for one signature. Every matcher gives a pooled `feature`; the rest is its own."""


@dataclass(frozen=True)
class Manner:
    """How a trace was written and recorded."""

    seconds: float
    strokes: int
    with_pen: bool
    has_pressure: bool
    y_known: bool


@dataclass(frozen=True, eq=False)
class Description:
    """`drawn` marks a trace that was drawn as ink. A template's references no longer hold their `signature`."""

    name: str
    encoding: Encoding = field(repr=False)
    manner: Manner | None = None
    drawn: bool = False
    signature: Signature | None = field(default=None, repr=False)

    @property
    def feature(self) -> Floats:
        """The pooled feature. It serves the SVM, maps and searches."""
        return self.encoding["feature"].numpy(force=True)


def description_of(signature: Signature, encoding: Encoding) -> Description:
    if not isinstance(signature, Trace):
        return Description(signature.name, encoding, None, signature.drawn, signature)
    written, with_pen = without_rests(signature), is_pen(signature.metadata.get("tool", ""))
    manner = Manner(written.duration, len(written.strokes), with_pen, signature.has_pressure, signature.y_known)
    return Description(signature.name, encoding, manner, False, signature)


def encodings(descriptions: Sequence[Description]) -> list[Encoding]:
    return [description.encoding for description in descriptions]
