"""Files that are whole or absent, whenever the power goes."""

import os
import secrets
import time
from contextlib import suppress
from pathlib import Path

PARTIAL = ".partial"
REPLACE_WAITS = (0.01, 0.02, 0.05, 0.1, 0.2, 0.5, 1.0)  # seconds


def write_whole(path: Path, data: bytes, mode: int = 0o666, staging: Path | None = None) -> None:
    """A crash leaves the old content or the new, never a part.

    The unfinished file lies in `staging`, which must be on the same volume, or else beside `path`.
    """
    partial = (staging or path.parent) / f".{secrets.token_hex(8)}{PARTIAL}"
    try:
        with open(partial, "xb", opener=lambda name, flags: os.open(name, flags, mode)) as file:
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        _replace(partial, path)
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from error  # the name that the user knows
    finally:
        with suppress(OSError):
            partial.unlink()


def write_private(path: Path, data: bytes, staging: Path | None = None) -> None:
    """Write a file that only this user can read, and return once its name is on the disk too."""
    folder = make_private_folder(path.parent)
    write_whole(path, data, 0o600, staging)
    if os.name == "posix":  # Windows cannot open a folder
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)


def make_private_folder(folder: Path) -> Path:
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    return folder


def discard_partial_files(folder: Path) -> None:
    """Remove what a crash in the middle of `write_whole` left behind."""
    for path in folder.glob(f".*{PARTIAL}"):
        path.unlink()


def _replace(partial: Path, path: Path) -> None:
    """Windows refuses while anyone has either file open, as a reader or a virus scanner does for a moment."""
    for wait in REPLACE_WAITS:
        with suppress(PermissionError):
            partial.replace(path)
            return
        time.sleep(wait)
    partial.replace(path)
