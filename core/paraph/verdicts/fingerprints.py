"""Knowing a copy by its parts, with no model: nobody signs any large part of a signature identically twice.

Codes describe the surroundings of a signature's landmarks. They pick out suspects, and say roughly how to lay the
query over one. The two lines are then fitted to each other closely, and what is left decides.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
import safetensors.numpy
from numpy.typing import NDArray

from paraph.scans import overlay as scan_overlay
from paraph.signatures import Floats, Kind
from paraph.traces import overlay as trace_overlay

if TYPE_CHECKING:
    from paraph.engines.description import Encoding

MARKS = 32  # the first codes, which are of the strongest landmarks as they lie. Vaults store this many.
PAIRS = 20  # of landmarks, that a fit starts from
MOST_BITS = {Kind.SCAN: 6.0, Kind.TRACE: 8.0}  # by which a suspect's marks may differ
SHORTLIST, GLANCE = 256, 8  # a longer history is narrowed to the first by so many marks of each signature
MOST_SUSPECTS = 2
PARTS = ("line", "places", "codes")

Codes = NDArray[np.uint64]


@dataclass(frozen=True, eq=False)
class Fingerprint:
    """The arrays that `scans.fingerprint` or `traces.fingerprint` gives."""

    kind: Kind
    line: NDArray[Any]
    places: Floats
    codes: NDArray[np.uint8]

    @classmethod
    def within(cls, kind: Kind, encoding: "Encoding") -> "Fingerprint | None":
        """The papers' engines keep none, nor do templates that were stored before there were any."""
        return cls(kind, *(encoding[part].numpy(force=True) for part in PARTS)) if "line" in encoding else None

    @classmethod
    def from_bytes(cls, kind: Kind, data: bytes) -> "Fingerprint":
        return cls(kind, **safetensors.numpy.load(data))

    def to_bytes(self) -> bytes:
        """As much as an original needs. These are biometric data."""
        return safetensors.numpy.save({"line": self.line, "places": self.places[:MARKS], "codes": self.codes[:MARKS]})

    @property
    def marks(self) -> Codes:
        return self._words[:MARKS]

    def suspects(self, marks: Codes) -> NDArray[np.intp]:
        """The rows of `marks` that are alike enough to be this one's original, likeliest first."""
        rows = np.arange(len(marks))
        if len(marks) > SHORTLIST:
            rows = np.argsort(self._bits(marks[:, :GLANCE]), kind="stable")[:SHORTLIST]
        bits = self._bits(marks[rows])
        return rows[np.argsort(bits, kind="stable")[: np.count_nonzero(bits <= MOST_BITS[self.kind])]]

    def residue(self, original: "Fingerprint") -> float:
        """What still differs once this is laid over the original. Below 1, it is a copy."""
        bits = np.bitwise_count(original.marks[:, None] ^ self._words)
        theirs = np.argsort(bits.min(1), kind="stable")[:PAIRS]
        residue = scan_overlay.residue if self.kind is Kind.SCAN else trace_overlay.residue
        return residue(self.line, original.line, self.places[bits[theirs].argmin(1)], original.places[theirs])

    def repeats(self, original: "Fingerprint") -> bool:
        return self.residue(original) < 1

    def repeats_any(self, originals: Sequence["Fingerprint"]) -> bool:
        suspects = self.suspects(np.array([original.marks for original in originals], np.uint64).reshape(-1, MARKS))
        return any(self.repeats(originals[suspect]) for suspect in suspects[:MOST_SUSPECTS])

    @property
    def _words(self) -> Codes:
        return self.codes.view("<u8")[:, 0]

    def _bits(self, marks: Codes) -> Floats:
        """For each row: by how many bits its best third differs from the nearest codes of this one, on average."""
        own = np.unique(self._words)
        blocks = np.array_split(marks, 1 + marks.size // 512)  # which stay in the processor's cache
        nearest = np.concatenate([np.bitwise_count(own[:, None, None] ^ block).min(0) for block in blocks])
        return np.sort(nearest)[:, : (marks.shape[1] + 1) // 3].mean(1)
