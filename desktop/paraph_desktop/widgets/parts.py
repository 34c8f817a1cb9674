"""Labels, buttons and layouts in the app's look. Every label shows its text as it is, never as markup."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

from psygnal import SignalInstance
from PySide6.QtCore import QObject, QSize, Qt
from PySide6.QtGui import QKeySequence, QPainter, QPaintEvent, QShortcut
from PySide6.QtWidgets import (
    QBoxLayout,
    QComboBox,
    QFrame,
    QGridLayout,
    QHBoxLayout,
    QLabel,
    QLayout,
    QLineEdit,
    QMenu,
    QPushButton,
    QScrollArea,
    QSizePolicy,
    QTabBar,
    QVBoxLayout,
    QWidget,
)

from paraph_desktop.look import icons
from paraph_desktop.look.theme import GAP, TIGHT, WIDE, colours
from paraph_desktop.models.view_model import ViewModel

Item = QWidget | QLayout | None | tuple[QWidget | QLayout, int]
"""None is empty space that stretches. A pair gives an item its share of the spare room."""
CENTRE = Qt.AlignmentFlag.AlignCenter


def listen(owner: QObject, signal: SignalInstance, listener: Callable[..., object]) -> None:
    """For as long as `owner` lives in Qt. Its Python object may live longer, so a weak reference is not enough."""
    signal.connect(listener)
    owner.destroyed.connect(lambda *_: signal.disconnect(listener))


def follow(owner: QObject, show: Callable[[], object], *models: ViewModel) -> None:
    """Show the models now, and whenever one changes."""
    for model in models:
        listen(owner, model.changed, show)
    show()


def restyle(widget: QWidget, **properties: str) -> None:
    if any(widget.property(name) != str(value) for name, value in properties.items()):
        for name, value in properties.items():
            widget.setProperty(name, str(value))
        widget.style().unpolish(widget)
        widget.style().polish(widget)


def label(text: str = "", look: str = "", *, tone: str = "", wrap: bool = False, centred: bool = False) -> QLabel:
    made = QLabel(text, textFormat=Qt.TextFormat.PlainText, wordWrap=wrap)
    made.setProperty("look", look)
    made.setProperty("tone", str(tone))
    if wrap:
        made.setMinimumWidth(1)  # or one long word would widen the window
    if centred:
        made.setAlignment(CENTRE)
    return made


class Line(QLabel):
    """One line of someone's text, cut short if there is no room."""

    def __init__(self, text: str = "", look: str = "") -> None:
        super().__init__(text, textFormat=Qt.TextFormat.PlainText)
        self.setProperty("look", look)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)

    def paintEvent(self, event: QPaintEvent) -> None:
        shown = self.fontMetrics().elidedText(
            " ".join(self.text().splitlines()), Qt.TextElideMode.ElideRight, self.width()
        )
        with QPainter(self) as painter:
            painter.drawText(self.rect(), self.alignment(), shown)


def picture(name: str, colour: str, size: int = icons.SIZE) -> QLabel:
    made = QLabel(alignment=CENTRE)
    made.setPixmap(icons.pixmap(name, colour, size))
    return made


def button(
    text: str, press: Callable[[], object], icon: str = "", look: str = "", keys: str = "", key: str = ""
) -> QPushButton:
    """Its tool tip gives its `keys`. A `key` stands on the button itself, and does not repeat when it is held."""
    made = QPushButton(text, autoDefault=True)  # so that Enter presses it
    made.setProperty("look", look)
    made.setAccessibleName(text.removesuffix("…"))
    made.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    made.clicked.connect(lambda: press())
    if icon:
        colour = {"primary": "#FFFFFF", "flat": colours().accent}.get(look, "")
        made.setIcon(icons.icon(icon, colour))
        made.setIconSize(QSize(icons.SIZE, icons.SIZE))
        made.setText(f" {text}" if text else "")  # Qt leaves too little room after an icon
    if keys:
        shortcut(made, keys, made.click)
        made.setToolTip(QKeySequence(keys).toString(QKeySequence.SequenceFormat.NativeText))
    if key:
        shortcut(made, key, made.click).setAutoRepeat(False)
        made.setText(f"{made.text()} ({key})")
    return made


def icon_button(name: str, press: Callable[[], object], icon: str) -> QPushButton:
    made = button("", press, icon, "flat")
    made.setAccessibleName(name)
    made.setToolTip(name)
    return made


