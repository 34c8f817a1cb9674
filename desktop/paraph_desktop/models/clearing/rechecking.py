"""Checking a waiting document again: with a clerk's crops, on another account, or from a new scan."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from psygnal import Signal

from paraph.errors import ParaphError
from paraph.progress import Progress
from paraph.reading.files import has_pages
from paraph.signatures import Scan, Trace
from paraph.vault import Cropped, Document, DocumentView, SignatureFile
from paraph_desktop.models.intake.cropping import Chosen, Cropping
from paraph_desktop.models.intake.intake import SCANNED, scan_page
from paraph_desktop.models.tasks import Activity
from paraph_desktop.models.verifying.case import Case


class Rechecking:
    """`replaced` gives the record that takes the place of the one on show."""

    replaced = Signal(Document)

    def __init__(self, case: Case) -> None:
        self.case, self._shift, self._documents = case, case.shift, case.shift.vault.documents
        self.activity = Activity(case.shift.tasks)
        self._crops: dict[int, Sequence[Cropped]] = {}  # of the document last cropped, which assigning it keeps

    @property
    def is_possible(self) -> bool:
        document = self.case.document
        return bool(document and document.is_waiting and not self.case.obstacle)

    @property
    def may_crop(self) -> bool:
        return bool(self.case.file and any(isinstance(page, Scan) for page in self.case.file.pages))

    def crop(self) -> Cropping:
        view = self.case.file.view if self.case.file else None
        assert view
        scans = {number: page for number, page in enumerate(view.pages, 1) if isinstance(page, Scan)}

        def ended(chosen: Chosen) -> None:
            if chosen:
                frames = (piece.frame for piece in cropping.chosen)
                crops = [
                    Cropped(file, [*scans][frame.page], frame.box)
                    for (file, _), frame in zip(chosen, frames, strict=True)
                ]
                self._start(view.document, lambda _: self._cropped(view.document, [*crops, *_traces(view)]))

        cropping = Cropping(self._shift.tasks, [*scans.values()], ended, several=True)
        return cropping

    def rescan(self) -> None:
        self._replace_pages(lambda progress: [SignatureFile(SCANNED, scan_page(self._shift, progress))])

    def open(self, paths: Sequence[Path]) -> None:
        self._replace_pages(lambda _: [SignatureFile.read(path) for path in paths])

    def assign(self, document: Document, account: str, writer: str, amount: str, reference: str) -> Document:
        """Call this off the GUI thread, and then `show` what it gives."""
        if bool(account.strip()) == bool(writer.strip()):
            raise ParaphError("Give either an account or a customer number.")
        if account.strip():  # a slip of the finger should not go on record
            account = self._shift.vault.accounts.get(account).number
        else:
            writer = self._shift.vault.writers.get(writer).number
        crops = self._crops.get(document.id)
        new = self._documents.check_again(
            document.id, account=account, writer=writer, amount=amount, reference=reference, crops=crops
        )
        self._crops = {new.id: crops} if crops else {}
        return new

    def show(self, new: Document) -> None:
        if self.case.record and self.case.record.id == new.replaces:
            self.replaced.emit(new)
        self._shift.recorded.emit()

    def _cropped(self, document: Document, crops: Sequence[Cropped]) -> Document:
        new = self._documents.check_again(document.id, crops=crops)
        self._crops = {new.id: crops}
        return new

    def _replace_pages(self, fetch: Callable[[Progress], Sequence[SignatureFile]]) -> None:
        def check(document: Document, progress: Progress) -> Document:
            files = fetch(progress)
            progress("Checking again", 0, 0)
            return self._documents.check_again(document.id, files=files)

        if document := self.case.document:
            self._start(document, partial(check, document))

    def _start(self, document: Document, work: Callable[[Progress], Document]) -> None:
        self.activity.start(f"Checking document {document.id} again", work, self.show)


def _traces(view: DocumentView) -> list[Cropped]:
    """Crops take the place of every signature, so those made on a screen are given again."""
    files = (file for file in view.files if not has_pages(file.data))
    numbers = (number for number, page in enumerate(view.pages, 1) if isinstance(page, Trace))
    return [Cropped(file, number) for file, number in zip(files, numbers, strict=True)]
