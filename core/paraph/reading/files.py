"""Reading one signature. The content decides the format; the name only appears in messages."""

import os
from collections.abc import Iterable
from pathlib import Path

from natsort import natsorted

from paraph.errors import UnreadableFileError
from paraph.pages import Found, find_signature, find_signatures
from paraph.reading.images.raster import decode_image, image_format
from paraph.reading.limits import MAX_BYTES, MAX_TRACE_BYTES
from paraph.reading.traces.formats import decode_trace
from paraph.signatures import Scan, Signature

StrPath = str | os.PathLike[str]

FOLDER_CLUTTER = {"thumbs.db", "ehthumbs.db", "icon\r", "desktop.ini", "__macosx"}
PDF_HEADER_BYTES = 1024  # a PDF may start anywhere within these


def read_signature(path: StrPath) -> Signature:
    """The scan or trace in a file."""
    return decode_signature(read_bytes(path), os.fspath(path))


def read_signatures(path: StrPath) -> list[Found]:
    """Every signature in an image or a PDF, each with its page and box. An unsigned document has none."""
    return find_signatures(decode_pages(read_bytes(path), os.fspath(path)))


def read_bytes(path: StrPath) -> bytes:
    try:
        require_size(Path(path).stat().st_size, os.fspath(path))
        with Path(path).open("rb") as file:
            data = file.read(MAX_BYTES + 1)  # a pipe has no size to ask for
    except OSError as error:
        raise UnreadableFileError(os.fspath(path), f"cannot be read ({error.strerror})") from error
    require_size(len(data), os.fspath(path))
    return data


def decode_signature(data: bytes, name: str) -> Signature:
    """The scan or trace in a file's bytes. Of a whole page, that is the one signature on it."""
    if not data or has_pages(data):
        return find_signature(decode_pages(data, name))
    require_size(len(data), name, MAX_TRACE_BYTES)
    return decode_trace(data, name)


def has_pages(data: bytes) -> bool:
    """Whether a file that starts with these bytes is an image or a PDF."""
    return bool(image_format(data)) or b"%PDF-" in data[:PDF_HEADER_BYTES]


def decode_pages(data: bytes, name: str) -> list[Scan]:
    """Every page of an image or a PDF: whole, upright, with square pixels and dark ink on light paper."""
    if not data:
        raise UnreadableFileError(name, "the file is empty")
    require_size(len(data), name)
    if not has_pages(data):
        raise UnreadableFileError(name, "this is neither a PDF nor an image in a format that Paraph reads")
    if image_format(data):
        return decode_image(data, name)
    from paraph.reading.images.pdf import decode_pdf

    return decode_pdf(data, name)


def require_size(size: int, name: str, limit: int = MAX_BYTES) -> None:
    if size > limit:
        raise UnreadableFileError(name, f"the file is larger than the limit of {limit // 2**20} MiB")


def is_clutter(name: str) -> bool:
    """Whether this is a file or folder that a file manager left behind."""
    return name.startswith(".") or name.lower() in FOLDER_CLUTTER


def list_files(paths: Iterable[StrPath]) -> list[Path]:
    """These paths, with each folder replaced by its files in natural order (2 before 10)."""
    files = []
    for path in map(Path, paths):
        if not path.is_dir():
            files.append(path)
        elif inside := [file for file in path.iterdir() if file.is_file() and not is_clutter(file.name)]:
            files += natsorted(inside)
        elif (path / "genuine").is_dir():
            raise UnreadableFileError(str(path), f"the folder holds no files; name its subfolder {path / 'genuine'}")
        else:
            raise UnreadableFileError(str(path), "the folder holds no files")
    return files
