"""What the pages of settings are made of."""

from PySide6.QtWidgets import QFrame, QLineEdit, QWidget

from paraph.vault import SHORTEST_PASSWORD
from paraph_desktop.look.theme import MARGIN
from paraph_desktop.widgets.parts import Choice, Item, card, column, entry, label, panel, row, rule, scrolling

PAGE_WIDTH, CONTROL_WIDTH = 920, 340


class SettingsPage(QWidget):
    def list_out(self, *settings: Item) -> None:
        parts = [part for setting in settings for part in (rule(), setting)][1:]
        contents = card(*parts, gap=14, margin=20)
        contents.setMaximumWidth(PAGE_WIDTH)
        self.setLayout(column(scrolling(column(contents, None))))


def setting(name: str, advice: str, *controls: Item) -> QFrame:
    words = column(label(name, "strong"), label(advice, "small", wrap=True), gap=2)
    return panel(row((words, 1), panel(row(*controls), width=CONTROL_WIDTH), gap=MARGIN))


def new_password() -> list[QLineEdit | Choice]:
    hint = f"At least {SHORTEST_PASSWORD} characters"
    return [entry("New password", hint, secret=True), entry("The password again", secret=True)]
