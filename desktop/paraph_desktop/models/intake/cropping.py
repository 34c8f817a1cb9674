"""Choosing the signatures on a page: the detector proposes, and the clerk corrects."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import PurePath

import cv2
import numpy as np

from paraph.errors import FileError
from paraph.pages.boxes import Box
from paraph.pages.cropping import paint_over
from paraph.pages.finding import MOST_ON_CARD, Survey, survey
from paraph.progress import Progress, track
from paraph.reading.images.raster import encode_png
from paraph.scans.ink import find_ink
from paraph.signatures import Floats, Scan, Signature
from paraph.vault import SignatureFile
from paraph_desktop.models.intake.frames import Frame, cut
from paraph_desktop.models.tasks import Activity, Lane, Tasks
from paraph_desktop.models.view_model import ViewModel
from paraph_desktop.models.wording import sentence

WORTH_PROPOSING = 0.3  # the detector's confidence
MOST_PROPOSALS = 2 * MOST_ON_CARD
VIEW_SIDE = 1800  # pixels of a page that a screen can show

Chosen = list[tuple[SignatureFile, Signature]]


@dataclass(frozen=True, eq=False)
class Rub:
    """A stroke of the rubber along `path` (n, 2), in the pixels of a crop."""

    path: Floats
    width: float


@dataclass(frozen=True)
class Crop:
    """`scan` is the crop without what was rubbed out, and `lifted` the ink that the engine would see in it.

    With a `problem` there is neither that nor a `file`.
    """

    scan: Scan
    lifted: Scan | None = None
    file: SignatureFile | None = None
    problem: str = ""


@dataclass(eq=False)
class Piece:
    """One signature of the page. A `proposal` is the detector's own frame, and how to crop that."""

    frame: Frame
    proposal: tuple[Frame, Callable[[], Scan]] | None = None
    is_ticked: bool = True
    crop: Crop | None = None
    is_stale: bool = False
    unrubbed: Scan | None = None  # the crop as it was scanned, once something is rubbed out
    rubs: list[Rub] = field(default_factory=list)  # that the crop does not show yet

    @property
    def is_ready(self) -> bool:
        return bool(self.crop and self.crop.file) and not self.is_stale

    @property
    def is_changed(self) -> bool:
        return bool(self.unrubbed) or not self.proposal or self.proposal[0] != self.frame


