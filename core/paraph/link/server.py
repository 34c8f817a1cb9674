"""An aiohttp server on a thread of its own, so that the rest of the desk can stay synchronous."""

import asyncio
import socket
import ssl
import threading
from contextlib import suppress
from ipaddress import ip_address
from typing import Any

import ifaddr
from aiohttp import web

from paraph.link.errors import LinkError
from paraph.link.routes import Routes

EVERY_INTERFACE = "0.0.0.0"
MAX_CONNECTIONS = 200
IDLE_CONNECTION_SECONDS = 15.0
HANG_UP_SECONDS = 2.0


class Listener(socket.socket):
    """Knows its connections from before their TLS handshake, which aiohttp does not, to cap and end them."""

    def __init__(self, bound: socket.socket) -> None:
        super().__init__(fileno=bound.detach())
        self._accepted: list[socket.socket] = []

    @property
    def connections(self) -> list[socket.socket]:
        return [connection for connection in self._accepted if connection.fileno() != -1]

    def accept(self) -> tuple[socket.socket, Any]:
        connection, address = super().accept()
        self._accepted = [*self.connections, connection]
        if len(self._accepted) > MAX_CONNECTIONS:
            _hang_up(self._accepted.pop(0))  # the oldest, so that idle callers cannot keep a tablet out
        return connection, address

    async def hang_up(self) -> None:
        with suppress(TimeoutError):
            async with asyncio.timeout(HANG_UP_SECONDS):
                while connections := self.connections:
                    for connection in connections:
                        _hang_up(connection)
                    await asyncio.sleep(0.01)


class Server:
    """Listens from the moment that it is made."""

    def __init__(self, routes: Routes, host: str, port: int, context: ssl.SSLContext) -> None:
        self.routes, self._host = routes, host
        try:
            listener = Listener(socket.create_server((host, port)))
        except (OSError, OverflowError) as error:
            raise LinkError(f"The desk cannot listen on {host}, port {port}: {error}.") from error
        self.port = listener.getsockname()[1]
        self._loop = asyncio.SelectorEventLoop()  # Windows' default loop would bypass `accept`
        self._stopping = asyncio.Event()
        self._thread = threading.Thread(target=self._run, args=(listener, context), name="paraph-link", daemon=True)
        self._thread.start()

    @property
    def addresses(self) -> tuple[str, ...]:
        hosts = network_addresses() if self._host == EVERY_INTERFACE else [self._host]
        return tuple(f"{host}:{self.port}" for host in hosts)

    def wake_polls(self) -> None:
        with suppress(RuntimeError):  # the loop has just closed
            self._loop.call_soon_threadsafe(self.routes.wake_polls)

    def stop(self) -> None:
        self._loop.call_soon_threadsafe(self._stopping.set)
        self._thread.join()

    def _run(self, listener: Listener, context: ssl.SSLContext) -> None:
        with listener, asyncio.Runner(loop_factory=lambda: self._loop) as runner:
            runner.run(self._serve(listener, context))

    async def _serve(self, listener: Listener, context: ssl.SSLContext) -> None:
        runner = web.AppRunner(
            self.routes.application(),
            access_log=None,
            auto_decompress=False,
            handler_cancellation=True,
            keepalive_timeout=IDLE_CONNECTION_SECONDS,
            shutdown_timeout=HANG_UP_SECONDS,
        )
        await runner.setup()
        await web.SockSite(runner, listener, ssl_context=context).start()
        timekeeper = asyncio.create_task(self.routes.keep_time())
        await self._stopping.wait()
        timekeeper.cancel()
        self._loop.remove_reader(listener)
        await listener.hang_up()
        await runner.cleanup()


def network_addresses() -> list[str]:
    """This computer's IPv4 addresses that another device could use, or else its loopback address."""
    found = [ip_address(ip.ip) for card in ifaddr.get_adapters() for ip in card.ips if isinstance(ip.ip, str)]
    return [str(ip) for ip in found if not (ip.is_loopback or ip.is_link_local)] or ["127.0.0.1"]


def _hang_up(connection: socket.socket) -> None:
    """The event loop then reads the end of the stream, and closes the socket itself."""
    with suppress(OSError):
        connection.shutdown(socket.SHUT_RDWR)
