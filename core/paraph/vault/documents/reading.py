"""Finding the signatures in a document's files. It needs no vault."""

import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import PureWindowsPath

from paraph.engines.preparation import Prepared
from paraph.errors import FileError
from paraph.pages import Box
from paraph.pages.finding import find_all
from paraph.reading.files import decode_pages, has_pages
from paraph.reading.images.raster import encode_png
from paraph.reading.signature_file import SignatureFile
from paraph.rules.copies import Shape
from paraph.rules.signings import Signing, read_signing
from paraph.signatures import Signature
from paraph.verdicts.reasons import Code, Reason

MOST_SIGNATURES = 30

Place = tuple[int, Box | None]  # a page, counting from 1, and where on it


@dataclass(frozen=True)
class Cropped:
    """A signature that a clerk cut from a page."""

    file: SignatureFile
    page: int = 1
    box: Box | None = None


@dataclass(frozen=True, eq=False)
class Contents:
    """`saw_all` says that nothing else looks like a signature. With a `problem` the document cannot be judged."""

    signings: Mapping[Signing, Place] = field(default_factory=dict)
    saw_all: bool = True
    problem: Reason | None = None


def unreadable(problem: str) -> Reason:
    return Reason(Code.UNREADABLE, {"problem": problem})


def digest_of(files: Sequence[SignatureFile]) -> str:
    return " ".join(hashlib.sha256(file.data).hexdigest() for file in files)


def read_contents(files: Sequence[SignatureFile], crops: Sequence[Cropped] | None = None) -> Contents:
    """A clerk's `crops` take the place of what the detector finds."""
    if crops is not None:
        return Contents({read_signing(crop.file): (crop.page, crop.box) for crop in crops})
    try:
        contents = _search(files)
    except FileError as error:
        return Contents(problem=unreadable(error.problem))
    if len(contents.signings) > MOST_SIGNATURES:
        return Contents(problem=unreadable(f"it holds more than the limit of {MOST_SIGNATURES} signatures"))
    return contents


def pages_of(file: SignatureFile) -> Sequence[Signature]:
    """A trace is one page."""
    return decode_pages(file.data, file.name) if has_pages(file.data) else [file.decode()]


def _search(files: Sequence[SignatureFile]) -> Contents:
    signings: dict[Signing, Place] = {}
    before, saw_all = 0, True
    for file in files:
        if not has_pages(file.data):
            signings[read_signing(file)] = (before := before + 1), None
            continue
        pages = decode_pages(file.data, file.name)
        found, is_sure = find_all(pages)
        for number, one in enumerate(found[: MOST_SIGNATURES + 1], 1):
            name = f"{PureWindowsPath(file.name).stem} (signature {number}).png"
            own = file if len(pages) == 1 and one.scan is pages[0] else SignatureFile(name, encode_png(one.scan))
            signings[Signing(own, one.scan, Prepared(one.scan), Shape(one.scan))] = before + one.page, one.box
        before, saw_all = before + len(pages), saw_all and is_sure
    return Contents(signings, saw_all)
