"""The buttons that put a waiting document right."""

from collections.abc import Sequence

from PySide6.QtWidgets import QFrame, QWidget

from paraph.signatures import Signature
from paraph_desktop.models.clearing.presenting import Typed
from paraph_desktop.models.clearing.rechecking import Rechecking
from paraph_desktop.widgets.dialogs import Form, choose_files
from paraph_desktop.widgets.intake.crop_editor import CropEditor
from paraph_desktop.widgets.paper import Paper
from paraph_desktop.widgets.parts import Choice, button, column, entry, follow, icon_button, panel, row, shortcut

PAGE_HEIGHT = 340


class Repairs(QFrame):
    """Its dialogs belong to the `screen`, because these buttons are disabled while a document is checked."""

    def __init__(self, screen: QWidget, rechecking: Rechecking, *, has_keys: bool) -> None:
        super().__init__(screen)
        self._screen, self._rechecking = screen, rechecking
        self._crop = button("Crop", self._edit_crops, "crop", "flat", key="C" * has_keys)
        assign = button("Assign…", self._assign, "writers", "flat", key="G" * has_keys)
        rescan = button("Rescan", rechecking.rescan, "scan", "flat", key="F2")
        file = icon_button(
            "Open a new scan", lambda: choose_files(screen, "Open a new scan", rechecking.open), "folder"
        )
        file.setToolTip("Open a new scan (Ctrl+O)")
        shortcut(file, "Ctrl+O", file.click)
        self.setLayout(row(self._crop, assign, rescan, file, gap=0))
        follow(self, self._show, rechecking.case, rechecking.case.loading, rechecking.activity)

    def _show(self) -> None:
        rechecking = self._rechecking
        self.setVisible(rechecking.is_possible)
        self.setEnabled(not (rechecking.activity.running or rechecking.case.loading.running))
        self._crop.setEnabled(rechecking.may_crop)

    def _edit_crops(self) -> None:
        CropEditor(self._screen, self._rechecking.crop())

    def _assign(self) -> None:
        rechecking, document = self._rechecking, self._rechecking.case.document
        assert document
        typed, file = Typed.of(document.particulars), rechecking.case.file
        Form(
            self._screen,
            rechecking.case.shift,
            f"Assign document {document.id}",
            "It is checked again, on an account or against one writer.",
            fields=[
                entry("Account", text=typed.account),
                entry("Customer number", "In place of an account", text=document.particulars.writer),
                entry("Amount", text=typed.amount),
                entry("Serial", text=typed.serial),
            ],
            verb="Check again",
            work=lambda *texts: rechecking.assign(document, *texts),
            done=rechecking.show,
            exhibit=_pages(file.pages) if file and file.pages else None,
        )


def _pages(pages: Sequence[Signature]) -> QWidget:
    paper = Paper(subject=pages[0])
    paper.setFixedHeight(PAGE_HEIGHT)
    numbered = [(f"Page {number} of {len(pages)}", page) for number, page in enumerate(pages, 1)]
    turning = [column(Choice("Page", numbered, paper.display), None)] if len(pages) > 1 else []
    return panel(row((paper, 1), *turning))
