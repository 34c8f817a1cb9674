"""The two kinds of signature: ink on paper, and the path of a pen in time."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime
from enum import StrEnum
from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray

from paraph.errors import WrongKindError

Floats = NDArray[np.floating]
Pixels = NDArray[np.uint8]  # (height, width) of grey, or (height, width, 3) of red, green and blue

LEAST_BREADTH = 0.03  # of a mark's length, as standard deviations; any flatter is a straight line


class Kind(StrEnum):
    SCAN = "scan"
    TRACE = "trace"


@dataclass(frozen=True, eq=False)
class Scan:
    """A picture of a signature. `grey` is (height, width), with 0 for black and 255 for white.

    Its pixels are square, which a fax's are not: times `file_scale`, an x and a y here are in the file's pixels.
    `colour` is the same picture in red, green and blue, if the file has colours. It only helps to tell the pen from a
    seal, and is dropped if it does not fit `grey`.
    """

    kind: ClassVar[Kind] = Kind.SCAN

    grey: NDArray[np.uint8] = field(repr=False)
    dpi: float = 300.0
    name: str = "scan"
    file_scale: tuple[float, float] = (1.0, 1.0)
    drawn: bool = False  # from a trace, not scanned from paper
    colour: Pixels | None = field(default=None, repr=False)

    def __post_init__(self) -> None:
        if self.colour is not None and self.colour.shape[:2] != self.grey.shape:
            object.__setattr__(self, "colour", None)

    @property
    def pixels(self) -> Pixels:
        """In colour, where there is any."""
        return self.grey if self.colour is None else self.colour

    def mapped(self, change: Callable[[Pixels], NDArray[Any]]) -> "Scan":
        """With the same done to its grey and to its colours."""
        colour = None if self.colour is None else change(self.colour)
        return replace(self, grey=change(self.grey), colour=colour)


@dataclass(frozen=True, eq=False)
class Trace:
    """A pen's samples, one per row of each array.

    `xy` is (n, 2) in any unit, with y pointing down. `time` is seconds since the first sample.
    `pressure` runs to 1 and is 0 while the pen is up; a tool that senses none gives 1 while down.
    `metadata` holds what the file says of itself, such as `device`, `tool` and `unit`.

    `timed` is False if the file has no timing; `time` then only puts the samples in order.
    `y_known` is False if the file's format leaves it open whether y points down or up.
    `started` is the local time of the first sample, if the file gives it beyond doubt.
    """

    kind: ClassVar[Kind] = Kind.TRACE

    xy: Floats = field(repr=False)
    time: Floats = field(repr=False)
    pressure: Floats = field(repr=False)
    name: str = "trace"
    metadata: Mapping[str, str] = field(default_factory=dict)
    timed: bool = True
    y_known: bool = True
    started: datetime | None = None

    @property
    def has_pressure(self) -> bool:
        down = self.pressure[self.pressure > 0]
        return bool(down.size and np.ptp(down) > 0)

    @property
    def strokes(self) -> list[slice]:
        """The runs of rows in which the pen is down."""
        return [slice(first, last + 1) for first, last in np.transpose(stroke_ends(self.pressure)).tolist()]

    @property
    def duration(self) -> float:
        """Seconds from the first touch to the last."""
        down = self.time[self.pressure > 0]
        return float(np.ptp(down)) if down.size else 0.0


Signature = Scan | Trace


def stroke_ends(pressure: Floats) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    """The first and the last row of each stroke."""
    down = np.concatenate([[False], pressure > 0, [False]])
    (edges,) = (down[1:] != down[:-1]).nonzero()
    return edges[::2], edges[1::2] - 1


def common_kind(signatures: Sequence[Signature]) -> Kind:
    """The kind of these signatures. If they are mixed, the error names the odd one out."""
    kinds = [signature.kind for signature in signatures]
    kind = max(kinds, key=kinds.count)
    for signature in signatures:
        require_kind(signature, kind)
    return kind


def require_kind(signature: Signature, kind: Kind) -> None:
    if signature.kind != kind:
        raise WrongKindError(signature.name, f"this is a {signature.kind}, but the others are {kind}s")
