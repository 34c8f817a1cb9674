"""The one window. It shows the gate or a shift, and is where other threads' results and stray errors arrive."""

import time
from collections.abc import Callable
from importlib import import_module

from PySide6.QtCore import QEvent, QObject, Qt, QTimer, Signal
from PySide6.QtGui import QCloseEvent, QIcon, QResizeEvent, QWindow
from PySide6.QtWidgets import QApplication, QDialog, QWidget

from paraph_desktop.look import icons, theme
from paraph_desktop.models.station import Station
from paraph_desktop.screens.gate import Gate
from paraph_desktop.widgets.parts import column, follow, listen
from paraph_desktop.widgets.status import Toast

PRESSES = {QEvent.Type.MouseButtonPress, QEvent.Type.TabletPress, QEvent.Type.TouchBegin, QEvent.Type.Drop}
KEYS = {QEvent.Type.KeyPress, QEvent.Type.ShortcutOverride}
ACTIVE = {*PRESSES, *KEYS, QEvent.Type.MouseMove, QEvent.Type.Wheel}
READING_SECONDS = 3  # for which a message outlasts typing


class Postbox(QObject):
    """Calls made on the GUI thread, on behalf of any."""

    _posted = Signal(object)

    def __init__(self) -> None:
        super().__init__()
        self._posted.connect(self._call, Qt.ConnectionType.QueuedConnection)

    def post(self, call: Callable[[], object]) -> None:
        self._posted.emit(call)

    def _call(self, call: Callable[[], object]) -> None:
        call()


class Window(QWidget):
    def __init__(self, app: QApplication, station: Station) -> None:
        super().__init__()
        self._app, self.station = app, station
        self._shown: tuple[object, ...] = ()
        self.content: QWidget | None = None
        self._restyle()
        self.setWindowTitle("Paraph demo" if station.demo else "Paraph")
        self.setWindowIcon(QIcon(icons.pixmap("paraph", theme.LIGHT.accent, 64)))
        self.setMinimumSize(1100, 640)
        self.resize(app.primaryScreen().availableSize().boundedTo(self.minimumSize() * 1.35))
        self._layout = column()
        self.setLayout(self._layout)
        self.toast = Toast(self)
        listen(self, station.noticed, self.toast.say)
        follow(self, self._show, station, station.preferences)
        app.styleHints().colorSchemeChanged.connect(self._show)
        app.focusWindowChanged.connect(self._watch_input)
        self._clock = QTimer(self, interval=1000)
        self._clock.timeout.connect(lambda: station.tick(time.time()))
        self._clock.start()

    def start(self, location: str | None = None) -> None:
        """The screens are imported in the lane that signs in, so they are there when it has."""
        self.show()
        self._watch_input(self.windowHandle())
        self.station.start(location, lambda: import_module("paraph_desktop.screens.shell"))

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() in ACTIVE:
            self.station.touch()
            was_read = event.type() in KEYS and time.monotonic() - self.toast.since > READING_SECONDS
            is_beside = event.type() in PRESSES and not self.toast.underMouse()  # or it would press what lies under it
            if self.toast.isVisible() and (was_read or is_beside):
                self.toast.dismiss()
        return False

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.toast.reposition()

    def closeEvent(self, event: QCloseEvent) -> None:
        self._clock.stop()
        self.hide()
        self.station.close()

    def _watch_input(self, window: QWindow | None) -> None:
        """Windows see all input. A filter on the whole application would run for every widget's every event."""
        if window:
            window.installEventFilter(self)

    def _restyle(self) -> None:
        chosen = theme.choose(self.station.preferences.now.appearance)
        if chosen is not theme.colours() or not self._app.styleSheet():
            theme.apply(self._app, chosen)

    def _show(self) -> None:
        station = self.station
        wanted = (station.stage, station.location, station.workspace, theme.choose(station.preferences.now.appearance))
        if wanted == self._shown:
            return
        self._shown = wanted
        if old := self.content:
            for dialog in old.findChildren(QDialog):
                dialog.hide()
            old.hide()
            old.deleteLater()
        self._restyle()
        if station.workspace:
            from paraph_desktop.screens.shell import Shell

            self.content = Shell(station.workspace, station.lock)
        else:
            self.content = Gate(station)
        self._layout.addWidget(self.content)
        self.content.setFocus()
        self.toast.dismiss()
