"""Enrolled writers, operators and the audit trail, encrypted in SQLite or PostgreSQL.

    with Vault("branch.db") as vault:
        vault.sign_in("ada", password)
        verified = vault.verifications.verify("C-1042", SignatureFile.read("cheque.png"), reference="000317")

Importing this, signing in and finding writers do not import torch.
"""

from paraph.vault.audit import AuditEntry, AuditFilter
from paraph.vault.batch import BatchResult, write_batch
from paraph.vault.cards import split_card
from paraph.vault.database import default_location
from paraph.vault.enrolment import Enrolment, EnrolmentCheck, EnrolmentError
from paraph.vault.errors import (
    DamagedVaultError,
    DatabaseError,
    LockedError,
    NotAllowedError,
    NotFoundError,
    SignInError,
    TamperedError,
    VaultError,
)
from paraph.vault.identification import Candidate
from paraph.vault.inbox import InboxItem
from paraph.vault.inspection import FEWEST_SPECIMENS, WANTED_SPECIMENS, SpecimenCheck
from paraph.vault.integrity import AuditReport
from paraph.vault.operators import SHORTEST_PASSWORD
from paraph.vault.records import Action, Decision, Operator, Role, SignatureFile, Specimen, Verification, Writer
from paraph.vault.specimens import SpecimenFeature
from paraph.vault.spreadsheets import BatchRow, read_batch
from paraph.vault.vault import Vault
from paraph.vault.verifications import Evidence, Verified

__all__ = [
    "FEWEST_SPECIMENS",
    "SHORTEST_PASSWORD",
    "WANTED_SPECIMENS",
    "Action",
    "AuditEntry",
    "AuditFilter",
    "AuditReport",
    "BatchResult",
    "BatchRow",
    "Candidate",
    "DamagedVaultError",
    "DatabaseError",
    "Decision",
    "Enrolment",
    "EnrolmentCheck",
    "EnrolmentError",
    "Evidence",
    "InboxItem",
    "LockedError",
    "NotAllowedError",
    "NotFoundError",
    "Operator",
    "Role",
    "SignInError",
    "SignatureFile",
    "Specimen",
    "SpecimenCheck",
    "SpecimenFeature",
    "TamperedError",
    "Vault",
    "VaultError",
    "Verification",
    "Verified",
    "Writer",
    "default_location",
    "read_batch",
    "split_card",
    "write_batch",
]
