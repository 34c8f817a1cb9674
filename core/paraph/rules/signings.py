"""A file's signature, in the forms that the vault works with. Workers read it, and the engine then describes it."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, TypeVar

from paraph.engines.preparation import Prepared, Preparer
from paraph.errors import FileError, ModelError
from paraph.reading.signature_file import SignatureFile
from paraph.rules.copies import Shape, plain_form
from paraph.signatures import Kind, Signature

if TYPE_CHECKING:
    from paraph.engines.description import Description
    from paraph.verdicts.verifier import Verifier

K = TypeVar("K")


@dataclass(frozen=True, eq=False)
class Decoded:
    """What can be done without the engine. Only a form that is known to be a signature has its `shape` yet."""

    file: SignatureFile
    signature: Signature
    form: Prepared
    shape: Shape | None


@dataclass(frozen=True, eq=False)
class Signing:
    """`description` is by `kind`'s engine."""

    file: SignatureFile
    signature: Signature
    description: "Description"
    shape: Shape

    @property
    def kind(self) -> Kind:
        """A trace without timing is a picture like any scan."""
        return self.shape.kind


def decode(preparer: Preparer, file: SignatureFile) -> Decoded:
    signature = file.decode()
    form = preparer(plain_form(signature))
    return Decoded(file, signature, form, Shape(form.signature) if form.inputs else None)


def describe_signings(verifier: "Verifier", decoded: Mapping[K, Decoded]) -> dict[K, Signing | FileError | ModelError]:
    """With one pass through the network for each kind."""
    from paraph.verdicts.batches import describe_each

    signings: dict[K, Signing | FileError | ModelError] = {}
    for kind in {one.form.signature.kind for one in decoded.values()}:
        of_kind = {key: one for key, one in decoded.items() if one.form.signature.kind == kind}
        try:
            described = describe_each(verifier.model(kind).engine, [one.form for one in of_kind.values()])
        except ModelError as error:
            signings |= dict.fromkeys(of_kind, error)
        else:
            signings |= zip(of_kind, map(_signing, of_kind.values(), described), strict=True)
    return signings


def read_signing(verifier: "Verifier", file: SignatureFile) -> Signing:
    signature = file.decode()
    form = plain_form(signature)
    return Signing(file, signature, verifier.model(form.kind).engine.describe([form])[0], Shape(form))


def try_signing(verifier: "Verifier", file: SignatureFile) -> Signing | FileError:
    try:
        return read_signing(verifier, file)
    except FileError as error:
        return error


def _signing(decoded: Decoded, description: "Description | FileError") -> Signing | FileError:
    if isinstance(description, FileError):
        return description
    try:
        return Signing(decoded.file, decoded.signature, description, decoded.shape or Shape(decoded.form.signature))
    except FileError as error:  # another engine than the default may pass what is no signature
        return error
