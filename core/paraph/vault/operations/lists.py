"""The rows of a batch: from a list by writer or by account, a clearing file, or a stack of scanned cheques."""

import hashlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from decimal import Decimal
from functools import partial
from pathlib import Path

import msgspec

from paraph.errors import UnreadableFileError
from paraph.progress import Progress
from paraph.reading import scanners
from paraph.reading.files import StrPath, decode_pages
from paraph.reading.images.raster import encode_png
from paraph.reading.lists.amounts import to_amount
from paraph.reading.lists.cash_letters import is_cash_letter, read_cash_letter
from paraph.reading.lists.spreadsheets import ACCOUNT, FILE, WRITER, ListLayout, listed_path, on_line, read_list
from paraph.reading.signature_file import SignatureFile
from paraph.rules.verification import Particulars

REFERENCE = ("reference", "transactionreference", "transaction")
SERIAL = ("serial", "serialnumber", "cheque", "chequenumber", "chequeno", "check", "checknumber", "checkno")
BY_WRITER = ListLayout(
    {"writer": WRITER, "file": FILE, "reference": REFERENCE, "purpose": ("purpose",)}, {"writer", "file"}, True
)
BY_ACCOUNT = ListLayout(
    {
        "account": ACCOUNT,
        "file": (*FILE, "image", "document"),
        "amount": ("amount", "value", "sum"),
        "reference": (*REFERENCE, *SERIAL),
        "purpose": ("purpose",),
    },
    {"account", "file"},
    exact=True,
)


@dataclass(frozen=True, slots=True)
class BatchRow:
    """`line` is where it ends in its list, or its record in a clearing file. `file` is as written there.

    A row by `account` is a document, even if that text is empty. `image` reads one that is no file of its own, and
    `digest` then tells it from any other. `source` is the name of its list.
    """

    line: int
    writer: str
    file: str
    path: Path
    reference: str = ""
    purpose: str = ""
    account: str | None = None
    amount: Decimal | None = None
    source: str = field(default="", compare=False)
    image: Callable[[], bytes] | None = field(default=None, repr=False, compare=False)
    digest: bytes = field(default=b"", repr=False)

    @property
    def particulars(self) -> Particulars:
        return Particulars(self.account or "", self.amount, self.reference, self.purpose, self.writer)

    def read(self) -> SignatureFile:
        if self.image:
            return SignatureFile(self.file, self.image())
        if not self.file or "\0" in self.file:
            raise UnreadableFileError(f"Line {self.line}", "the row names no file")
        return SignatureFile.read(self.path)


def read_batch(path: StrPath) -> list[BatchRow]:
    """An X9.37 file, or CSV with a file and either a writer or an account in each row."""
    if is_cash_letter(path):
        return _cheques(Path(path))
    layout, listed = read_list(path, BY_WRITER, BY_ACCOUNT)
    rows = []
    for line, cells in listed.items():
        with on_line(path, line):
            amount = to_amount(cells.get("amount"))
        file, account = cells["file"], cells["account"] if layout is BY_ACCOUNT else None
        where = listed_path(path, file)
        rows.append(
            BatchRow(
                line,
                cells.get("writer", ""),
                file,
                where,
                cells["reference"],
                cells["purpose"],
                account,
                amount,
                Path(path).name,
            )
        )
    return rows


def scanned_batch(stack: SignatureFile, account: str = "", *, duplex: bool = False) -> list[BatchRow]:
    """A document for each page that a feeder gave. With `duplex`, every second page is a back, and is left out."""
    rows = []
    for number, page in enumerate(decode_pages(stack.data, stack.name)[:: 1 + duplex], 1):
        data, name = encode_png(page), f"{Path(stack.name).stem} (sheet {number}).png"
        digest = hashlib.sha256(data).digest()
        rows.append(
            BatchRow(
                number,
                "",
                name,
                Path(stack.name),
                account=account,
                source=stack.name,
                image=partial(bytes, data),
                digest=digest,
            )
        )
    return rows


def feeder_batch(device: str, options: str, account: str, progress: Progress) -> list[BatchRow]:
    """Scan until the feeder is empty. The usual feeder is the source, unless `options` name another."""
    options = options if "--source" in options else f"{scanners.FEEDER_OPTION} {options}"
    stack = scanners.for_this_system().scan(device, options, progress)
    name = f"feeder-{datetime.now():%Y%m%d-%H%M%S}.tiff"
    return scanned_batch(SignatureFile(name, stack), account, duplex="duplex" in options.lower())


def name_list(rows: Sequence[BatchRow]) -> str:
    """It changes with any row. A clearing file keeps it under another file name."""
    listed = [
        (row.writer, row.file, row.reference, row.purpose)
        if row.account is None
        else (row.account, row.digest or row.file, row.reference, row.purpose, row.amount)
        for row in rows
    ]
    return hashlib.sha256(msgspec.json.encode(listed)).hexdigest()


def _cheques(path: Path) -> list[BatchRow]:
    return [
        BatchRow(
            line=cheque.record,
            writer="",
            file=f"{path.stem} (item {cheque.sequence or number}).tiff",
            path=path,
            reference=cheque.serial,
            purpose=f"Item {cheque.sequence}" if cheque.sequence else "",
            account=cheque.account,
            amount=cheque.amount,
            source=path.name,
            image=cheque.front.read if cheque.front else bytes,
            digest=cheque.front.digest if cheque.front else b"none",
        )
        for number, cheque in enumerate(read_cash_letter(path), 1)
    ]
