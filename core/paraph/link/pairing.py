"""Letting a tablet in by a one-time code, and knowing it again by its token."""

import hashlib
import secrets
import threading
from collections.abc import Callable
from dataclasses import dataclass

from paraph.link.errors import RefusedError
from paraph.link.ledger import Ledger, TabletEntry
from paraph_common.protocol import PairingKey, Refusal, new_code, same_secret

CODE_LIFETIME = 300.0
ATTEMPTS_PER_CODE = 5


@dataclass
class Offer:
    code: str
    fingerprint: str
    expires_at: float
    attempts_left: int = ATTEMPTS_PER_CODE


class Pairing:
    """At most one code is valid at a time, and it lives in memory only."""

    def __init__(self, ledger: Ledger, lock: threading.RLock, clock: Callable[[], float]) -> None:
        self._ledger, self._lock, self._clock = ledger, lock, clock
        self._offer: Offer | None = None

    @property
    def offer(self) -> Offer | None:
        offer = self._offer
        return offer if offer and offer.attempts_left and self._clock() < offer.expires_at else None

    def begin(self, fingerprint: str) -> Offer:
        with self._lock:
            self._offer = Offer(new_code(), fingerprint, self._clock() + CODE_LIFETIME)
            return self._offer

    def end(self) -> None:
        with self._lock:
            self._offer = None

    def admit(self, name: str, nonce: str, proof: str) -> tuple[str, str]:
        """Spend the code on the tablet that proves it. Returns its token and the desk's own proof."""
        with self._lock:
            if not (offer := self.offer):
                raise RefusedError(Refusal.WRONG_CODE)
            offer.attempts_left -= 1
        key = PairingKey.derive(offer.code, offer.fingerprint, nonce)  # slow, so outside the lock
        with self._lock:
            if self._offer is not offer or not same_secret(proof, key.tablet_proof(name)):
                raise RefusedError(Refusal.WRONG_CODE)
            token = secrets.token_urlsafe(32)
            self._ledger.update(TabletEntry(secrets.token_hex(8), name, _hash(token), self._clock()))
            self._offer = None
        return token, key.desk_proof(token)

    def identify(self, token: str) -> str | None:
        """The id of the tablet that holds `token`."""
        presented = _hash(token)
        tablets = self._ledger.tablets.values()
        return next((tablet.id for tablet in tablets if same_secret(tablet.token_hash, presented)), None)


def _hash(token: str) -> str:
    return hashlib.sha256(token.encode(errors="replace")).hexdigest()
