"""A shift's window: the rail of places, and the screen of the chosen one."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QSize, QTimer
from PySide6.QtWidgets import QButtonGroup, QFrame, QStackedWidget, QWidget

from paraph_desktop.look import icons
from paraph_desktop.look.theme import GAP, MARGIN, TIGHT, WIDE
from paraph_desktop.models.intake.tablets import TabletSignature
from paraph_desktop.models.shift import Tone
from paraph_desktop.models.workspace import Place, Workspace
from paraph_desktop.screens.accounts import AccountsScreen
from paraph_desktop.screens.audit import AuditScreen
from paraph_desktop.screens.batch import BatchScreen
from paraph_desktop.screens.documents import DocumentsScreen
from paraph_desktop.screens.enrol import EnrolScreen
from paraph_desktop.screens.feature_map import MapScreen
from paraph_desktop.screens.lab import LabScreen
from paraph_desktop.screens.overview import OverviewScreen
from paraph_desktop.screens.queue import QueueScreen
from paraph_desktop.screens.settings import SettingsScreen
from paraph_desktop.screens.showcase import ShowcaseScreen
from paraph_desktop.screens.verify import VerifyScreen
from paraph_desktop.screens.writers import WritersScreen
from paraph_desktop.widgets.codes import NewKey
from paraph_desktop.widgets.parts import Line, button, column, follow, label, listen, picture, row
from paraph_desktop.widgets.status import Note

SCREENS: dict[Place, Callable[[Workspace], QWidget]] = {
    Place.VERIFY: VerifyScreen,
    Place.DOCUMENTS: DocumentsScreen,
    Place.QUEUE: QueueScreen,
    Place.BATCH: BatchScreen,
    Place.ENROL: EnrolScreen,
    Place.WRITERS: WritersScreen,
    Place.ACCOUNTS: AccountsScreen,
    Place.OVERVIEW: OverviewScreen,
    Place.AUDIT: AuditScreen,
    Place.SHOWCASE: ShowcaseScreen,
    Place.MAP: MapScreen,
    Place.LAB: LabScreen,
    Place.SETTINGS: SettingsScreen,
}
GROUPS = (
    (Place.VERIFY, Place.DOCUMENTS, Place.QUEUE, Place.BATCH),
    (Place.ENROL, Place.WRITERS, Place.ACCOUNTS),
    (Place.OVERVIEW, Place.AUDIT),
    (Place.SHOWCASE, Place.MAP, Place.LAB),
)
CHORDS = [*"123456789", "Shift+D", "Shift+M", "Shift+L", ","]
KEYS = {place: f"Ctrl+{chord}" for place, chord in zip(Place, CHORDS, strict=True)}
FIRST_SCREEN_MILLISECONDS = 10  # after the rail: both at once would hold up the window while the engine loads
RAIL_ICON = "#A9B4C8"


class Rail(QFrame):
    def __init__(self, workspace: Workspace, lock: Callable[[], object]) -> None:
        super().__init__()
        self.setObjectName("rail")
        self.setFixedWidth(196)
        self._workspace, group, operator = workspace, QButtonGroup(self), workspace.shift.operator
        self._places = {place: button(place, partial(workspace.go, place), keys=KEYS[place]) for place in Place}
        leave = button("Lock", lock, keys="Ctrl+L")
        for name, each in (*((place.name.lower(), b) for place, b in self._places.items()), ("lock", leave)):
            each.setIcon(icons.icon(name, RAIL_ICON))
            each.setIconSize(QSize(icons.SIZE, icons.SIZE))
            each.setText(f"  {each.text()}")
        for each in self._places.values():
            each.setCheckable(True)
            group.addButton(each)
        self._waiting, self._status = label(look="badge"), label(look="small", wrap=True)
        self._places[Place.QUEUE].setLayout(row(None, self._waiting, margin=TIGHT))
        brand = row(picture("paraph", "#FFFFFF", 28), label("Paraph", "title"), None, margin=GAP)
        who = column(self._status, Line(operator.name, "strong"), Line(operator.role.capitalize(), "small"), gap=0)
        who.setContentsMargins(12, 0, 12, TIGHT)
        groups = [column(*(self._places[place] for place in group), gap=0) for group in GROUPS]
        foot = column(who, self._places[Place.SETTINGS], leave, gap=0)
        self.setLayout(column(brand, *groups, None, foot, gap=12, margin=12))
        self._status.setContentsMargins(0, 0, 0, TIGHT)
        follow(self, self._show, workspace, workspace.queue, workspace.warming, workspace.filling)

    def _show(self) -> None:
        workspace, waiting = self._workspace, self._workspace.queue.waiting
        self._places[workspace.place].setChecked(True)
        self._places[Place.QUEUE].setAccessibleDescription(f"{waiting} waiting")
        self._waiting.setText(f"{waiting:,}")
        self._waiting.setVisible(bool(waiting))
        busy = [f"{each.stage}…" for each in (workspace.warming, workspace.filling) if each.running]
        self._status.setText(busy[0] if busy else "Demo: nothing is kept" if workspace.demo else "")


class Shell(QWidget):
    """A screen is built when it is first visited."""

    def __init__(self, workspace: Workspace, lock: Callable[[], object]) -> None:
        super().__init__()
        self._workspace, self._stack, tablets = workspace, QStackedWidget(), workspace.tablets
        self.screens: dict[Place, QWidget] = {}
        self._late = Note(
            button("Use it", lambda: self._handle_late(workspace.use)),
            button("Discard it", lambda: self._handle_late(tablets.discard)),
        )
        self._banner = row(self._late)
        self.setLayout(row(Rail(workspace, lock), (column(self._banner, (self._stack, 1), gap=0), 1), gap=0))
        listen(self, workspace.changed, self._go)
        QTimer.singleShot(FIRST_SCREEN_MILLISECONDS, self, self._go)
        follow(
            self,
            self._show_late,
            tablets,
            workspace.counter.verifying,
            workspace.enrolling.checking,
            workspace.presenting,
        )
        listen(self, workspace.administration.changed, self._show_new_key)
        QTimer.singleShot(FIRST_SCREEN_MILLISECONDS, self, self._show_new_key)

    def _go(self) -> None:
        place = self._workspace.place
        if place not in self.screens:
            self.screens[place] = SCREENS[place](self._workspace)
            self._stack.addWidget(self.screens[place])
        self._stack.setCurrentWidget(self.screens[place])
        self.setFocusProxy(self.screens[place])
        self.setFocus()

    def _show_new_key(self) -> None:
        """Here, because the supervisor may have left the settings while the key was being renewed."""
        administration = self._workspace.administration
        if administration.recovery_key and not self.findChild(NewKey):
            NewKey(self, administration.recovery_key, partial(administration.show_key, ""))

    def _handle_late(self, handle: Callable[[TabletSignature], object]) -> None:
        if late := self._workspace.late:
            handle(late)

    def _show_late(self) -> None:
        errand = late.errand if (late := self._workspace.late) else None
        whose = f" of {errand.writer}" if errand and errand.writer else ""
        text = f"A tablet signature{whose} waits to be used: “{errand.purpose}”." if errand else ""
        self._late.say(text, Tone.WARNING)
        self._banner.setContentsMargins(MARGIN, WIDE if errand else 0, MARGIN, 0)
