"""Enrolled writers, operators and the audit trail, encrypted in SQLite or PostgreSQL.

    with Vault("branch.db") as vault:
        vault.sign_in("ada", password)
        verified = vault.verifications.verify("C-1042", SignatureFile.read("cheque.png"), reference="000317")

Importing this, signing in and finding writers do not import torch.
"""

from paraph.reading.images.raster import encode_png
from paraph.reading.lists.amounts import read_amount
from paraph.reading.signature_file import SignatureFile
from paraph.reading.traces.trace_file import encode_trace_file
from paraph.rules.clearing import Limits
from paraph.rules.document import Document, DocumentSignature
from paraph.rules.mandates import Mandate, Signatory
from paraph.rules.signing_rules import MandateError, Rule, read_rule
from paraph.rules.specimen_counts import FEWEST_SPECIMENS, WANTED_SPECIMENS
from paraph.rules.specimen_quality import SpecimenCheck
from paraph.rules.verification import Decision, Particulars, Verification
from paraph.vault.access.open_vault import OpenVault
from paraph.vault.access.operators import SHORTEST_PASSWORD
from paraph.vault.accounts.accounts import MandateChange
from paraph.vault.accounts.lists import read_mandates
from paraph.vault.accounts.stored import Account, MandateVersion
from paraph.vault.audit.integrity import AuditReport
from paraph.vault.audit.trail import AuditEntry, AuditFilter
from paraph.vault.documents.documents import DocumentView
from paraph.vault.documents.reading import Cropped
from paraph.vault.errors import (
    ConflictError,
    DamagedVaultError,
    DatabaseError,
    ErasedError,
    LockedError,
    NotAllowedError,
    NotFoundError,
    SignInError,
    TamperedError,
    TokenError,
    VaultError,
)
from paraph.vault.operations.batches import BatchSummary
from paraph.vault.operations.changes import Changes
from paraph.vault.operations.clearing import BatchResult
from paraph.vault.operations.lists import BatchRow, feeder_batch, read_batch, scanned_batch
from paraph.vault.operations.overview import Overview
from paraph.vault.operations.queue import QueueItem
from paraph.vault.records import Action, Operator, Role, Specimen, Writer
from paraph.vault.results import write_batch, write_imported
from paraph.vault.storage.database import default_location
from paraph.vault.storage.inbox import InboxItem
from paraph.vault.storage.requests import Repeat
from paraph.vault.vault import Vault
from paraph.vault.verifying.verifications import Evidence, Verified
from paraph.vault.writers.cards import split_card
from paraph.vault.writers.enrolment import Enrolment, EnrolmentCheck, EnrolmentError
from paraph.vault.writers.identification import Candidate
from paraph.vault.writers.importing import Customer, Imported, ImportTotals, read_customers
from paraph.vault.writers.specimens import SpecimenFeature

__all__ = [
    "FEWEST_SPECIMENS",
    "SHORTEST_PASSWORD",
    "WANTED_SPECIMENS",
    "Account",
    "Action",
    "AuditEntry",
    "AuditFilter",
    "AuditReport",
    "BatchResult",
    "BatchRow",
    "BatchSummary",
    "Candidate",
    "Changes",
    "ConflictError",
    "Cropped",
    "Customer",
    "DamagedVaultError",
    "DatabaseError",
    "Decision",
    "Document",
    "DocumentSignature",
    "DocumentView",
    "Enrolment",
    "EnrolmentCheck",
    "EnrolmentError",
    "ErasedError",
    "Evidence",
    "ImportTotals",
    "Imported",
    "InboxItem",
    "Limits",
    "LockedError",
    "Mandate",
    "MandateChange",
    "MandateError",
    "MandateVersion",
    "NotAllowedError",
    "NotFoundError",
    "OpenVault",
    "Operator",
    "Overview",
    "Particulars",
    "QueueItem",
    "Repeat",
    "Role",
    "Rule",
    "SignInError",
    "Signatory",
    "SignatureFile",
    "Specimen",
    "SpecimenCheck",
    "SpecimenFeature",
    "TamperedError",
    "TokenError",
    "Vault",
    "VaultError",
    "Verification",
    "Verified",
    "Writer",
    "default_location",
    "encode_png",
    "encode_trace_file",
    "feeder_batch",
    "read_amount",
    "read_batch",
    "read_customers",
    "read_mandates",
    "read_rule",
    "scanned_batch",
    "split_card",
    "write_batch",
    "write_imported",
]
