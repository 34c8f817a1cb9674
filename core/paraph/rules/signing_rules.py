"""Rules on who must sign up to what amount: reading them, and saying them in plain words."""

import re
from dataclasses import dataclass
from decimal import Decimal

from paraph.errors import ParaphError
from paraph.reading.lists.amounts import read_amount
from paraph.rules.text import folded

LONGEST_RULE = 300  # characters
NUMBERS = ("one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten")
EXAMPLES = "“any 1 up to 5000”, “any 2”, “all” or “1 of A and 1 of B up to 50,000.00”"
GROUP = re.compile(r"(?!.*\b(?:and|or|up to|of|over|above|under|below|upto)\b)\w[\w .&'-]*", re.IGNORECASE)
TERM = re.compile(rf"(?:any )?(?P<count>[0-9]{{1,3}}|all|{'|'.join(NUMBERS)})(?: of (?P<group>.+))?", re.IGNORECASE)


class MandateError(ParaphError):
    """A mandate, or a rule of one, that cannot be read or met."""


@dataclass(frozen=True)
class Term:
    """So many signatories, or with no `count` all, of a group or of any."""

    count: int | None
    group: str = ""

    def __str__(self) -> str:
        if self.group:
            return f"{self.count or 'all'} of {self.group}"
        return f"any {self.count}" if self.count else "all"


@dataclass(frozen=True)
class Rule:
    """Each term takes other people than the rest. `limit` is the largest amount that the rule covers."""

    terms: tuple[Term, ...]
    limit: Decimal | None = None

    def __str__(self) -> str:
        return " and ".join(map(str, self.terms)) + (f" up to {self.limit}" if self.limit is not None else "")

    def covers(self, amount: Decimal | None) -> bool:
        return self.limit is None or (amount is not None and amount <= self.limit)

    @property
    def who(self) -> str:
        """In plain words, as part of a sentence."""
        ordered = sorted(self.terms, key=lambda term: not term.group)
        return " and ".join(_term_in_words(term, is_one_of_several=len(ordered) > 1) for term in ordered)

    @property
    def in_words(self) -> str:
        together = " together" * (len(self.terms) > 1 or self.terms[0].count != 1)
        limit = "any amount" if self.limit is None else f"up to {self.limit:,}"
        return f"{self.who[0].upper()}{self.who[1:]}{together} may sign for {limit}."


def read_rule(text: str) -> Rule:
    if len(text) > LONGEST_RULE:
        raise MandateError(f"A rule is longer than the limit of {LONGEST_RULE} characters.")
    who, *limits = re.split(r" up ?to ", " ".join(text.split()), maxsplit=1, flags=re.IGNORECASE)
    terms = tuple(_read_term(part, text) for part in re.split(" and ", who, flags=re.IGNORECASE))
    if len({folded(term.group) for term in terms}) < len(terms) or (Term(None) in terms and len(terms) > 1):
        raise MandateError(f"The rule “{text}” names the same signatories twice.")
    limit = read_amount(limits[0]) if limits else None
    if limit == 0:
        raise MandateError(f"The rule “{text}” covers no amount.")
    return Rule(terms, limit)


def _read_term(part: str, rule: str) -> Term:
    match = TERM.fullmatch(part)
    if not match or (match["group"] and not GROUP.fullmatch(match["group"])):
        advice = "give each alternative as a rule of its own" if " or " in rule.lower() else f"write it like {EXAMPLES}"
        raise MandateError(f"The rule “{rule}” cannot be read at “{part}”; {advice}.")
    word = match["count"].casefold()
    count = (
        None if word == "all" else NUMBERS.index(word) + 1 if word in NUMBERS else int(word) if word.isdigit() else 0
    )
    if count == 0:
        raise MandateError(f"The rule “{rule}” must ask for at least one signature in each part.")
    return Term(count, match["group"] or "")


def _term_in_words(term: Term, *, is_one_of_several: bool) -> str:
    group = f" of group {term.group}" if term.group else ""
    if term.count is None:
        return f"all signatories{group}"
    count = NUMBERS[term.count - 1] if term.count <= len(NUMBERS) else term.count
    other = " other" * (is_one_of_several and not group)
    return f"{'' if group else 'any '}{count}{other} {'signatory' if term.count == 1 else 'signatories'}{group}"
