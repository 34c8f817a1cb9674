"""Overview: volumes, verdicts, the backlog, and who decides."""

from datetime import UTC, date, datetime, timedelta

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QFrame, QWidget

from paraph.vault import Overview
from paraph.verdicts.verdict import Outcome
from paraph_desktop.look.theme import GAP, WIDE, colours
from paraph_desktop.models.supervising.overview import PERIODS
from paraph_desktop.models.wording import OUTCOMES, TONES, duration, money
from paraph_desktop.models.workspace import Workspace
from paraph_desktop.screens.frame import Header, lay_out
from paraph_desktop.widgets.bars import Bars
from paraph_desktop.widgets.parts import Choice, Line, button, card, follow, label, row

FIGURES = ("Checked", "Accepted without a person", "Waiting now", "Amount waiting", "The oldest has waited")
DECISIONS = (Outcome.ACCEPT, Outcome.REJECT)


class OverviewScreen(QWidget):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._monitor = monitor = workspace.monitor
        periods = [("Today" if days == 1 else f"The last {days} days", days) for days in sorted(PERIODS)]
        period = Choice("Period", periods, monitor.cover)
        period.select(monitor.days)
        period.setMinimumContentsLength(14)
        self._figures = [Line(look="title") for _ in FIGURES]
        tiles = [
            (card(Line(n, "caption"), f, gap=2, margin=12), 1) for n, f in zip(FIGURES, self._figures, strict=True)
        ]
        self._volumes, self._rates = Bars("Volumes by day"), Bars("Verdict rates", is_lying=True, unit="%")
        self._backlog, self._operators, self._writers = (
            Bars(name, is_lying=True) for name in ("Backlog by age", "Decisions by operator", "Most often reviewed")
        )
        refresh = button("Refresh", monitor.refresh, "again", keys="F5")
        lay_out(
            self,
            Header("Overview", "Paraph’s own verdicts, and what people decided", period, refresh),
            row(*tiles, gap=WIDE),
            (row((_chart(self._volumes, *Outcome), 2), (_chart(self._rates), 1), gap=WIDE), 1),
            (
                row(
                    *(
                        (c, 1)
                        for c in (_chart(self._backlog), _chart(self._operators, *DECISIONS), _chart(self._writers))
                    ),
                    gap=WIDE,
                ),
                1,
            ),
        )
        self.setFocusProxy(period)
        follow(self, self._show, monitor)

    def showEvent(self, event: QShowEvent) -> None:
        self._monitor.refresh()

    def _show(self) -> None:
        if not (found := self._monitor.overview):
            return
        for line, text in zip(self._figures, _figures(found), strict=True):
            line.setText(text)
        tints = {outcome: colours().of(TONES[outcome]) for outcome in Outcome}
        days = [found.since + timedelta(n) for n in range((date.today() - found.since).days + 1)]
        self._volumes.display(
            [f"{day.day} {day:%b}" for day in days],
            {OUTCOMES[o]: (tints[o], [found.days.get(day, {}).get(o, 0) for day in days]) for o in Outcome},
        )
        self._rates.display(
            [f"{OUTCOMES[outcome]} {rate:.0f}%" for outcome, rate in found.rates.items()],
            {OUTCOMES[o]: (tints[o], [rate * (other is o) for other, rate in found.rates.items()]) for o in Outcome},
        )
        ages = [age.capitalize() for age in found.backlog]
        self._backlog.display(ages, {"waiting": (colours().accent, [*found.backlog.values()])})
        busiest = sorted(found.decisions.items(), key=lambda pair: -sum(pair[1].values()))
        self._operators.display(
            [name for name, _ in busiest],
            {OUTCOMES[o]: (tints[o], [counts[o] for _, counts in busiest]) for o in DECISIONS},
        )
        writers = found.most_reviewed
        self._writers.display(
            [writer.name or writer.number for writer in writers],
            {"reviews": (tints[Outcome.REVIEW], [writer.reviews for writer in writers])},
        )


def _figures(found: Overview) -> list[str]:
    total = sum(found.verdicts.values())
    return [
        f"{total:,}",
        f"{found.rates[Outcome.ACCEPT]:.0f}%" if total else "–",
        f"{sum(found.backlog.values()):,}",
        money(found.backlog_amount),
        duration(datetime.now(UTC) - found.oldest) if found.oldest else "–",
    ]


def _chart(bars: Bars, *legend: Outcome) -> QFrame:
    keys = [label(f"■ {OUTCOMES[outcome]}", "small", tone=TONES[outcome]) for outcome in legend]
    return card(row((Line(bars.accessibleName(), "strong"), 1), *keys, gap=12), (bars, 1), gap=GAP, margin=12)
