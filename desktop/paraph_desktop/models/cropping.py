"""Choosing the signature on a page: the detector proposes, and the clerk corrects."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import PurePath

import cv2
import numpy as np

from paraph.errors import FileError
from paraph.pages import Box, crop, locate
from paraph.progress import Progress, track
from paraph.reading.images import encode_png
from paraph.scans.ink import find_ink
from paraph.signatures import Floats, Scan, Signature
from paraph.vault import SignatureFile
from paraph_desktop.models.events import Model
from paraph_desktop.models.tasks import Activity, Lane, Tasks, explain
from paraph_desktop.models.wording import sentence

WORTH_PROPOSING = 0.3  # the detector's confidence
MOST_PROPOSALS = 5
ROOM = 0.18  # of a box’s size, left around it for the flourishes that the detector cuts short
LEAST_SIDE = 16  # pixels
VIEW_SIDE = 1800  # pixels of a page that a screen can show


@dataclass(frozen=True)
class Frame:
    """A rectangle about (`x`, `y`) in a page's pixels, turned clockwise by `angle` degrees."""

    page: int
    x: float
    y: float
    width: float
    height: float
    angle: float = 0

    @classmethod
    def around(cls, page: int, box: Box, shape: tuple[int, ...]) -> "Frame":
        """With some room, but within a page of this (height, width)."""
        room = ROOM * math.sqrt(box.width * box.height)
        corners = (box.edges.reshape(2, 2) + np.array([[-room], [room]])).clip(0, shape[::-1])
        return cls(page, 0, 0, 0, 0).spanning(*corners)

    @property
    def axes(self) -> Floats:
        """Its own across and down, as rows."""
        cos, sin = math.cos(math.radians(self.angle)), math.sin(math.radians(self.angle))
        return np.array([[cos, sin], [-sin, cos]])

    @property
    def corners(self) -> Floats:
        """(4, 2), clockwise from its top left."""
        return np.array([[-1, -1], [1, -1], [1, 1], [-1, 1]]) * [self.width, self.height] / 2 @ self.axes + self.centre

    @property
    def centre(self) -> Floats:
        return np.array([self.x, self.y])

    def holds(self, point: Floats) -> bool:
        return bool((np.abs(self.axes @ (point - self.centre)) <= [self.width / 2, self.height / 2]).all())

    def spanning(self, corner: Floats, opposite: Floats) -> "Frame":
        (x, y), (width, height) = (corner + opposite) / 2, np.abs(self.axes @ (corner - opposite))
        return replace(self, x=x, y=y, width=width, height=height)


def cut(page: Scan, frame: Frame) -> Scan:
    """Exactly what lies in the frame, turned upright. Beyond the page's edge there is paper."""
    size = np.rint([frame.width, frame.height])
    placement = np.c_[frame.axes, np.rint(size / 2 - frame.axes @ frame.centre)]
    paper = (float(np.median(page.grey[::9, ::9])),)
    grey = cv2.warpAffine(page.grey, placement, size.astype(int).tolist(), borderValue=paper)
    return replace(page, grey=np.asarray(grey, np.uint8))


class Cropping(Model):
    """`cleaned` is the ink that the engine would see in `frame`; `problem` says why there is none."""

    def __init__(
        self, tasks: Tasks, pages: Sequence[Scan], ended: Callable[[tuple[SignatureFile, Signature] | None], None]
    ) -> None:
        super().__init__()
        self.pages, self._ended = pages, ended
        self.finding, self.cleaning = Activity(tasks), Activity(tasks, Lane.COUNTER)
        self.page = 0
        self.views: list[Scan] = []
        self.proposals: dict[Frame, Box] = {}
        self.frame: Frame | None = None
        self.cleaned: Scan | None = None
        self.problem = ""
        self._result: tuple[SignatureFile, Signature] | None = None
        self.finding.start("Looking for the signature", self._find, self._propose)

    def turn_to(self, page: int) -> None:
        self.page = page
        self.place(next((frame for frame in self.proposals if frame.page == page), None))

    def place(self, frame: Frame | None) -> None:
        self._result, self.problem = None, ""
        if frame is None:
            self.frame, self.cleaned = None, None
            self.cleaning.cancel()
        else:
            height, width = self.pages[frame.page].grey.shape
            x, y = np.clip(frame.centre, 0, [width, height]).tolist()
            across, down = np.clip([frame.width, frame.height], LEAST_SIDE, max(width, height)).tolist()
            bounded = Frame(frame.page, x, y, across, down, (frame.angle + 180) % 360 - 180)
            placed = frame if frame in self.proposals else bounded
            self.page, self.frame = frame.page, placed
            self.cleaning.start("Cleaning", lambda _: self._clean(placed), self._show, self._refuse)
        self.changed.emit()

    @property
    def is_ready(self) -> bool:
        return self._result is not None

    def end(self, use: bool) -> None:
        self.finding.cancel()
        self.cleaning.cancel()
        self._ended(self._result if use else None)

    def _find(self, progress: Progress) -> tuple[list[Scan], dict[Frame, Box]]:
        pages = track(self.pages, "Looking for the signature", progress)
        found = [(box, index) for index, page in enumerate(pages) for box in locate(page)]
        found.sort(key=lambda pair: -pair[0].confidence)
        frames: dict[Frame, Box] = {}
        for box, index in found:
            frame = Frame.around(index, box, self.pages[index].grey.shape)
            is_new = not any(other.page == index and other.holds(frame.centre) for other in frames)
            if is_new and box.confidence >= WORTH_PROPOSING and len(frames) < MOST_PROPOSALS:
                frames[frame] = box
        return [_shrunk(page) for page in self.pages], frames

    def _propose(self, found: tuple[list[Scan], dict[Frame, Box]]) -> None:
        self.views, self.proposals = found
        self.place(next(iter(self.proposals), None))

    def _clean(self, frame: Frame) -> tuple[SignatureFile, Scan, Scan]:
        """A proposal is followed to the ends of its strokes. The clerk's own frame is taken at its word."""
        page = self.pages[frame.page]
        chosen = crop(page, self.proposals[frame]) if frame in self.proposals else cut(page, frame)
        file = SignatureFile(f"{PurePath(page.name).stem} (crop).png", encode_png(chosen))
        scan = file.decode()
        assert isinstance(scan, Scan)
        return file, scan, Scan((255 - 235 * find_ink(scan)).astype(np.uint8))

    def _show(self, result: tuple[SignatureFile, Scan, Scan]) -> None:
        self._result, self.cleaned = result[:2], result[2]
        self.changed.emit()

    def _refuse(self, error: Exception) -> None:
        self.cleaned = None
        self.problem = sentence(error.problem) if isinstance(error, FileError) else explain(error)
        self.changed.emit()


def _shrunk(page: Scan) -> Scan:
    factor = min(1.0, VIEW_SIDE / max(page.grey.shape))
    size = [max(1, round(factor * side)) for side in page.grey.shape[::-1]]
    return replace(page, grey=np.asarray(cv2.resize(page.grey, size, interpolation=cv2.INTER_AREA), np.uint8))