def menu_button(text: str, icon: str, choices: Mapping[str, Callable[[], object]], look: str = "") -> QPushButton:
    made = button(text, lambda: None, icon, look)
    menu = QMenu(made)
    for name, choose in choices.items():
        menu.addAction(name).triggered.connect(lambda _=False, choose=choose: choose())
    made.setMenu(menu)
    return made


def shortcut(owner: QWidget, keys: str, press: Callable[[], object]) -> QShortcut:
    """It works while `owner` is on screen."""
    made = QShortcut(QKeySequence(keys), owner)
    made.activated.connect(lambda: press())
    return made


def entry(name: str, hint: str = "", *, text: str = "", secret: bool = False) -> QLineEdit:
    made = QLineEdit(text, placeholderText=hint)
    made.setAccessibleName(name)
    if secret:
        made.setEchoMode(QLineEdit.EchoMode.Password)
    return made


class Choice(QComboBox):
    """`chosen` hears of the user's choices only."""

    def __init__(
        self, name: str, options: Iterable[tuple[str, Any]] = (), chosen: Callable[[Any], object] = lambda _: None
    ) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.setMinimumContentsLength(12)
        self._options: list[tuple[str, Any]] = []
        self.offer(options)
        self.activated.connect(lambda _: chosen(self.value))

    @property
    def value(self) -> Any:
        return self._options[self.currentIndex()][1]

    def offer(self, options: Iterable[tuple[str, Any]], current: Any = None) -> None:
        before, self._options = self._options, list(options)
        if [text for text, _ in before] != [text for text, _ in self._options]:
            self.clear()
            self.addItems([text for text, _ in self._options])
        self.select(current)

    def select(self, current: Any) -> None:
        self.setCurrentIndex(next((i for i, (_, v) in enumerate(self._options) if v is current or v == current), 0))


def tabs(name: str, titles: Sequence[str], chosen: Callable[[int], object]) -> QTabBar:
    made = QTabBar(expanding=False, usesScrollButtons=False)
    made.setAccessibleName(name)
    for title in titles:
        made.addTab(title)
    made.currentChanged.connect(lambda index: chosen(index))
    return made


def field(control: QWidget) -> QVBoxLayout:
    """A control under its accessible name."""
    return column(label(control.accessibleName(), "caption"), control, gap=TIGHT)


def grid(gap: int) -> QGridLayout:
    layout = QGridLayout()
    layout.setSpacing(gap)
    layout.setContentsMargins(0, 0, 0, 0)
    return layout


def row(*items: Item, gap: int = GAP, margin: int = 0) -> QHBoxLayout:
    _fill(layout := QHBoxLayout(), items, gap, margin)
    return layout


def column(*items: Item, gap: int = GAP, margin: int = 0) -> QVBoxLayout:
    _fill(layout := QVBoxLayout(), items, gap, margin)
    return layout


def panel(layout: QLayout, look: str = "", width: int = 0) -> QFrame:
    made = QFrame()
    made.setProperty("look", look)
    made.setLayout(layout)
    if width:
        made.setFixedWidth(width)
    return made


def card(*items: Item, gap: int = 12, width: int = 0, margin: int = WIDE) -> QFrame:
    return panel(column(*items, gap=gap, margin=margin), "card", width)


def rule() -> QFrame:
    return panel(row(), "rule")


def centred(widget: QWidget) -> QVBoxLayout:
    return column(None, row(None, widget, None), None)


def scrolling(layout: QLayout) -> QScrollArea:
    area, contents = QScrollArea(widgetResizable=True), panel(layout)
    contents.setObjectName("contents")
    area.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
    area.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    area.setWidget(contents)
    return area


def empty(layout: QLayout, keep: Sequence[QWidget] = ()) -> None:
    """Take everything out, and delete all but `keep`."""
    while item := layout.takeAt(0):
        if (widget := item.widget()) and widget not in keep:
            widget.hide()
            widget.deleteLater()


def _fill(layout: QBoxLayout, items: Sequence[Item], gap: int, margin: int) -> None:
    layout.setSpacing(gap)
    layout.setContentsMargins(margin, margin, margin, margin)
    for item in items:
        part, share = item if isinstance(item, tuple) else (item, 0)
        if part is None:
            layout.addStretch(1)
        elif isinstance(part, QLayout):
            layout.addLayout(part, share)
        else:
            layout.addWidget(part, share)
