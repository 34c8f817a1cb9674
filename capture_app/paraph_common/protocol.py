"""The link protocol: what the tablet and the desk agree on."""

import hashlib
import hmac
import secrets
from dataclasses import dataclass
from enum import StrEnum

DEFAULT_PORT = 8743
PAIR_PATH = "/v1/pair"
REQUESTS_PATH = "/v1/requests"

MAX_SIGNATURE_BYTES = 2 * 1024 * 1024
MAX_NAME_LENGTH = 60
MAX_PURPOSE_LENGTH = 200
POLL_SECONDS = 10.0

# Crockford's base 32 leaves out the letters that people mistake for digits. Twelve of them are 60 bits.
CODE_ALPHABET = "0123456789ABCDEFGHJKMNPQRSTVWXYZ"
CODE_LENGTH = 12
# An impostor who is sent a proof can guess at the code offline. Each guess costs this many rounds.
CODE_STRETCHING_ROUNDS = 200_000


class Refusal(StrEnum):
    """Why the desk said no: the `error` of its reply."""

    MALFORMED = "malformed"
    NOT_PAIRED = "not-paired"
    WRONG_CODE = "wrong-code"
    ALREADY_ANSWERED = "already-answered"
    REQUEST_CLOSED = "request-closed"
    TOO_LARGE = "too-large"
    TOO_FAST = "too-fast"
    NOT_KEPT = "not-kept"


@dataclass(frozen=True)
class Prompt:
    """A request as the tablet is told of it. Times are seconds since 1970 on the desk's clock."""

    id: str
    purpose: str
    step: int
    steps: int
    sent_at: float
    expires_at: float


def fingerprint(certificate: bytes) -> str:
    """What the tablet pins: the SHA-256 of a DER certificate."""
    return hashlib.sha256(certificate).hexdigest()


def is_tablet_name(name: str) -> bool:
    return name.isprintable() and 0 < len(name) <= MAX_NAME_LENGTH


def new_code() -> str:
    """A pairing code as it is shown, such as `7KQM-2XHD-9TRW`."""
    return "-".join("".join(secrets.choice(CODE_ALPHABET) for _ in range(4)) for _ in range(CODE_LENGTH // 4))


def canonical_code(typed: str) -> str:
    """A code without its grouping, its case, or the look-alikes of 0 and 1."""
    return "".join(filter(str.isalnum, typed.upper())).translate(str.maketrans("OIL", "011"))


@dataclass(frozen=True, repr=False)
class PairingKey:
    """A key that two ends share only if they have the same code and see the same certificate."""

    secret: bytes

    @classmethod
    def derive(cls, code: str, certificate_fingerprint: str, nonce: str) -> "PairingKey":
        """The tablet picks `nonce` afresh, so an impostor cannot work through the codes beforehand."""
        salt = f"paraph-pairing-1 {certificate_fingerprint} {nonce}".encode()
        return cls(hashlib.pbkdf2_hmac("sha256", canonical_code(code).encode(), salt, CODE_STRETCHING_ROUNDS))

    def tablet_proof(self, name: str) -> str:
        return hmac.new(self.secret, f"tablet {name}".encode(), "sha256").hexdigest()

    def desk_proof(self, token: str) -> str:
        return hmac.new(self.secret, f"desk {token}".encode(), "sha256").hexdigest()


def same_secret(one: str, other: str) -> bool:
    """Compare in constant time."""
    return hmac.compare_digest(one.encode(errors="replace"), other.encode(errors="replace"))
