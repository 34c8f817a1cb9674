"""The service as an ASGI application."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from starlette.exceptions import HTTPException
from starlette.formparsers import MultiPartParser

from paraph.service import routes
from paraph.service.capacity import Capacity
from paraph.service.context import Context
from paraph.service.gate import Gate
from paraph.service.problems import answer_to
from paraph.vault import Vault

DESCRIPTION = """Verifies handwritten signatures, and clears cheques and forms by their account's signing rules.

Send `Authorization: Bearer TOKEN`. `x-roles` lists the roles that an operation takes. Files go in multipart forms,
each part with a file name, up to {megabytes} MB a request. A caller may send {rate:g} requests a second.

A verdict is `accept`, `reject` or `review`. A review waits for a person, whose decision `/outcomes` then gives.
Give each POST an `Idempotency-Key`, and send it again with that key after a timeout, a 429 or a 503.
"""


def create_app(vault: Vault, capacity: Capacity) -> FastAPI:
    """`vault` must stay signed in. What callers do is recorded under their own names."""
    MultiPartParser.spool_max_size = 0  # no limit; otherwise a file of over a megabyte goes to disk
    context = Context(vault, capacity)

    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        yield
        context.close()

    async def refuse(_: Request, error: Exception) -> Response:
        return answer_to(error)

    app = FastAPI(
        title="Paraph",
        version="1",
        description=DESCRIPTION.format(**vars(capacity)),
        docs_url=None,  # these two pages load scripts from the internet
        redoc_url=None,
        redirect_slashes=False,
        generate_unique_id_function=lambda route: route.name,
        exception_handlers={HTTPException: refuse, RequestValidationError: refuse},
        telemetry={"tracing": False, "metrics": False, "logs": False, "auto_configure": False},
        lifespan=lifespan,
    )
    app.state.context = context
    app.include_router(routes.private)
    app.include_router(routes.public)
    app.add_middleware(Gate, context)
    return app
