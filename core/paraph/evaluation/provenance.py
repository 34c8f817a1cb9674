"""A model's record of what it was trained on: short hashes of files, from which no signature can be had."""

import hashlib
from collections.abc import Iterable, Sequence
from pathlib import Path

from paraph.reading.corpora.corpus import Corpus, CorpusFile

TRAINED_ON = "trained-on.txt"


def fingerprint(file: CorpusFile) -> str:
    return hashlib.sha256(file.read_bytes()).hexdigest()[:12]


def read_provenance(folder: Path) -> frozenset[str]:
    path = folder / TRAINED_ON
    return frozenset(path.read_text("ascii", "replace").split() if path.exists() else ())


def encode_provenance(corpora: Sequence[Corpus], inherited: Iterable[str] = ()) -> bytes:
    """A line for each genuine file, so that any part of a writer's signatures gives the writer away."""
    files = (file for corpus in corpora for writer in corpus.writers for file in writer.genuine)
    return "".join(f"{line}\n" for line in sorted({*map(fingerprint, files), *inherited})).encode()
