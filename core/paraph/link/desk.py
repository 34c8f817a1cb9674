"""The link as the clerk's app uses it: synchronous, and safe to call from any thread."""

import hashlib
import logging
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future
from dataclasses import dataclass, field
from datetime import UTC, datetime
from pathlib import Path
from typing import Self

import platformdirs

from paraph.link.certificate import load_certificate
from paraph.link.errors import LinkError
from paraph.link.exchange import Exchange
from paraph.link.inbox import Store, StoredItem
from paraph.link.ledger import Ledger
from paraph.link.pairing import Pairing
from paraph.link.routes import Routes
from paraph.link.server import EVERY_INTERFACE, Server
from paraph_common.protocol import DEFAULT_PORT, MAX_PURPOSE_LENGTH

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Tablet:
    """`name` was typed on the tablet, so show it as plain text."""

    id: str
    name: str
    paired_at: datetime
    online: bool


@dataclass(frozen=True)
class Invitation:
    """The code to type on a tablet, with whichever of the desk's `addresses` is on the tablet's network."""

    code: str = field(repr=False)


@dataclass(frozen=True)
class SignatureRequest:
    """`signature` gives the trace file, fails with a `LinkError`, or is cancelled by `Desk.cancel`."""

    id: str
    tablet_id: str
    purpose: str
    signature: Future[bytes]


def link_folder(vault: str) -> Path:
    """The link's folder for the vault at this location. Each has its own, so signatures cannot stray."""
    name = hashlib.sha256(vault.encode()).hexdigest()[:16]
    return platformdirs.user_data_path("paraph", appauthor=False) / "link" / name


class Desk:
    """Pairs tablets and asks them for signatures. It opens no port until `start`.

    `folder` holds the desk's key, its tablets and its requests. Signatures go only to `inbox`.
    `on_change` is called, on any thread, after anything that this class reports has changed. Like a
    future's callback it must be quick and must not call `stop`.
    """

    def __init__(
        self,
        inbox: Store,
        folder: Path,
        on_change: Callable[[], None] = lambda: None,
        clock: Callable[[], float] = time.time,
    ) -> None:
        self._folder, self._on_change = folder, on_change
        self._ledger = Ledger(folder / "ledger.json")
        lock = threading.RLock()
        self._pairing = Pairing(self._ledger, lock, clock)
        self._exchange = Exchange(self._ledger, inbox, lock, clock)
        self._switch = threading.Lock()
        self._server: Server | None = None
        self._fingerprint = ""

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.stop()

    @property
    def listening(self) -> bool:
        return self._server is not None

    @property
    def addresses(self) -> tuple[str, ...]:
        """Each `host:port` at which the desk listens."""
        server = self._server
        return server.addresses if server else ()

    def start(self, host: str = EVERY_INTERFACE, port: int = DEFAULT_PORT) -> None:
        """Listen for tablets, unless listening already. Port 0 takes any free port."""
        with self._switch:
            if self._server is None:
                certificate = load_certificate(self._folder / "desk.pem")
                self._fingerprint = certificate.fingerprint
                routes = Routes(self._pairing, self._exchange, self._changed)
                self._server = Server(routes, host, port, certificate.context)
        self._changed()

    def stop(self) -> None:
        """Close the port. Futures fail, but a signature already under way is taken after the next start."""
        with self._switch:
            server, self._server = self._server, None
            if server is None:
                return
            server.stop()
            self._pairing.end()
        self._exchange.abandon_futures()
        self._changed()

    @property
    def invitation(self) -> Invitation | None:
        """The code on offer. It is gone once used, expired, or mistyped five times."""
        offer = self._pairing.offer
        return Invitation(offer.code) if offer else None

    def begin_pairing(self) -> Invitation:
        """Offer a new code, in place of any earlier one."""
        self._require_listening()
        offer = self._pairing.begin(self._fingerprint)
        self._changed()
        return Invitation(offer.code)

    def cancel_pairing(self) -> None:
        self._pairing.end()
        self._changed()

    def tablets(self) -> list[Tablet]:
        server = self._server
        online = server.routes.online if server else frozenset()
        return [
            Tablet(entry.id, entry.name, datetime.fromtimestamp(entry.paired_at, UTC), entry.id in online)
            for entry in self._ledger.tablets.values()
        ]

    def revoke(self, tablet_id: str) -> None:
        """Refuse this tablet from now on, and drop its requests."""
        self._exchange.revoke(tablet_id)
        self._changed()

    def request_signature(
        self, tablet_id: str, purpose: str, *, note: str = "", writer: str = "", step: int = 1, steps: int = 1
    ) -> SignatureRequest:
        """Show `purpose` and a pad on a tablet for two minutes, in place of any earlier request.

        `step` of `steps` is shown as progress. `note` and `writer` stay at the desk, and go into the inbox
        with the signature, so that erasing a writer erases it too.
        """
        self._require_listening()
        purpose = " ".join(purpose.split())
        if not 0 < len(purpose) <= MAX_PURPOSE_LENGTH:
            raise LinkError(f"Say what the customer is signing for, in up to {MAX_PURPOSE_LENGTH} characters.")
        entry, future = self._exchange.open(tablet_id, purpose, note, writer, step, steps)
        self._changed()
        return SignatureRequest(entry.id, tablet_id, purpose, future)

    def cancel(self, request_id: str) -> bool:
        """Clear the request from its tablet, and refuse any answer. False if it is answered or unknown."""
        cancelled = self._exchange.cancel(request_id)
        self._changed()
        return cancelled

    def waiting(self) -> list[StoredItem]:
        """Every signature that has arrived and not been released, late ones included."""
        return self._exchange.waiting()

    def release(self, request_id: str) -> None:
        """Take a signature out of the inbox, once it is enrolled, verified or thrown away."""
        self._exchange.release(request_id)
        self._changed()

    def _require_listening(self) -> None:
        if not self.listening:
            raise LinkError("The desk is not listening for tablets: turn the link on first.")

    def _changed(self) -> None:
        if server := self._server:
            server.wake_polls()
        try:
            self._on_change()
        except Exception:
            log.exception("A listener to the tablet link failed.")
