"""A verification and the decisions on it, as the rules see them. Times are in UTC.

Vaults store these as JSON under these field names: a field may be added with a default, but never renamed.
"""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from datetime import datetime
from decimal import Decimal

from paraph.signatures import Kind
from paraph.verdicts.reasons import Code, Reason
from paraph.verdicts.verdict import Outcome, Verdict
from paraph.verdicts.wording import in_words


@dataclass(frozen=True)
class Decision:
    """A person's word on a verification or a document. `entry` is its number in the audit trail."""

    outcome: Outcome
    note: str
    operator: str
    time: datetime
    entry: int


@dataclass(frozen=True)
class Particulars:
    """What a document is said to be. One that names a `writer` in place of an `account` needs just that writer."""

    account: str = ""
    amount: Decimal | None = None
    reference: str = ""
    purpose: str = ""
    writer: str = ""

    @property
    def is_for_payment(self) -> bool:
        """Whether the limits by amount hold for it."""
        return bool(self.account or self.amount)


class Decided(ABC):
    """What Paraph gave a verdict on, and people may then decide."""

    decisions: tuple[Decision, ...]

    @abstractmethod
    def _given(self) -> tuple[Outcome, tuple[Reason, ...]]:
        """Paraph's own verdict, and its reasons."""

    @property
    def outcome(self) -> Outcome:
        """A person's last word, or else the verdict."""
        return self.decisions[-1].outcome if self.decisions else self._given()[0]

    @property
    def decided_by(self) -> str | None:
        return self.decisions[-1].operator if self.decisions else None

    @property
    def grounds(self) -> tuple[Reason, ...]:
        """Why the outcome is what it is: who decided, if anyone did, and then the verdict's reasons."""
        if not self.decided_by:
            return self._given()[1]
        decided = {"outcome": self.outcome, "operator": self.decided_by, "verdict": self._given()[0]}
        return (Reason(Code.DECIDED, decided), *self._given()[1])

    @property
    def reasons(self) -> tuple[str, ...]:
        """The `grounds`, in words."""
        return tuple(map(in_words, self.grounds))


@dataclass(frozen=True)
class Verification(Decided):
    """`id` is its number in the audit trail, and `writer` the customer number.

    `query` identifies the stored query, and `references` the specimens that it was scored against.
    `attempt` is shared by all checks of one signing, and `first` by all that were made `again`. `repeat` counts the
    earlier rows of its list that name the same transaction. Only one that was `attended` counts as an attempt.
    `document` is the one that bears it, and `batch` the list that it is a row of.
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
    document: int = 0
    batch: int = 0

    @property
    def particulars(self) -> Particulars:
        return Particulars(reference=self.reference, purpose=self.purpose, writer=self.writer)

    @property
    def is_waiting(self) -> bool:
        """A review waits for a person, and so does a batch's reject. On a document, it is the document that waits."""
        is_unconfirmed = self.outcome is Outcome.REJECT and self.batch > 0 and not self.decisions
        return (self.outcome is Outcome.REVIEW or is_unconfirmed) and not self.document

    def _given(self) -> tuple[Outcome, tuple[Reason, ...]]:
        return self.verdict.outcome, self.verdict.grounds
