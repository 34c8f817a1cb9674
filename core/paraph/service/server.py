"""Listening. Tokens and signatures leave this machine only inside TLS."""

import ipaddress
import socket
from contextlib import suppress
from pathlib import Path

import uvicorn

from paraph.errors import ModelError, ParaphError
from paraph.service.app import create_app
from paraph.service.capacity import Capacity
from paraph.signatures import Kind
from paraph.vault import Vault

LOOPBACK = "127.0.0.1"
IDLE_SECONDS = 75  # longer than most clients keep a connection, so that none is closed just as they send
STOP_SECONDS = 30


class Server:
    """It takes its port at once, and answers while `run` runs. Port 0 is any free one, which `url` then names."""

    def __init__(
        self,
        vault: Vault,
        host: str = LOOPBACK,
        port: int = 0,
        *,
        certificate: Path | None = None,
        key: Path | None = None,
        capacity: Capacity | None = None,
    ) -> None:
        host = LOOPBACK if host == "localhost" else host
        if not certificate and (key or not _is_loopback(host)):
            raise ParaphError("Without a certificate the service listens only on loopback; give --certificate.")
        config = uvicorn.Config(
            create_app(vault, capacity or Capacity()),
            ws="none",
            log_config=None,
            access_log=False,  # it has each path and query
            server_header=False,
            proxy_headers=False,
            timeout_keep_alive=IDLE_SECONDS,
            timeout_graceful_shutdown=STOP_SECONDS,
            ssl_certfile=certificate,
            ssl_keyfile=key,
        )
        try:
            config.load()
        except OSError as error:
            raise ParaphError(f"{certificate}: the certificate and its key cannot be used ({error}).") from error
        for kind in Kind:
            with suppress(ModelError):  # a model folder may have just one kind
                vault.settings.verifier().model(kind)
        family, shown = (socket.AF_INET6, f"[{host}]") if ":" in host else (socket.AF_INET, host)
        self._socket = socket.create_server((host, port), family=family)
        self._socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)  # or each answer waits 40 ms for an ACK
        self._server = uvicorn.Server(config)
        self.url = f"{'https' if certificate else 'http'}://{shown}:{self._socket.getsockname()[1]}"

    def run(self) -> None:
        """Until `stop`. Requests that have arrived by then are still answered."""
        with self._socket:
            self._server.run([self._socket])

    def stop(self) -> None:
        self._server.should_exit = True


def _is_loopback(host: str) -> bool:
    with suppress(ValueError):
        return ipaddress.ip_address(host).is_loopback
    return False
