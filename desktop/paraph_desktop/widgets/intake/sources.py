"""The ways of bringing a signature, the same wherever one is wanted."""

from collections.abc import Callable, Mapping
from functools import partial

import numpy as np
from PySide6.QtCore import QEvent, QMimeData, QObject, Qt
from PySide6.QtGui import QDragEnterEvent, QDropEvent, QGuiApplication, QImage, QKeyEvent, QKeySequence, QPainter
from PySide6.QtWidgets import QFrame, QWidget

from paraph.errors import ParaphError
from paraph.reading.corpora.corpus import Corpus
from paraph.reading.images.page import Raster, make_page, require_pixels
from paraph.vault import SignatureFile
from paraph_desktop.models.exploring.demo import Demo
from paraph_desktop.models.intake.intake import Intake
from paraph_desktop.models.intake.signature_files import as_file
from paraph_desktop.models.intake.tablets import Errand
from paraph_desktop.models.wording import KINDS
from paraph_desktop.models.workspace import Workspace
from paraph_desktop.widgets.dialogs import Dialog, choose_files
from paraph_desktop.widgets.intake.crop_editor import CropEditor
from paraph_desktop.widgets.intake.pad import SigningDialog
from paraph_desktop.widgets.parts import button, column, follow, label, menu_button, row
from paraph_desktop.widgets.status import Blank, Working

INCHES_PER_METRE = 39.37


class Receiving(QWidget):
    """A screen that takes drops and pastes, and opens the crop editor for the pages among them."""

    lacking = "Say who the customer is first, and then bring their signature."
    takes_files_first = False

    def __init__(self, workspace: Workspace, intake: Intake, errand: Callable[[], Errand | None]) -> None:
        super().__init__()
        self.workspace, self.intake, self.errand = workspace, intake, errand
        self._editor: CropEditor | None = None
        self.setAcceptDrops(True)
        follow(self, self._edit_crops, intake)

    def samples(self) -> Mapping[str, Callable[[], object]]:
        """What the demo offers here, by name."""

        def offer(demo: Demo, corpus: Corpus, genuine: bool) -> None:
            if errand := self.errand():
                self.intake.offer(partial(demo.sample, errand.writer, corpus, genuine))

        if not (demo := self.workspace.demo):
            return {}
        return {
            f"{'Genuine' if genuine else 'Forged'}, {KINDS[corpus.kind]}": partial(offer, demo, corpus, genuine)
            for corpus in demo.corpora
            for genuine in (True, False)
        }

    def require_errand(self) -> Errand | None:
        """Without one, the clerk is told what is `lacking`."""
        if not (errand := self.errand()):
            self.workspace.shift.refuse(self.lacking)
        return errand

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        event.setAccepted(event.mimeData().hasUrls() or event.mimeData().hasImage())

    def dropEvent(self, event: QDropEvent) -> None:
        event.setDropAction(Qt.DropAction.CopyAction)  # a move would have the source delete its file
        event.accept()
        self.receive(event.mimeData())

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        """Installed on a text box, this lets a pasted picture or file through to the Paste button."""
        if event.type() is QEvent.Type.ShortcutOverride and isinstance(event, QKeyEvent):
            data = QGuiApplication.clipboard().mimeData() if event.matches(QKeySequence.StandardKey.Paste) else None
            return bool(data and (data.hasImage() or data.hasUrls()))
        return False

    def receive(self, data: QMimeData | None) -> None:
        files = [url.toLocalFile() for url in data.urls() if url.isLocalFile()] if data else []
        if not (self.takes_files_first or self.require_errand()):
            return
        if files:
            self.intake.open(files)
        elif data and data.hasImage():
            self.intake.offer(partial(_image_file, QImage(data.imageData())))
        elif data and "\n" in (text := data.text()):
            self.intake.offer(lambda: SignatureFile("The pasted text", text.encode(errors="replace")))
        else:
            self.workspace.shift.refuse("There is no signature in that. Copy a picture or a file first.")

    def _edit_crops(self) -> None:
        waiting = self.intake.croppings
        if self._editor and self._editor.cropping not in waiting:
            editor, self._editor = self._editor, None
            if editor.isVisible():
                editor.reject()
        if waiting and not self._editor:
            self._editor = CropEditor(self, waiting[0])


