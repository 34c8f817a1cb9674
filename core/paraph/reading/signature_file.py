"""A signature as the bytes of its file, which is how it is kept and sent."""

import os
from dataclasses import dataclass, field

from paraph.errors import UnreadableFileError
from paraph.pages import NoSignatureFoundError, SeveralSignaturesError
from paraph.reading.files import StrPath, decode_pages, decode_signature, has_pages, read_bytes
from paraph.reading.traces.formats import decode_shape
from paraph.signatures import Signature


@dataclass(frozen=True)
class SignatureFile:
    """A signature as it arrived. The vault keeps these very bytes."""

    name: str
    data: bytes = field(repr=False)

    @classmethod
    def read(cls, path: StrPath) -> "SignatureFile":
        return cls(os.fsencode(path).decode(errors="replace"), read_bytes(path))

    def decode(self) -> Signature:
        return decode_signature(self.data, self.name)

    def shown(self) -> Signature:
        """For a person to look at. A stored page on which not just one signature is found any more comes whole."""
        try:
            return self.decode()
        except (NoSignatureFoundError, SeveralSignaturesError):
            return decode_pages(self.data, self.name)[0]


class StoredFile(SignatureFile):
    """One that the vault has taken. If its table would be refused today, its shape can still be shown."""

    def decode(self) -> Signature:
        try:
            return super().decode()
        except UnreadableFileError:
            if has_pages(self.data) or not (shape := decode_shape(self.data, self.name)):
                raise
            return shape
