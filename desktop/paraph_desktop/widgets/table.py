"""A list of records, one to a row."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, replace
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
RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter


@dataclass(frozen=True)
class Column(Generic[T]):
    """Columns without a `width` share the spare room. `tone` gives the icon before the text."""

    heading: str
    text: Callable[[T], str]
    width: int = 0
    tone: Callable[[T], Tone | None] = lambda _: None
    is_number: bool = False

    @property
    def bare(self) -> "Column[T]":
        """For a table without headings."""
        return replace(self, heading="")


class RecordTable(QStackedWidget, Generic[T]):
    """`selected` follows the user's cursor; `opened` is a double click or Enter. Each signal gives the record.

    With no records it shows `blank`. The cells live in Qt, so painting them never waits for Python while other
    threads work. With a `key` that tells records apart, the cursor and the scroll bar stay when records change.
    """

    selected = Signal(object)
    clicked = Signal(object)
    opened = Signal(object)

    def __init__(
        self, name: str, columns: Sequence[Column[T]], blank: Blank, key: Callable[[T], Hashable] | None = None
    ) -> None:
        super().__init__()
        self._columns, self.blank, self._key = columns, blank, key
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
            if column.is_number:
                view.headerItem().setTextAlignment(index, RIGHT)
            if column.width:
                view.setColumnWidth(index, column.width)
            else:
                view.header().setSectionResizeMode(index, QHeaderView.ResizeMode.Stretch)
        view.itemSelectionChanged.connect(lambda: self._tell(self.selected))
        view.itemClicked.connect(lambda: self._tell(self.clicked))
        view.itemActivated.connect(lambda item: self.opened.emit(self.records[view.indexOfTopLevelItem(item)]))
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
        if self.records == records[: len(self.records)]:
            self.records = list(records)
        elif self._key and [*map(self._key, self.records)] == [*map(self._key, records)]:
            self._rewrite(records)
        elif self._key:
            self._refill(records, self._key)
        else:
            with QSignalBlocker(self.view):
                self.view.clear()
            self.records = list(records)
        self._grow()
        had_focus = self.hasFocus() or self.view.hasFocus()
        self.setCurrentWidget(self.view if records else self.blank)
        self.setFocusProxy(self.view if records else None)  # type: ignore[arg-type]
        if had_focus:  # the keys must reach a list that was still empty when it got the focus
            self.setFocus()

    def mark(self, is_it: Callable[[T], bool]) -> None:
        """Move the cursor without a word to anyone."""
        index = next((index for index, record in enumerate(self.records) if is_it(record)), -1)
        while self.view.topLevelItemCount() <= index:
            self._grow()
        if index != self.view.currentIndex().row() or self.current is None:
            with QSignalBlocker(self.view):
                self.view.setCurrentIndex(self.view.model().index(index, 0))

    def sort_on_click(self, sort: Callable[[str], object]) -> None:
        """`sort` is given the heading."""
        self.view.header().setSectionsClickable(True)
        self.view.header().sectionClicked.connect(lambda index: sort(self._columns[index].heading))

    def show_order(self, heading: str, is_descending: bool) -> None:
        arrow = " ↓" if is_descending else " ↑"
        self.view.setHeaderLabels([column.heading + arrow * (column.heading == heading) for column in self._columns])

    def on_reaching_end(self, more: Callable[[], object]) -> None:
        bar = self.view.verticalScrollBar()
        bar.valueChanged.connect(lambda value: more() if value > max(0, bar.maximum() - bar.pageStep()) else None)

    def _rewrite(self, records: Sequence[T]) -> None:
        before, self.records = self.records, list(records)
        for index in range(self.view.topLevelItemCount()):
            if before[index] != records[index] and (item := self.view.topLevelItem(index)):
                self._write(item, records[index])

    def _refill(self, records: Sequence[T], key: Callable[[T], Hashable]) -> None:
        before, shown, bar = self.current, self.view.topLevelItemCount(), self.view.verticalScrollBar()
        scrolled = bar.value()
        with QSignalBlocker(self.view):
            self.view.clear()
            self.records = list(records)
            while self.view.topLevelItemCount() < min(scrolled + ROWS_AT_ONCE, shown, len(records)):
                self._grow()
        self.mark(lambda record: before is not None and key(record) == key(before))
        self.view.doItemsLayout()
        bar.setValue(scrolled)

    def _grow(self) -> None:
        """A long list arrives over several turns of the event loop."""
        shown = self.view.topLevelItemCount()
        more = self.records[shown : shown + ROWS_AT_ONCE]
        self.view.addTopLevelItems([self._write(QTreeWidgetItem(), record) for record in more])
        if shown + ROWS_AT_ONCE < len(self.records):
            self._next_turn.start()

    def _write(self, item: QTreeWidgetItem, record: T) -> QTreeWidgetItem:
        is_old = item.columnCount() > 0
        for index, column in enumerate(self._columns):
            item.setText(index, text := " ".join(column.text(record).splitlines()))
            if tone := column.tone(record):
                item.setIcon(index, self._icons[tone])
            elif is_old:
                item.setData(index, Qt.ItemDataRole.DecorationRole, None)
            if column.is_number:
                item.setTextAlignment(index, RIGHT)
            if len(text) > LONG_TEXT or is_old:
                item.setToolTip(index, f"<p>{escape(text)}</p>")  # a tool tip is markup, like it or not
        return item

    def _tell(self, signal: SignalInstance) -> None:
        if (record := self.current) is not None:
            signal.emit(record)
