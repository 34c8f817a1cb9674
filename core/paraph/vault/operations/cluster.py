"""The workers of a Dask cluster, for one batch.

A task carries the operator's key, so every link must be TLS or loopback. Dask keeps tasks in memory only, but may
spill results to disk, so those come sealed with a key that is made for the batch.
"""

import ipaddress
import pickle
import time
import uuid
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from importlib.metadata import version
from typing import Any, TypeVar
from urllib.parse import urlsplit

import cv2

from paraph.parallel import Workers, do_work, tune_process
from paraph.vault.errors import VaultError
from paraph.vault.storage.keys import Key

R = TypeVar("R")

CONNECT_SECONDS, ASK_SECONDS = 10, 5
IDLE_SECONDS = 60  # without any worker, after which the batch stops
RESUME = "run the batch again to resume"


class Cluster(Workers):
    """`address` is the scheduler's. Certificates come from Dask's own configuration."""

    def __init__(self, address: str) -> None:
        super().__init__()
        try:
            from distributed import Client
        except ImportError as error:
            raise VaultError("A cluster needs Dask: install paraph[cluster].") from error
        self.address, self._key = address if "://" in address else f"tcp://{address}", Key()
        _require_private(self.address, f"{address}: keys and cheques would cross a network in clear")
        or_tls = ", or Dask's configuration lacks the right certificates" * self.address.startswith("tls://")
        with self._reaching(f"no Dask scheduler with a worker answers there{or_tls}"):
            self._client = Client(self.address, timeout=CONNECT_SECONDS, set_as_default=False)
            try:
                self._inspect()
            except BaseException:
                self.close()
                raise

    def close(self) -> None:
        self._client.close()

    def start(self, work: Callable[[], R]) -> Callable[[], R]:
        lost = f"the cluster was lost; {RESUME}"
        with self._reaching(lost):
            future = self._client.submit(_Task(pickle.dumps(work), self._key.secret), key=f"paraph-{uuid.uuid4().hex}")

        def wait() -> R:
            with self._reaching(lost):
                sealed = self._await(future)
            if (data := self._key.open(sealed, b"")) is None:
                raise VaultError(f"{self.address}: a worker's answer was altered; {RESUME}.")
            result, error = pickle.loads(data)
            if error:
                raise error
            return result

        return wait

    def _inspect(self) -> None:
        listening = self._client.run_on_scheduler(
            lambda dask_scheduler: [listener.listen_address for listener in dask_scheduler.listeners]
        )
        for address in listening:
            _require_private(address, f"{self.address}: the scheduler takes workers from a network in clear")
        self.is_local = all(map(_is_loopback, listening))
        self._client.wait_for_workers(1, CONNECT_SECONDS)
        if any(
            theirs != version("paraph") for theirs in self._client.run(version, "paraph", on_error="return").values()
        ):
            raise VaultError(f"{self.address}: every worker needs Paraph {version('paraph')}.")
        self.count = sum(self._client.nthreads().values())

    def _await(self, future: Any) -> bytes:
        staffed = time.monotonic()
        while time.monotonic() - staffed < IDLE_SECONDS:
            with suppress(TimeoutError):
                return future.result(ASK_SECONDS)
            if self._client.nthreads():
                staffed = time.monotonic()
        raise VaultError(f"{self.address}: the cluster has no workers left; {RESUME}.")

    @contextmanager
    def _reaching(self, problem: str) -> Iterator[None]:
        from distributed import KilledWorker
        from distributed.client import ClosedClientError

        try:
            yield
        except (OSError, CancelledError, ClosedClientError, KilledWorker, RuntimeError, TypeError, ValueError) as error:
            raise VaultError(f"{self.address}: {problem} ({type(error).__name__}).") from error


@dataclass(frozen=True, eq=False)
class _Task:
    """Dask logs a task that fails, so this one shows nothing and never does."""

    work: bytes = field(repr=False)
    secret: bytes = field(repr=False)

    def __call__(self) -> bytes:
        tune_process()
        cv2.setNumThreads(1)
        try:
            answer = pickle.dumps((do_work(pickle.loads(self.work)), None))
        except Exception as error:
            answer = pickle.dumps((None, error))
        return Key(self.secret).seal(answer, b"")


def _require_private(address: str, problem: str) -> None:
    if not (address.startswith("tls://") or _is_loopback(address)):
        raise VaultError(f"{problem}; use tls://, or keep the cluster on 127.0.0.1.")


def _is_loopback(address: str) -> bool:
    with suppress(ValueError):
        host = urlsplit(address).hostname or ""
        return host == "localhost" or ipaddress.ip_address(host).is_loopback
    return False
