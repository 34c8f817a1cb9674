"""The values that a vault takes and gives. Times are in UTC.

Several are stored as JSON under these field names: a field may be added with a default, but never renamed.
"""

import os
import unicodedata
from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime
from enum import StrEnum

from paraph.errors import UnreadableFileError
from paraph.pages import NoSignatureFoundError, SeveralSignaturesError
from paraph.reading.files import StrPath, decode_pages, decode_signature, has_pages, read_bytes
from paraph.reading.traces.formats import decode_shape
from paraph.signatures import Kind, Signature
from paraph.vault.errors import VaultError
from paraph.verdicts.verdict import Outcome, Verdict

LONGEST_LABEL, LONGEST_NOTE = 200, 4000  # characters


class Role(StrEnum):
    CLERK = "clerk"
    SUPERVISOR = "supervisor"


@dataclass(frozen=True)
class Operator:
    name: str
    role: Role


@dataclass(frozen=True)
class SignatureFile:
    """A signature as it arrived. The vault keeps these very bytes."""

    name: str
    data: bytes = field(repr=False)

    @classmethod
    def read(cls, path: StrPath) -> "SignatureFile":
        return cls(os.fsencode(path).decode(errors="replace"), read_bytes(path))

    def decode(self) -> Signature:
        """The one place in the vault where bytes become a signature."""
        return decode_signature(self.data, self.name)

    def shown(self) -> Signature:
        """For a person to look at. A stored page on which not just one signature is found any more comes whole."""
        try:
            return self.decode()
        except (NoSignatureFoundError, SeveralSignaturesError):
            return decode_pages(self.data, self.name)[0]


class StoredFile(SignatureFile):
    """One that the vault has taken. If its table would be refused today, its shape can still be shown."""

    def decode(self) -> Signature:
        try:
            return super().decode()
        except UnreadableFileError:
            if has_pages(self.data) or not (shape := decode_shape(self.data, self.name)):
                raise
            return shape


@dataclass(frozen=True)
class Specimen:
    id: int
    kind: Kind
    name: str
    added: datetime
    retired: datetime | None = None


@dataclass(frozen=True)
class Writer:
    """`specimens` includes the retired ones. `consistency` is the word that each kind's specimens last earned."""

    number: str
    name: str
    accounts: tuple[str, ...]
    enrolled: datetime
    specimens: tuple[Specimen, ...] = ()
    consistency: Mapping[Kind, str] = field(default_factory=dict)

    def references(self, kind: Kind) -> tuple[Specimen, ...]:
        """The specimens of this kind that are in use."""
        return tuple(specimen for specimen in self.specimens if specimen.kind == kind and not specimen.retired)

    @property
    def kinds(self) -> tuple[Kind, ...]:
        return tuple(kind for kind in Kind if self.references(kind))


@dataclass(frozen=True)
class Decision:
    """A person's word on a verification. `entry` is its number in the audit trail."""

    outcome: Outcome
    note: str
    operator: str
    time: datetime
    entry: int


@dataclass(frozen=True)
class Verification:
    """`id` is its number in the audit trail, and `writer` the customer number.

    `query` identifies the stored query, and `references` the specimens that it was scored against.
    `attempt` is shared by all checks of one signing, and `first` by all that were made `again`. `repeat` counts the
    earlier rows of its list that name the same transaction. Only one that was `attended` counts as an attempt.
    """

    id: int
    writer: str
    time: datetime
    operator: str
    file: str
    kind: Kind
    verdict: Verdict
    reference: str
    purpose: str
    query: int
    references: tuple[int, ...]
    attempt: int
    decisions: tuple[Decision, ...] = ()
    first: int = 0
    repeat: int = 0
    attended: bool = True

    @property
    def outcome(self) -> Outcome:
        """A person's last word, or else the verdict."""
        return self.decisions[-1].outcome if self.decisions else self.verdict.outcome

    @property
    def decided_by(self) -> str | None:
        return self.decisions[-1].operator if self.decisions else None

    @property
    def reasons(self) -> tuple[str, ...]:
        """Why the outcome is what it is: who decided, if anyone did, and then the verdict's reasons."""
        if not self.decisions:
            return self.verdict.reasons
        word = "Accepted" if self.outcome is Outcome.ACCEPT else "Rejected"
        return (f"{word} by {self.decided_by}; Paraph's verdict was {self.verdict.outcome}.", *self.verdict.reasons)


class Action(StrEnum):
    CREATE = "create"
    SIGN_IN = "sign-in"
    FAILED_SIGN_IN = "failed-sign-in"
    RECOVER = "recover"
    ENROL = "enrol"
    EDIT_WRITER = "edit-writer"
    ADD_SPECIMENS = "add-specimens"
    RETIRE_SPECIMEN = "retire-specimen"
    VIEW = "view"
    VERIFY = "verify"
    DECIDE = "decide"
    OVERRIDE = "override"
    IDENTIFY = "identify"
    EXPORT = "export"
    EXPORT_AUDIT = "export-audit"
    EXPORT_REPORT = "export-report"
    ERASE = "erase"
    ADD_OPERATOR = "add-operator"
    REMOVE_OPERATOR = "remove-operator"
    SET_ROLE = "set-role"
    SET_PASSWORD = "set-password"
    SET_POLICY = "set-policy"
    SET_ENGINE = "set-engine"
    PAIR_TABLET = "pair-tablet"
    REVOKE_TABLET = "revoke-tablet"
    ROTATE_KEY = "rotate-key"
    BACKUP = "backup"
    RESTORE = "restore"


def checked(text: str, what: str, *, longest: int = LONGEST_LABEL, required: bool = False) -> str:
    """Text as it was typed, less the space around it."""
    text = text.strip()
    if required and not text:
        raise VaultError(f"The {what} is empty.")
    if len(text) > longest:
        raise VaultError(f"The {what} is longer than the limit of {longest:,} characters.")
    if any(unicodedata.category(character) == "Cs" for character in text):
        raise VaultError(f"The {what} is not valid Unicode.")
    return text


def folded(text: str) -> str:
    """The form in which customer numbers, references and operators' names are compared."""
    return unicodedata.normalize("NFKC", text).strip().casefold()
