"""The transaction that a query is checked for. Within one, a signature that comes again is no copy."""

import hashlib
import re
import unicodedata
from collections import Counter
from collections.abc import Hashable, Iterable, Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from paraph.rules.text import folded

FILLER_DIGITS = re.compile(r"0*|9{3,}")
ROUNDED = re.compile(r"\d([.,]\d+)?e\+\d+")  # what a spreadsheet makes of many different long numbers


@dataclass(frozen=True)
class Occasion:
    """`first` is the query that began the transaction, if this is a further check.

    `repeat` counts the earlier rows of a list that name the same transaction: each row presents it anew.
    """

    reference: str = ""
    purpose: str = ""
    first: int = 0
    repeat: int = 0

    @property
    def tags(self) -> tuple[int, int]:
        """What is stored with a signing for its reference and its purpose; 0 for none."""
        if is_placeholder(self.reference):
            name = f"\0{self.first}" if self.first else ""
        else:
            name = f"{self.reference}\0{self.repeat}" if self.repeat else self.reference
        return _tag(name), _tag(self.purpose)

    def covers(self, signings: NDArray[np.void]) -> NDArray[np.bool_]:
        """Which were for this same transaction. No purpose is a purpose of its own, or it would cover any amount."""
        reference, purpose = self.tags
        is_named = (signings["id"] == self.first) | (bool(reference) & (signings["reference"] == reference))
        return np.logical_and(is_named, signings["purpose"] == purpose)


def is_placeholder(reference: str) -> bool:
    """Whether it only fills the field. The words for that are endless, so a reference needs a number."""
    text = folded(reference)
    digits = "".join(str(unicodedata.decimal(character, "")) for character in text)
    return bool(FILLER_DIGITS.fullmatch(digits) or ROUNDED.fullmatch(text))


def count_repeats(transactions: Iterable[Hashable]) -> Iterator[int]:
    """For each, how often it came before."""
    seen: Counter[Hashable] = Counter()
    for transaction in transactions:
        yield seen[transaction]
        seen[transaction] += 1


def _tag(text: str) -> int:
    return int.from_bytes(hashlib.sha256(folded(text).encode()).digest()[:8]) if text else 0
