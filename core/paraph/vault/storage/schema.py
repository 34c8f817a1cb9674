"""The tables as they are today; `migrations` leads here. A `sealed` column is encrypted and bound to its row."""

from typing import Any

from sqlalchemy import BigInteger, Boolean, Column, Index, Integer, LargeBinary, MetaData, Table, Text

REVISION = "3"
Number = BigInteger().with_variant(Integer, "sqlite")

metadata = MetaData()


def _key(name: str, type_: Any = Number) -> Column[Any]:
    return Column(name, type_, primary_key=True, autoincrement=False)


def _column(name: str, type_: Any = Number, **options: Any) -> Column[Any]:
    return Column(name, type_, nullable=False, **options)


def _sealed_table(name: str, *parts: Column[Any] | Index) -> Table:
    return Table(name, metadata, *parts, _column("sealed", LargeBinary))


# Read before anyone has signed in.
credentials = Table(
    "credentials",
    metadata,
    _key("operator"),
    _column("lookup", LargeBinary, index=True, unique=True),
    _column("identity", LargeBinary),
    _column("vault_key", LargeBinary),
)
failed_sign_ins = Table(
    "failed_sign_ins",
    metadata,
    _key("lookup", LargeBinary),
    _key("time", Text),
    _column("chained", Boolean),
)

# Which desk has an item of the queue open. Nothing depends on it, and backups leave it out.
claims = Table("claims", metadata, _key("id"), _column("operator"), _column("desk", Text), _column("until", Text))

# Sealed with the vault key. `entry` is the audit entry that last changed a row.
state = _sealed_table("state", _key("generation"), _column("salt", LargeBinary))
audit = _sealed_table(
    "audit",
    _key("number"),
    _column("time", Text, index=True),
    _column("action", Text),
    Column("operator", Number),
    Column("writer", Number),
    Column("verification", Number, index=True),
    _column("hash", LargeBinary),
    Column("account", Number, index=True),
    Index("ix_audit_action", "action", "number"),
    Index("ix_audit_operator", "operator", "number"),
    Index("ix_audit_writer", "writer", "number"),
)
writers = _sealed_table(
    "writers", _key("id"), _column("lookup", LargeBinary, index=True, unique=True), _column("entry", index=True)
)
inbox = _sealed_table("inbox", _key("lookup", LargeBinary))
accounts = _sealed_table(
    "accounts", _key("id"), _column("lookup", LargeBinary, index=True, unique=True), _column("entry")
)
batches = _sealed_table("batches", _key("id"), _column("lookup", LargeBinary, index=True, unique=True))
documents = _sealed_table(
    "documents",
    _key("id"),
    Column("account", LargeBinary),
    Column("reference", LargeBinary, index=True),
    Column("batch_row", LargeBinary, index=True),
    Column("batch", Number, index=True),
    Column("writer", Number, index=True),
    _column("entry"),
    _column("pending", Boolean),
    Index("ix_documents_account", "account", "reference"),
    Index("ix_documents_pending", "pending", "id"),
)
requests = _sealed_table("requests", _key("entry"), _column("lookup", LargeBinary, index=True, unique=True))
indexes = _sealed_table("indexes", _key("name", Text), _key("page"), _column("version", LargeBinary))

# Sealed with their document's own key.
pages = _sealed_table("pages", _key("id"))

# Sealed with their writer's own key.
signatures = _sealed_table("signatures", _key("id"), _column("writer", index=True))
verifications = _sealed_table(
    "verifications",
    _key("id"),
    _column("writer"),
    _column("entry"),
    _column("pending", Boolean),
    Column("batch_row", LargeBinary, index=True, unique=True),
    Column("reference", LargeBinary, index=True),
    Column("batch", Number, index=True),
    Column("unconfirmed", Boolean, index=True),  # a batch's reject that nobody has looked at
    Index("ix_verifications_writer", "writer", "id"),
    Index("ix_verifications_pending", "pending", "id"),
)
sketches = _sealed_table("sketches", _key("writer"), _key("kind", Text), _key("page"))
summaries = _sealed_table("summaries", _key("writer"), _key("kind", Text), _column("model", Text))
templates = _sealed_table(
    "templates", _key("writer"), _key("kind", Text), _column("basis", Text), _column("serial", index=True)
)

OF_A_WRITER = (signatures, verifications, sketches, summaries, templates)
