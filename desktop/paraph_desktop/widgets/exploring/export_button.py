"""A menu of what a screen can export just now."""

from collections.abc import Callable, Sequence
from functools import partial

from PySide6.QtWidgets import QPushButton, QWidget

from paraph_desktop.models.exploring.exports import Export
from paraph_desktop.models.shift import Shift
from paraph_desktop.models.view_model import ViewModel
from paraph_desktop.widgets.dialogs import choose_target
from paraph_desktop.widgets.parts import follow, menu_button


def export_button(
    screen: QWidget, shift: Shift, model: ViewModel, exports: Callable[[], Sequence[Export]]
) -> QPushButton:
    made = menu_button("Export", "save", {})

    def ask(export: Export) -> None:
        choose_target(screen, export.title, export.name, partial(export.save, shift))

    def show() -> None:
        made.menu().clear()
        for export in exports():
            made.menu().addAction(f"{export.title}…").triggered.connect(lambda _=False, export=export: ask(export))
        made.setEnabled(not made.menu().isEmpty())

    follow(made, show, model)
    return made
