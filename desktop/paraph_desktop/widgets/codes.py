"""Keys and codes that people copy out by hand."""

from collections.abc import Callable

from PySide6.QtCore import Qt
from PySide6.QtGui import QFont
from PySide6.QtWidgets import QCheckBox, QFrame, QLabel, QWidget

from paraph_desktop.look.theme import WIDE, font
from paraph_desktop.widgets.dialogs import Dialog
from paraph_desktop.widgets.parts import button, column, label

KEY_ADVICE = (
    "If every supervisor’s password is lost, only this key opens the vault. "
    "Write it down and lock it away. It is not shown again."
)


def code(text: str, name: str) -> QLabel:
    shown = label(text, "code", wrap=True, centred=True)
    shown.setAccessibleDescription(name)
    face = font()
    face.setFeature(QFont.Tag("ss02"), 1)  # Inter's forms that tell I, l and 1 apart, and O from 0
    shown.setFont(face)
    shown.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
    return shown


class RecoveryKey(QFrame):
    def __init__(self, key: str, proceed: Callable[[], object]) -> None:
        super().__init__()
        kept, go = QCheckBox("I have put it somewhere safe"), button("Continue", proceed, look="primary")
        go.setEnabled(False)
        kept.toggled.connect(go.setEnabled)
        self.setFocusProxy(kept)
        self.setLayout(column(label(KEY_ADVICE, "quiet", wrap=True), code(key, "Recovery key"), kept, go, gap=WIDE))


class NewKey(Dialog):
    def __init__(self, parent: QWidget, recovery_key: str, kept: Callable[[], object]) -> None:
        super().__init__(parent, "Your new recovery key")
        self.lay_out(RecoveryKey(recovery_key, self.accept), buttons=[])
        self.accepted.connect(lambda: kept())
        self.fit()
        self.open()

    def reject(self) -> None:
        """Escape must not lose the only copy."""
