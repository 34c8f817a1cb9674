"""Verdicts, and the policies that give them."""

from dataclasses import dataclass, replace
from enum import StrEnum

from paraph.verdicts.reasons import COPIES, Code, Reason
from paraph.verdicts.wording import in_words

GENUINE_REJECTED = 0.01  # the share of genuine signatures that any policy may reject


class Outcome(StrEnum):
    ACCEPT = "accept"
    REVIEW = "review"
    REJECT = "reject"


class Policy(StrEnum):
    LENIENT = "lenient"
    STANDARD = "standard"
    STRICT = "strict"

    @property
    def forgeries_accepted(self) -> float:
        """The share of skilled forgeries that may pass."""
        return {Policy.LENIENT: 0.03, Policy.STANDARD: 0.01, Policy.STRICT: 0.002}[self]

    @property
    def least_ratio(self) -> float:
        """The weakest evidence that may be accepted. Forgers can be better than any that calibration saw."""
        return {Policy.LENIENT: 5, Policy.STANDARD: 20, Policy.STRICT: 100}[self]


@dataclass(frozen=True)
class Verdict:
    """`score` is higher the more genuine the query looks.

    `likelihood_ratio` is how many times more often the writer reaches that score than a skilled forger does.
    `grounds` are its reasons as codes, the weightiest first. `model` is the hash of the model that scored it.
    """

    outcome: Outcome
    score: float
    likelihood_ratio: float
    grounds: tuple[Reason, ...]
    policy: Policy
    model: str

    @property
    def reasons(self) -> tuple[str, ...]:
        """The `grounds`, in words."""
        return tuple(map(in_words, self.grounds))

    @property
    def is_copy(self) -> bool:
        """If so, its score and likelihood ratio are not to be shown as evidence."""
        return any(map(self.has, COPIES))

    def has(self, code: Code) -> bool:
        return any(reason.code == code for reason in self.grounds)

    def noting(self, remark: Reason) -> "Verdict":
        """This verdict, with a remark that does not change it."""
        return replace(self, grounds=(*self.grounds, remark))

    def at_best_review(self, reason: Reason) -> "Verdict":
        """This verdict, for a query that must not be accepted whatever its score."""
        outcome = Outcome.REVIEW if self.outcome is Outcome.ACCEPT else self.outcome
        return replace(self, outcome=outcome, grounds=(reason, *self.grounds))

    def for_review(self, reason: Reason) -> "Verdict":
        """This verdict, for a query whose score is no ground to reject either."""
        return replace(self, outcome=Outcome.REVIEW).at_best_review(reason)

    def as_copy(self, reason: Reason) -> "Verdict":
        """This verdict, for a copy: it matches as well as its original, whoever made it."""
        grounds = (Reason(Code.COPY_PROVES_NOTHING) if one.code is Code.STRENGTH else one for one in self.grounds)
        return replace(self, grounds=tuple(grounds)).at_best_review(reason)
