"""The operations. Their docstrings are what callers read in the description."""

from collections.abc import Callable
from typing import Annotated, Any, TypeVar

from fastapi import APIRouter, Depends, File, Header, Path, Query, Request, Response, Security
from fastapi.security import HTTPBearer
from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4, generate_latest

from paraph.service import answers, recording
from paraph.service.context import Context
from paraph.service.forms import ClearForm, EnrolForm, Form, VerifyForm
from paraph.service.problems import described
from paraph.vault import NotAllowedError, Role, Vault, VaultError
from paraph.vault.operations.changes import CURSOR, MOST_CHANGES
from paraph.vault.records import CALLER_ROLES, LONGEST_LABEL
from paraph.vault.results import item_record
from paraph.vault.writers.stored import LARGEST_ID
from paraph.verdicts.results import Record

REPLAYED = "Idempotent-Replayed"
REPLAY = {"description": "`true` if the key had been used, so that nothing was recorded.", "schema": {"type": "string"}}
RECORDING = {
    200: {"description": "It is recorded.", "headers": {REPLAYED: REPLAY}},
    **described(400, 408, 409, 410, 422),
}
BEARER = HTTPBearer(scheme_name="token", description="From a supervisor's `paraph callers issue`.", auto_error=False)

SomeForm = TypeVar("SomeForm", bound=Form)
Key = Annotated[
    str | None,
    Header(
        alias="Idempotency-Key",
        min_length=1,
        max_length=LONGEST_LABEL,
        description="Such as a UUID. Sent again with the same key, fields and files, a request is recorded once.",
    ),
]

public = APIRouter(responses=described(503))
private = APIRouter(dependencies=[Security(BEARER)], responses=described(401, 413, 429, 503))


def _needs(least: Role) -> dict[str, Any]:
    allowed = CALLER_ROLES[CALLER_ROLES.index(least) :]

    async def require(request: Request) -> None:
        if request.user.operator.role not in allowed:
            raise NotAllowedError(f"This takes a token with the role {' or '.join(allowed)}.")

    return {"dependencies": [Depends(require)], "openapi_extra": {"x-roles": allowed}}


@private.post(
    "/writers", response_model=answers.Enrolled, responses=RECORDING | described(403), **_needs(Role.ONBOARDING)
)
async def enrol(request: Request, response: Response, form: Annotated[EnrolForm, File()], key: Key = None) -> Record:
    """Enrol a new writer. An unfit specimen refuses them all, and nothing is stored."""
    return await _record(request, response, recording.enrol, form, key)


@private.post(
    "/verifications",
    response_model=answers.Verified,
    responses=RECORDING | described(403, 404),
    **_needs(Role.PAYMENTS),
)
async def verify(request: Request, response: Response, form: Annotated[VerifyForm, File()], key: Key = None) -> Record:
    """Give a verdict on one signature against an enrolled writer, and record it."""
    return await _record(request, response, recording.verify, form, key)


@private.post(
    "/documents", response_model=answers.Document, responses=RECORDING | described(403), **_needs(Role.PAYMENTS)
)
async def clear(request: Request, response: Response, form: Annotated[ClearForm, File()], key: Key = None) -> Record:
    """Give a verdict on a cheque or a form by its account's signing rules, and record it.

    One that cannot be read, or whose account is unknown, is recorded too, for review.
    """
    return await _record(request, response, recording.clear, form, key)


@private.get(
    "/outcomes/{verification}",
    response_model=answers.Document | answers.Verification,
    responses=described(403, 404, 422),
    **_needs(Role.PAYMENTS),
)
async def get_outcome(request: Request, verification: Annotated[int, Path(ge=1, le=LARGEST_ID)]) -> Record:
    """A document or a verification by its number, as it stands now, with any person's decision."""
    return await _context(request).read(lambda: item_record(request.user.vault.queue.get(verification)))


@private.get("/outcomes", response_model=answers.Outcomes, responses=described(403, 422), **_needs(Role.PAYMENTS))
async def list_outcomes(
    request: Request,
    cursor: Annotated[str | None, Query(pattern=CURSOR, description="The last page's. None at the start.")] = None,
    limit: Annotated[int, Query(ge=1, le=MOST_CHANGES)] = 100,
) -> Record:
    """All that was recorded or decided since the cursor, by any caller, desk or batch.

    A record comes again whenever it changes, such as when a person decides a review.
    """

    def page() -> Record:
        changes = request.user.vault.changes(cursor or "", limit)
        return {"outcomes": list(map(item_record, changes.records)), "cursor": changes.cursor, "more": changes.more}

    return await _context(request).read(page)


@private.get(
    "/metrics", response_class=Response, responses={200: {"content": {"text/plain": {"schema": {"type": "string"}}}}}
)
async def metrics(request: Request) -> Response:
    """For Prometheus, with a token of any role."""
    context = _context(request)
    context.metrics.waiting.set(await context.read(request.user.vault.queue.length))
    return Response(generate_latest(context.metrics.registry), media_type=CONTENT_TYPE_PLAIN_0_0_4)


@public.get("/health", response_model=answers.Health)
async def health(request: Request) -> Record:
    """Whether the service can read its vault."""
    await _context(request).read(lambda: _context(request).vault.settings.policy)
    return {"status": "ok"}


async def _record(
    request: Request,
    response: Response,
    record: Callable[[Vault, SomeForm, str | None], recording.Recorded],
    form: SomeForm,
    key: str | None,
) -> Record:
    context, sent = _context(request), await request.form()
    for name, value in form:
        if len(sent.getlist(name)) > 1 and not isinstance(value, list):  # or the last would win in silence
            raise VaultError(f"The field {name} is given twice.")
    done = await context.work(lambda: record(request.user.vault, form, key))
    if done.is_repeat:
        response.headers[REPLAYED] = "true"
    elif verdict := done.record.get("verdict"):
        context.metrics.verdicts.labels(record.__name__, verdict).inc()
    return done.record


def _context(request: Request) -> Context:
    return request.app.state.context
