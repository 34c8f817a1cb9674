"""What every screen has: a header, and the same margins."""

from PySide6.QtWidgets import QFrame, QWidget

from paraph_desktop.look.theme import MARGIN, WIDE
from paraph_desktop.widgets.parts import Item, Line, column, row


class Header(QFrame):
    def __init__(self, title: str, subtitle: str, *actions: Item) -> None:
        super().__init__()
        self.title, self.subtitle = Line(title, "title"), Line(subtitle, "quiet")
        self.setLayout(row((column(self.title, self.subtitle, gap=2), 1), *actions))

    def say(self, title: str, subtitle: str) -> None:
        self.title.setText(title)
        self.subtitle.setText(subtitle)


def lay_out(screen: QWidget, header: Header, *items: Item) -> None:
    screen.setLayout(column(header, *items, gap=WIDE, margin=MARGIN))
