"""Writing files: whole or not at all, and never in the place of something else.

A path that a user chose is written through an `Output`. Paraph's own folders are written with `write_whole`,
which the tablet app shares.
"""

import os
import re
import secrets
import stat
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO

from paraph.errors import ParaphError

Place = str | os.PathLike[str]

VAULT_COMPANIONS = ("-wal", "-shm", "-journal", ".checkpoints")  # how the names of the files beside a vault end
HEAD_BYTES = 4096
DRAFT, TOKEN_BYTES = "paraph-{}.unfinished", 8


@dataclass(frozen=True)
class Output:
    """A kind of file that is written where a user says. `title` names it in messages, as "a report".

    It replaces only an empty file, or one that `is_earlier` knows for an output of the same kind; without
    `is_earlier`, nothing. A place that will not do raises `refusal`.
    """

    title: str
    is_earlier: Callable[[Path], bool] | None = None
    mode: int = 0o600
    refusal: type[ParaphError] = ParaphError

    def check(self, path: Place, inputs: Iterable[Place] = ()) -> None:
        """Call this before the work. `inputs` are the files that the work reads, which it never replaces."""
        if problem := self._problem(Path(path), inputs):
            raise self.refusal(f"{path}: {problem}.")

    def write(self, path: Place, data: bytes) -> None:
        with self.open(path) as file:
            file.write(data)

    @contextmanager
    def open(self, path: Place) -> Iterator[BinaryIO]:
        """A draft beside `path`, which takes that name if the block ends well. A link is followed.

        The draft of a process that was killed is not hidden, and the next output into that folder removes it.
        """
        self.check(path)
        target = Path(os.path.realpath(path))
        _discard_abandoned_drafts(target.parent)
        draft = target.with_name(DRAFT.format(secrets.token_hex(TOKEN_BYTES)))
        try:
            with open(draft, "xb", opener=lambda name, flags: os.open(name, flags, self.mode)) as file:
                with suppress(OSError):  # on a file system without locks, nobody can take it for abandoned either
                    _lock(file)
                yield file
                file.flush()
                os.fsync(file.fileno())
                self.check(path)
            draft.replace(target)
        except OSError as error:
            raise OSError(error.errno, error.strerror, os.fspath(path)) from error  # the name that the user knows
        finally:
            with suppress(OSError):
                draft.unlink()

    def _problem(self, path: Path, inputs: Iterable[Place]) -> str | None:
        target = Path(os.path.realpath(path))
        if is_vault_companion(target):
            return "a vault keeps its own files under such names; choose another"
        if not target.parent.is_dir():
            return f"cannot be written, as there is no folder {path.parent}"
        if path.exists():
            if any(Path(source).exists() and path.samefile(source) for source in inputs):
                return "this is an input file, which is never overwritten; choose another name"
            if self.is_earlier is None:
                return "this already exists; choose another name"
            if not (_may_be_read(target) and (not target.stat().st_size or self.is_earlier(target))):
                return f"this already exists and is not {self.title} that Paraph wrote; choose another name"
        return None if os.access(target.parent, os.W_OK) else "cannot be written, as its folder is read-only"


def starts_with(pattern: bytes) -> Callable[[Path], bool]:
    """For `is_earlier`: whether this regular expression matches at the start of a file."""

    def matches(path: Path) -> bool:
        with path.open("rb") as file:
            return re.match(pattern, file.read(HEAD_BYTES), re.DOTALL) is not None

    return matches


def is_vault_companion(path: Path) -> bool:
    """By the name alone, because SQLite's files come and go while a vault is in use."""
    return path.name.lower().endswith(VAULT_COMPANIONS)


def _may_be_read(path: Path) -> bool:
    """Not a vault in use, nor perhaps another name for one: closing it would drop this process's SQLite locks."""
    if not path.exists() or os.path.lexists(f"{path}-wal"):
        return False
    facts = path.stat()
    return stat.S_ISREG(facts.st_mode) and facts.st_nlink <= 1


def _discard_abandoned_drafts(folder: Path) -> None:
    for draft in folder.glob(DRAFT.format("[0-9a-f]" * 2 * TOKEN_BYTES)):
        with suppress(OSError):  # it is in use, or another user's
            with draft.open("r+b") as file:
                _lock(file)
            draft.unlink()


def _lock(file: BinaryIO) -> None:
    """Held until the file is closed or the process dies. Windows needs none: it does not delete an open file."""
    if sys.platform != "win32":
        import fcntl

        fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
