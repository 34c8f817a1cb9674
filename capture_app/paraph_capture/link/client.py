"""Calls to the desk, over TLS with its certificate pinned."""

import http.client
import json
import secrets
import socket
import ssl
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from http import HTTPStatus
from typing import Any
from urllib.parse import urlsplit

from paraph_capture.errors import CaptureError
from paraph_common import protocol
from paraph_common.protocol import PairingKey, Prompt, Refusal, same_secret

CONNECT_SECONDS = 5.0
REPLY_SECONDS = protocol.POLL_SECONDS + 5
MAX_REPLY_BYTES = 16 * 1024


class UnreachableError(CaptureError):
    """No usable reply came. The desk may or may not have acted."""


class WrongCertificateError(CaptureError):
    """Something other than the paired desk answers at its address."""


class DeskRefusedError(CaptureError):
    def __init__(self, reason: Refusal) -> None:
        super().__init__(f"The desk refused ({reason}).")
        self.reason = reason


@dataclass(frozen=True)
class Credentials:
    """What pairing leaves on the tablet."""

    address: str
    fingerprint: str
    token: str = field(repr=False)


def split_address(address: str) -> tuple[str, int]:
    """The host and port of an address as the desk shows it. The port may be left out."""
    with suppress(ValueError):
        parts = urlsplit("//" + "".join(address.split()).removeprefix("https://"))
        if parts.hostname:
            return parts.hostname.encode("idna").decode(), parts.port or protocol.DEFAULT_PORT
    raise CaptureError("Type the address as the desk shows it, such as 192.168.1.20:8743.")


def pair(address: str, code: str, name: str) -> Credentials:
    """Prove the code to the desk, and pin its certificate only once it has proved the code back."""
    name, code = " ".join(name.split()), protocol.canonical_code(code)
    if not protocol.is_tablet_name(name):
        raise CaptureError(f"Give this tablet a name of up to {protocol.MAX_NAME_LENGTH} characters.")
    if len(code) != protocol.CODE_LENGTH or not set(code) <= set(protocol.CODE_ALPHABET):
        raise CaptureError(f"Type the {protocol.CODE_LENGTH} letters and digits that the desk shows.")
    with _connect(address) as (connection, fingerprint):
        nonce = secrets.token_hex(16)
        key = PairingKey.derive(code, fingerprint, nonce)
        body = json.dumps({"name": name, "nonce": nonce, "proof": key.tablet_proof(name)}).encode()
        try:
            reply = _call(connection, "POST", protocol.PAIR_PATH, body, {})
        except DeskRefusedError as error:
            if error.reason != Refusal.WRONG_CODE:
                raise
            raise CaptureError("The desk did not accept that code. Check it, or ask for a new one.") from error
        if not same_secret(str(reply["proof"]), key.desk_proof(reply["token"])):
            raise WrongCertificateError("What answered at that address is not the desk that showed the code.")
        return Credentials(address, fingerprint, reply["token"])


class DeskClient:
    """Each call blocks on a connection of its own, so several threads may share one client."""

    def __init__(self, credentials: Credentials) -> None:
        self.credentials = credentials
        self._sockets: set[socket.socket] = set()
        self._closed = False

    def poll(self, known: str | None = None) -> Prompt | None:
        """The open request. Given the id that the tablet knows, or "" for none, wait for it to change."""
        path = protocol.REQUESTS_PATH + ("" if known is None else f"?knows={known}")
        request = self._call("GET", path).get("request")
        return Prompt(**{key: request[key] for key in Prompt.__dataclass_fields__}) if request else None

    def answer(self, request_id: str, trace_file: bytes, signed_at: float | None = None) -> None:
        query = "" if signed_at is None else f"?signed_at={signed_at:.3f}"
        self._call("PUT", f"{protocol.REQUESTS_PATH}/{request_id}{query}", trace_file)

    def decline(self, request_id: str) -> None:
        self._call("DELETE", f"{protocol.REQUESTS_PATH}/{request_id}")

    def close(self) -> None:
        """Make the calls in progress, and any later ones, fail at once."""
        self._closed = True
        for open_socket in self._sockets.copy():
            with suppress(OSError):
                socket.socket.shutdown(open_socket, socket.SHUT_RDWR)  # beneath TLS, which the reader owns

    def _call(self, method: str, path: str, body: bytes | None = None) -> dict[str, Any]:
        if self._closed:  # a desk that is out of reach would hold up each later call for CONNECT_SECONDS
            raise UnreachableError("The link to the desk is closed.")
        with _connect(self.credentials.address) as (connection, fingerprint):
            if not same_secret(fingerprint, self.credentials.fingerprint):
                raise WrongCertificateError("What answers at the desk’s address is not the paired desk.")
            self._sockets.add(open_socket := connection.sock)
            try:
                if self._closed:  # while it was connecting
                    raise ConnectionAbortedError
                return _call(connection, method, path, body, {"Authorization": f"Bearer {self.credentials.token}"})
            finally:
                self._sockets.discard(open_socket)


@contextmanager
def _connect(address: str) -> Iterator[tuple[http.client.HTTPSConnection, str]]:
    """A connection on which nothing has been sent, and the fingerprint of its certificate.

    No authority vouches for a desk, so the caller judges the fingerprint before it sends anything.
    """
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    context.minimum_version = ssl.TLSVersion.TLSv1_3
    context.check_hostname = False
    context.verify_mode = ssl.CERT_NONE
    connection = None
    try:
        connection = http.client.HTTPSConnection(*split_address(address), timeout=CONNECT_SECONDS, context=context)
        connection.auto_open = False  # a silent reconnection would skip the caller's check
        connection.connect()
        connection.sock.settimeout(REPLY_SECONDS)
        yield connection, protocol.fingerprint(connection.sock.getpeercert(binary_form=True) or b"")
    except (OSError, http.client.HTTPException, ValueError, KeyError, TypeError, RecursionError) as error:
        raise UnreachableError("No desk answers at that address. Is its tablet link turned on?") from error
    finally:
        if connection:
            connection.close()


def _call(
    connection: http.client.HTTPSConnection,
    method: str,
    path: str,
    body: bytes | None,
    headers: dict[str, str],
) -> dict[str, Any]:
    connection.request(method, path, body, headers)
    with connection.getresponse() as response:
        reply = dict(json.loads(response.read(MAX_REPLY_BYTES)))
    if response.status != HTTPStatus.OK:
        raise DeskRefusedError(Refusal(reply["error"]))
    return reply
