"""What all operators of one process share."""

import threading
import weakref
from contextlib import ExitStack
from functools import lru_cache
from typing import TYPE_CHECKING, Any, Self, TypeVar

from paraph.parallel import Workers
from paraph.reading.files import StrPath
from paraph.vault.access.pooling import Pooling
from paraph.vault.audit.checkpoints import Witness, checkpoint_file
from paraph.vault.storage.database import Database

if TYPE_CHECKING:
    from paraph.verdicts.verifier import Verifier

Index = TypeVar("Index")


class Indexes:
    """One of each type. They hold what was decrypted, so only signed-in sessions keep them alive."""

    def __init__(self) -> None:
        self._by_type: dict[type, Any] = {}

    def get(self, kind: type[Index]) -> Index:
        return self._by_type.setdefault(kind, kind())


class OpenVault:
    """A vault's database and engine, with nobody signed in. It holds no key.

    `Vault(open_vault)` makes a session on it, and any number of sessions and threads may share it. With
    `workers`, their verdicts are scored on all cores, which suits a process that serves many callers at once.
    """

    def __init__(self, location: StrPath | None = None, *, device: str | None = None, workers: bool = False) -> None:
        self.database, self.device = Database(location), device
        self.workers = Workers(None if workers else 0)
        self.pooling = Pooling(self.workers)
        with ExitStack() as on_failure:
            on_failure.callback(self.database.close)
            self.database.require_vault()
            on_failure.pop_all()
        self.witness = Witness(checkpoint_file(self.database))
        self._verifiers = lru_cache(2)(_new_verifier)  # the vault's own, and one that a supervisor tries
        self._indexes: weakref.ref[Indexes] = weakref.ref(Indexes())
        self._loading, self._sharing = threading.Lock(), threading.Lock()

    def verifier(self, engine: str) -> "Verifier":
        with self._loading:
            return self._verifiers(engine, self.device)

    def forget_engines(self) -> None:
        self._verifiers.cache_clear()

    def indexes(self) -> Indexes:
        with self._sharing:
            indexes = self._indexes() or Indexes()
            self._indexes = weakref.ref(indexes)
            return indexes

    def close(self) -> None:
        self.workers.close()
        self.database.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()


def _new_verifier(engine: str, device: str | None) -> "Verifier":
    from paraph.verdicts.verifier import Verifier

    return Verifier(engine, device)
