"""All of one writer's data as a zip, written a record at a time."""

import zipfile
from collections.abc import Iterator
from dataclasses import replace
from pathlib import PureWindowsPath
from typing import IO

import msgspec
from sqlalchemy import select

from paraph.reading.files import StrPath
from paraph.rules.verification import Verification
from paraph.storage import Output
from paraph.vault.access.session import Session
from paraph.vault.documents.erasure import accounts_of, documents_of
from paraph.vault.documents.stored import load_pages
from paraph.vault.errors import VaultError
from paraph.vault.records import Action
from paraph.vault.storage import schema
from paraph.vault.storage.rows import page_size
from paraph.vault.storage.transaction import Transaction
from paraph.vault.storage.verification_format import to_stored
from paraph.vault.writers.stored import StoredWriter, load_file, open_verification, require_writer

EXPORT = Output("an export", refusal=VaultError)


def export_writer(session: Session, number: str, path: StrPath) -> None:
    EXPORT.check(path)
    with session.writing() as tx:  # on record before anything leaves
        tx.require_supervisor("export a writer's data")
        tx.record(Action.EXPORT, writer := require_writer(tx, number).id)
    with EXPORT.open(path) as target, zipfile.ZipFile(target, "w") as archive, session.reading() as tx:
        stored = require_writer(tx, writer)
        with archive.open(zipfile.ZipInfo("writer.json", tx.now.astimezone().timetuple()[:6]), "w") as facts:
            queries = _write_facts(tx, stored, facts)
        for folder, ids in {"specimens": [s.id for s in stored.writer.specimens], "queries": queries}.items():
            for id_ in ids:
                if (file := load_file(tx, stored, id_)).data:  # or else it was lost to damage
                    archive.writestr(f"{folder}/{id_}{PureWindowsPath(file.name).suffix}", file.data)
        _write_accounts(tx, stored, archive)


def _write_accounts(tx: Transaction, stored: StoredWriter, archive: zipfile.ZipFile) -> None:
    """Their own part in each mandate, and the documents that may bear their signature. Other signatories stay out."""
    number, accounts = stored.writer.number, accounts_of(tx, stored)
    for account in accounts:
        versions = [
            replace(
                one,
                mandate=replace(
                    one.mandate, signatories=tuple(s for s in one.mandate.signatories if s.writer == number)
                ),
            )
            for one in account.versions
        ]
        archive.writestr(f"accounts/{account.id}.json", _json({"account": account.number, "versions": versions}))
    for one in (one for account in (None, *accounts) for one in documents_of(tx, stored, account)):
        signatures = tuple(s if s.writer == number else replace(s, writer=None) for s in one.document.signatures)
        archive.writestr(f"documents/{one.document.id}.json", _json(replace(one.document, signatures=signatures)))
        for place, file in enumerate(load_pages(tx, one), 1):
            archive.writestr(f"documents/{one.document.id}-{place}{PureWindowsPath(file.name).suffix}", file.data)


def _write_facts(tx: Transaction, stored: StoredWriter, file: IO[bytes]) -> list[int]:
    """Gives the ids of the queries."""
    queries: list[int] = []
    file.write(b'{\n"format": 1,\n"writer": %b,\n"verifications": [' % _json(stored.writer))
    for record in _history(tx, stored):
        file.write((b",\n" if queries else b"\n") + _json(to_stored(record)))
        queries.append(record.query)
    file.write(b"\n]\n}\n")
    return queries


def _history(tx: Transaction, stored: StoredWriter) -> Iterator[Verification]:
    query = select(schema.verifications).filter_by(writer=stored.id).order_by("id")
    with tx.connection.execute(query.execution_options(yield_per=page_size(schema.verifications))) as rows:
        yield from (open_verification(stored, row) for row in rows)


def _json(value: object) -> bytes:
    return msgspec.json.format(msgspec.json.encode(value))
