"""A part of a corpus that stands for the whole."""

from collections.abc import Sequence
from dataclasses import replace
from typing import TypeVar

from paraph.reading.corpora.corpus import Corpus

T = TypeVar("T")


def spread(items: Sequence[T], most: int) -> tuple[T, ...]:
    """At most this many, evenly spaced: neighbours in a corpus often share a sitting, a pen or a forger."""
    count = min(most, len(items))
    return tuple(items[index * len(items) // count] for index in range(count))


def some_writers(corpus: Corpus, most: int | None) -> Corpus:
    return corpus if most is None else replace(corpus, writers=spread(corpus.writers, most))
