"""Image cash letters (X9.37 and X9.100-187), by the layout that moov-io/imagecashletter documents.

The whole file is checked against its control records first. Images are read one at a time, when they are needed.
"""

import hashlib
import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from decimal import Decimal
from pathlib import Path
from typing import BinaryIO

from paraph.errors import UnreadableFileError
from paraph.reading.files import StrPath

MOST_CHEQUES = 2_000_000
LONGEST_RECORD = 16 * 2**20
RECORD = 80  # bytes, in all but the records that hold images
ENCODINGS = {b"01": "latin-1", b"\xf0\xf1": "cp037"}  # by how the first record's type is spelled

CHEQUE, RETURN, VIEW, IMAGE, LAST = "25", "31", "50", "52", "99"
AMOUNTS = {CHEQUE: (48, 57), RETURN: (32, 41), "61": (48, 57), "62": (48, 61)}  # columns; the last two are credits
CONTROLS = {
    "70": ("a bundle", (3, 6), (7, 18)),
    "90": ("a cash letter", (9, 16), (17, 30)),
    LAST: ("the file", (17, 24), (25, 40)),
}


@dataclass(frozen=True, slots=True)
class Image:
    """Where an image lies in its file."""

    path: Path
    start: int
    size: int
    digest: bytes

    def read(self) -> bytes:
        try:
            with self.path.open("rb") as file:
                file.seek(self.start)
                data = file.read(self.size)
        except OSError as error:
            raise UnreadableFileError(str(self.path), f"cannot be read ({error.strerror})") from error
        if hashlib.sha256(data).digest() != self.digest:
            raise UnreadableFileError(str(self.path), "the file was changed while it was being cleared")
        return data


@dataclass(frozen=True, slots=True)
class Cheque:
    """`record` counts from 1. In `account` and `serial`, `*` is a digit that could not be read."""

    record: int
    account: str
    serial: str
    amount: Decimal
    sequence: str
    front: Image | None = None


@dataclass
class _Tally:
    """Senders differ on whether credits count, so both totals are kept."""

    debits: list[int] = field(default_factory=lambda: [0, 0])
    everything: list[int] = field(default_factory=lambda: [0, 0])

    def add(self, kind: str, cents: int) -> None:
        for total in (self.everything, self.debits) if kind in (CHEQUE, RETURN) else (self.everything,):
            total[:] = total[0] + 1, total[1] + cents


@dataclass(frozen=True)
class _Record:
    path: Path
    number: int
    start: int
    data: bytes = field(repr=False)
    encoding: str

    def text(self, first: int, last: int) -> str:
        return self.data[first - 1 : last].decode(self.encoding).strip()

    def count(self, first: int, last: int) -> int:
        if not re.fullmatch("[0-9]*", text := self.text(first, last)) or last > len(self.data):
            raise self.error(f"has no number in columns {first} to {last}")
        return int(text or 0)

    def error(self, problem: str) -> UnreadableFileError:
        return UnreadableFileError(str(self.path), f"record {self.number} {problem}")


def is_cash_letter(path: StrPath) -> bool:
    if not Path(path).is_file():
        return False
    with Path(path).open("rb") as file:
        head = file.read(6)
    return head[:2] == b"\0\0" and head[4:] in ENCODINGS


def read_cash_letter(path: StrPath) -> list[Cheque]:
    """Its cheques in order. Returns and credits only count towards the totals."""
    cheques: list[Cheque] = []
    tallies = {kind: _Tally() for kind in CONTROLS}
    item = side = ""
    with Path(path).open("rb") as file:
        for record in _records(file, Path(path)):
            kind = record.text(1, 2)
            if kind in AMOUNTS:
                item, side, cents = kind, "", record.count(*AMOUNTS[kind])
                for tally in tallies.values():
                    tally.add(kind, cents)
                if kind == CHEQUE:
                    cheques.append(_cheque(record, cents))
                if len(cheques) > MOST_CHEQUES:
                    raise UnreadableFileError(str(path), f"it has more than the limit of {MOST_CHEQUES:,} cheques")
            elif kind == VIEW:
                side = record.text(32, 32)
            elif kind == IMAGE and (item, side) == (CHEQUE, "0") and not cheques[-1].front:
                cheques[-1] = replace(cheques[-1], front=_image(record))
            elif kind in CONTROLS:
                _check(record, kind, tallies[kind])
                item, tallies[kind] = "", _Tally()
            if kind == LAST:
                if record.count(9, 16) != record.number:
                    raise record.error(f"says that the file has {record.count(9, 16):,} records")
                if file.read(LONGEST_RECORD).strip(b"\0\r\n\x1a @"):  # padding, in either encoding
                    raise record.error("ends the file, but more follows")
                return cheques
    raise UnreadableFileError(str(path), "the file was cut short: it has no control record at its end")


def _records(file: BinaryIO, path: Path) -> Iterator[_Record]:
    encoding, number = "", 0
    while len(head := file.read(4)) == 4:
        number, size, start = number + 1, int.from_bytes(head), file.tell()
        if not RECORD <= size <= LONGEST_RECORD:
            raise UnreadableFileError(str(path), f"record {number} is damaged: it gives its length as {size:,} bytes")
        if len(data := file.read(size)) < size:
            return
        if not (encoding := encoding or ENCODINGS.get(data[:2], "")):
            raise UnreadableFileError(str(path), "this is no X9.37 file: it does not begin with a file header")
        yield _Record(path, number, start, data, encoding)


def _cheque(record: _Record, cents: int) -> Cheque:
    """The account stands before the last on-us symbol, and a personal cheque's serial after it."""
    *before, after = record.text(28, 47).split("/")
    account, serial = (before[-1], after) if before else (after, "")
    account, serial = (re.sub("[-/ ]", "", text) for text in (account, record.text(3, 17) or serial))
    return Cheque(record.number, account, serial, Decimal(cents).scaleb(-2), record.text(58, 72))


def _image(record: _Record) -> Image | None:
    end = 101
    for digits in (4, 5, 7):  # of the lengths of a key, a digital signature and the image
        size = record.count(end + 1, end + digits)
        end += digits + size
    if end > len(record.data):
        raise record.error("is shorter than its image")
    digest = hashlib.sha256(record.data[end - size : end]).digest()
    return Image(record.path, record.start + end - size, size, digest) if size else None


def _check(record: _Record, kind: str, tally: _Tally) -> None:
    part, *columns = CONTROLS[kind]
    stated = [record.count(*each) for each in columns]
    if stated not in (tally.debits, tally.everything):
        said, found = (f"{items:,} items for {Decimal(cents).scaleb(-2):,}" for items, cents in (stated, tally.debits))
        raise record.error(f"says that {part} has {said}, but it has {found}")
