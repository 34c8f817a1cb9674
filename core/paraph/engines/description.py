"""What an engine keeps of a signature."""

from dataclasses import dataclass, field

import numpy as np

from paraph.engines.matcher import Encoding
from paraph.signatures import Floats, Signature, Trace

FEATURE_LENGTH = 2  # suits the SVM's γ
POINTING_TOOLS = {"mouse", "finger", "touchpad"}


@dataclass(frozen=True)
class Manner:
    """How a trace was written, in terms that a person can check."""

    seconds: float
    strokes: int
    with_pen: bool
    has_pressure: bool


@dataclass(frozen=True, eq=False)
class Description:
    name: str
    encoding: Encoding = field(repr=False)
    manner: Manner | None = None

    @property
    def feature(self) -> Floats:
        """The pooled feature, at a fixed length. It serves the SVM, maps and searches."""
        feature = self.encoding["feature"].numpy(force=True)
        return FEATURE_LENGTH * feature / max(float(np.linalg.norm(feature)), 1e-9)


def manner_of(signature: Signature) -> Manner | None:
    if not isinstance(signature, Trace):
        return None
    with_pen = signature.metadata.get("tool", "").lower() not in POINTING_TOOLS
    return Manner(signature.duration, len(signature.strokes), with_pen, signature.has_pressure)
