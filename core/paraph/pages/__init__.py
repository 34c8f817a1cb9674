"""Finding the signature on a page or a cheque. Torch is imported only once an image needs the detector."""

from paraph.pages.boxes import Box
from paraph.pages.cropping import crop
from paraph.pages.finding import NoSignatureFoundError, SeveralSignaturesError, find_signature, locate

__all__ = ["Box", "NoSignatureFoundError", "SeveralSignaturesError", "crop", "find_signature", "locate"]
