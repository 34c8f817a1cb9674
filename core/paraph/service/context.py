"""What all requests share: the vault, each caller's session, the threads and the metrics."""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import TypeVar

from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, ProcessCollector

from paraph.service.capacity import Capacity
from paraph.vault import LockedError, Operator, Vault
from paraph.vault.access.session import LOCKED

READERS = 4  # threads of their own, so that a token, an outcome or the health check never waits behind cheques

Result = TypeVar("Result")


@dataclass(frozen=True)
class Caller:
    operator: Operator
    vault: Vault


class Metrics:
    def __init__(self) -> None:
        self.registry = own = CollectorRegistry()
        ProcessCollector(registry=own)
        self.requests = Counter("paraph_requests", "Answered.", ("caller", "operation", "status"), registry=own)
        self.seconds = Histogram("paraph_request_seconds", "From arrival to answer.", ("operation",), registry=own)
        self.open = Gauge("paraph_open_requests", "Admitted and not yet answered.", registry=own)
        self.verdicts = Counter("paraph_verdicts", "Recorded by this process.", ("operation", "verdict"), registry=own)
        self.waiting = Gauge("paraph_waiting", "Items in the vault's queue for a person.", registry=own)


class Context:
    """`vault` is the session of the operator who started the service."""

    def __init__(self, vault: Vault, capacity: Capacity) -> None:
        self.vault, self.capacity, self.metrics = vault, capacity, Metrics()
        self._sessions: dict[str, Vault] = {}
        self._readers, self._workers = ThreadPoolExecutor(READERS), ThreadPoolExecutor(capacity.threads)

    async def read(self, call: Callable[[], Result]) -> Result:
        return await asyncio.wrap_future(self._readers.submit(call))

    async def work(self, call: Callable[[], Result]) -> Result:
        return await asyncio.wrap_future(self._workers.submit(call))

    def caller(self, token: str) -> Caller:
        """The vault is asked each time, so that a revocation holds at once."""
        session = self._sessions.get(token) or self._sessions.setdefault(token, self.vault.for_caller(token))
        if not (operator := session.operator):
            raise LockedError(LOCKED)
        return Caller(operator, session)

    def close(self) -> None:
        """Work that has begun is finished."""
        for pool in (self._workers, self._readers):
            pool.shutdown(cancel_futures=True)
        self._sessions.clear()
