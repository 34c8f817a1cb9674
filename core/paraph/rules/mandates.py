"""Who may sign for an account. Vaults store these as JSON: a field may be added with a default, but never renamed."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from datetime import date
from functools import lru_cache

import numpy as np

from paraph.rules.signing_rules import GROUP, MandateError, Rule, Term
from paraph.rules.text import folded

MOST_SIGNATORIES, MOST_RULES, LONGEST_GROUP = 100, 50, 60
SOLE_HOLDER = Rule((Term(1),))

Table = tuple[tuple[bool, ...], ...]


@dataclass(frozen=True)
class Signatory:
    """`writer` is a customer number. They may sign from `start` to `end`, both included.

    One who was erased has no number and stays, so that a rule which needed them is not met by the others alone.
    """

    writer: str
    group: str = ""
    start: date | None = None
    end: date | None = None

    def is_current(self, day: date) -> bool:
        return (self.start or day) <= day <= (self.end or day)


@dataclass(frozen=True)
class Mandate:
    """Any one rule that covers an amount suffices. `instructions` are shown with every verdict."""

    signatories: tuple[Signatory, ...] = ()
    rules: tuple[Rule, ...] = ()
    instructions: str = ""
    always_refer: bool = False

    def current(self, day: date) -> list[Signatory]:
        return [signatory for signatory in self.signatories if signatory.is_current(day)]

    @property
    def rules_in_force(self) -> tuple[Rule, ...]:
        """A sole holder needs no rule. One whose fellow's dates have run out is not a sole holder."""
        return self.rules or (SOLE_HOLDER,) * (len(self.signatories) == 1)

    @property
    def in_words(self) -> list[str]:
        if self.rules:
            sentences = [rule.in_words for rule in self.rules]
            if all(limits := [rule.limit or 0 for rule in self.rules]):
                sentences.append(f"Nobody may sign for more than {max(limits):,}.")
        elif self.rules_in_force:
            sentences = ["The holder may sign for any amount."]
        else:
            sentences = ["There is no rule, so a person must decide on every document."]
        return sentences + ["Always refer: nothing is accepted without a person."] * self.always_refer


def account_key(number: str) -> str:
    """The form in which account numbers are compared. Hyphens and spaces are only formatting."""
    return re.sub(r"[\s\-\u2010-\u2015]", "", folded(number))


def is_met(rule: Rule, current: Sequence[Signatory], signatures: Sequence[Collection[str]]) -> bool:
    """Whether these can fill the rule, each with another signatory. A signature is the writers whose it may be."""
    members = tuple(
        tuple(not term.group or folded(one.group) == folded(term.group) for term in rule.terms) for one in current
    )
    may_be = tuple(tuple(one.writer in writers for one in current) for writers in signatures)
    return _can_fill(tuple(term.count for term in rule.terms), members, may_be)


@lru_cache(1024)
def _can_fill(counts: tuple[int | None, ...], members: Table, may_be: Table) -> bool:
    """`members` has a row for each signatory and a column for each term, and `may_be` a row for each signature."""
    from scipy.sparse import csgraph, csr_array

    belongs = np.array(members, int).reshape(len(members), len(counts))
    needs = [count or max(int(size), 1) for count, size in zip(counts, belongs.sum(0), strict=True)]
    # A flow from the signatures, through each signatory at most once, to the terms.
    ends = np.cumsum([1, len(may_be), len(members), len(members), len(needs)])
    signed, into, out_of, terms = map(slice, ends, ends[1:])
    capacity = np.zeros((ends[-1] + 1,) * 2, np.int32)
    capacity[0, signed], capacity[into, out_of], capacity[out_of, terms] = 1, np.eye(len(members)), belongs
    capacity[signed, into], capacity[terms, -1] = np.reshape(may_be, (len(may_be), len(members))), needs
    return bool(csgraph.maximum_flow(csr_array(capacity), 0, int(ends[-1])).flow_value == sum(needs))


def require_sound(mandate: Mandate, today: date) -> None:
    """Each rule must be one that the signatories can meet, today or on a day when another of them begins."""
    if len(mandate.signatories) > MOST_SIGNATORIES or len(mandate.rules) > MOST_RULES:
        raise MandateError(f"An account can have at most {MOST_SIGNATORIES} signatories and {MOST_RULES} rules.")
    seen = set()
    for one in mandate.signatories:
        if one.writer and one.writer in seen:
            raise MandateError(f"{one.writer} is named twice, and a signatory can be in only one group.")
        seen.add(one.writer)
        if one.group and (len(one.group) > LONGEST_GROUP or not GROUP.fullmatch(one.group)):
            raise MandateError(f"No rule could name the group “{one.group}”; choose a short name, such as A.")
        if one.start and one.end and one.start > one.end:
            raise MandateError(f"{one.writer} would stop on {one.end}, before they begin on {one.start}.")
    days = {max(one.start or today, today) for one in mandate.signatories}
    for rule in mandate.rules:
        panels = map(mandate.current, days)
        if not any(is_met(rule, panel, [{one.writer} for one in panel if one.writer]) for panel in panels):
            raise MandateError(f"The rule “{rule}” cannot be met: {_shortage(rule, mandate.current(today))}.")


def _shortage(rule: Rule, current: Sequence[Signatory]) -> str:
    able = [one for one in current if one.writer]
    for term in (term for term in rule.terms if term.group):
        if (size := sum(folded(one.group) == folded(term.group) for one in able)) < (term.count or 1):
            return f"group {term.group} has {_signatories(size)}"
    return f"the account has {_signatories(len(able))}"


def _signatories(count: int) -> str:
    return f"{count or 'no'} current {'signatory' if count < 2 else 'signatories'}"
