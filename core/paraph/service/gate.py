"""What every request passes before it is routed or its body is read: the token and the limits."""

import asyncio
import time
from contextlib import nullcontext
from math import ceil

from starlette.datastructures import Headers
from starlette.exceptions import HTTPException
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from paraph.link.throttle import Throttle
from paraph.service.context import Context
from paraph.service.problems import MEANINGS, SOON, answer_to, log
from paraph.vault import TokenError

PUBLIC = {("GET", "/openapi.json"), ("GET", "/health")}
MEGABYTE = 2**20


class Gate:
    """Bodies of over a megabyte take turns, and are left unread meanwhile. That bounds the memory."""

    def __init__(self, app: ASGIApp, context: Context) -> None:
        self._app, self._context, self._capacity = app, context, context.capacity
        self._throttle, self._large = Throttle(self._capacity.rate), asyncio.Semaphore(self._capacity.threads)
        self._open = 0
        context.metrics.open.set_function(lambda: self._open)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self._app(scope, receive, send)
            return
        start, status = time.perf_counter(), 0

        async def answer(message: Message) -> None:
            nonlocal status
            if message["type"] == "http.response.start":
                status = message["status"]
                message["headers"] = [*message["headers"], (b"cache-control", b"no-store")]
            await send(message)

        try:
            await (self._app if (scope["method"], scope["path"]) in PUBLIC else self._admit)(scope, receive, answer)
        except Exception as error:
            problem = answer_to(error)
            if not status:
                await problem(scope, receive, answer)
        self._note(scope, status, time.perf_counter() - start)

    async def _admit(self, scope: Scope, receive: Receive, send: Send) -> None:
        headers = Headers(scope=scope)
        scheme, _, token = headers.get("authorization", "").partition(" ")
        if scheme.lower() != "bearer":
            raise TokenError
        scope["user"] = caller = await self._context.read(lambda: self._context.caller(token.strip()))
        if not self._throttle.allows(caller.operator.name):
            raise HTTPException(429, MEANINGS[429], {"Retry-After": str(ceil(1 / self._capacity.rate))})
        self._require_within_limit(size := int(headers.get("content-length", 0)))
        if self._open >= self._capacity.requests:
            raise HTTPException(503, "The service is full.", SOON)
        self._open += 1
        try:
            async with self._large if size > MEGABYTE or "transfer-encoding" in headers else nullcontext():
                await self._app(scope, self._limited(receive), send)
        finally:
            self._open -= 1

    def _limited(self, receive: Receive) -> Receive:
        size, deadline = 0, asyncio.get_running_loop().time() + self._capacity.upload_seconds

        async def counted() -> Message:
            nonlocal size
            try:
                async with asyncio.timeout_at(deadline):
                    message = await receive()
            except TimeoutError:
                raise HTTPException(408, MEANINGS[408], {"Connection": "close"}) from None
            self._require_within_limit(size := size + len(message.get("body", b"")))
            return message

        return counted

    def _require_within_limit(self, size: int) -> None:
        if size > self._capacity.megabytes * MEGABYTE:
            raise HTTPException(413, f"The request is larger than the limit of {self._capacity.megabytes} MB.")

    def _note(self, scope: Scope, status: int, seconds: float) -> None:
        """By the route's name, because a path or a query may hold anything."""
        caller = scope["user"].operator.name if "user" in scope else "-"
        operation, metrics = getattr(scope.get("route"), "name", "-"), self._context.metrics
        metrics.requests.labels(caller, operation, status).inc()
        metrics.seconds.labels(operation).observe(seconds)
        log.info("%r %s %d %.0f ms", caller, operation, status, 1000 * seconds)
