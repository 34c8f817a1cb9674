"""The vault's cryptography.

A password opens its operator's private key, which opens their grant of the vault key. Because grants are made
to public keys, a supervisor can give everyone a new vault key without knowing anyone's password.
"""

import base64
import hmac
import os
import unicodedata
from dataclasses import dataclass, field
from functools import cached_property

import msgspec
from cryptography.exceptions import InvalidTag
from cryptography.hazmat.primitives import hpke
from cryptography.hazmat.primitives.asymmetric.x25519 import X25519PrivateKey, X25519PublicKey
from cryptography.hazmat.primitives.ciphers.aead import AESGCM
from cryptography.hazmat.primitives.kdf.argon2 import Argon2id

from paraph.vault.errors import TamperedError

KEY_BYTES, NONCE_BYTES = 32, 12
PASSWORD_KIB, PASSWORD_PASSES = 64 * 1024, 3  # RFC 9106's second recommended setting
NAME_KIB, NAME_PASSES = 19 * 1024, 1
GRANTS = hpke.Suite(hpke.KEM.X25519, hpke.KDF.HKDF_SHA256, hpke.AEAD.AES_256_GCM)


def new_secret() -> bytes:
    return os.urandom(KEY_BYTES)


@dataclass(frozen=True)
class Key:
    secret: bytes = field(default_factory=new_secret, repr=False)

    def seal(self, data: bytes, context: bytes) -> bytes:
        """AES-256-GCM. The result opens only in the same context."""
        nonce = os.urandom(NONCE_BYTES)
        return nonce + self._cipher.encrypt(nonce, data, context)

    def open(self, sealed: bytes, context: bytes) -> bytes | None:
        try:
            return self._cipher.decrypt(sealed[:NONCE_BYTES], sealed[NONCE_BYTES:], context)
        except (InvalidTag, TypeError, ValueError):
            return None

    def lookup(self, text: str) -> bytes:
        """What to find a row by, without showing the text to anyone who lacks the key."""
        return hmac.digest(self.secret, b"lookup " + text.encode(errors="replace"), "sha256")

    @cached_property
    def _cipher(self) -> AESGCM:
        return AESGCM(hmac.digest(self.secret, b"seal", "sha256"))


@dataclass(frozen=True)
class Identity:
    """What a password protects. Grants are bound to the vault's `anchor`, so an outsider cannot plant a key."""

    operator: int
    anchor: bytes = field(repr=False)
    private: bytes = field(default_factory=new_secret, repr=False)

    @cached_property
    def public(self) -> bytes:
        return X25519PrivateKey.from_private_bytes(self.private).public_key().public_bytes_raw()

    def open_grant(self, grant: bytes) -> Key:
        try:
            return Key(GRANTS.decrypt(grant, X25519PrivateKey.from_private_bytes(self.private), self.anchor))
        except (InvalidTag, TypeError, ValueError) as error:
            raise TamperedError("an operator's key") from error


def make_grant(key: Key, public: bytes, anchor: bytes) -> bytes:
    return GRANTS.encrypt(key.secret, X25519PublicKey.from_public_bytes(public), anchor)


def protect(identity: Identity, password: str, lookup: bytes) -> bytes:
    salt = new_secret()
    return salt + Key(_stretch(password, salt)).seal(msgspec.json.encode(identity), lookup)


def unprotect(protected: bytes, password: str, lookup: bytes) -> Identity | None:
    data = Key(_stretch(password, protected[:KEY_BYTES].ljust(KEY_BYTES))).open(protected[KEY_BYTES:], lookup)
    return msgspec.json.decode(data, type=Identity) if data else None


def name_lookup(name: str, salt: bytes) -> bytes:
    """Operators are found before any key is open. The hash is slow, as people type passwords in the wrong box."""
    return _stretch(name, salt, NAME_KIB, NAME_PASSES)


def new_recovery_key() -> str:
    """160 random bits, in groups that can be written down."""
    letters = base64.b32encode(os.urandom(20)).decode()
    return "-".join(letters[start : start + 4] for start in range(0, len(letters), 4))


def recovery_password(recovery_key: str) -> str:
    """The same for any case and grouping, and for digits read in place of the letters that they resemble."""
    return "".join(filter(str.isalnum, recovery_key)).upper().translate(str.maketrans("018", "OIB"))


def _stretch(text: str, salt: bytes, kib: int = PASSWORD_KIB, passes: int = PASSWORD_PASSES) -> bytes:
    argon = Argon2id(salt=salt, length=KEY_BYTES, iterations=passes, lanes=4, memory_cost=kib)
    return argon.derive(unicodedata.normalize("NFKC", text).encode(errors="surrogatepass"))
