"""The types of what callers get. `paraph.vault.results` makes the records themselves."""

from typing import Annotated, Literal

from pydantic import BaseModel, Field

from paraph.signatures import Kind
from paraph.verdicts.reasons import Code
from paraph.verdicts.verdict import Outcome, Policy

Time = Annotated[str, Field(json_schema_extra={"format": "date-time"})]


class Answer(BaseModel, extra="allow", use_attribute_docstrings=True):
    """Keys may be added, but are never renamed."""


class Problem(Answer):
    error: str
    """What went wrong, in words that are fit to show."""


class Health(Answer):
    status: Literal["ok"]


class ReasonCode(Answer):
    """A reason for programs. Further keys hold its values."""

    code: str = Field(examples=[Code.RULE_MET], description=f"So far one of: {', '.join(Code)}.")


class Result(Answer):
    verification: int
    """The record's number, by which its outcome is fetched."""
    verdict: Outcome
    """Act on this: a person's last decision, or else Paraph's verdict."""
    waiting: bool
    """A person has yet to look at it, so neither pay nor return it."""
    engine_verdict: Outcome
    """Paraph's own verdict."""
    decided_by: str | None
    """The operator who made the last decision."""
    reasons: list[str]
    """For people, the weightiest first."""
    reason_codes: list[ReasonCode]
    """In step with `reasons`."""
    file: str
    time: Time
    reference: str
    purpose: str
    policy: Policy


class Verification(Result):
    """One signature, checked against one writer."""

    writer: str
    score: float
    """Higher is more genuine."""
    likelihood_ratio: float
    """How many times more often the writer reaches that score than a skilled forger does."""
    model: str


class Attempt(Answer):
    id: int
    time: Time
    outcome: Outcome


class Verified(Verification):
    recent: list[Attempt]
    """The writer's other verifications of the last 24 hours, newest first."""


class Signature(Answer):
    page: int
    """From 1, through all of the document's files."""
    box: Annotated[list[int], Field(min_length=4, max_length=4)] | None
    """x, y, width and height in pixels. A trace has none."""
    writer: str | None
    """Whose it is or may be. A stranger's has none."""
    verdict: Outcome
    likelihood_ratio: float | None
    verification: int | None


class Document(Result):
    """A cheque or a form, checked against its account's signing rules."""

    account: str
    writer: str | None
    """Only if a clerk checked it against a writer in place of an account."""
    amount: str | None
    """A decimal number."""
    rule: str | None
    """The signing rule that was met."""
    mandate: int | None
    """The version of the account's mandate."""
    signatures: list[Signature]
    replaces: int | None
    """The earlier record of this document."""
    replaced_by: int | None
    """It was checked again, so go by that record. Its own number here means that it was erased."""


class Enrolled(Answer):
    writer: str
    name: str
    accounts: list[str]
    enrolled: Time
    specimens: dict[Kind, int]
    consistency: dict[Kind, str]
    few_specimens: bool
    warnings: list[str]
    """For a person to read, such as that the signature matches another writer's."""


class Outcomes(Answer):
    outcomes: list[Document | Verification]
    """As they stand now, in the order of their last change."""
    cursor: str
    """Store it once these are dealt with, and send it with the next request."""
    more: bool
    """Whether the next page is ready now."""
