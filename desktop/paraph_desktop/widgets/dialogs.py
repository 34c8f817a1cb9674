"""Dialogs. None runs an event loop of its own, so the app can lock, and drop them, at any moment."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QFileDialog, QLineEdit, QPushButton, QWidget

from paraph.vault import LockedError
from paraph_desktop.look.theme import MARGIN, WIDE
from paraph_desktop.models.shift import Shift, Tone
from paraph_desktop.models.tasks import Lane, explain, ignore
from paraph_desktop.widgets.parts import Choice, Item, button, column, field, label, row
from paraph_desktop.widgets.status import Note

FORM_WIDTH, EXHIBIT_WIDTH = 460, 860


class Dialog(QDialog):
    def __init__(self, parent: QWidget, title: str) -> None:
        super().__init__(parent)
        self.setWindowTitle(title)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)

    def lay_out(self, *items: Item, buttons: Sequence[Item], default: QPushButton | None = None) -> None:
        self.setLayout(
            column(label(self.windowTitle(), "title", wrap=True), *items, row(*buttons), gap=WIDE, margin=MARGIN)
        )
        if default:
            default.setDefault(True)
            (self.findChild(QLineEdit) or self.findChild(Choice) or default).setFocus()

    def fit(self, width: int = FORM_WIDTH) -> None:
        """As tall as its wrapped text needs at this width."""
        self.setFixedSize(width, self.heightForWidth(width))


class Form(Dialog):
    """Asks, then does `work` with the fields' values off the GUI thread. If that fails it stays open and says why.

    An `exhibit` is what the answers are read from. It stands above the fields, which are then in a row.
    """

    def __init__(
        self,
        parent: QWidget,
        shift: Shift,
        title: str,
        message: str = "",
        *,
        fields: Sequence[QLineEdit | Choice] = (),
        verb: str,
        work: Callable[..., Any],
        done: Callable[[Any], object] = ignore,
        is_grave: bool = False,
        exhibit: QWidget | None = None,
    ) -> None:
        super().__init__(parent, title)
        self._shift, self._fields, self._work, self._done = shift, fields, work, done
        self._problem, self._cancel = Note(), button("Cancel", self.reject)
        self._go = button(verb, self._submit, look="danger" if is_grave else "primary")
        words = [label(message, "quiet", wrap=True)] if message else []
        default = self._cancel if is_grave else self._go
        boxes: list[Item] = [*map(field, fields)]
        if exhibit:
            boxes = [exhibit, row(*boxes, gap=12)]
        self._width = EXHIBIT_WIDTH if exhibit else FORM_WIDTH
        self.lay_out(*words, *boxes, self._problem, buttons=[None, self._cancel, self._go], default=default)
        self.fit(self._width)
        self.open()

    def reject(self) -> None:
        if self._go.isEnabled():
            super().reject()

    def _submit(self) -> None:
        values = [each.value if isinstance(each, Choice) else each.text() for each in self._fields]
        work = self._work
        self._set_busy(True)
        self._shift.tasks.run(lambda: work(*values), self._succeed, self._fail, Lane.LONG)

    def _succeed(self, result: Any) -> None:
        self.accept()
        self._done(result)

    def _fail(self, error: Exception) -> None:
        self._set_busy(False)
        if isinstance(error, LockedError):
            self._shift.tasks.failed(error)
        else:
            self._problem.say(explain(error), Tone.BAD)
            self.fit(self._width)

    def _set_busy(self, is_busy: bool) -> None:
        self._go.setEnabled(not is_busy)
        self._cancel.setEnabled(not is_busy)


def confirm(parent: QWidget, title: str, message: str, verb: str, confirmed: Callable[[], object]) -> None:
    dialog = Dialog(parent, title)
    cancel, go = button("Cancel", dialog.reject), button(verb, dialog.accept, look="danger")
    dialog.lay_out(label(message, "quiet", wrap=True), buttons=[None, cancel, go], default=cancel)
    dialog.accepted.connect(lambda: confirmed())
    dialog.fit()
    dialog.open()


def choose_files(parent: QWidget, title: str, chosen: Callable[[list[Path]], object]) -> None:
    _file_dialog(parent, title, QFileDialog.FileMode.ExistingFiles, chosen).open()


def choose_file(parent: QWidget, title: str, chosen: Callable[[Path], object], kinds: str = "") -> None:
    dialog = _file_dialog(parent, title, QFileDialog.FileMode.ExistingFile, lambda paths: chosen(paths[0]))
    dialog.setNameFilters([*filter(None, [kinds]), "All files (*)"])
    dialog.open()


def choose_folder(parent: QWidget, title: str, chosen: Callable[[Path], object]) -> None:
    _file_dialog(parent, title, QFileDialog.FileMode.Directory, lambda paths: chosen(paths[0])).open()


def choose_target(
    parent: QWidget, title: str, name: str, chosen: Callable[[Path], object], *, is_new: bool = False
) -> None:
    """`chosen` writes through a `paraph.storage.Output`. `is_new` if that replaces no file, so that none is offered."""
    dialog = _file_dialog(parent, title, QFileDialog.FileMode.AnyFile, lambda paths: chosen(paths[0]))
    dialog.setOption(QFileDialog.Option.DontConfirmOverwrite, is_new)
    dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
    dialog.setDefaultSuffix(Path(name).suffix)
    dialog.selectFile(name)
    dialog.open()


def _file_dialog(
    parent: QWidget, title: str, mode: QFileDialog.FileMode, chosen: Callable[[list[Path]], object]
) -> QFileDialog:
    dialog = QFileDialog(parent, title)
    dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    dialog.setFileMode(mode)
    dialog.accepted.connect(lambda: chosen([Path(name) for name in dialog.selectedFiles()]))
    return dialog
