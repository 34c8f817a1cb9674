"""Preparing signatures for a network ahead of time, in workers that do not hold that network."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from inspect import isfunction
from typing import TYPE_CHECKING

from paraph.errors import FileError
from paraph.signatures import Kind, Signature, require_kind

if TYPE_CHECKING:
    from paraph.engines.matcher import Input, Matcher
    from paraph.reading.corpora.corpus import CorpusFile

Prepare = Callable[[Signature], "Input"]


@dataclass(frozen=True, eq=False)
class Prepared:
    """A signature, with its input by each function that has prepared it so far."""

    signature: Signature
    inputs: Mapping[Prepare, "Input"] = field(default_factory=dict, repr=False)

    def input_for(self, matcher: "Matcher") -> "Input":
        require_kind(self.signature, matcher.kind)
        return self.inputs.get(matcher.prepare) or matcher.prepare(self.signature)


@dataclass(frozen=True)
class Preparer:
    """What a worker can do for a matcher. Without `prepare` that is nothing, and the matcher does it later."""

    kind: Kind = Kind.SCAN
    prepare: Prepare | None = None

    @classmethod
    def of(cls, matcher: "Matcher") -> "Preparer":
        """Only a static `prepare` can travel: a method would take the network along."""
        return cls(matcher.kind, matcher.prepare if isfunction(matcher.prepare) else None)

    def __call__(self, signature: Signature) -> Prepared:
        if self.prepare and signature.kind == self.kind:
            with suppress(FileError):  # the matcher refuses it in its turn
                return Prepared(signature, {self.prepare: self.prepare(signature)})
        return Prepared(signature)

    def read(self, file: "CorpusFile") -> Prepared:
        return self(file.read())
