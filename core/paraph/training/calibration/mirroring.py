"""Signatures in a mirror. To a network that never saw them so, they are other people's."""

from dataclasses import dataclass, replace

from paraph.reading.corpora.corpus import Corpus, CorpusFile
from paraph.signatures import Scan, Signature


def mirror(signature: Signature) -> Signature:
    """Upside down, as in a lake, so that the writing still runs the same way."""
    if isinstance(signature, Scan):
        return replace(signature, grey=signature.grey[::-1].copy())
    return replace(signature, xy=signature.xy * [1, -1])


@dataclass(frozen=True)
class _MirroredFile(CorpusFile):
    def read(self) -> Signature:
        return mirror(super().read())


def mirrored(corpus: Corpus) -> Corpus:
    def files(originals: tuple[CorpusFile, ...]) -> tuple[CorpusFile, ...]:
        return tuple(_MirroredFile(file.name, file.read_bytes) for file in originals)

    writers = tuple(replace(w, genuine=files(w.genuine), forged=files(w.forged)) for w in corpus.writers)
    return replace(corpus, name=f"{corpus.name}, mirrored", writers=writers)
