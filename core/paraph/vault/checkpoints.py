"""The chain's head, noted outside the database after every change: lines of an entry's number and its hash."""

import hashlib
import logging
import os
import re
from collections.abc import Iterator
from datetime import UTC, datetime
from pathlib import Path

from paraph.vault.database import Database, data_folder

LINE = re.compile(rb"(\d{1,18}) ([0-9a-f]{64})")


def checkpoint_file(database: Database) -> Path:
    """In the folder `PARAPH_CHECKPOINTS`; or else beside the vault's file, or for a server in the data folder."""
    folder = os.environ.get("PARAPH_CHECKPOINTS")
    if database.path and not folder:
        return database.path.with_name(f"{database.path.name}.checkpoints")
    return Path(folder or data_folder()) / f"{hashlib.sha256(os.fsencode(database.name)).hexdigest()[:16]}.checkpoints"


def append_checkpoint(path: Path, number: int, head: bytes) -> None:
    """The change is already made, so a failure here is no error. The next checkpoint covers this one too."""
    try:
        path.parent.mkdir(0o700, parents=True, exist_ok=True)
        with open(path, "ab", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
            file.write(f"\n{number} {head.hex()}".encode())  # a line that a full disk cut short spoils no other
    except OSError as error:
        logging.getLogger(__name__).warning("%s: the checkpoint was not written (%s).", path, error.strerror)


def read_checkpoints(path: Path) -> Iterator[tuple[int, bytes]]:
    with path.open("rb") as file:
        for line in file:
            if match := LINE.fullmatch(line.strip()):
                yield int(match[1]), bytes.fromhex(match[2].decode())


def shelve_checkpoints(path: Path) -> None:
    """Put aside, but keep, the checkpoints of an earlier vault in the same place."""
    if path.exists():
        path.rename(path.with_name(f"{path.name}.until-{datetime.now(UTC):%Y%m%dT%H%M%S%f}"))
