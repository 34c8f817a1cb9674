"""What every screen has: a header, and the same margins."""

from collections.abc import Callable, Mapping

from PySide6.QtWidgets import QFrame, QStackedWidget, QWidget

from paraph_desktop.look.theme import MARGIN, WIDE
from paraph_desktop.models.workspace import Workspace
from paraph_desktop.widgets.parts import Item, Line, column, row, tabs


class Header(QFrame):
    def __init__(self, title: str, subtitle: str, *actions: Item) -> None:
        super().__init__()
        self.title, self.subtitle = Line(title, "title"), Line(subtitle, "quiet")
        self.setLayout(row((column(self.title, self.subtitle, gap=2), 1), *actions))

    def say(self, title: str, subtitle: str) -> None:
        self.title.setText(title)
        self.subtitle.setText(subtitle)


def tabbed(name: str, makers: Mapping[str, Callable[[Workspace], QWidget]], workspace: Workspace) -> list[Item]:
    """Tabs over their pages. A page is built when it is first shown."""
    pages, made = QStackedWidget(), dict[int, QWidget]()

    def turn(index: int) -> None:
        if index not in made:
            made[index] = [*makers.values()][index](workspace)
            pages.addWidget(made[index])
        pages.setCurrentWidget(made[index])

    turn(0)
    return [tabs(name, [*makers], turn), (pages, 1)]


def lay_out(screen: QWidget, header: Header, *items: Item) -> None:
    screen.setLayout(column(header, *items, gap=WIDE, margin=MARGIN))
