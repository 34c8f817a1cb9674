"""Which of a writer's signatures are references, and what happens to the queries."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import PurePath

import numpy as np

from paraph.signatures import Kind
from paraph.verdicts.verdict import Policy

LEAST_GENUINE_QUERIES = 3
USUAL_REPEATS = {Kind.SCAN: 3, Kind.TRACE: 10}
PARTITIONS, DRAWS_A_PARTITION, PAPERS_PART = 2, 3, 12
PAPERS_REFERENCES = (5, 12)


@dataclass(frozen=True)
class Protocol:
    """References are drawn at random `repeats` times, or are once the `first` ones, as people enrol.

    `partitioned` is the vanilla paper's way. Twice, a writer's genuine signatures are halved at random: references
    are drawn three times from one half, and the other holds the queries. Twelve references are that whole half.

    `across` takes references and queries from different sheets, as told by the files' names, in one pooled draw.

    `change` names an entry of `stress.CHANGES` that every query passes through. References stay clean, but for
    `stress.SAME_SEAL`.
    """

    references: int = 5
    repeats: int | None = None
    first: bool = False
    policy: Policy = Policy.STANDARD
    partitioned: bool = False
    change: str | None = None
    across: bool = False

    @property
    def name(self) -> str:
        return "across" if self.across else "vanilla" if self.partitioned else "first" if self.first else "random"

    @property
    def least_genuine(self) -> int:
        return self.references + (1 if self.across else LEAST_GENUINE_QUERIES)

    def draws(self, kind: Kind) -> int:
        if self.partitioned:
            return PARTITIONS * (DRAWS_A_PARTITION if self.references < PAPERS_PART else 1)
        return 1 if self.first or self.across else self.repeats or USUAL_REPEATS[kind]

    def split(self, genuine: int, draw: int, writer: int, rng: np.random.Generator) -> tuple[list[int], list[int]]:
        """The indices of the references and of the genuine queries."""
        if self.partitioned:
            order = np.random.default_rng([draw % PARTITIONS, writer, PARTITIONS]).permutation(genuine)
            part, queries = np.split(order, [max(self.references, genuine // 2)])
            references = rng.permutation(part)[: self.references]
        else:
            order = np.arange(genuine) if self.first else rng.permutation(genuine)
            references, queries = np.split(order, [self.references])
        return sorted(references.tolist()), sorted(queries.tolist())

    def splits_across(self, names: Sequence[str]) -> Iterator[tuple[list[int], list[int]]]:
        """Each sheet in turn gives the references. One with too few gives the queries instead, against the others."""
        sheets = [re.sub(r"\d+$", "", PurePath(name).stem) for name in names]
        for sheet in dict.fromkeys(sheets):
            own = [index for index, one in enumerate(sheets) if one == sheet]
            others = [index for index, one in enumerate(sheets) if one != sheet]
            references, queries = (own, others) if len(own) >= self.references else (others, own)
            if queries and len(references) >= self.references:
                yield references[: self.references], queries
