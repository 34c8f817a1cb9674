"""Finding the signatures on a page or a cheque. Torch is imported only once an image needs a network."""

from paraph.pages.boxes import Box
from paraph.pages.cropping import crop
from paraph.pages.finding import (
    Found,
    NoSignatureFoundError,
    SeveralSignaturesError,
    find_signature,
    find_signatures,
    locate,
)

__all__ = [
    "Box",
    "Found",
    "NoSignatureFoundError",
    "SeveralSignaturesError",
    "crop",
    "find_signature",
    "find_signatures",
    "locate",
]
