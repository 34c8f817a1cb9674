"""Audit trail: who did what, and whether the record is whole."""

from datetime import datetime, timedelta

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QWidget

from paraph.vault import Action, AuditEntry, AuditFilter
from paraph.verdicts.verdict import Outcome
from paraph_desktop.models.shift import Tone
from paraph_desktop.models.supervising.audit import ACTION_NAMES
from paraph_desktop.models.wording import OUTCOMES, TONES, local_time
from paraph_desktop.models.workspace import Workspace
from paraph_desktop.screens.frame import Header, lay_out
from paraph_desktop.widgets.dialogs import choose_target
from paraph_desktop.widgets.parts import Choice, button, card, entry, field, follow, row
from paraph_desktop.widgets.status import Blank, Note, Working
from paraph_desktop.widgets.table import Column, RecordTable

PERIODS = (("Any time", None), ("Today", 0), ("The last 7 days", 6), ("The last 30 days", 29), ("The last year", 364))
TOLD_BY_OTHER_COLUMNS = (
    *(Action.DECIDE_DOCUMENT, Action.OVERRIDE_DOCUMENT),
    *(Action.VIEW, Action.VERIFY, Action.DECIDE, Action.OVERRIDE, Action.ENROL, Action.ADD_SPECIMENS),
)


class AuditScreen(QWidget):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self._trail = trail = workspace.audit
        choices = [("Anything", ()), *sorted((ACTION_NAMES[action], (action,)) for action in Action)]
        self._action, self._period = Choice("What", choices, self._filter), Choice("When", PERIODS, self._filter)
        self._operator, self._writer = entry("Operator", "Anyone"), entry("Customer number", "Any")
        self._account, self._reference = entry("Account", "Any"), entry("Reference", "Any")
        self._boxes = (self._operator, self._writer, self._account, self._reference)
        for box in self._boxes:
            box.textEdited.connect(self._filter)
        self._table: RecordTable[AuditEntry] = RecordTable(
            "Audit entries",
            [
                Column("No.", lambda each: str(each.number), 76),
                Column("When", lambda each: local_time(each.time), 156),
                Column("Operator", lambda each: each.operator, 120),
                Column("What", lambda each: ACTION_NAMES[each.action], 190),
                Column("Customer or account", lambda each: f"{each.writer}  {each.name}".strip() or each.account),
                Column("Outcome", lambda each: OUTCOMES[Outcome(each.outcome)] if each.outcome else "", 146, _tone),
                Column("Details", _details),
            ],
            Blank("audit", "No entries match", "Widen the filters. Names and numbers must be typed in full."),
        )
        self._table.opened.connect(self._open)
        self._table.on_reaching_end(trail.more)
        self._report = Note()
        actions = [button("Check the trail", trail.check, "verify")]
        if workspace.shift.is_supervisor:
            actions.append(button("Export…", self._export, "save"))
        filters = row(*((field(box), 1) for box in (self._action, self._period, *self._boxes)), gap=12)
        header = Header("Audit trail", "Everything that was done, the latest first", *actions)
        lay_out(self, header, filters, Working(trail.checking), self._report, (card(self._table), 1))
        self.setFocusProxy(self._writer)
        follow(self, self._show, trail)

    def showEvent(self, event: QShowEvent) -> None:
        self._filter()

    def _filter(self, *_: object) -> None:
        midnight, days = datetime.now().replace(hour=0, minute=0, second=0, microsecond=0), self._period.value
        since = None if days is None else midnight - timedelta(days)
        operator, writer, account, reference = (box.text().strip() for box in self._boxes)
        self._trail.filter(AuditFilter(self._action.value, operator, writer, since, None, account, reference))

    def _export(self) -> None:
        choose_target(self, "Export", "audit.csv", self._trail.export, is_new=True)

    def _open(self, chosen: AuditEntry) -> None:
        if chosen.verification is not None:
            self._workspace.examine(chosen.verification)

    def _show(self) -> None:
        self._table.fill(self._trail.entries)
        if not (report := self._trail.report):
            self._report.say("")
        elif report.ok and report.losses:
            whole = f"The trail is whole, but for the losses that it records in its {report.entries:,} entries."
            self._report.say(" ".join([whole, *report.losses[-3:]]), Tone.WARNING)
        elif report.ok:
            self._report.say(f"The trail is whole: none of its {report.entries:,} entries has been altered.", Tone.GOOD)
        else:
            self._report.say(
                " ".join(["The trail has been altered. Tell a supervisor.", *report.problems[:3]]), Tone.BAD
            )


def _tone(each: AuditEntry) -> Tone | None:
    return TONES[Outcome(each.outcome)] if each.outcome else None


def _details(each: AuditEntry) -> str:
    summary = "" if each.action in TOLD_BY_OTHER_COLUMNS else each.summary
    return " · ".join(filter(None, (each.reference, each.purpose, each.note, summary)))
