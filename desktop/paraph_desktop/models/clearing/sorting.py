"""The rows of the queue, and how a clerk sorts and sifts them."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from decimal import Decimal
from typing import Any

from natsort import natsort_keygen

from paraph.rules.mandates import account_key
from paraph.rules.text import folded
from paraph.verdicts.reasons import Code
from paraph.verdicts.verdict import Outcome
from paraph_desktop.models.verifying.exhibits import Checked
from paraph_desktop.models.wording import drawn_on

DOUBT, REJECT = "Needs review", "Rejected in a batch"
FAULTS = {
    Code.UNSIGNED: "Unsigned",
    Code.UNREADABLE: "Unreadable",
    **dict.fromkeys(
        (Code.NO_ACCOUNT, Code.ACCOUNT_UNREAD, Code.UNKNOWN_ACCOUNT, Code.UNKNOWN_WRITER), "Unknown account or writer"
    ),
}
CAUSES = (DOUBT, REJECT, *dict.fromkeys(FAULTS.values()))

_in_number_order = natsort_keygen()


@dataclass(frozen=True)
class Queued:
    """`name` is its writer's, if it names one. `age` is in whole minutes, so that a row seldom changes.

    A record does not change while it waits, so rows are compared by its `id`, which is quick.
    """

    id: int
    record: Checked = field(compare=False)
    name: str
    holder: str
    age: timedelta

    @classmethod
    def at(cls, now: datetime, record: Checked, name: str, holder: str) -> "Queued":
        return cls(
            record.id, record, name, holder, timedelta(minutes=max((now - record.time) // timedelta(minutes=1), 0))
        )

    @property
    def whose(self) -> str:
        return f"{drawn_on(self.record.particulars)}  {self.name}".strip()

    @property
    def reason(self) -> str:
        return self.record.reasons[0]

    @property
    def cause(self) -> str:
        """One of `CAUSES`."""
        if self.record.outcome is Outcome.REJECT:
            return REJECT
        return next((FAULTS[reason.code] for reason in self.record.grounds if reason.code in FAULTS), DOUBT)


ORDERS: dict[str, Callable[[Queued], Any]] = {
    "Amount": lambda row: row.record.particulars.amount or 0,
    "Account": lambda row: _in_number_order(account_key(drawn_on(row.record.particulars))),
    "Reference": lambda row: _in_number_order(row.record.particulars.reference),
    "Age": lambda row: -row.id,
    "Reason": lambda row: _in_number_order(row.reason),
    "Held by": lambda row: folded(row.holder),
}
LARGEST_FIRST = ("Amount", "Age", "Held by")


@dataclass(frozen=True)
class Sieve:
    """Which rows are shown, and in which of the `ORDERS`. Among equal ones, the oldest is first."""

    order: str = "Amount"
    is_descending: bool = True
    text: str = ""
    cause: str = ""
    least_amount: Decimal | None = None
    least_age: timedelta = timedelta()

    def apply(self, rows: Iterable[Queued]) -> list[Queued]:
        oldest_first = sorted(filter(self._passes, rows), key=lambda row: row.id)
        return sorted(oldest_first, key=ORDERS[self.order], reverse=self.is_descending)

    def _passes(self, row: Queued) -> bool:
        given = row.record.particulars
        if row.age < self.least_age or (given.amount or 0) < (self.least_amount or 0):
            return False
        if self.cause and row.cause != self.cause:
            return False
        return not self.text or any(
            account_key(self.text) in account_key(text) for text in (row.whose, given.reference, row.reason, row.holder)
        )
