"""Enrolling a bank's existing customers from a list. Running it again resumes it."""

import hashlib
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path

import msgspec

from paraph.engines.preparation import Preparer
from paraph.errors import FileError, ParaphError
from paraph.parallel import Workers
from paraph.progress import Progress
from paraph.reading.files import StrPath, list_files
from paraph.reading.lists.spreadsheets import ACCOUNT, FILE, WRITER, Cells, ListLayout, listed_path, read_list
from paraph.reading.signature_file import SignatureFile
from paraph.rules.signings import Signing, read_signing
from paraph.rules.specimen_counts import MOST_SPECIMENS
from paraph.rules.specimen_quality import inspect, offer
from paraph.rules.text import folded
from paraph.signatures import Kind
from paraph.vault.access.session import Session
from paraph.vault.access.settings import Settings
from paraph.vault.accounts.mandates import listed_account
from paraph.vault.errors import FATAL, VaultError
from paraph.vault.records import Writer, checked
from paraph.vault.writers.cards import split_card
from paraph.vault.writers.enrolment import EnrolmentError, check_enrolment
from paraph.vault.writers.specimens import TAKEN, ExaminedSpecimens, store_new_writer
from paraph.vault.writers.stored import StoredWriter, find_writer

DEED = "import customers"
LAYOUT = ListLayout(
    {
        "writer": WRITER,
        "file": (*FILE, "specimen", "card", "image", "folder"),
        "name": ("name", "customername", "writername", "fullname"),
        "account": ACCOUNT,
        "group": ("group", "panel"),
    },
    {"writer", "file"},
    exact=True,
)


@dataclass(frozen=True)
class Customer:
    """All rows of one writer, the first of which ends on `line`. `accounts` pairs each with their group there."""

    line: int
    number: str
    names: tuple[str, ...]
    files: tuple[str, ...]
    paths: tuple[Path, ...] = field(repr=False)
    accounts: tuple[tuple[str, str], ...] = ()

    @property
    def origin(self) -> str:
        """By this a later run knows that the writer came from these rows, and is not someone else under that number."""
        return hashlib.sha256(msgspec.json.encode([self.names, self.files, self.accounts])).hexdigest()


@dataclass(frozen=True)
class Imported:
    """`resumed` marks a writer whom an earlier run enrolled."""

    customer: Customer
    result: Writer | ParaphError
    warnings: tuple[str, ...] = ()
    resumed: bool = False


@dataclass(frozen=True)
class ImportTotals:
    """`with_few` counts those among the enrolled, now or `earlier`, who have only one or two specimens."""

    enrolled: int
    earlier: int
    refused: int
    with_few: int

    @classmethod
    def of(cls, results: Sequence[Imported]) -> "ImportTotals":
        writers = [one.result for one in results if isinstance(one.result, Writer)]
        earlier, with_few = sum(one.resumed for one in results), sum(one.has_few_specimens for one in writers)
        return cls(len(writers) - earlier, earlier, len(results) - len(writers), with_few)

    def __str__(self) -> str:
        return (
            f"Enrolled: {self.enrolled:,}. By an earlier run: {self.earlier:,}. Refused: {self.refused:,}. "
            f"With only one or two specimens: {self.with_few:,}."
        )


def read_customers(path: StrPath) -> list[Customer]:
    by_writer: dict[str | int, dict[int, Cells]] = defaultdict(dict)
    for line, cells in read_list(path, LAYOUT)[1].items():
        by_writer[folded(cells["writer"]) or line][line] = cells
    return [_customer(path, rows) for rows in by_writer.values()]


def import_customers(
    session: Session, settings: Settings, customers: Sequence[Customer], progress: Progress
) -> Iterator[Imported]:
    with session.reading() as tx:
        tx.require_supervisor(DEED)
    progress("Enrolling", 0, len(customers))
    with Workers(len(customers)) as workers:
        due = (_enrolled_before(session, customer) or customer for customer in customers)
        read = workers.map(partial(_read, settings.verifier().preparer()), due)
        for done, (customer, item) in enumerate(zip(customers, read, strict=True), 1):
            try:
                yield item if isinstance(item, Imported) else _enrol(session, settings, customer, item)
            except FATAL:
                raise
            except ParaphError as error:
                yield Imported(customer, error)
            progress("Enrolling", done, len(customers))


def _customer(path: StrPath, rows: dict[int, Cells]) -> Customer:
    def distinct(column: str) -> tuple[str, ...]:
        return tuple(dict.fromkeys(cells[column] for cells in rows.values() if cells[column]))

    line, files = min(rows), distinct("file")
    accounts = tuple(dict.fromkeys((cells["account"], cells["group"]) for cells in rows.values() if cells["account"]))
    grouped = {account for account, group in accounts if group}
    accounts = tuple((account, group) for account, group in accounts if group or account not in grouped)
    paths = tuple(listed_path(path, file) for file in files)
    return Customer(line, rows[line]["writer"], distinct("name"), files, paths, accounts)


def _enrolled_before(session: Session, customer: Customer) -> Imported | None:
    with session.reading() as tx:
        return _outcome_for(customer, find_writer(tx, customer.number))


def _outcome_for(customer: Customer, stored: StoredWriter | None) -> Imported | None:
    if stored is None:
        return None
    is_same = stored.origin == customer.origin
    return Imported(customer, stored.writer, resumed=True) if is_same else Imported(customer, VaultError(TAKEN))


def _read(preparer: Preparer, customer: Customer | Imported) -> list[Signing | FileError] | Imported:
    if isinstance(customer, Imported):
        return customer
    try:
        _require_consistent(customer)
        if len(paths := list_files(customer.paths)) > len(Kind) * MOST_SPECIMENS:
            raise VaultError(f"A writer can have at most {MOST_SPECIMENS} specimens of each kind.")
        return [read_signing(one, preparer) for path in paths for one in split_card(SignatureFile.read(path))]
    except ParaphError as error:
        return Imported(customer, error)


def _require_consistent(customer: Customer) -> None:
    checked(customer.number, "customer number", required=True)
    if not customer.files or any("\0" in file for file in customer.files):
        raise VaultError("No row of this writer names a file.")
    if len({folded(name) for name in customer.names}) > 1:
        raise VaultError(f"The rows of this writer give different names: {' and '.join(customer.names[:2])}.")
    for account, _ in customer.accounts:
        listed_account(account)
    if len(dict(customer.accounts)) < len(customer.accounts):
        raise VaultError("The rows of this writer put them in two groups of one account.")


def _enrol(session: Session, settings: Settings, customer: Customer, read: Sequence[Signing | FileError]) -> Imported:
    """Other writers are not searched for the same signature, which would take several times as long."""
    verifier = settings.verifier()
    inspection = inspect(
        verifier, [one if isinstance(one, FileError) else offer(verifier, one) for one in read], is_complete=True
    )
    check = check_enrolment(verifier, None, inspection, None, dict.fromkeys(Kind, 1))
    if not check.ok:
        raise EnrolmentError(check)
    with session.writing() as tx:
        tx.require_supervisor(DEED)
        if meanwhile := _outcome_for(customer, find_writer(tx, customer.number)):
            return meanwhile
        writer = Writer(customer.number, checked("".join(customer.names[:1]), "name"), (), tx.now)
        stored = replace(StoredWriter(tx.new_id(), writer), origin=customer.origin)
        enrolment = store_new_writer(tx, stored, ExaminedSpecimens(verifier, inspection, {}, check), customer.accounts)
    return Imported(customer, enrolment.writer, enrolment.check.warnings)
