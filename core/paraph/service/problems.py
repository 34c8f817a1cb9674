"""Errors as HTTP answers. The log gets nothing that a caller sent."""

import logging
import traceback
from typing import Any

from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from starlette.exceptions import HTTPException

from paraph.errors import ModelError, ParaphError
from paraph.service.answers import Problem
from paraph.vault import (
    ConflictError,
    DatabaseError,
    ErasedError,
    LockedError,
    NotAllowedError,
    NotFoundError,
    TamperedError,
    TokenError,
)

SOON = {"Retry-After": "1"}
STATUSES: dict[type[ParaphError], int] = {
    TokenError: 401,
    NotAllowedError: 403,
    ErasedError: 410,
    NotFoundError: 404,
    ConflictError: 409,
    **dict.fromkeys((LockedError, DatabaseError, TamperedError, ModelError), 503),
    ParaphError: 422,
}
MEANINGS = {
    400: "The body is no well-formed multipart form.",
    401: "The token is missing, wrong or revoked.",
    403: "The caller's role does not allow it, or the policy is looser than the vault's.",
    404: "There is no such writer or record.",
    408: "The body took too long to arrive.",
    409: "The idempotency key was used for another request, or the customer number is already enrolled.",
    410: "The idempotency key was used for a writer who has since been erased.",
    413: "The body is larger than the limit.",
    422: "A field or a file cannot be used. Nothing was recorded.",
    429: "The caller has sent more requests than its rate allows.",
    503: "The service is full or cannot use its vault. Send the request again, with the same idempotency key.",
}
PLAINER = {
    **dict.fromkeys([("file", "value_error"), ("file.0", "value_error")], "Send the file itself, and not its name"),
    ("cursor", "string_pattern_mismatch"): "Send the last page's, or leave it out to begin at the start",
}
WAIT = {"Retry-After": {"description": "Seconds to wait.", "schema": {"type": "integer"}}}

log = logging.getLogger("paraph.service")


def described(*statuses: int) -> dict[int | str, dict[str, Any]]:
    return {
        status: {"model": Problem, "description": MEANINGS[status]}
        | ({"headers": WAIT} if status in (429, 503) else {})
        for status in statuses
    }


def answer_to(error: Exception) -> JSONResponse:
    if isinstance(error, HTTPException):
        return JSONResponse({"error": error.detail}, error.status_code, error.headers)
    if isinstance(error, RequestValidationError):
        return JSONResponse({"error": " ".join(map(_fault, error.errors()[:5]))}, 422)
    status = next((status for kind, status in STATUSES.items() if isinstance(error, kind)), 500)
    if status == 500:  # its message may quote the request
        log.error("%s\n%s", type(error).__name__, "".join(traceback.format_tb(error.__traceback__)))
        return JSONResponse({"error": "The service failed; its log says where."}, status)
    if status == 503:  # the message names no writer, but may name the database
        log.error("%s", error)
        return JSONResponse({"error": "The service cannot use its vault; its log says why."}, status, SOON)
    return JSONResponse({"error": str(error)}, status, {"WWW-Authenticate": "Bearer"} if status == 401 else None)


def _fault(error: dict[str, Any]) -> str:
    field = ".".join(map(str, error["loc"][1:] or error["loc"]))
    plain = "The multipart form lacks it" if error["type"] == "missing" else PLAINER.get((field, error["type"]))
    return f"{field}: {plain or error['msg']}."
