"""Reviews: the queue, and the verification that is open."""

from functools import cached_property

from PySide6.QtWidgets import QStackedWidget, QWidget

from paraph_desktop.models.verifying.reviews import Queued
from paraph_desktop.models.wording import counted, display_name, local_time, number_and_accounts
from paraph_desktop.models.workspace import Workspace
from paraph_desktop.screens.frame import Header, lay_out
from paraph_desktop.widgets.parts import button, card, follow
from paraph_desktop.widgets.status import Blank
from paraph_desktop.widgets.table import Column, RecordTable
from paraph_desktop.widgets.verifying.case import CaseView


class ReviewsScreen(QWidget):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._reviews = reviews = workspace.reviews
        self._table: RecordTable[Queued] = RecordTable(
            "Review queue",
            [
                Column("Waiting since", lambda queued: local_time(queued.verification.time), 160),
                Column("Name", lambda queued: queued.name, 180),
                Column("Customer", lambda queued: queued.verification.writer, 110),
                Column("Reference", lambda queued: queued.verification.reference, 110),
                Column("Checked by", lambda queued: queued.verification.operator, 110),
                Column("Why", lambda queued: queued.verification.verdict.reasons[0]),
            ],
            Blank(
                "reviews",
                "Nothing waits for review",
                "When Paraph is unsure of a signature, it waits here for a person.",
            ),
        )
        self._table.clicked.connect(reviews.open)
        self._table.opened.connect(reviews.open)
        self._back = button("Back to the queue", reviews.case.close, keys="Escape")
        self._start = button("Start with the oldest", lambda: reviews.open(reviews.queue[0]), "next", "primary")
        self._header, self._queue = Header("", "", self._back, self._start), card(self._table)
        self._pages = QStackedWidget()
        self._pages.addWidget(self._queue)
        self.setFocusProxy(self._table.view)
        lay_out(self, self._header, (self._pages, 1))
        follow(self, self._show, reviews, reviews.case)

    @cached_property
    def _case(self) -> CaseView:
        """Built when first wanted, so that the queue comes up at once."""
        self._pages.addWidget(view := CaseView(self._reviews.case, is_queued=True))
        return view

    def _show(self) -> None:
        reviews, record, writer = self._reviews, self._reviews.case.verification, self._reviews.case.writer
        if not record:
            self._table.fill(reviews.queue)
        self._pages.setCurrentWidget(self._case if record else self._queue)
        self._back.setVisible(record is not None)
        self._start.setVisible(not record and bool(reviews.queue))
        if not record:
            waiting = f"{counted(reviews.waiting, 'signature')} to decide, the oldest first"
            self._header.say("Reviews", waiting if reviews.waiting else "Signatures that a person must decide")
        elif writer:
            self._header.say(display_name(writer), f"{number_and_accounts(writer)}  ·  Verification {record.id}")
        else:
            self._header.say(record.writer, f"Verification {record.id}")
