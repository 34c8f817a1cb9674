"""A file's signature, in the forms that the rules and the engines work with. Reading one needs no engine."""

from dataclasses import dataclass

from paraph.engines.choice import plain_form
from paraph.engines.preparation import Prepared, Preparer
from paraph.reading.signature_file import SignatureFile
from paraph.rules.copies import Shape
from paraph.signatures import Kind, Signature


@dataclass(frozen=True, eq=False)
class Signing:
    """`signature` is as the file has it, and `form` as an engine takes it."""

    file: SignatureFile
    signature: Signature
    form: Prepared
    shape: Shape

    @property
    def kind(self) -> Kind:
        """A trace without timing is a picture like any scan."""
        return self.shape.kind


def read_signing(file: SignatureFile, preparer: Preparer | None = None) -> Signing:
    """With a `preparer`, a worker does part of the engine's work ahead of time."""
    signature = file.decode()
    form = (preparer or Preparer())(plain_form(signature))
    return Signing(file, signature, form, Shape(form.signature))
