"""The life of a request: one signature answers it, once, across crashes at either end."""

import secrets
import threading
from collections.abc import Callable, Iterable
from concurrent.futures import Future, InvalidStateError
from contextlib import suppress

from paraph.link.errors import LinkError, RefusedError, RequestDeclinedError, RequestExpiredError
from paraph.link.inbox import Store, StoredItem
from paraph.link.ledger import Ledger, RequestEntry, RequestStage
from paraph_common.protocol import Prompt, Refusal
from paraph_common.trace_file import read_header

REQUEST_SECONDS = 120
# How long a tablet that lost the network may take to bring a signature that was made in time.
LATE_DELIVERY_SECONDS = 7 * 24 * 3600


class Exchange:
    """Futures are settled outside the lock, so their callbacks may call back in from any thread."""

    def __init__(self, ledger: Ledger, inbox: Store, lock: threading.RLock, clock: Callable[[], float]) -> None:
        self._ledger, self._inbox, self._lock, self._clock = ledger, inbox, lock, clock
        self._futures: dict[str, Future[bytes]] = {}
        # A crash may have come between the inbox and the ledger.
        self._mark_answered(item.key for item in self.waiting())
        self.expire()  # or a desk that never listens again would name its writers for ever

    def open(
        self, tablet_id: str, purpose: str, note: str, writer: str, step: int, steps: int
    ) -> tuple[RequestEntry, Future[bytes]]:
        with self._lock:
            if tablet_id not in self._ledger.tablets:
                raise LinkError("That tablet is not paired with this desk.")
            now = self._clock()
            expires_at = now + REQUEST_SECONDS
            entry = RequestEntry(secrets.token_hex(16), tablet_id, purpose, note, writer, step, steps, expires_at)
            earlier = [old.expired(now) for old in self._open_entries() if old.tablet_id == tablet_id]
            self._ledger.update(*earlier, entry)
            future = self._futures[entry.id] = Future()
        for old in earlier:
            self._settle(old.id, RequestExpiredError("A newer request took this one's place on the tablet."))
        return entry, future

    def prompt(self, tablet_id: str) -> Prompt | None:
        """What this tablet should be showing now. It takes no lock, so it never waits for a disk."""
        now = self._clock()
        for entry in self._open_entries():
            if entry.tablet_id == tablet_id and now < entry.expires_at:
                return Prompt(entry.id, entry.purpose, entry.step, entry.steps, now, entry.expires_at)
        return None

    def receive(self, tablet_id: str, request_id: str, data: bytes, signed_at: float | None) -> None:
        """Keep a signature. Returning is the acknowledgement, so the inbox comes first."""
        with self._lock:
            entry = self._unanswered_entry(tablet_id, request_id)
            if not (self._clock() if signed_at is None else signed_at) <= entry.expires_at:
                raise RefusedError(Refusal.REQUEST_CLOSED)
            if read_header(data).get("request") != request_id:
                raise RefusedError(Refusal.MALFORMED)
            if all(item.key != request_id for item in self._inbox.items()):
                self._inbox.put(request_id, data, entry.note, writer=entry.writer)
            self._mark_answered([request_id])
        self._settle(request_id, data)

    def decline(self, tablet_id: str, request_id: str) -> None:
        with self._lock:
            self._unanswered_entry(tablet_id, request_id)
            self._ledger.update(forget=[request_id])
        self._settle(request_id, RequestDeclinedError("The customer chose not to sign."))

    def cancel(self, request_id: str) -> bool:
        with self._lock:
            entry = self._ledger.requests.get(request_id)
            if entry is None or entry.stage == RequestStage.ANSWERED:
                return False
            self._ledger.update(forget=[request_id])
        self._settle(request_id, None)
        return True

    def revoke(self, tablet_id: str) -> None:
        with self._lock:
            requests = [entry.id for entry in self._ledger.requests.values() if entry.tablet_id == tablet_id]
            self._ledger.update(forget=[tablet_id, *requests])
        for request_id in requests:
            self._settle(request_id, LinkError("The tablet was revoked."))

    def expire(self) -> bool:
        """Close the requests that have run out, and forget old ones. True if any was closed."""
        with self._lock:
            now = self._clock()
            due = [entry.expired(now) for entry in self._open_entries() if entry.expires_at <= now]
            horizon = now - LATE_DELIVERY_SECONDS
            old = [entry.id for entry in self._ledger.requests.values() if entry.expires_at < horizon]
            self._ledger.update(*due, forget=old)
        for entry in due:
            self._settle(entry.id, RequestExpiredError("Nobody signed on the tablet in time."))
        return bool(due)

    def abandon_futures(self) -> None:
        """Stop waiting. The requests themselves stay open, so a signature under way is not lost."""
        for request_id in list(self._futures):
            self._settle(request_id, LinkError("The desk stopped listening for tablets."))

    def waiting(self) -> list[StoredItem]:
        with self._lock:
            return list(self._inbox.items())

    def release(self, request_id: str) -> None:
        with self._lock:
            if any(item.key == request_id for item in self._inbox.items()):
                self._mark_answered([request_id])
                self._inbox.remove(request_id)

    def _open_entries(self) -> list[RequestEntry]:
        return [entry for entry in self._ledger.requests.values() if entry.stage == RequestStage.OPEN]

    def _unanswered_entry(self, tablet_id: str, request_id: str) -> RequestEntry:
        entry = self._ledger.requests.get(request_id)
        if entry is None or entry.tablet_id != tablet_id:
            raise RefusedError(Refusal.REQUEST_CLOSED)
        if entry.stage == RequestStage.ANSWERED:
            raise RefusedError(Refusal.ALREADY_ANSWERED)
        return entry

    def _mark_answered(self, request_ids: Iterable[str]) -> None:
        requests = self._ledger.requests
        self._ledger.update(*(requests[key].answered() for key in request_ids if key in requests))

    def _settle(self, request_id: str, outcome: bytes | LinkError | None) -> None:
        if (future := self._futures.pop(request_id, None)) is None:
            return
        with suppress(InvalidStateError):  # the caller has cancelled the future
            if outcome is None:
                future.cancel()
            elif isinstance(outcome, bytes):
                future.set_result(outcome)
            else:
                future.set_exception(outcome)
