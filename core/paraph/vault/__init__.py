"""Enrolled writers, operators and the audit trail, encrypted in SQLite or PostgreSQL.

    with Vault("branch.db") as vault:
        vault.sign_in("ada", password)
        verified = vault.verifications.verify("C-1042", SignatureFile.read("cheque.png"), reference="000317")

Importing this, signing in and finding writers do not import torch.
"""

from paraph.reading.images.raster import encode_png
from paraph.reading.signature_file import SignatureFile
from paraph.reading.traces.trace_file import encode_trace_file
from paraph.rules.specimen_counts import FEWEST_SPECIMENS, WANTED_SPECIMENS
from paraph.rules.specimen_quality import SpecimenCheck
from paraph.rules.verification import Decision, Verification
from paraph.vault.access.open_vault import OpenVault
from paraph.vault.access.operators import SHORTEST_PASSWORD
from paraph.vault.audit.integrity import AuditReport
from paraph.vault.audit.trail import AuditEntry, AuditFilter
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
from paraph.vault.records import Action, Operator, Role, Specimen, Writer
from paraph.vault.results import write_batch
from paraph.vault.storage.database import default_location
from paraph.vault.storage.inbox import InboxItem
from paraph.vault.vault import Vault
from paraph.vault.verifying.batch import BatchResult
from paraph.vault.verifying.spreadsheets import BatchRow, read_batch
from paraph.vault.verifying.verifications import Evidence, Verified
from paraph.vault.writers.cards import split_card
from paraph.vault.writers.enrolment import Enrolment, EnrolmentCheck, EnrolmentError
from paraph.vault.writers.identification import Candidate
from paraph.vault.writers.specimens import SpecimenFeature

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
    "OpenVault",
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
    "encode_png",
    "encode_trace_file",
    "read_batch",
    "split_card",
    "write_batch",
]
