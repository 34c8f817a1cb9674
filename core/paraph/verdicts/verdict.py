"""Verdicts, and the policies that give them."""

from dataclasses import dataclass, replace
from enum import StrEnum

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
    `model` is the hash of the model that scored it.
    """

    outcome: Outcome
    score: float
    likelihood_ratio: float
    reasons: tuple[str, ...]
    policy: Policy
    model: str

    def at_best_review(self, reason: str) -> "Verdict":
        """This verdict, for a query that must not be accepted whatever its score."""
        outcome = Outcome.REVIEW if self.outcome is Outcome.ACCEPT else self.outcome
        return replace(self, outcome=outcome, reasons=(reason, *self.reasons))