class Sources(QFrame):
    def __init__(self, screen: Receiving, *, is_centred: bool = False) -> None:
        super().__init__()
        self._screen, intake, samples = screen, screen.intake, screen.samples()
        buttons = [
            button("Scan", intake.scan, "scan", keys="F2"),
            button("Sign on tablet", self._ask_tablet, "tablet", keys="F3"),
            button("Sign here", self._sign, "pen", keys="F4"),
            button("Open…", lambda: choose_files(self, "Open a signature", intake.open), "folder", keys="Ctrl+O"),
            button("Paste", lambda: screen.receive(QGuiApplication.clipboard().mimeData()), "paste", keys="Ctrl+V"),
            *([menu_button("Try a sample", "sample", samples, "primary")] if samples else []),
        ]
        self.setLayout(column(row(*[None] * is_centred, *buttons, None), Working(intake.scanning)))
        follow(self, lambda: buttons[0].setEnabled(not intake.scanning.running), intake.scanning)

    def _sign(self) -> None:
        if errand := self._screen.require_errand():
            intake = self._screen.intake
            SigningDialog(self, errand.purpose, lambda trace: intake.offer(partial(as_file, trace, "signed here")))

    def _ask_tablet(self) -> None:
        tablets = self._screen.workspace.tablets
        if errand := self._screen.require_errand():
            tablets.ask(errand)
            if tablets.errand:
                AwaitingTablet(self, self._screen.workspace)


class AwaitingTablet(Dialog):
    """It holds the window until the request ends, so a request never outlasts its customer."""

    def __init__(self, parent: QWidget, workspace: Workspace) -> None:
        super().__init__(parent, "Sign on tablet")
        self._tablets = workspace.tablets
        self._blank, self._purpose = Blank("tablet", "", ""), label(wrap=True, centred=True)
        self.lay_out((self._blank, 1), self._purpose, buttons=[None, button("Cancel the request", self.reject)])
        self.rejected.connect(self._tablets.cancel)
        self.resize(480, 340)
        self.open()
        follow(self, self._show, self._tablets)

    def _show(self) -> None:
        errand, tablet = self._tablets.errand, self._tablets.chosen
        if not errand or not tablet:
            self.accept()
            return
        step = f"Signature {errand.step} of {errand.steps}" if errand.steps > 1 else "Waiting for the signature"
        away = f"{tablet.name} is not connected. Wake it, and check its network."
        self._blank.say(step, f"Ask the customer to sign on {tablet.name}." if tablet.online else away)
        self._purpose.setText(f"They see: “{errand.purpose}”")


def _image_file(image: QImage) -> SignatureFile:
    """A picture from the clipboard, laid on white in case it is transparent."""
    name = "pasted"
    if image.isNull():
        raise ParaphError("That picture cannot be read. Save it as a file, and open that.")
    require_pixels([Raster(image.width(), image.height())], name)
    dpi = image.dotsPerMeterX() / INCHES_PER_METRE
    image.setDevicePixelRatio(1)
    flat = QImage(image.size(), QImage.Format.Format_RGB32)
    flat.fill(Qt.GlobalColor.white)
    with QPainter(flat) as painter:
        painter.drawImage(0, 0, image)
    rgb = flat.convertToFormat(QImage.Format.Format_RGB888)
    rows = np.frombuffer(rgb.constBits(), np.uint8).reshape(rgb.height(), -1)
    pixels = rows[:, : 3 * rgb.width()].reshape(rgb.height(), -1, 3).copy()
    return as_file(make_page(pixels, (dpi or 96, dpi or 96), name), name)
