"""The chain's head, noted outside the database whenever a desk sees it move.

A line has an entry's number, its hash and the trail's epoch, which tells a restore from a rollback.
"""

import hashlib
import logging
import os
import platform
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import NamedTuple

from sqlalchemy import select

from paraph.vault.storage import schema
from paraph.vault.storage.database import Database, data_folder
from paraph.vault.storage.transaction import State, Transaction

LINE = re.compile(rb"([1-9]\d{0,17}) ([0-9a-f]{64})(?: (\d{16,18}))?")
TAIL_BYTES = 512  # several lines
SUFFIX = ".checkpoints"


class Checkpoint(NamedTuple):
    number: int
    head: bytes
    epoch: int

    @classmethod
    def of(cls, state: State) -> "Checkpoint":
        return cls(state.entries, state.head, state.epoch)


class Witness:
    """One desk's memory of the trail, which is its file of checkpoints."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._noted: Checkpoint | None = None

    def is_news(self, state: State) -> bool:
        return Checkpoint.of(state) != self._noted

    def missing_entry(self, tx: Transaction) -> int | None:
        """The entry that this desk saw last, if the trail no longer has it and no restore explains that."""
        last, state = self._last(), tx.state
        if last is None or last.epoch < state.epoch or last.head == state.head:
            return None
        if last.number >= state.entries:
            return last.number
        head = tx.connection.scalar(select(schema.audit.c.hash).filter_by(number=last.number))
        return None if head in (None, last.head) else last.number  # a gap in the chain shows by itself

    def note(self, state: State) -> None:
        """The change is already made, so a failure here is no error. The next checkpoint covers this one too."""
        self._noted = seen = Checkpoint.of(state)
        if seen == self._last():
            return
        line = f"\n{seen.number} {seen.head.hex()} {seen.epoch or ''}".rstrip()  # one cut short spoils no other
        folder_mode, mode = (0o777, 0o644) if _shared_folder() else (0o700, 0o600)  # other desks read a shared one
        try:
            self.path.parent.mkdir(folder_mode, parents=True, exist_ok=True)
            with open(self.path, "ab", opener=lambda name, flags: os.open(name, flags, mode)) as file:
                file.write(line.encode())
        except OSError as error:
            logging.getLogger(__name__).warning("%s: the checkpoint was not written (%s).", self.path, error.strerror)

    def _last(self) -> Checkpoint | None:
        with suppress(OSError), self.path.open("rb") as file:
            file.seek(max(file.seek(0, os.SEEK_END) - TAIL_BYTES, 0))
            return next(_parse(reversed(file.readlines())), None)
        return None


def checkpoint_file(database: Database) -> Path:
    """In the folder `PARAPH_CHECKPOINTS`; or else beside the vault's file, or for a server in the data folder.

    Desks that share a server and a folder have a file each, because appends from several machines can be lost.
    """
    folder, place = _shared_folder(), _digest(database.name)
    if database.path:
        return folder / f"{place}{SUFFIX}" if folder else database.path.with_name(f"{database.path.name}{SUFFIX}")
    desk = _digest(f"{platform.node()} {data_folder()}")
    return folder / f"{place}-{desk}{SUFFIX}" if folder else data_folder() / f"{place}{SUFFIX}"


def gather_checkpoints(database: Database, own: Path, state: State) -> Iterator[Checkpoint]:
    """This desk's, and those of every desk that shares its folder, however that desk spells the server's name."""
    named = _files_of(database, own)
    for path in named:
        yield from read_checkpoints(path)
    epochs = set(state.epochs.values())
    for path in () if database.path else set(own.parent.glob(f"*{SUFFIX}")).difference(named):
        with suppress(OSError):  # another vault's
            yield from (checkpoint for checkpoint in read_checkpoints(path) if checkpoint.epoch in epochs)


def read_checkpoints(path: Path) -> Iterator[Checkpoint]:
    with path.open("rb") as file:
        yield from _parse(file)


def furthest_checkpoint(database: Database) -> int | None:
    """How far the vault in this place had come."""
    files = _files_of(database, checkpoint_file(database))
    return max((checkpoint.number for path in files for checkpoint in read_checkpoints(path)), default=None)


def shelve_checkpoints(database: Database) -> None:
    """Put aside, but keep, the checkpoints of an earlier vault in the same place."""
    for path in _files_of(database, checkpoint_file(database)):
        with suppress(PermissionError):  # storage that only appends
            path.rename(path.with_name(f"{path.name}.until-{datetime.now(UTC):%Y%m%dT%H%M%S%f}"))


def _files_of(database: Database, own: Path) -> list[Path]:
    others = () if database.path else own.parent.glob(f"{_digest(database.name)}*{SUFFIX}")
    return sorted(path for path in {own, *others} if os.access(path, os.R_OK) or (path == own and path.exists()))


def _parse(lines: Iterable[bytes]) -> Iterator[Checkpoint]:
    for line in lines:
        if match := LINE.fullmatch(line.strip()):
            yield Checkpoint(int(match[1]), bytes.fromhex(match[2].decode()), int(match[3] or 0))


def _shared_folder() -> Path | None:
    return Path(folder) if (folder := os.environ.get("PARAPH_CHECKPOINTS")) else None


def _digest(text: str) -> str:
    return hashlib.sha256(os.fsencode(text)).hexdigest()[:16]
