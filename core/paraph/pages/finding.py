"""From the pages of a file to the signatures on them."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from weakref import WeakSet

from paraph.errors import FileError, NotASignatureError
from paraph.pages.boxes import Box
from paraph.pages.cropping import crop
from paraph.pages.framing import is_bare, is_in_one_piece
from paraph.pages.straightening import Straightened, straighten
from paraph.pages.view import near_view
from paraph.scans.ink import LEAST_CONTRAST, find_ink
from paraph.signatures import Scan

SURE = 0.7  # the confidence from which a box is used without a person's eye
RIVAL = 0.55  # the confidence from which a box counts beside such a one
LEAD = 5  # so does a box whose odds the likeliest does not pass by this factor
MAY_BE = 0.15  # the confidence from which a box that is left out may still be a signature
MOST_ON_CARD = 12  # specimens
FILLS_IMAGE = 0.5  # of the image's diagonal, or of its area

_signatures: WeakSet[Scan] = WeakSet()  # that were found here, and need no second look


class NoSignatureFoundError(NotASignatureError):
    """A page on which nothing is surely a signature."""


class SeveralSignaturesError(FileError):
    """More than one signature, where nothing says which is meant."""


@dataclass(frozen=True)
class Found:
    """A signature, cropped and upright. Its `page` counts from 1, and its `box` is in that page's pixels."""

    scan: Scan
    page: int
    box: Box


@dataclass(frozen=True)
class Survey:
    """A page laid flat and upright, and the `boxes` on it that may be signatures, likeliest first.

    Those that count as `signatures` come in reading order. An image that `is_whole` has one, which is all of it.
    """

    straightened: Straightened
    boxes: list[Box]
    signatures: list[Box]
    is_whole: bool = False

    @classmethod
    def whole(cls, image: Scan) -> "Survey":
        boxes = [Box(0, 0, *image.grey.shape[::-1])]
        return cls(Straightened.as_it_is(image), boxes, boxes, is_whole=True)

    def crop(self, box: Box) -> Scan:
        return self.straightened.scan if self.is_whole else crop(self.straightened.scan, box)


def survey(page: Scan) -> Survey:
    """An image is taken whole only if the cleaner finds nothing but handwriting on it, or the detector no page."""
    if (bare := is_bare(page)) and is_in_one_piece(page):
        return Survey.whole(page)
    flat, boxes, close = _detect(page)
    if not (bare or close):
        signed = boxes and boxes[0].confidence >= RIVAL
        return Survey(flat, boxes, _in_reading_order([box for box in boxes if signed and _rivals(box, boxes[0])]))
    sure = [box for box in boxes if box.confidence >= SURE]
    if len(sure) < (2 if bare else 1) or _fills(sure[0], flat.scan) or _are_words(sure):
        return Survey.whole(page)
    return Survey(flat, boxes, _in_reading_order(sure))


def locate(page: Scan) -> list[Box]:
    """Where the page may be signed, likeliest first. Doubtful boxes are listed too, with a low confidence."""
    flat, boxes, _ = _detect(page)
    return [box for one in boxes if (box := flat.on_page(one, page)).width and box.height]


def find_signatures(pages: Sequence[Scan]) -> list[Found]:
    """Every signature on a file's pages, in reading order. An image of just a signature is returned as it is."""
    return find_all(pages)[0]


def find_all(pages: Sequence[Scan]) -> tuple[list[Found], bool]:
    """As `find_signatures`, and whether nothing else on the pages may be a signature."""
    surveys = list(map(survey, pages))
    found = [one for one in _candidates(pages, surveys) if _holds_signature(one.scan)]
    return found, len(found) >= sum(
        box.confidence >= MAY_BE or box in one.signatures for one in surveys for box in one.boxes
    )


def find_signature(pages: Sequence[Scan]) -> Scan:
    """The one signature on a file's pages.

    A single image that is no page is returned even if it holds none: the engine then refuses it in its own words.
    """
    first = pages[0]
    if len(pages) == 1 and first in _signatures:
        return first
    found = _candidates(pages, list(map(survey, pages)))
    if len(pages) == 1 and (found[0].scan is first if found else _is_blank(first)):
        return first
    found = [one for one in found if _holds_signature(one.scan)]
    if not found:
        problem = "no signature was found; if there is one, crop the image to it and try again"
        raise NoSignatureFoundError(first.name, problem)
    if len(found) > 1:
        problem = f"several signatures were found ({len(found)}); crop the image to the one that you mean and try again"
        raise SeveralSignaturesError(first.name, problem)
    return found[0].scan


def _candidates(pages: Sequence[Scan], surveys: Sequence[Survey]) -> list[Found]:
    """Doubtful ones count only in a file that has a sure one."""
    found = [
        Found(surveyed.crop(box), number, surveyed.straightened.on_page(box, page))
        for number, (page, surveyed) in enumerate(zip(pages, surveys, strict=True), 1)
        for box in surveyed.signatures
    ]
    if not any(one.box.confidence >= SURE for one in found):
        return []
    _signatures.update(one.scan for one in found)
    return found


def _detect(page: Scan) -> tuple[Straightened, list[Box], bool]:
    """The page flat and upright, the boxes on that, and whether it is only a close view of a signing place."""
    if _is_blank(page):
        return Straightened.as_it_is(page), [], False
    from paraph.pages.detection import detect

    detection = detect((flat := straighten(page)).scan)
    close = detection.close and flat.scan.grey.size > FILLS_IMAGE * page.grey.size
    return flat.turned(detection.turns), detection.boxes, close


def _rivals(box: Box, best: Box) -> bool:
    own, other = box.confidence, best.confidence
    return own >= RIVAL or LEAD * own * (1 - other) > other * (1 - own)


def _in_reading_order(boxes: list[Box]) -> list[Box]:
    """A row is led by its highest box, and holds those that begin above that one's foot."""
    ordered, left = list[Box](), sorted(boxes, key=lambda box: box.y)
    while left:
        row = [box for box in left if box.y < left[0].y + left[0].height]
        ordered, left = ordered + sorted(row, key=lambda box: box.x), left[len(row) :]
    return ordered


def _are_words(boxes: list[Box]) -> bool:
    """Whether these stand side by side as closely as the parts of one name."""
    row = sorted(boxes, key=lambda box: box.x)
    return len(row) > 1 and all(
        right.x - left.x - left.width < max(left.height, right.height) / 2
        and max(left.y, right.y) < min(left.y + left.height, right.y + right.height)
        for left, right in pairwise(row)
    )


def _fills(box: Box, page: Scan) -> bool:
    return math.hypot(box.width, box.height) >= FILLS_IMAGE * math.hypot(*page.grey.shape)


def _is_blank(page: Scan) -> bool:
    return bool(near_view(page).darkness.max() < LEAST_CONTRAST)


def _holds_signature(scan: Scan) -> bool:
    try:
        find_ink(scan)
    except NotASignatureError:
        return False
    return True
