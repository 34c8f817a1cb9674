"""The HTTP that tablets speak. Everything here runs on the server's event loop."""

import asyncio
import logging
import time
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from dataclasses import asdict, dataclass
from http import HTTPStatus
from typing import TypeVar

import msgspec
from aiohttp import web
from aiohttp.typedefs import Handler

from paraph.link.errors import LinkError, RefusedError
from paraph.link.exchange import Exchange
from paraph.link.pairing import Pairing
from paraph.link.throttle import Throttle
from paraph_common import protocol
from paraph_common.protocol import Refusal

log = logging.getLogger(__name__)
T = TypeVar("T")

MAX_PAIRING_BYTES = 1024
BODY_SECONDS = 30.0
# A tablet is between two polls for a moment, and that does not make it offline.
OFFLINE_AFTER_SECONDS = 2.0
TICK_SECONDS = 0.25

STATUS = {
    Refusal.MALFORMED: HTTPStatus.BAD_REQUEST,
    Refusal.NOT_PAIRED: HTTPStatus.UNAUTHORIZED,
    Refusal.WRONG_CODE: HTTPStatus.FORBIDDEN,
    Refusal.ALREADY_ANSWERED: HTTPStatus.CONFLICT,
    Refusal.REQUEST_CLOSED: HTTPStatus.GONE,
    Refusal.TOO_LARGE: HTTPStatus.REQUEST_ENTITY_TOO_LARGE,
    Refusal.TOO_FAST: HTTPStatus.TOO_MANY_REQUESTS,
    Refusal.NOT_KEPT: HTTPStatus.SERVICE_UNAVAILABLE,
}
TABLET = web.RequestKey("tablet", str)


@dataclass(frozen=True)
class PairingCall:
    name: str
    nonce: str
    proof: str


class Routes:
    def __init__(self, pairing: Pairing, exchange: Exchange, on_change: Callable[[], None]) -> None:
        self._pairing, self._exchange, self._on_change = pairing, exchange, on_change
        self._throttle = Throttle()
        self._news = asyncio.Event()
        self._polls: Counter[str] = Counter()
        self._last_seen: dict[str, float] = {}
        self.online: frozenset[str] = frozenset()

    def application(self) -> web.Application:
        application = web.Application(middlewares=[self._guard])
        application.router.add_post(protocol.PAIR_PATH, self._pair)
        application.router.add_get(protocol.REQUESTS_PATH, self._poll)
        application.router.add_put(protocol.REQUESTS_PATH + "/{id}", self._answer)
        application.router.add_delete(protocol.REQUESTS_PATH + "/{id}", self._decline)
        return application

    def wake_polls(self) -> None:
        self._news.set()
        self._news = asyncio.Event()

    async def keep_time(self) -> None:
        """Announce what changes by time alone: requests and codes run out, and tablets fall silent."""
        offer = self._pairing.offer
        while True:
            await asyncio.sleep(TICK_SECONDS)
            with suppress(LinkError):  # a full disk: try again on the next tick
                if await asyncio.to_thread(self._exchange.expire) or offer is not self._pairing.offer:
                    offer = self._pairing.offer
                    self._on_change()
            self._update_presence()

    def _update_presence(self) -> None:
        recently = time.monotonic() - OFFLINE_AFTER_SECONDS
        online = frozenset(key for key, seen in self._last_seen.items() if self._polls[key] or seen > recently)
        if online != self.online:
            self.online = online
            self._on_change()

    @web.middleware
    async def _guard(self, request: web.Request, handler: Handler) -> web.StreamResponse:
        """Check who calls, and how often, before any of the body is read."""
        tablet_id = self._identify(request)
        try:
            if not self._throttle.allows(tablet_id or str(request.remote)):
                raise RefusedError(Refusal.TOO_FAST)
            if tablet_id:
                request[TABLET] = tablet_id
            elif request.path != protocol.PAIR_PATH:
                raise RefusedError(Refusal.NOT_PAIRED)
            return await handler(request)
        except RefusedError as refused:
            return web.json_response({"error": refused.reason}, status=STATUS[refused.reason])

    def _identify(self, request: web.Request) -> str | None:
        return self._pairing.identify(request.headers.get("Authorization", "").removeprefix("Bearer "))

    async def _pair(self, request: web.Request) -> web.Response:
        try:
            call = msgspec.json.decode(await _body(request, MAX_PAIRING_BYTES), type=PairingCall)
        except (UnicodeDecodeError, RecursionError, msgspec.DecodeError) as error:
            raise RefusedError(Refusal.MALFORMED) from error
        if not protocol.is_tablet_name(call.name):
            raise RefusedError(Refusal.MALFORMED)
        token, desk_proof = await self._change(lambda: self._pairing.admit(call.name, call.nonce, call.proof))
        return web.json_response({"token": token, "proof": desk_proof})

    async def _poll(self, request: web.Request) -> web.Response:
        """Reply as soon as the open request is not the one that the tablet says it `knows`."""
        tablet_id, known = request[TABLET], request.query.get("knows")
        self._polls[tablet_id] += 1
        self._last_seen[tablet_id] = time.monotonic()
        try:
            self._update_presence()
            with suppress(TimeoutError):
                async with asyncio.timeout(protocol.POLL_SECONDS):
                    while self._identify(request) and known == self._open_request_id(tablet_id):
                        await self._news.wait()
        finally:
            self._polls[tablet_id] -= 1
            self._last_seen[tablet_id] = time.monotonic()
        if not self._identify(request):
            raise RefusedError(Refusal.NOT_PAIRED)
        prompt = self._exchange.prompt(tablet_id)
        return web.json_response({"request": asdict(prompt) if prompt else None})

    def _open_request_id(self, tablet_id: str) -> str:
        prompt = self._exchange.prompt(tablet_id)
        return prompt.id if prompt else ""

    async def _answer(self, request: web.Request) -> web.Response:
        try:
            signed_at = float(request.query["signed_at"]) if "signed_at" in request.query else None
        except ValueError as error:
            raise RefusedError(Refusal.MALFORMED) from error
        data = await _body(request, protocol.MAX_SIGNATURE_BYTES)
        await self._change(lambda: self._exchange.receive(request[TABLET], request.match_info["id"], data, signed_at))
        return web.json_response({})

    async def _decline(self, request: web.Request) -> web.Response:
        await self._change(lambda: self._exchange.decline(request[TABLET], request.match_info["id"]))
        return web.json_response({})

    async def _change(self, change: Callable[[], T]) -> T:
        """Work on a thread, which finishes and announces the change even if the tablet hangs up."""

        def work() -> T:
            try:
                result = change()
            except RefusedError:
                raise
            except Exception as error:
                # Only its kind: a database's message may quote the signature.
                log.error("The desk could not keep what a tablet sent (%s).", type(error).__name__)
                raise RefusedError(Refusal.NOT_KEPT) from error
            self._on_change()
            return result

        return await asyncio.to_thread(work)


async def _body(request: web.Request, limit: int) -> bytes:
    if request.content_length is None:
        raise RefusedError(Refusal.MALFORMED)
    if request.content_length > limit:
        raise RefusedError(Refusal.TOO_LARGE)
    try:
        async with asyncio.timeout(BODY_SECONDS):
            return await request.content.read()
    except TimeoutError as error:
        raise RefusedError(Refusal.NOT_KEPT) from error
