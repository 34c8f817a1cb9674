"""The operator's PIN, which keeps a customer who holds the tablet out of everything but the pad."""

import hashlib
import hmac
import json
import math
import secrets
import time
from collections.abc import Callable
from dataclasses import asdict, dataclass, replace
from pathlib import Path

from paraph_capture.errors import CaptureError
from paraph_common.files import write_private

MIN_DIGITS, MAX_DIGITS = 4, 12
ROUNDS = 100_000
FREE_TRIES = 5
FIRST_WAIT, LONGEST_WAIT = 30, 3600


@dataclass(frozen=True)
class StoredPin:
    salt: str
    digest: str
    rounds: int = ROUNDS
    failures: int = 0
    failed_at: float = 0.0
    format: int = 1


class PinLock:
    """Wrong tries are counted on disk, so restarting the app does not forgive them."""

    def __init__(self, path: Path, clock: Callable[[], float] = time.time) -> None:
        self._path, self._clock = path, clock

    @property
    def is_set(self) -> bool:
        return self._path.exists()

    def choose(self, pin: str) -> None:
        require_valid(pin)
        salt = secrets.token_hex(16)
        self._store(StoredPin(salt, _digest(pin, salt, ROUNDS)))

    def check(self, pin: str) -> None:
        """Return only for the right PIN."""
        try:
            stored = StoredPin(**json.loads(self._path.read_bytes()))
        except (ValueError, TypeError) as error:
            raise CaptureError("The PIN file is damaged, so the tablet stays locked.") from error
        now = self._clock()
        if stored.failures >= FREE_TRIES:
            if now < stored.failed_at:  # the clock was set back, so the wait starts again
                self._store(stored := replace(stored, failed_at=now))
            wait = min(FIRST_WAIT * 2 ** (stored.failures - FREE_TRIES), LONGEST_WAIT)
            if (left := stored.failed_at + wait - now) > 0:
                raise CaptureError(f"Too many wrong tries. Wait {math.ceil(left)} seconds.")
        self._store(replace(stored, failures=stored.failures + 1, failed_at=now))
        if not hmac.compare_digest(_digest(pin, stored.salt, stored.rounds), stored.digest):
            raise CaptureError("That is not the PIN.")
        self._store(replace(stored, failures=0))

    def _store(self, stored: StoredPin) -> None:
        write_private(self._path, json.dumps(asdict(stored)).encode())


def require_valid(pin: str) -> None:
    if not (pin.isascii() and pin.isdigit() and MIN_DIGITS <= len(pin) <= MAX_DIGITS):
        raise CaptureError(f"A PIN has {MIN_DIGITS} to {MAX_DIGITS} digits.")


def _digest(pin: str, salt: str, rounds: int) -> str:
    return hashlib.pbkdf2_hmac("sha256", pin.encode(), salt.encode(), rounds).hex()