class Cropping(ViewModel):
    """The clerk works on the `current` one of the `pieces`. Where `several` may be taken, the ticked ones are."""

    def __init__(self, tasks: Tasks, pages: Sequence[Scan], ended: Callable[[Chosen], None], several: bool) -> None:
        self.pages, self.several, self._ended = pages, several, ended
        self.finding, self.cleaning = Activity(tasks), Activity(tasks, Lane.COUNTER)
        self.page = 0
        self.views: list[Scan] = []
        self._angles = [0.0] * len(pages)
        self.pieces: list[Piece] = []
        self.current: Piece | None = None
        self.finding.start("Looking for signatures", self._find, self._propose)

    @property
    def frame(self) -> Frame | None:
        return self.current.frame if self.current else None

    @property
    def chosen(self) -> list[Piece]:
        return [piece for piece in self.pieces if (piece.is_ticked if self.several else piece is self.current)]

    @property
    def is_ready(self) -> bool:
        return 0 < len(self.chosen) <= MOST_ON_CARD and all(piece.is_ready for piece in self.chosen)

    def upright_frame(self) -> Frame:
        """One to start from, in the middle of the page and level with its print."""
        height, width = self.pages[self.page].grey.shape
        return Frame(self.page, width / 2, height / 2, width / 3, width / 8, self._angles[self.page])

    def turn_to(self, page: int) -> None:
        self.page = page
        self.choose(next((piece for piece in self.pieces if piece.frame.page == page), None))

    def choose(self, piece: Piece | None) -> None:
        self.current, self.page = piece, piece.frame.page if piece else self.page
        self.changed.emit()

    def tick(self, piece: Piece, is_ticked: bool) -> None:
        piece.is_ticked = is_ticked
        self.choose(piece)

    def add(self, frame: Frame) -> None:
        """A frame of the clerk's own. Where one signature is wanted, it takes the place of their last."""
        self.current = Piece(frame)
        self.pieces = [*(piece for piece in self.pieces if self.several or piece.proposal), self.current]
        self.place(frame)

    def place(self, frame: Frame) -> None:
        """Move the current piece's frame. What was rubbed out comes back."""
        if not (piece := self.current):
            self.add(frame)
            return
        is_proposed = piece.proposal and piece.proposal[0] == frame
        piece.frame = frame if is_proposed else frame.bounded(self.pages[frame.page].grey.shape)
        piece.is_stale, piece.unrubbed, piece.rubs = True, None, []
        self._clean_next()

    def rub(self, rub: Rub) -> None:
        if (piece := self.current) and piece.crop and (piece.rubs or not piece.is_stale):
            piece.is_stale, piece.unrubbed, piece.rubs = True, piece.unrubbed or piece.crop.scan, [*piece.rubs, rub]
            self._clean_next()

    def undo(self) -> None:
        """Back to the detector's frame. The clerk's own loses its rubs first, and is then taken away."""
        if not (piece := self.current):
            return
        if piece.proposal or piece.unrubbed:
            self.place(piece.proposal[0] if piece.proposal else piece.frame)
        else:
            self.pieces = [other for other in self.pieces if other is not piece]
            self.turn_to(self.page)

    def end(self, use: bool) -> None:
        self.finding.cancel()
        self.cleaning.cancel()
        crops = [piece.crop for piece in self.chosen] if use and self.is_ready else []
        self._ended([(crop.file, crop.scan) for crop in crops if crop and crop.file])

    def _find(self, progress: Progress) -> tuple[list[Scan], list[float], list[Piece]]:
        angles, found = [], list[Piece]()
        for index, page in enumerate(track(self.pages, "Looking for signatures", progress)):
            surveyed = survey(page)
            everything = Box(0, 0, *surveyed.straightened.scan.grey.shape[::-1])
            angles.append(_framed(index, page, surveyed, everything).angle)
            found += _proposals(index, page, surveyed)
        pieces = sorted(found, key=lambda piece: not piece.is_ticked)[:MOST_PROPOSALS]
        for number, piece in enumerate(pieces, 1):
            piece.crop = _clean(self._cutter(piece), self._name(number, piece))
        pieces = [piece for piece in pieces if piece.is_ready]
        for piece in pieces[MOST_ON_CARD:]:
            piece.is_ticked = False
        return [_shrunk(page) for page in self.pages], angles, pieces

    def _propose(self, found: tuple[list[Scan], list[float], list[Piece]]) -> None:
        self.views, self._angles, self.pieces = found
        self.choose(next(iter(self.pieces), None))

    def _clean_next(self) -> None:
        """Starting anew cancels the run before, whose piece stays stale until its turn comes again."""
        if piece := next((one for one in (self.current, *self.pieces) if one and one.is_stale), None):
            work = partial(_clean, self._cutter(piece), self._name(self.pieces.index(piece) + 1, piece))
            self.cleaning.start("Cleaning", lambda _: work(), partial(self._show, piece))
        self.changed.emit()

    def _cutter(self, piece: Piece) -> Callable[[], Scan]:
        """A proposal is followed to the ends of its strokes. The clerk's own frame is taken at its word."""
        if piece.rubs and piece.crop:
            return partial(_rubbed, piece.crop.scan, piece.rubs)
        if piece.proposal and piece.proposal[0] == piece.frame:
            return piece.proposal[1]
        return partial(cut, self.pages[piece.frame.page], piece.frame)

    def _name(self, number: int, piece: Piece) -> str:
        """The record keeps this name, so it says that the picture was retouched."""
        how = "crop" + f" {number}" * self.several + ", partly rubbed out" * bool(piece.unrubbed)
        return f"{PurePath(self.pages[0].name).stem} ({how}).png"

    def _show(self, piece: Piece, crop: Crop) -> None:
        piece.crop, piece.is_stale, piece.rubs = crop, False, []
        self._clean_next()


def _framed(index: int, page: Scan, surveyed: Survey, box: Box) -> Frame:
    return Frame.around(index, surveyed.straightened.corners(box), page.grey.shape)


def _proposals(index: int, page: Scan, surveyed: Survey) -> Iterator[Piece]:
    """The signatures, ticked, and then what else might be one."""
    frames = list[Frame]()
    for box in (*surveyed.signatures, *(box for box in surveyed.boxes if box.confidence >= WORTH_PROPOSING)):
        frame = _framed(index, page, surveyed, box)
        if not any(other.holds(frame.centre) for other in frames):
            frames.append(frame)
            yield Piece(frame, (frame, partial(surveyed.crop, box)), box in surveyed.signatures)


def _clean(cutter: Callable[[], Scan], name: str) -> Crop:
    """The crop is read back from its file, so that what is shown is what will be judged."""
    file = SignatureFile(name, encode_png(scan := cutter()))
    try:
        read = file.decode()
        assert isinstance(read, Scan)
        ink = cv2.resize(find_ink(read), read.grey.shape[::-1])
    except FileError as error:
        return Crop(scan, problem=sentence(error.problem))
    return Crop(read, Scan((255 - 235 * ink).astype(np.uint8)), file)


def _rubbed(scan: Scan, rubs: Sequence[Rub]) -> Scan:
    mask = np.zeros_like(scan.grey)
    for rub in rubs:
        path = np.rint([*rub.path, rub.path[-1]]).astype(np.int32)  # a line needs two points
        cv2.polylines(mask, [path], False, (1,), max(1, round(rub.width)))
    return paint_over(scan, mask.view(bool))


def _shrunk(page: Scan) -> Scan:
    factor = min(1.0, VIEW_SIDE / max(page.grey.shape))
    size = [max(1, round(factor * side)) for side in page.grey.shape[::-1]]
    return page.mapped(lambda pixels: cv2.resize(pixels, size, interpolation=cv2.INTER_AREA))
