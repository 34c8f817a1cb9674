"""Working the real desktop app as a clerk would: by what its controls are called. Screenshots use this too."""

import time
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw, ImageFont
from PySide6.QtCore import QEvent, QMimeData, QPoint, QPointF, Qt, QUrl
from PySide6.QtGui import (
    QDragEnterEvent,
    QDropEvent,
    QInputDevice,
    QKeySequence,
    QMouseEvent,
    QPointingDevice,
    QTabletEvent,
)
from PySide6.QtTest import QTest
from PySide6.QtWidgets import (
    QAbstractButton,
    QApplication,
    QComboBox,
    QDialog,
    QFileDialog,
    QLabel,
    QLineEdit,
    QTabBar,
    QTreeWidget,
    QWidget,
)

from paraph.signatures import Scan
from paraph_desktop.app import open_window
from paraph_desktop.models.preferences import Preferences
from paraph_desktop.widgets.intake.pad import DeskPad
from paraph_desktop.widgets.paper import Paper

PATIENCE_SECONDS = 120
LEFT, NO_BUTTON, NO_KEYS = Qt.MouseButton.LeftButton, Qt.MouseButton.NoButton, Qt.KeyboardModifier.NoModifier


class Clerk:
    def __init__(self, folder, location=None, demo=None, **choices):
        preferences = Preferences(Path(folder, "desktop.json"))
        preferences.set(listen_host="127.0.0.1", **{"listen_port": 0, **choices})
        self.window = open_window(QApplication.instance(), preferences, location and str(location), demo)
        self.window.resize(1366, 768)
        self.station = self.window.station

    def __enter__(self):
        return self

    def __exit__(self, *exception):
        self.window.close()
        self.window.deleteLater()
        self.process_events()

    @property
    def workspace(self):
        return self.station.workspace

    @property
    def top(self):
        """The dialog in front, or else the window."""
        return [self.window, *(dialog for dialog in self.window.findChildren(QDialog) if dialog.isVisible())][-1]

    def process_events(self):
        QApplication.processEvents()
        QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)

    def until(self, find, what="that"):
        deadline = time.monotonic() + PATIENCE_SECONDS
        while self.process_events() or not (found := find()):
            assert time.monotonic() < deadline, f"waited in vain for {what!r} among {self.texts()}"
            time.sleep(0.005)
        return found

    def wait_for_work(self):
        """Wait until no work is left."""

        def is_idle():
            return not self.station.tasks.pending and not (self.workspace and self.workspace.shift.tasks.pending)

        self.until(is_idle, "the work to end")
        self.process_events()

    def all(self, kind):
        return [widget for widget in self.top.findChildren(kind) if widget.isVisible()]

    def find(self, kind, name=None):
        def named():
            usable = (widget for widget in self.all(kind) if widget.isEnabled())
            return [w for w in usable if name in (None, w.accessibleName() or getattr(w, "text", str)())]

        return self.until(named, name or kind)[-1]

    def can_press(self, name):
        return any(each.accessibleName() == name and each.isEnabled() for each in self.all(QAbstractButton))

    def texts(self):
        return [each.text() for each in self.all(QLabel) if each.text()]

    def see(self, text):
        return self.until(lambda: next((shown for shown in self.texts() if text in shown), None), text)

    def press(self, name):
        QTest.mouseClick(self.find(QAbstractButton, name), LEFT, pos=QPoint(10, 10))
        self.process_events()

    def go(self, place):
        rail = self.until(lambda: self.workspace and self.window.findChild(QWidget, "rail"), "the rail")
        QTest.mouseClick(next(b for b in rail.findChildren(QAbstractButton) if b.accessibleName() == place), LEFT)
        self.process_events()

    def pick(self, menu, choice):
        next(
            action for action in self.find(QAbstractButton, menu).menu().actions() if action.text() == choice
        ).trigger()

    def type(self, name, text, then=None):
        box = self.find(QLineEdit, name)
        box.setFocus()
        box.selectAll()
        if text.isascii():
            QTest.keyClicks(box, text)
        else:
            box.insert(text)
        if then:
            QTest.keyClick(box, then)

    def keys(self, *keys):
        """Press each, wherever the focus is."""
        self.top.activateWindow()
        for key in keys:
            self.process_events()
            target = QApplication.focusWidget() or self.top
            if len(key) == 1:
                QTest.keyClicks(target, key.lower())
            else:
                QTest.keySequence(target, QKeySequence(key))
        self.process_events()

    def choose(self, name, text):
        box = self.find(QComboBox, name)
        index = self.until(lambda: box.findText(text, Qt.MatchFlag.MatchStartsWith) + 1, text) - 1
        box.setCurrentIndex(index)
        box.activated.emit(index)

    def tab(self, title):
        def found():
            tabs = [(bar, n) for bar in self.all(QTabBar) for n in range(bar.count())]
            return [(bar, n) for bar, n in tabs if bar.tabText(n) in (title, f"{title} ({n + 1})")]

        bar, index = self.until(found, title)[0]
        QTest.mouseClick(bar, LEFT, pos=bar.tabRect(index).center())
        self.process_events()

    def rows(self, table):
        views = [view for view in self.all(QTreeWidget) if view.accessibleName() == table]
        items = [view.topLevelItem(n) for view in views for n in range(view.topLevelItemCount())]
        return [[item.text(column) for column in range(item.columnCount())] for item in items]

    def click_row(self, table, text, then=None):
        index = self.until(lambda: [n for n, row in enumerate(self.rows(table)) if text in " ".join(row)], text)[0]
        view = self.find(QTreeWidget, table)
        view.scrollToItem(view.topLevelItem(index))
        QTest.mouseClick(view.viewport(), LEFT, pos=view.visualItemRect(view.topLevelItem(index)).center())
        if then:
            QTest.keyClick(view, then)

    def open_slip(self, name):
        QTest.keyClick(self.find(Paper, name), Qt.Key.Key_Space)

    def name_file(self, path):
        """Answer the file dialog."""
        dialog = self.until(lambda: isinstance(self.top, QFileDialog) and self.top, "a file dialog")
        dialog.findChild(QLineEdit, "fileNameEdit").setText(str(path))
        dialog.accept()
        self.process_events()

    def drop(self, *paths):
        data, at = QMimeData(), QPoint(self.window.width() // 2, self.window.height() // 2)
        data.setUrls([QUrl.fromLocalFile(str(path)) for path in paths])
        for kind in (QDragEnterEvent, QDropEvent):
            try:
                event = kind(QPointF(at), Qt.DropAction.CopyAction, data, LEFT, NO_KEYS)
            except TypeError:  # Qt 6.8 takes only whole pixels
                event = kind(at, Qt.DropAction.CopyAction, data, LEFT, NO_KEYS)
            QApplication.sendEvent(self.window.windowHandle(), event)

    def sign(self, trace, with_pen=True, pause=lambda: None):
        """Write a trace on the pad, with its own times and pressures."""
        pad, xy = self.find(DeskPad), trace.xy - trace.xy.min(0)
        xy = 30 + xy * min((pad.width() - 60) / xy[:, 0].max(), (pad.height() * 0.8 - 30) / xy[:, 1].max())
        tools = QInputDevice.DeviceType.Stylus, QPointingDevice.PointerType.Pen, QInputDevice.Capability.Pressure
        pen, kinds = QPointingDevice("pen", 1, *tools, 1, 1), QEvent.Type
        for stroke in trace.strokes:
            for row in range(stroke.start, stroke.stop + 1):
                phase = 0 if row == stroke.start else 2 if row == stroke.stop else 1
                at, buttons = QPointF(*xy[row]), (NO_BUTTON if phase == 1 else LEFT, NO_BUTTON if phase == 2 else LEFT)
                if with_pen:
                    kind = (kinds.TabletPress, kinds.TabletMove, kinds.TabletRelease)[phase]
                    event = QTabletEvent(kind, pen, at, at, trace.pressure[row], 0, 0, 0, 0, 0, NO_KEYS, *buttons)
                else:
                    kind = (kinds.MouseButtonPress, kinds.MouseMove, kinds.MouseButtonRelease)[phase]
                    event = QMouseEvent(kind, at, at, *buttons, NO_KEYS)
                event.setTimestamp(round(1000 * (1 + trace.time[row])))
                QApplication.sendEvent(pad, event)
                pause()

    def sign_in(self, name, password):
        self.type("Your name", name)
        self.type("Password", password, Qt.Key.Key_Return)

    def serve(self, search):
        self.go("Verify")
        if self.can_press("Next customer"):
            self.press("Next customer")
        self.type("Search", search, Qt.Key.Key_Return)
        self.see("Bring the signature")

    def begin_enrolment(self, number, name):
        self.go("Enrol")
        self.wait_for_work()
        self.type("Customer number", number)
        self.type("Full name", name, Qt.Key.Key_Return)
        self.see("Step 2 of 2")

    def verdict(self):
        words = {"Accepted", "Needs review", "Rejected"}
        return self.until(lambda: next((text for text in self.texts() if text in words), None), "a verdict")


def cheque(signature, degrees=0):
    """A made-up cheque at 300 dpi, and the middle of the signature on it."""
    page = Image.new("L", (2100, 950), 244)
    draw, large, small = ImageDraw.Draw(page), ImageFont.load_default(58), ImageFont.load_default(34)
    draw.text((90, 70), "EXAMPLE SAVINGS BANK", 40, large)
    for y, words in ((220, "Pay to the order of"), (330, "The sum of")):
        draw.text((90, y), words, 60, small)
        draw.line((430, y + 40, 2000, y + 40), 110, 2)
    draw.text((1600, 90), "Date  2 January 2027", 60, small)
    draw.text((460, 212), "Harbour Street Bakery", 30, small)
    draw.text((460, 322), "Two hundred and forty only", 30, small)
    draw.text((90, 840), "000317   40-7310-01   0042", 30, large)
    ink = Image.fromarray(signature.grey).rotate(degrees, Image.Resampling.BICUBIC, True, fillcolor=255)
    layer, middle = Image.new("L", page.size, 255), (1530, 680)
    layer.paste(ink, (middle[0] - ink.width // 2, middle[1] - ink.height // 2))
    return Scan(np.minimum(np.asarray(page), np.asarray(layer)), 300, "cheque"), middle


def card(signatures):
    """A made-up specimen card at 300 dpi, with two signatures in each row."""
    page = Image.new("L", (2300, 300 + 480 * -(-len(signatures) // 2)), 248)
    draw = ImageDraw.Draw(page)
    draw.text((100, 70), "EXAMPLE SAVINGS BANK   Specimen signatures", 40, ImageFont.load_default(58))
    for place, signature in enumerate(signatures):
        x, y = 100 + 1050 * (place % 2), 200 + 480 * (place // 2)
        page.paste(Image.fromarray(np.minimum(signature.grey, 246) + 2), (x + 90, y + 70))
        draw.rectangle((x, y, x + 1050, y + 480), outline=60, width=4)
    return Scan(np.asarray(page), 300, "card")
