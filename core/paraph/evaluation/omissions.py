"""The writers whom a measurement cannot use."""

from collections.abc import Sequence
from typing import TypedDict

from paraph.evaluation.protocol import Protocol
from paraph.reading.corpora.corpus import Corpus


class Omission(TypedDict):
    writer: str
    reason: str


def left_out(corpus: Corpus, protocol: Protocol) -> list[Omission]:
    of_one_sheet = [
        Omission(writer=writer.name, reason="genuine signatures from only one sheet, or too few on each")
        for writer in corpus.writers
        if protocol.across
        and len(writer.genuine) >= protocol.least_genuine
        and not any(protocol.splits_across([file.name for file in writer.genuine]))
    ]
    return with_too_few(corpus, protocol.least_genuine) + of_one_sheet


def with_too_few(corpus: Corpus, least: int) -> list[Omission]:
    return [
        Omission(writer=writer.name, reason=f"only {len(writer.genuine)} of the {least} genuine signatures needed")
        for writer in corpus.writers
        if len(writer.genuine) < least
    ]


def omissions_in_words(omissions: Sequence[Omission]) -> list[str]:
    """A sentence for each reason."""
    writers: dict[str, list[str]] = {}
    for one in omissions:
        writers.setdefault(one["reason"], []).append(one["writer"])
    return [f"Left out, with {reason}: {', '.join(names)}." for reason, names in writers.items()]
