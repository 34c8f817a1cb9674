"""A cheque or a form that was presented, and what came of it. Times are in UTC.

Vaults store these as JSON under these field names: a field may be added with a default, but never renamed.
"""

from dataclasses import dataclass
from datetime import datetime

from paraph.pages import Box
from paraph.rules.verification import Decided, Decision, Particulars
from paraph.verdicts.reasons import Reason
from paraph.verdicts.verdict import Outcome, Policy


@dataclass(frozen=True)
class DocumentSignature:
    """`page` counts from 1 through all of the document's files. A trace is a page with no `box`.

    `writer` is whose it is or may be, and None if it is nobody's that is known. `verification` is its check against
    the signatory that it is most like.
    """

    page: int
    box: Box | None
    verdict: Outcome = Outcome.REVIEW
    writer: str | None = None
    likelihood_ratio: float | None = None
    verification: int | None = None


@dataclass(frozen=True)
class Document(Decided):
    """`id` is its number in the audit trail. `verdict` and `findings` stay as Paraph gave them.

    `mandate` is the version that was used, or 0 for none, and `rule` the one that was met. One that a clerk checked
    again is `replaced_by` the new record. `line` is its place in its `batch`.
    """

    id: int
    time: datetime
    operator: str
    file: str
    particulars: Particulars
    verdict: Outcome
    findings: tuple[Reason, ...]
    policy: Policy
    signatures: tuple[DocumentSignature, ...] = ()
    mandate: int = 0
    rule: str | None = None
    needs_second_person: bool = False
    decisions: tuple[Decision, ...] = ()
    batch: int = 0
    line: int = 0
    replaces: int = 0
    replaced_by: int = 0

    @property
    def is_waiting(self) -> bool:
        """A review waits for a person. So does a batch's reject, which nobody has seen yet."""
        is_open = self.verdict is Outcome.REVIEW or (self.verdict is Outcome.REJECT and self.batch > 0)
        return is_open and not self.decisions and not self.replaced_by

    def _given(self) -> tuple[Outcome, tuple[Reason, ...]]:
        return self.verdict, self.findings
