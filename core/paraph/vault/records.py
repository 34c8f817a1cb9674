"""The values that a vault takes and gives. Times are in UTC.

Several are stored as JSON under these field names: a field may be added with a default, but never renamed.
"""

import unicodedata
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from datetime import datetime
from enum import StrEnum

from paraph.rules.occasions import Occasion
from paraph.rules.specimen_counts import are_enough
from paraph.rules.verification import Particulars
from paraph.signatures import Kind
from paraph.vault.errors import VaultError

LONGEST_LABEL, LONGEST_NOTE = 200, 4000  # characters


class Role(StrEnum):
    CLERK = "clerk"
    SUPERVISOR = "supervisor"
    MONITOR = "monitor"
    PAYMENTS = "payments"
    ONBOARDING = "onboarding"


OPERATOR_ROLES = (Role.CLERK, Role.SUPERVISOR)
CALLER_ROLES = (Role.MONITOR, Role.PAYMENTS, Role.ONBOARDING)  # each may do all that those before it may


@dataclass(frozen=True)
class Operator:
    name: str
    role: Role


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

    @property
    def has_few_specimens(self) -> bool:
        """As when they were imported from an old card. Their verdicts are less sure, and more are reviews."""
        return not all(are_enough(len(self.references(kind))) for kind in self.kinds)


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
    SET_MANDATE = "set-mandate"
    SET_LIMITS = "set-limits"
    CLEAR = "clear"
    DECIDE_DOCUMENT = "decide-document"
    OVERRIDE_DOCUMENT = "override-document"
    REPLACE_DOCUMENT = "replace-document"
    DROP_PAGES = "drop-pages"
    BATCH = "batch"
    EXPORT_OUTCOMES = "export-outcomes"
    EXPORT_MAP = "export-map"
    ISSUE_TOKEN = "issue-token"
    REVOKE_TOKEN = "revoke-token"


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


def checked_occasion(occasion: Occasion) -> Occasion:
    purpose = checked(occasion.purpose, "purpose", longest=LONGEST_NOTE)
    return replace(occasion, reference=checked(occasion.reference, "reference"), purpose=purpose)


def checked_particulars(particulars: Particulars) -> Particulars:
    occasion = checked_occasion(Occasion(particulars.reference, particulars.purpose))
    account, writer = checked(particulars.account, "account"), checked(particulars.writer, "customer number")
    return Particulars(account, particulars.amount, occasion.reference, occasion.purpose, writer)
