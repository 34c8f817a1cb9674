"""A specimen card: one file that holds several of a writer's signatures."""

from contextlib import suppress
from pathlib import PureWindowsPath

from paraph.errors import FileError, UnreadableFileError
from paraph.pages.finding import MOST_ON_CARD, find_signatures
from paraph.reading.files import decode_pages
from paraph.reading.images.raster import encode_png
from paraph.reading.signature_file import SignatureFile


def split_card(file: SignatureFile) -> list[SignatureFile]:
    """A crop of each signature, numbered in reading order. Any other file is left for enrolment to judge."""
    found = []
    with suppress(UnreadableFileError):
        found = find_signatures(decode_pages(file.data, file.name))
    if len(found) > MOST_ON_CARD:
        raise FileError(file.name, f"it holds {len(found)} signatures, and a card may have up to {MOST_ON_CARD}")
    if len(found) < 2:
        return [file]
    stem = PureWindowsPath(file.name).stem
    return [SignatureFile(f"{stem} (crop {number}).png", encode_png(one.scan)) for number, one in enumerate(found, 1)]
