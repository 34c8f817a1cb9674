"""A verification and the decisions on it, as the rules see them. Times are in UTC.

Vaults store these as JSON under these field names: a field may be added with a default, but never renamed.
"""

from dataclasses import dataclass
from datetime import datetime

from paraph.signatures import Kind
from paraph.verdicts.reasons import Code, Reason
from paraph.verdicts.verdict import Outcome, Verdict
from paraph.verdicts.wording import in_words


@dataclass(frozen=True)
class Decision:
    """A person's word on a verification. `entry` is its number in the audit trail."""

    outcome: Outcome
    note: str
    operator: str
    time: datetime
    entry: int


@dataclass(frozen=True)
class Verification:
    """`id` is its number in the audit trail, and `writer` the customer number.

    `query` identifies the stored query, and `references` the specimens that it was scored against.
    `attempt` is shared by all checks of one signing, and `first` by all that were made `again`. `repeat` counts the
    earlier rows of its list that name the same transaction. Only one that was `attended` counts as an attempt.
    """

    id: int
    writer: str
    time: datetime
    operator: str
    file: str
    kind: Kind
    verdict: Verdict
    reference: str
    purpose: str
    query: int
    references: tuple[int, ...]
    attempt: int
    decisions: tuple[Decision, ...] = ()
    first: int = 0
    repeat: int = 0
    attended: bool = True

    @property
    def outcome(self) -> Outcome:
        """A person's last word, or else the verdict."""
        return self.decisions[-1].outcome if self.decisions else self.verdict.outcome

    @property
    def decided_by(self) -> str | None:
        return self.decisions[-1].operator if self.decisions else None

    @property
    def grounds(self) -> tuple[Reason, ...]:
        """Why the outcome is what it is: who decided, if anyone did, and then the verdict's reasons."""
        if not self.decided_by:
            return self.verdict.grounds
        decided = {"outcome": self.outcome, "operator": self.decided_by, "verdict": self.verdict.outcome}
        return (Reason(Code.DECIDED, decided), *self.verdict.grounds)

    @property
    def reasons(self) -> tuple[str, ...]:
        """The `grounds`, in words."""
        return tuple(map(in_words, self.grounds))
