"""The vault takes a signature as a file, wherever it came from."""

from datetime import datetime

from paraph.reading.corpora.corpus import CorpusFile
from paraph.reading.images.raster import encode_png
from paraph.reading.traces.trace_file import encode_trace_file
from paraph.signatures import Scan, Signature
from paraph.vault import SignatureFile


def as_file(signature: Signature, name: str) -> SignatureFile:
    if isinstance(signature, Scan):
        return SignatureFile(f"{name}.png", encode_png(signature))
    return SignatureFile(f"{name}.txt", encode_trace_file(signature, datetime.now()))


def from_corpus(file: CorpusFile) -> SignatureFile:
    return SignatureFile(file.name, file.read_bytes())
