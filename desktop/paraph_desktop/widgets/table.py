"""A list of records, one to a row."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from html import escape
from typing import Generic, TypeVar

from PySide6.QtCore import QSignalBlocker, Qt, QTimer, Signal, SignalInstance
from PySide6.QtWidgets import QHeaderView, QStackedWidget, QTreeWidget, QTreeWidgetItem

from paraph_desktop.look.icons import icon
from paraph_desktop.look.theme import colours
from paraph_desktop.models.shift import Tone
from paraph_desktop.widgets.status import Blank

T = TypeVar("T")
ROWS_AT_ONCE = 100
LONG_TEXT = 24  # characters, beyond which a cell may be cut short and so has a tool tip


@dataclass(frozen=True)
class Column(Generic[T]):
    """Columns without a `width` share the spare room. `tone` gives the icon before the text."""

    heading: str
    text: Callable[[T], str]
    width: int = 0
    tone: Callable[[T], Tone | None] = lambda _: None


class RecordTable(QStackedWidget, Generic[T]):
    """`selected` follows the user's cursor; `opened` is a double click or Enter. Each signal gives the record.

    With no records it shows `blank`. The cells live in Qt, so painting them never waits for Python while other
    threads work.
    """

    selected = Signal(object)
    clicked = Signal(object)
    opened = Signal(object)

    def __init__(self, name: str, columns: Sequence[Column[T]], blank: Blank) -> None:
        super().__init__()
        self._columns, self.blank = columns, blank
        self.records: list[T] = []
        self.view = view = QTreeWidget()
        view.setAccessibleName(name)
        view.setRootIsDecorated(False)
        view.setUniformRowHeights(True)
        view.setAllColumnsShowFocus(True)
        view.setHeaderLabels([column.heading for column in columns])
        view.setHeaderHidden(not columns[0].heading)
        view.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        view.header().setStretchLastSection(False)
        for index, column in enumerate(columns):
            if column.width:
                view.setColumnWidth(index, column.width)
            else:
                view.header().setSectionResizeMode(index, QHeaderView.ResizeMode.Stretch)
        view.itemSelectionChanged.connect(lambda: self._tell(self.selected))
        view.itemClicked.connect(lambda: self._tell(self.clicked))
        view.itemActivated.connect(lambda: self._tell(self.opened))
        self._icons = {tone: icon(tone, colours().of(tone)) for tone in Tone}
        self._next_turn = QTimer(self, singleShot=True)
        self._next_turn.timeout.connect(self._grow)
        self.addWidget(blank)
        self.addWidget(view)

    @property
    def current(self) -> T | None:
        chosen = self.view.selectedItems()
        return self.records[self.view.indexOfTopLevelItem(chosen[0])] if chosen else None

    def fill(self, records: Sequence[T]) -> None:
        """Rows that are there already stay, so a list that grows keeps its place."""
        if self.records != records[: len(self.records)]:
            with QSignalBlocker(self.view):
                self.view.clear()
        self.records = list(records)
        self._grow()
        self.setCurrentWidget(self.view if records else self.blank)

    def mark(self, is_it: Callable[[T], bool]) -> None:
        """Move the cursor without a word to anyone."""
        index = next((index for index, record in enumerate(self.records) if is_it(record)), -1)
        with QSignalBlocker(self.view):
            self.view.setCurrentIndex(self.view.model().index(index, 0))

    def _grow(self) -> None:
        """A long list arrives over several turns of the event loop."""
        shown = self.view.topLevelItemCount()
        self.view.addTopLevelItems([self._item(record) for record in self.records[shown : shown + ROWS_AT_ONCE]])
        if shown + ROWS_AT_ONCE < len(self.records):
            self._next_turn.start()

    def _item(self, record: T) -> QTreeWidgetItem:
        texts = [" ".join(column.text(record).splitlines()) for column in self._columns]
        item = QTreeWidgetItem(texts)
        for index, (column, text) in enumerate(zip(self._columns, texts, strict=True)):
            if tone := column.tone(record):
                item.setIcon(index, self._icons[tone])
            if len(text) > LONG_TEXT:
                item.setToolTip(index, f"<p>{escape(text)}</p>")  # a tool tip is markup, like it or not
        return item

    def _tell(self, signal: SignalInstance) -> None:
        if (record := self.current) is not None:
            signal.emit(record)
