"""How the work is going, counted from the audit trail and the queue."""

from collections import Counter, defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from decimal import Decimal

import msgspec
from sqlalchemy import select

from paraph.vault.operations.outcomes import midnight
from paraph.vault.operations.queue import waiting_records
from paraph.vault.records import Action
from paraph.vault.storage import schema
from paraph.vault.storage.rows import open_row, page_size
from paraph.vault.storage.transaction import Body, Transaction
from paraph.vault.writers.stored import read_writers
from paraph.verdicts.verdict import Outcome

USUAL_PERIOD = timedelta(days=29)  # before today
MOST_WRITERS = 10
AGES = {
    "under an hour": timedelta(hours=1),
    "under 4 hours": timedelta(hours=4),
    "under a day": timedelta(days=1),
    "under 3 days": timedelta(days=3),
    "older": timedelta.max,
}
DECISIONS = (Action.DECIDE, Action.OVERRIDE, Action.DECIDE_DOCUMENT, Action.OVERRIDE_DOCUMENT)
COUNTED = (Action.VERIFY, Action.CLEAR, *DECISIONS)

audit = schema.audit


@dataclass(frozen=True)
class ReviewedWriter:
    """Of this many `signatures`, alone or on documents, so many `reviews`."""

    number: str
    name: str
    reviews: int
    signatures: int


@dataclass(frozen=True)
class Overview:
    """`days` counts Paraph's own first verdicts on each local day. A document is one, whatever signatures it bears.

    The backlog is the whole queue as it is now: its items by age, the time of the `oldest`, and their amount.
    """

    since: date
    days: Mapping[date, Mapping[Outcome, int]]
    decisions: Mapping[str, Mapping[Outcome, int]]
    backlog: Mapping[str, int]
    oldest: datetime | None
    backlog_amount: Decimal
    most_reviewed: tuple[ReviewedWriter, ...]

    @property
    def verdicts(self) -> dict[Outcome, int]:
        return {outcome: sum(day[outcome] for day in self.days.values()) for outcome in Outcome}

    @property
    def rates(self) -> dict[Outcome, float]:
        """In per cent."""
        total = sum(self.verdicts.values()) or 1
        return {outcome: 100 * count / total for outcome, count in self.verdicts.items()}


def overview(tx: Transaction, since: date | None) -> Overview:
    since = since or tx.today - USUAL_PERIOD
    days: dict[date, dict[Outcome, int]] = defaultdict(lambda: dict.fromkeys(Outcome, 0))
    decisions: dict[str, dict[Outcome, int]] = defaultdict(lambda: {Outcome.ACCEPT: 0, Outcome.REJECT: 0})
    signatures, reviews = Counter[int](), Counter[int]()
    query = select(audit).where(audit.c.time >= midnight(since), audit.c.action.in_(COUNTED))
    with tx.connection.execute(query.execution_options(yield_per=page_size(audit))) as rows:
        for row in rows:
            details = msgspec.json.decode(open_row(audit, tx.key, row), type=Body).details
            outcome = Outcome(details["outcome"])
            if row.action == Action.VERIFY:
                signatures[row.writer] += 1
                reviews[row.writer] += outcome is Outcome.REVIEW
            if details.keys() & {"document", "decided_on", "replaces"}:  # it follows from another entry
                continue
            if row.action in DECISIONS:
                decisions[tx.state.roster[row.operator].name][outcome] += 1
            else:
                days[datetime.fromisoformat(row.time).astimezone().date()][outcome] += 1

    waiting = waiting_records(tx)
    ages = Counter(next(name for name, most in AGES.items() if tx.now - item.time < most) for item in waiting)
    most = dict((+reviews).most_common(MOST_WRITERS))
    writers = read_writers(tx, list(most))
    return Overview(
        since,
        dict(sorted(days.items())),
        dict(sorted(decisions.items())),
        {name: ages[name] for name in AGES},
        min((item.time for item in waiting), default=None),
        sum(filter(None, (item.particulars.amount for item in waiting)), Decimal("0.00")),
        tuple(
            ReviewedWriter(writers[id_].writer.number, writers[id_].writer.name, count, signatures[id_])
            for id_, count in most.items()
            if id_ in writers
        ),
    )
