"""Queue: everything that waits for a person, and the item that is open."""

from datetime import timedelta
from functools import cached_property

from PySide6.QtWidgets import QStackedWidget, QWidget

from paraph.errors import ParaphError
from paraph.reading.lists.amounts import to_amount
from paraph_desktop.look.theme import WIDE
from paraph_desktop.models.clearing.sorting import CAUSES, ORDERS, Queued
from paraph_desktop.models.shift import Tone
from paraph_desktop.models.wording import (
    TONES,
    counted,
    display_name,
    document_title,
    duration,
    money,
    number_and_accounts,
)
from paraph_desktop.models.workspace import Workspace
from paraph_desktop.screens.frame import Header, lay_out
from paraph_desktop.widgets.clearing.repairs import Repairs
from paraph_desktop.widgets.parts import Choice, button, card, column, entry, field, follow, panel, row, shortcut
from paraph_desktop.widgets.status import Blank, Note, Working
from paraph_desktop.widgets.table import Column, RecordTable
from paraph_desktop.widgets.verifying.case import CaseView

AGES = {"Any": 0, "An hour or more": 1, "4 hours or more": 4, "A day or more": 24, "3 days or more": 72}  # hours
COLUMNS: list[Column[Queued]] = [
    Column("Amount", lambda one: money(one.record.particulars.amount), 130, is_number=True),
    Column("Account", lambda one: one.whose, 190),
    Column("Reference", lambda one: one.record.particulars.reference, 110),
    Column("Age", lambda one: duration(one.age), 80),
    Column("Reason", lambda one: one.reason, tone=lambda one: TONES[one.record.outcome]),
    Column("Held by", lambda one: one.holder, 100),
]


class QueueScreen(QWidget):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._queue = queue = workspace.queue
        self._table = RecordTable("Queue", COLUMNS, Blank("queue", "", ""), key=lambda one: one.id)
        self._table.clicked.connect(queue.open)
        self._table.opened.connect(queue.open)
        self._table.sort_on_click(queue.sort)
        self._text = entry("Find", "Account, name, reference or reason", text=queue.sieve.text)
        self._text.textEdited.connect(lambda text: queue.sift(text=text))
        least, self._problem = entry("Amount from", "Any", text=money(queue.sieve.least_amount)), Note()
        least.textEdited.connect(self._sift_amount)
        for box in (self._text, least):
            box.returnPressed.connect(self._table.view.setFocus)
        cause = Choice("Why", [("Any reason", ""), *((c, c) for c in CAUSES)], lambda c: queue.sift(cause=c))
        ages = [(name, timedelta(hours=hours)) for name, hours in AGES.items()]
        age = Choice("Waited", ages, lambda age: queue.sift(least_age=age))
        cause.select(queue.sieve.cause)
        age.select(queue.sieve.least_age)
        self._order = Choice("Sort by", [(name, name) for name in ORDERS], queue.sort)
        shares = ((self._text, 5), (cause, 4), (least, 2), (age, 3), (self._order, 2))
        filters = row(*((field(box), share) for box, share in shares), gap=12)
        self._list = panel(column(filters, self._problem, (card(self._table), 1), gap=WIDE))
        self._list.setFocusProxy(self._table)
        shortcut(self._list, "Ctrl+F", self._text.setFocus)

        self._skip, self._back = button("Skip", queue.skip, key="S"), button("Back", queue.close)
        self._back.setText("Back (Esc)")
        shortcut(self._back, "Esc", self._escape).setAutoRepeat(False)
        self._start = button("Start at the top", queue.start, "next", "primary", key="F5")
        repairs = Repairs(self, queue.rechecking, has_keys=True)
        self._header = Header("", "", repairs, self._skip, self._back, self._start)
        self._pages = QStackedWidget()
        self._pages.addWidget(self._list)
        self.setFocusProxy(self._list)
        lay_out(self, self._header, Working(queue.rechecking.activity), (self._pages, 1))
        follow(self, self._show, queue, queue.case)

    @cached_property
    def _case(self) -> CaseView:
        """Built when first wanted, so that the queue comes up at once."""
        self._pages.addWidget(view := CaseView(self._queue.case, is_queued=True))
        return view

    def _escape(self) -> None:
        """From the note, Esc only leaves that, so what was typed is not lost."""
        if self._case.decision.note.hasFocus():
            self._case.setFocus()
        else:
            self._queue.close()

    def _sift_amount(self, text: str) -> None:
        try:
            self._queue.sift(least_amount=to_amount(text))
        except ParaphError as error:
            self._problem.say(str(error), Tone.BAD)
        else:
            self._problem.say("")

    def _show(self) -> None:
        queue, case = self._queue, self._queue.case
        page = self._case if case.record else self._list
        if not case.record:
            self._show_list()
        if page is not self._pages.currentWidget():
            self._pages.setCurrentWidget(page)
            self.setFocusProxy(page)
            if self.isVisible():
                page.setFocus()
        for each in (self._skip, self._back):
            each.setVisible(case.record is not None)
        self._start.setVisible(not case.record and bool(queue.rows))
        if case.document:
            self._header.say(*document_title(case.document))
        elif record := case.verification:
            name, known = (display_name(w), number_and_accounts(w)) if (w := case.writer) else (record.writer, "")
            self._header.say(name, "  ·  ".join(filter(None, (known, f"Verification {record.id}"))))

    def _show_list(self) -> None:
        queue, table = self._queue, self._table
        table.fill(queue.rows)
        if table.current is None:
            table.mark(lambda _: True)
        table.show_order(queue.sieve.order, queue.sieve.is_descending)
        self._order.select(queue.sieve.order)
        if not queue.waiting:
            table.blank.say("Nothing waits for a decision", "Reviews, a batch’s rejects and unchecked items wait here.")
        elif queue.reading.running:
            table.blank.say("Reading the queue…", "")
        else:
            table.blank.say("Nothing matches", "Widen the filters.")
        shown = f"{len(queue.rows):,} of " if 0 < len(queue.rows) < queue.waiting else ""
        waiting = f"{shown}{counted(queue.waiting, 'item')} to decide. Enter opens the marked row."
        self._header.say("Queue", waiting if queue.waiting else "Everything that a person must decide")
