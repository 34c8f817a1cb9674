"""From the pages of a file to the one signature on them."""

import math
from collections.abc import Sequence

from paraph.errors import FileError, NotASignatureError
from paraph.pages.boxes import Box
from paraph.pages.cropping import crop
from paraph.pages.framing import is_close_up
from paraph.pages.view import VIEW_PIXELS, page_darkness, shrink
from paraph.scans.ink import LEAST_CONTRAST, find_ink
from paraph.signatures import Scan

SURE = 0.8  # the confidence from which a box is used without a person's eye
RIVAL = 0.7  # the confidence from which a second box stops that
LEAD = 5  # so does a second box whose odds the first does not pass by this factor
FILLS_IMAGE = 0.5  # of the image's diagonal


class NoSignatureFoundError(NotASignatureError):
    """A page on which nothing is surely a signature."""


class SeveralSignaturesError(FileError):
    """More than one signature, where nothing says which is meant."""


def locate(page: Scan) -> list[Box]:
    """Where the page may be signed, likeliest first. Doubtful boxes are listed too, with a low confidence."""
    if _is_blank(page):
        return []
    from paraph.pages.detection import detect

    return detect(page)


def find_signature(pages: Sequence[Scan]) -> Scan:
    """The one signature on a file's pages, cropped. An image of just a signature is returned as it is.

    So is a single blank image, which the engine then refuses in its own words.
    """
    first = pages[0]
    if len(pages) == 1 and (is_close_up(first.grey) or _is_blank(first)):
        return first
    found = [(page, box) for page in pages for box in _candidates(page)]
    if not any(box.confidence >= SURE for _, box in found):
        problem = "no signature was found; if there is one, crop the image to it and try again"
        raise NoSignatureFoundError(first.name, problem)
    if len(found) > 1:
        problem = f"several signatures were found ({len(found)}); crop the image to the one that you mean and try again"
        raise SeveralSignaturesError(first.name, problem)
    page, box = found[0]
    return page if _fills(box, page) else crop(page, box)


def _candidates(page: Scan) -> list[Box]:
    whole = [Box(0, 0, *page.grey.shape[::-1])]
    if is_close_up(page.grey):
        return whole if _holds_signature(page) else []
    boxes = locate(page)
    if not boxes or boxes[0].confidence < RIVAL:
        return []
    return whole if _fills(boxes[0], page) else [box for box in boxes if _rivals(box, boxes[0])]


def _rivals(box: Box, best: Box) -> bool:
    own, other = box.confidence, best.confidence
    return own >= RIVAL or LEAD * own * (1 - other) > other * (1 - own)


def _fills(box: Box, page: Scan) -> bool:
    return math.hypot(box.width, box.height) >= FILLS_IMAGE * math.hypot(*page.grey.shape)


def _is_blank(page: Scan) -> bool:
    return bool(page_darkness(shrink(page.grey, VIEW_PIXELS)).max() < LEAST_CONTRAST)


def _holds_signature(close_up: Scan) -> bool:
    try:
        find_ink(close_up)
    except NotASignatureError:
        return False
    return True
