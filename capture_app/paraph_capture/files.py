"""Private files that are whole or absent, whenever the power goes."""

import os
import tempfile
from pathlib import Path

PARTIAL = ".partial"


def make_private_folder(folder: Path) -> Path:
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    return folder


def write_atomically(path: Path, data: bytes, staging: Path | None = None) -> None:
    """Write a file that only this user can read, and return once it is on the disk.

    The unfinished file lies in `staging`, which must be on the same volume, or else beside `path`.
    """
    make_private_folder(path.parent)
    descriptor, partial = tempfile.mkstemp(PARTIAL, ".", staging or path.parent)
    try:
        with os.fdopen(descriptor, "wb") as file:
            file.write(data)
            file.flush()
            os.fsync(descriptor)
        Path(partial).replace(path)
    finally:
        Path(partial).unlink(missing_ok=True)
    _flush_folder(path.parent)


def discard_partial_files(folder: Path) -> None:
    """Remove what a crash in the middle of `write_atomically` left behind."""
    for path in folder.glob(f".*{PARTIAL}"):
        path.unlink()


def _flush_folder(folder: Path) -> None:
    if os.name == "posix":  # Windows cannot open a folder
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)
