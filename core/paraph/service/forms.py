"""What callers send."""

from typing import Annotated

from fastapi import UploadFile
from pydantic import BaseModel, Field, WithJsonSchema

from paraph.reading.lists.amounts import LONGEST
from paraph.rules.specimen_counts import MOST_SPECIMENS
from paraph.signatures import Kind
from paraph.vault.documents.reading import MOST_SIGNATURES
from paraph.vault.records import LONGEST_LABEL, LONGEST_NOTE
from paraph.vault.writers.register import MOST_ACCOUNTS
from paraph.verdicts.verdict import Policy

Upload = Annotated[UploadFile, WithJsonSchema({"type": "string", "format": "binary"})]
Label = Annotated[str, Field(max_length=LONGEST_LABEL)]
Number = Annotated[Label, Field(min_length=1, description="The writer's customer number.")]


class Form(BaseModel, extra="forbid", use_attribute_docstrings=True):
    """A field that is misspelt must not pass for one that was left out."""


class EnrolForm(Form):
    writer: Number
    file: list[Upload] = Field(min_length=1, max_length=len(Kind) * MOST_SPECIMENS)
    """Five specimens, or at least three: images, PDFs or traces. A card may hold up to twelve."""
    name: Label = ""
    """The writer's name."""
    account: list[Label] = Field([], max_length=MOST_ACCOUNTS)
    """Each account that they sign for. One that has signing rules takes a supervisor, and gives a warning."""


class CheckForm(Form):
    reference: Label = ""
    """The transaction's number, or the cheque's serial."""
    purpose: str = Field("", max_length=LONGEST_NOTE)
    """What it is for."""
    policy: Policy | None = None
    """Stricter than the vault's, never looser."""
    attended: bool = True
    """False only if whoever signed cannot see the result and try again. It lifts the rule on repeated attempts."""


class VerifyForm(CheckForm):
    writer: Number
    file: Upload
    """An image, a PDF or a trace, with one signature."""


class ClearForm(CheckForm):
    account: Label = Field(min_length=1)
    """The account that the document draws on."""
    file: list[Upload] = Field(min_length=1, max_length=MOST_SIGNATURES)
    """The document's pages, as images or PDFs, or each signatory's trace."""
    amount: str = Field("", max_length=LONGEST, examples=["1250.00"])
    """In the account's currency, with two decimals."""
