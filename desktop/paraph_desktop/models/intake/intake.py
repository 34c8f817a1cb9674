"""Getting a signature in, by whatever way: it comes out as a file that holds just the signature."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import PureWindowsPath
from uuid import uuid4

from psygnal import Signal

from paraph.pages.framing import is_bare, is_in_one_piece
from paraph.progress import Progress
from paraph.reading import scanners
from paraph.reading.files import StrPath, decode_pages, has_pages, list_files
from paraph.signatures import Scan, Signature
from paraph.vault import SignatureFile
from paraph.vault.documents.reading import pages_of
from paraph_desktop.models.intake.cropping import Chosen, Cropping
from paraph_desktop.models.shift import Shift
from paraph_desktop.models.tasks import Activity, Lane, ignore
from paraph_desktop.models.view_model import ViewModel

SCANNED = "scan.png"


@dataclass(frozen=True)
class Arrival:
    """`pages` are those it was cut from. Call `kept` once it is stored, so that its source can let go of it."""

    file: SignatureFile
    signature: Signature
    pages: Sequence[Scan] = ()
    key: str = field(default_factory=lambda: uuid4().hex)
    kept: Callable[[], object] = ignore
    is_recropped: bool = False


Reader = Callable[[SignatureFile, bool], Arrival | list[Scan]]
"""From a file, and whether it is known to be a page, to what is taken or to the pages that must be cropped first."""


class Intake(ViewModel):
    """`most` signatures are taken at a time. Pages wait in `croppings` until the clerk has seen each crop."""

    began = Signal()

    def __init__(self, shift: Shift, take: Callable[[Arrival], object], most: int, read: Reader | None = None) -> None:
        self._read = read or _read_signature
        self._shift, self._take, self.most = shift, take, most
        self.scanning = Activity(shift.tasks)
        self.croppings: list[Cropping] = []
        self.reading = 0
        self._customer = object()

    def open(self, paths: Iterable[StrPath]) -> None:
        customer = self._customer

        def listed(files: Sequence[StrPath]) -> None:
            if customer is not self._customer:
                return
            if len(files) > self.most:
                allowed = "one signature" if self.most == 1 else f"up to {self.most} signatures"
                self._shift.refuse(f"Those are {len(files)} files. Bring {allowed} at a time here.")
                return
            for file in files:
                self.offer(partial(SignatureFile.read, file))

        self.began.emit()
        self._shift.tasks.run(partial(list_files, list(paths)), listed)

    def scan(self) -> None:
        self.scanning.start(
            "Scanning",
            partial(scan_page, self._shift),
            lambda data: self.offer(lambda: SignatureFile(SCANNED, data), is_page=True),
        )

    def offer(self, fetch: Callable[[], SignatureFile], *, is_page: bool = False) -> None:
        customer = self._customer

        def ended(result: Arrival | list[Scan] | Exception) -> None:
            self.reading -= 1
            if customer is self._customer:
                if isinstance(result, Exception):
                    self._shift.tasks.failed(result)
                elif isinstance(result, Arrival):
                    self._take(result)
                else:
                    self.crop(result)
            self.changed.emit()

        self.reading += 1
        self.began.emit()
        self._shift.tasks.run(lambda: self._read(_without_folder(fetch()), is_page), ended, ended, Lane.COUNTER)
        self.changed.emit()

    def crop(self, pages: Sequence[Scan], *, again: bool = False) -> None:
        def cropped(chosen: Chosen) -> None:
            if cropping in self.croppings:
                self.croppings.remove(cropping)
                for file, signature in chosen:
                    self._take(Arrival(file, signature, pages, is_recropped=again))
                self.changed.emit()

        cropping = Cropping(self._shift.tasks, pages, cropped, several=self.most > 1)
        self.croppings.append(cropping)
        self.changed.emit()

    def abandon(self) -> None:
        """What is still on its way was meant for the last customer, and must not reach the next."""
        self._customer = object()
        self.scanning.cancel()
        self.croppings.clear()
        self.changed.emit()


def scan_page(shift: Shift, progress: Progress) -> bytes:
    choices = shift.preferences.now
    return scanners.for_this_system().scan(choices.scanner, choices.scanner_options, progress)


def read_whole(file: SignatureFile, is_page: bool) -> Arrival:
    """A document's file is taken as it is. Its first page stands for it."""
    pages = pages_of(file)
    return Arrival(file, pages[0], [page for page in pages if isinstance(page, Scan)])


def _without_folder(file: SignatureFile) -> SignatureFile:
    return SignatureFile(PureWindowsPath(file.name).name, file.data)


def _read_signature(file: SignatureFile, is_page: bool) -> Arrival | list[Scan]:
    if not has_pages(file.data):
        return Arrival(file, file.decode())
    pages = decode_pages(file.data, file.name)
    if is_page or len(pages) > 1 or not _is_signature_alone(pages[0]):
        return pages
    return Arrival(file, pages[0], pages)


def _is_signature_alone(page: Scan) -> bool:
    """Whether the image is the signature, with nothing to cut away or to lift it off."""
    return is_bare(page) and is_in_one_piece(page)
