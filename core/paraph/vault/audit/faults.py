"""Holding the audit trail against itself, and the records against the trail."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from math import ceil
from typing import Any

import msgspec
from sqlalchemy import Row, Table, select

from paraph.progress import Progress
from paraph.signatures import Kind
from paraph.vault.documents.stored import DOCUMENT_CHANGES, has_its_pages, open_document
from paraph.vault.errors import TamperedError
from paraph.vault.records import OPERATOR_ROLES, Action
from paraph.vault.storage import schema
from paraph.vault.storage.keys import Key
from paraph.vault.storage.rows import all_rows, try_row
from paraph.vault.storage.transaction import Body, Transaction, link
from paraph.vault.storage.verification_format import decode_verification
from paraph.vault.verifying import copy_index
from paraph.vault.writers.stored import VERIFICATION_CHANGES, WRITER_CHANGES, open_writer, read_writers

ENTRIES_PER_REPORT = 500
LOST, SEPARATOR = "lost", ", "  # the detail in which a restore or a new key lists the subjects of the faults it met


@dataclass(frozen=True)
class Fault:
    """`subject` names the record as the trail may, with nothing personal. What can be built again has none."""

    subject: str
    sentence: str
    writer: int | None = None


class FaultSearch:
    """One pass over a vault. `heads` are hashes that these entries must have.

    `faults` leaves out those in `losses`, which the trail has owned up to, by the entry that did.
    """

    def __init__(self, tx: Transaction, progress: Progress, heads: Mapping[int, set[bytes]] | None = None) -> None:
        self._tx = tx
        self._gaps: list[range] = []
        self._writers: dict[int, int] = {}  # by the chain: the entry that last changed each
        self._verifications: dict[int, dict[int, int]] = defaultdict(dict)  # the same, by writer
        self._secrets: dict[int, bytes] = {}  # a key in use holds a kilobyte of cipher
        self._signatures: dict[int, tuple[str, int]] = {}
        self._search_rows: Counter[tuple[str, int, str]] = Counter()  # how many are due, by table, writer and kind
        self._accounts: dict[int, int] = {}
        self._documents: dict[int, int] = {}
        self.losses: dict[int, list[str]] = {}
        self.without_sketches: set[int] = set()

        found = list(self._chain(heads or {}, progress))
        of_writers = (self._stored_writers, self._verdicts, self._files, self._search_data)
        for check in (*of_writers, self._mandates, self._cleared, self._inbox, self._requests, self._operators):
            found += check()
        known = {subject for subjects in self.losses.values() for subject in subjects}
        self.faults = [fault for fault in found if fault.subject not in known]
        self.damaged_writers = {fault.writer for fault in found if fault.writer is not None}

    def _chain(self, heads: Mapping[int, set[bytes]], progress: Progress) -> Iterator[Fault]:
        tx, last, head = self._tx, 0, b""
        for row in all_rows(tx.connection, schema.audit):
            if not row.number % ENTRIES_PER_REPORT:
                progress("Checking the audit trail", row.number, tx.state.entries)
            if (body := try_row(schema.audit, tx.key, row)) is None:
                self._gap(row.number, row.number)
                yield Fault("", f"Entry {row.number} has been altered or moved.")
            else:
                self._follow(row, body)
                if row.number != last + 1:
                    subject = self._gap(last + 1, row.number - 1)
                    yield Fault(subject, f"Entries are missing between {last} and {row.number}.")
                elif link(head, row._asdict(), body) != row.hash:
                    yield Fault(f"link {row.number}", f"Entry {row.number} does not follow from the one before it.")
                if heads.get(row.number, {row.hash}) != {row.hash}:
                    rewritten = "differs from its checkpoint: the trail was rewritten or rolled back"
                    yield Fault("", f"Entry {row.number} {rewritten}.")
            last, head = row.number, row.hash
        if last < (end := max([tx.state.entries, *heads])):
            subject = self._gap(last + 1, end)
            yield Fault(subject, f"The trail is cut off: it ends at entry {last}, but once reached {end}.")
        elif head != tx.state.head:
            yield Fault(f"link {last + 1}", "The last entry is not the one that the vault wrote.")

    def _follow(self, entry: Row[Any], body: bytes) -> None:
        if entry.action == Action.ERASE:
            self._writers.pop(entry.writer, None)
            self._verifications.pop(entry.writer, None)
        elif entry.action in WRITER_CHANGES:
            self._writers[entry.writer] = entry.number
            if entry.action in VERIFICATION_CHANGES:
                self._verifications[entry.writer][entry.verification] = entry.number
        elif entry.action == Action.SET_MANDATE:
            self._accounts[entry.account] = entry.number
        elif entry.action in DOCUMENT_CHANGES:
            self._documents[entry.verification] = entry.number
        elif entry.action in (Action.RESTORE, Action.ROTATE_KEY) and (
            lost := msgspec.json.decode(body, type=Body).details.get(LOST)
        ):
            self.losses[entry.number] = lost.split(SEPARATOR)

    def _gap(self, first: int, last: int) -> str:
        self._gaps.append(range(first, last + 1))
        return f"entry {first}" if first == last else f"entries {first} to {last}"

    def _is_current(self, entry: int, expected: int | None) -> bool:
        """A record may be ahead of the trail by an entry that was lost."""
        return entry == expected or (entry > (expected or 0) and any(entry in gap for gap in self._gaps))

    def _stored_writers(self) -> Iterator[Fault]:
        for row in all_rows(self._tx.connection, schema.writers):
            entry = self._writers.pop(row.id, None)
            try:
                stored = open_writer(self._tx, row)
            except TamperedError:
                yield Fault("", f"The writer of entry {entry} has been altered.")
                continue
            self._secrets[row.id] = stored.key.secret
            self._signatures |= {specimen.id: ("Specimen", row.id) for specimen in stored.writer.specimens}
            for kind, count in stored.sketches.items():
                self._search_rows[schema.sketches.name, row.id, kind] = ceil(count / copy_index.PAGE)
            for kind in Kind:  # each signing that has marks has a row for its fingerprint too
                marked = stored.sketches.get(copy_index.SERIES[copy_index.MARKED].format(kind), 0)
                self._search_rows[schema.sketches.name, row.id, copy_index.FINGERPRINTS.format(kind)] = marked
            for kind in stored.writer.kinds:
                self._search_rows[schema.summaries.name, row.id, kind] = 1
            if not self._is_current(row.entry, entry):
                who = f"writer of entry {row.entry}"
                yield Fault(f"changes to the {who}", f"The {who} is not as the trail last left them.")
        for writer, entry in self._writers.items():
            self._verifications.pop(writer, None)
            who = f"writer of entry {entry}"
            yield Fault(who, f"The {who} is missing with all their records, but was never erased.")

    def _verdicts(self) -> Iterator[Fault]:
        for row in all_rows(self._tx.connection, schema.verifications):
            data, altered = self._open(schema.verifications, row), f"Verification {row.id} has been altered."
            expected = self._verifications[row.writer].pop(row.id, None)
            if data is None:
                yield Fault("", altered, row.writer)
                continue
            self._signatures[decode_verification(data).query] = "Query", row.writer
            if not self._is_current(row.entry, expected):
                yield Fault(f"decisions on verification {row.id} after entry {row.entry}", altered, row.writer)
        for writer, ids in self._verifications.items():
            yield from (Fault(f"verification {id_}", f"Verification {id_} is missing.", writer) for id_ in ids)

    def _files(self) -> Iterator[Fault]:
        for row in all_rows(self._tx.connection, schema.signatures):
            what, writer = self._signatures.pop(row.id, ("Signature", None))
            if self._open(schema.signatures, row) is None:
                yield Fault("", f"{what} {row.id} has been altered.", writer)
        for id_, (what, writer) in self._signatures.items():
            yield Fault(f"{what.lower()} {id_}", f"{what} {id_} is missing.", writer)

    def _search_data(self) -> Iterator[Fault]:
        for table in (schema.sketches, schema.summaries):
            for row in all_rows(self._tx.connection, table):
                self._search_rows[table.name, row.writer, row.kind] -= self._open(table, row) is not None
        for name, writer in sorted({key[:2] for key in +self._search_rows}):
            if name == schema.sketches.name:
                self.without_sketches.add(writer)
            yield Fault("", f"A writer's {name} are damaged; a restore or a new key rebuilds them.", writer)

    def _mandates(self) -> Iterator[Fault]:
        for row in all_rows(self._tx.connection, schema.accounts):
            expected, what = self._accounts.pop(row.id, None), f"account of entry {row.entry}"
            if try_row(schema.accounts, self._tx.key, row) is None:
                yield Fault("", f"The {what} has been altered.")
            elif not self._is_current(row.entry, expected):
                yield Fault(f"changes to the {what}", f"The {what} is not as the trail last left it.")
        for entry in self._accounts.values():
            yield Fault(f"account of entry {entry}", f"The account of entry {entry} is missing.")

    def _cleared(self) -> Iterator[Fault]:
        tx = self._tx
        for row in all_rows(tx.connection, schema.documents):
            expected, altered = self._documents.pop(row.id, None), f"Document {row.id} has been altered."
            try:
                stored = open_document(tx, row)
            except TamperedError:
                yield Fault("", altered)
                continue
            if not self._is_current(row.entry, expected):
                yield Fault(f"decisions on document {row.id} after entry {row.entry}", altered)
            if not has_its_pages(tx, stored):
                yield Fault(f"pages of document {row.id}", f"The pages of document {row.id} are missing or altered.")
        yield from (Fault(f"document {id_}", f"Document {id_} is missing.") for id_ in self._documents)

    def _inbox(self) -> Iterator[Fault]:
        for row in all_rows(self._tx.connection, schema.inbox):
            if try_row(schema.inbox, self._tx.key, row) is None:
                yield Fault("", "A signature that waits in the inbox has been altered.")

    def _requests(self) -> Iterator[Fault]:
        for row in all_rows(self._tx.connection, schema.requests):
            if try_row(schema.requests, self._tx.key, row) is None:
                yield Fault("", f"The idempotency key of entry {row.entry} has been altered.")

    def _operators(self) -> Iterator[Fault]:
        able = set(self._tx.connection.scalars(select(schema.credentials.c.operator)))
        for id_, member in self._tx.state.roster.items():
            if member.public and member.role in OPERATOR_ROLES and id_ not in able:
                yield Fault(f"credentials {id_}", f"The credentials of {member.name} are missing, and must be renewed.")

    def _open(self, table: Table, row: Row[Any]) -> bytes | None:
        return try_row(table, Key(self._secrets[row.writer]), row) if row.writer in self._secrets else None


def describe(tx: Transaction, faults: list[Fault]) -> tuple[str, ...]:
    """For the supervisor who must make good the loss: each with its writer's customer number."""
    stored_writers = read_writers(tx, list({fault.writer for fault in faults if fault.writer is not None}))
    numbers = {id_: f"{stored.writer.number}: " for id_, stored in stored_writers.items()}
    return tuple(numbers.get(fault.writer or 0, "") + fault.sentence for fault in faults)
