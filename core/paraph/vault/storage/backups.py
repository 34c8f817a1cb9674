"""Copying a vault, from either kind of database to either. A backup is an SQLite vault, sealed as it was."""

from contextlib import closing, suppress
from pathlib import Path

import msgspec
from sqlalchemy import Connection, func, select

from paraph.progress import Progress
from paraph.reading.files import StrPath
from paraph.rules.text import folded
from paraph.storage import Output
from paraph.vault.access.session import WRONG_PASSWORD, Session
from paraph.vault.audit.checkpoints import furthest_checkpoint, shelve_checkpoints
from paraph.vault.audit.faults import FaultSearch, describe
from paraph.vault.errors import DamagedVaultError, DatabaseError, SignInError, TamperedError, VaultError
from paraph.vault.records import Action
from paraph.vault.storage import schema
from paraph.vault.storage.database import DRAFT, FROZEN, Database
from paraph.vault.storage.keys import Identity, name_lookup, unprotect
from paraph.vault.storage.mending import mend
from paraph.vault.storage.rows import open_row
from paraph.vault.storage.salvage import checksum, copy_sound_rows, is_well_formed, readable_rows
from paraph.vault.storage.transaction import RECOVERY, State, Transaction

BACKUP = Output("a backup", refusal=VaultError)


def write_backup(session: Session, path: StrPath, progress: Progress) -> None:
    """As the vault stood at one moment, while others go on using it. The file appears once it has been read back."""
    BACKUP.check(path)
    with session.writing() as tx:
        tx.require_supervisor("make a backup")
        tx.record(Action.BACKUP)
    with BACKUP.open(path) as file:
        with session.reading() as tx, closing(Database(file.name, DRAFT)) as draft, draft.creating() as connection:
            written, dropped = copy_sound_rows(tx, connection, progress)
        with closing(Database(file.name, FROZEN)) as draft, draft.reading() as connection:
            copy = tx.on(connection)
            if checksum(copy, progress) != written:
                raise DatabaseError(f"{path}: the backup does not read back as it was written; try another disk.")
            problems = describe(copy, [*FaultSearch(copy, progress).faults, *dropped])
    if problems:
        raise DamagedVaultError(str(path), problems)


def restore_backup(
    path: Path, target: Database, operator: str, password: str, progress: Progress
) -> tuple[Identity, tuple[str, ...]]:
    """In one transaction, with no copy on the way. Gives the supervisor's identity, and what could not be saved."""
    path.stat()  # a missing file is named as such
    journal = Path(f"{path}-wal")
    if journal.exists() and journal.stat().st_size:  # the file alone lacks the latest changes
        raise VaultError(f"{path}: this is a vault in use; make a backup of it, and restore that.")
    with closing(Database(path, FROZEN)) as backup:
        _require_backup(backup)
        with backup.reading() as reading:
            identity, source = _sign_in(reading, operator, password)
            source.require_supervisor("restore a backup")
            details = {"entries": str(source.state.entries)}
            if reached := furthest_checkpoint(target):  # so the trail says how much of the vault here was lost
                details["last_checkpoint"] = str(reached)
            with target.creating() as writing:
                _, dropped = copy_sound_rows(source, writing, progress)
                if (writing.scalar(select(func.max(schema.audit.c.number))) or 0) > source.state.entries:
                    raise TamperedError("its audit trail runs past its state")
                tx = source.on(writing)
                losses = mend(tx, dropped, progress)
                tx.begin_epoch(tx.record_for(tx.operator, Action.RESTORE, None, None, details | losses.details))
                writing.execute(schema.state.update(), tx.sealed_state())
    shelve_checkpoints(target)
    return identity, losses.sentences


def _require_backup(backup: Database) -> None:
    with suppress(DatabaseError):
        if backup.is_known():
            return
    raise VaultError(f"{backup.name}: this is no backup that this version of Paraph can read.")


def _sign_in(connection: Connection, name: str, password: str) -> tuple[Identity, Transaction]:
    """Without writing, and without an index, which may be damaged."""
    states, credentials = (
        [row for row in list(readable_rows(connection, table)) if is_well_formed(table, row)]
        for table in (schema.state, schema.credentials)
    )
    if len(states) != 1:
        raise TamperedError("its state is missing")
    row, lookup = states[0], name_lookup(folded(name), states[0].salt)
    own = next((each for each in credentials if each.lookup == lookup), None)
    identity = unprotect(own.identity if own else b"", password, lookup)
    if not (own and identity) or identity.operator == RECOVERY:
        raise SignInError(WRONG_PASSWORD)
    key = identity.open_grant(own.vault_key)
    state = msgspec.json.decode(open_row(schema.state, key, row), type=State)
    if not state.admits(identity):
        raise SignInError(WRONG_PASSWORD)
    return identity, Transaction(connection, key, state, identity.operator, row.generation, row.salt)
