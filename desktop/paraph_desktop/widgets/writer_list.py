"""Search as you type."""

from collections.abc import Sequence

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeyEvent, QShowEvent
from PySide6.QtWidgets import QFrame, QLineEdit

from paraph.vault import Writer
from paraph_desktop.look import icons
from paraph_desktop.look.theme import WIDE
from paraph_desktop.models.tasks import Activity
from paraph_desktop.models.wording import counted, few_specimens_tone, listed_name
from paraph_desktop.models.writers.lookup import MOST_FOUND, WriterSearch
from paraph_desktop.widgets.parts import column, entry, follow, label, row
from paraph_desktop.widgets.status import Blank, Working
from paraph_desktop.widgets.table import Column, RecordTable

NAME: Column[Writer] = Column("Name", listed_name, tone=few_specimens_tone)


class WriterList(QFrame):
    """The arrow keys work the list from the search box, and Enter opens the writer under the cursor.

    While an activity that is `preparing` the demo runs, an empty list shows its progress.
    """

    def __init__(
        self, search: WriterSearch, columns: Sequence[Column[Writer]], preparing: Sequence[Activity] = ()
    ) -> None:
        super().__init__()
        self.setProperty("look", "card")
        self._search, self._preparing, self._wants_first = search, preparing, False
        self.box = entry("Search", "Name, customer number or account", text=search.text)
        self.box.addAction(icons.icon("search"), QLineEdit.ActionPosition.LeadingPosition)
        self.box.textEdited.connect(self._find)
        self.box.returnPressed.connect(self._enter)
        progress = [row(None, (Working(each, may_cancel=False), 4), None) for each in preparing]
        self.table = RecordTable("Writers found", columns, Blank("writers", "", "", *progress))
        self._count = label(look="small")
        self.setLayout(column(self.box, (self.table, 1), self._count, margin=WIDE))
        self.setFocusProxy(self.box)
        follow(self, self._show, search)
        follow(self, self._explain, search, *preparing)

    def showEvent(self, event: QShowEvent) -> None:
        self.box.selectAll()  # screens share the search, and typing starts a new one

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if self.box.hasFocus() and event.key() in (Qt.Key.Key_Up, Qt.Key.Key_Down):
            event.accept()
            rows, view = len(self.table.records), self.table.view
            index = view.currentIndex().row() + (1 if event.key() == Qt.Key.Key_Down else -1)
            view.setCurrentIndex(view.model().index(min(max(index, 0), rows - 1), 0))
        else:
            super().keyPressEvent(event)

    def _find(self, text: str) -> None:
        self._wants_first = False
        self.table.mark(lambda _: False)
        self._search.find(text)

    def _enter(self) -> None:
        self._wants_first = True
        self._open()

    def _open(self) -> None:
        """Enter may come before the answer, and must never open what the last search found."""
        if self._wants_first and not self._search.activity.running:
            self._wants_first = False
            if writer := self.table.current or next(iter(self.table.records), None):
                self.table.opened.emit(writer)

    def _explain(self) -> None:
        if any(each.running for each in self._preparing):
            self.table.blank.say("Preparing the demo", "Its customers appear here as they are enrolled.")
        elif self._search.total:
            self.table.blank.say("Nobody matches", "Check the spelling, or try the customer number.")
        elif self._search.total == 0:
            self.table.blank.say("Nobody is enrolled yet", "Choose Enrol to take a customer’s first specimens.")

    def _show(self) -> None:
        search, before = self._search, self.table.current
        if self.box.text() != search.text:
            self.box.setText(search.text)
        self.table.fill(search.found)
        self.table.mark(lambda writer: before is not None and writer.number == before.number)
        is_cut = len(search.found) == MOST_FOUND
        found = f"The first {MOST_FOUND} found. Type more to narrow them." if is_cut else f"{len(search.found)} found"
        every = f"{counted(search.total or 0, 'writer')}, the latest first"
        self._count.setText((found if search.text.strip() else every) if search.found else "")
        self._open()
