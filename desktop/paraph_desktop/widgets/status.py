"""Telling the operator how things stand: notes, progress, and places with nothing in them yet."""

import time

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QAccessible, QAccessibleAnnouncementEvent
from PySide6.QtWidgets import QFrame, QProgressBar, QSizePolicy, QWidget

from paraph_desktop.look import icons
from paraph_desktop.look.theme import GAP, TIGHT, colours
from paraph_desktop.models.shift import Tone
from paraph_desktop.models.tasks import Activity
from paraph_desktop.widgets.parts import Item, button, column, follow, icon_button, label, panel, picture, restyle, row

TOAST_MILLISECONDS = 5000
TOAST_WIDTH, TOAST_TRIM = 800, 116  # pixels: at most, and of all but its words
TOAST_PLACE = 0.6  # of the spare width, to its left: between a screen's title and its buttons
MOST_ERRORS = 4


def announce(widget: QWidget, text: str) -> None:
    """For a screen reader."""
    if QAccessible.isActive():
        QAccessible.updateAccessibility(QAccessibleAnnouncementEvent(widget, text))


class Note(QFrame):
    """A sentence on a tinted ground, with its tone's icon. Without a sentence it is hidden."""

    def __init__(self, *buttons: QWidget) -> None:
        super().__init__()
        self.setProperty("look", "note")
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Maximum)
        self._icon, self.text = picture(Tone.PLAIN, colours().accent), label(wrap=True)
        layout = row(self._icon, (self.text, 1), *buttons, gap=10)
        layout.setContentsMargins(12, GAP if buttons else 10, 12, GAP if buttons else 10)
        self.setLayout(layout)
        self.hide()

    def say(self, text: str, tone: Tone = Tone.PLAIN) -> None:
        if text and text != self.text.text():
            announce(self, text)
        self.text.setText(text)
        self._icon.setPixmap(icons.pixmap(tone, colours().of(tone)))
        restyle(self, tone=tone)
        self.setVisible(bool(text))


class Toast(Note):
    """Floats over the screen's header, where no signature is. A confirmation fades; an error stays until it is seen."""

    def __init__(self, parent: QWidget) -> None:
        super().__init__(icon_button("Dismiss", self.dismiss, "close"))
        self.setParent(parent)
        self.setObjectName("toast")
        self.since = 0.0
        self._timer = QTimer(self, singleShot=True, interval=TOAST_MILLISECONDS)
        self._timer.timeout.connect(self.dismiss)

    def say(self, text: str, tone: Tone = Tone.PLAIN) -> None:
        if tone is Tone.BAD == self.property("tone") and self.isVisible():  # several files may fail at once
            text = "\n".join([*dict.fromkeys([*self.text.text().splitlines(), text])][-MOST_ERRORS:])
        super().say(text, tone)
        self.since = time.monotonic()
        self._timer.stop()
        if text and tone in (Tone.GOOD, Tone.PLAIN):
            self._timer.start()
        self.reposition()

    def dismiss(self) -> None:
        self.say("")

    def reposition(self) -> None:
        parent = self.parentWidget()
        assert parent
        longest = max(map(self.text.fontMetrics().horizontalAdvance, self.text.text().split("\n")))
        width = min(longest + TOAST_TRIM, TOAST_WIDTH)
        self.setGeometry(round(TOAST_PLACE * (parent.width() - width)), TIGHT, width, self.heightForWidth(width))
        self.raise_()


class Working(QFrame):
    """An activity's progress, shown only while it runs."""

    def __init__(self, activity: Activity, *, may_cancel: bool = True, verb: str = "Cancel") -> None:
        super().__init__()
        self._activity, self._stage, self._bar = activity, label(look="quiet"), QProgressBar(textVisible=False)
        self._bar.setAccessibleName("Progress")
        cancel = [button(verb, activity.cancel)] if may_cancel else []
        self.setLayout(row(self._stage, (self._bar, 1), *cancel, gap=12))
        self.hide()
        follow(self, self._show, activity)

    def _show(self) -> None:
        activity = self._activity
        self._stage.setText(activity.stage + (f": {activity.done:,} of {activity.total:,}" if activity.total else "…"))
        self._bar.setRange(0, activity.total)
        self._bar.setValue(activity.done)
        if activity.running and not self.parentWidget():  # shown now, it would be a window of its own
            QTimer.singleShot(0, self, self._show)
        else:
            self.setVisible(activity.running)


class Blank(QFrame):
    """What a place shows while it has nothing: what belongs there, and how to get it."""

    def __init__(self, icon: str, heading: str, advice: str, *more: Item, look: str = "") -> None:
        super().__init__()
        self.setProperty("look", look)
        self.heading, self.advice = label(heading, "heading", centred=True), label(advice, "quiet", wrap=True)
        self.advice.setAlignment(Qt.AlignmentFlag.AlignHCenter)
        words = panel(
            column(
                picture(icon, colours().good if icon == Tone.GOOD else colours().faint, 44), self.heading, self.advice
            )
        )
        words.setMaximumWidth(440)
        self.setLayout(column(None, row(None, (words, 20), None), *more, None, gap=20, margin=GAP))

    def say(self, heading: str, advice: str) -> None:
        self.heading.setText(heading)
        self.advice.setText(advice)
