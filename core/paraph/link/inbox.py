"""Where the desk keeps a signature before it tells the tablet to forget it."""

from collections.abc import Iterable
from typing import Protocol


class StoredItem(Protocol):
    """A signature that waits in the inbox."""

    @property
    def key(self) -> str:
        """The id of the request that the signature answers."""

    @property
    def data(self) -> bytes:
        """The trace file."""

    @property
    def note(self) -> str:
        """What the caller attached to the request, such as what the signature is for."""

    @property
    def writer(self) -> str:
        """Whose signature was asked for, if that is known."""


class Store(Protocol):
    """What the desk needs of its inbox, such as a vault's encrypted one. Several threads call it, one at a time."""

    def put(self, key: str, data: bytes, note: str, *, writer: str) -> object:
        """Return only once the item would survive a power cut. Raise if it would not."""

    def items(self) -> Iterable[StoredItem]: ...

    def remove(self, key: str) -> object: ...
