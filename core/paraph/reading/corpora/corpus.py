"""Corpora: a folder or zip of `<writer>/genuine/*` and `<writer>/forged/*`, or a public set as its makers name it."""

import os
import zipfile
import zlib
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import cache, partial
from pathlib import Path, PurePath, PurePosixPath

from natsort import natsorted

from paraph.errors import UnreadableFileError
from paraph.reading.corpora.layouts import arrange
from paraph.reading.files import (
    StrPath,
    decode_pages,
    decode_signature,
    has_pages,
    is_clutter,
    read_bytes,
    require_size,
)
from paraph.signatures import Kind, Scan, Signature


@dataclass(frozen=True)
class CorpusFile:
    """One signature of a corpus, read only when asked for."""

    name: str
    read_bytes: Callable[[], bytes] = field(repr=False)

    def read(self) -> Signature:
        return decode_signature(self.read_bytes(), self.name)


@dataclass(frozen=True)
class CorpusWriter:
    """A writer's own signatures and skilled forgeries of them, each in natural file-name order."""

    name: str
    genuine: tuple[CorpusFile, ...]
    forged: tuple[CorpusFile, ...]


@dataclass(frozen=True)
class Corpus:
    name: str
    kind: Kind
    writers: tuple[CorpusWriter, ...]


def read_corpus(path: StrPath) -> Corpus:
    """List a corpus. Its writers may lie under further folders, as they do when a folder is zipped."""
    path = Path(path)
    files = _listed(path)
    arranged = arrange(list(files))
    namesakes = Counter(writer.name for writer in arranged)
    writers = tuple(
        CorpusWriter(
            (writer.name if namesakes[writer.name] == 1 else writer.folder + writer.name) or path.stem,
            tuple(files[inner] for inner in genuine),
            tuple(files[inner] for inner in forged),
        )
        for writer, (genuine, forged) in arranged.items()
    )
    if not writers:
        raise UnreadableFileError(
            str(path),
            "this is no corpus: it has no <writer>/genuine folder with files, nor the file names of a known public set",
        )
    return Corpus(path.resolve().name.removesuffix(".zip"), writers[0].genuine[0].read().kind, writers)


def read_images(path: StrPath) -> Iterator[Scan]:
    """The first page of each image in a folder or zip, whole. Other files are passed over."""
    for file in _listed(Path(path)).values():
        if has_pages(data := file.read_bytes()):
            yield decode_pages(data, file.name)[0]


def _listed(path: Path) -> dict[str, CorpusFile]:
    listed = natsorted(_folder_files(path) if path.is_dir() else _zip_files(path), lambda file: file[0].parts)
    return {inner.as_posix(): file for inner, file in listed if not any(map(is_clutter, inner.parts))}


def _folder_files(root: Path) -> Iterator[tuple[PurePath, CorpusFile]]:
    for folder, _, names in os.walk(root, followlinks=True):
        for path in (Path(folder, name) for name in names):
            yield path.relative_to(root), CorpusFile(str(path), partial(read_bytes, path))


class _Archive(zipfile.ZipFile):
    """A zip whose files can be handed to a worker, which opens it once for itself."""

    def __reduce__(self) -> tuple[object, ...]:
        return _open_in_worker, (self.filename,)


@cache
def _open_in_worker(path: str) -> zipfile.ZipFile:
    return zipfile.ZipFile(path)


def _zip_files(path: Path) -> Iterator[tuple[PurePath, CorpusFile]]:
    try:
        archive = _Archive(path)
    except OSError as error:
        raise UnreadableFileError(str(path), f"cannot be read ({error.strerror})") from error
    except zipfile.BadZipFile as error:
        raise UnreadableFileError(str(path), "this is neither a folder nor a whole zip file") from error
    for member in archive.infolist():
        if not member.is_dir():
            name = f"{path}/{member.filename}"
            inner = PurePosixPath(member.filename.replace("\\", "/"))
            yield inner, CorpusFile(name, partial(_read_member, archive, member, name))


def _read_member(archive: zipfile.ZipFile, member: zipfile.ZipInfo, name: str) -> bytes:
    require_size(member.file_size, name)
    try:
        return archive.read(member)
    except (zipfile.BadZipFile, zlib.error, RuntimeError, EOFError, OSError) as error:
        raise UnreadableFileError(name, "cannot be unpacked: it is damaged or needs a password") from error
