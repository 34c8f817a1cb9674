"""Accounts, documents, batches and the queue."""

from typing import Any

from alembic import op
from sqlalchemy import BigInteger, Boolean, Column, Integer, LargeBinary, Text

revision = "2"
down_revision = "1"

Number = BigInteger().with_variant(Integer, "sqlite")


def upgrade() -> None:
    _table("accounts", lookup=LargeBinary, entry=Number, sealed=LargeBinary)
    optional: dict[str, Any] = {
        "account": LargeBinary,
        "reference": LargeBinary,
        "batch_row": LargeBinary,
        "batch": Number,
    }
    columns = [Column[Any](name, type_) for name, type_ in (optional | {"writer": Number}).items()]
    _table("documents", *columns, entry=Number, pending=Boolean, sealed=LargeBinary)
    _table("pages", sealed=LargeBinary)
    _table("batches", lookup=LargeBinary, sealed=LargeBinary)
    _table("claims", operator=Number, desk=Text, until=Text)
    op.add_column("audit", Column("account", Number))
    for name, type_ in (("reference", LargeBinary), ("batch", Number), ("unconfirmed", Boolean)):
        op.add_column("verifications", Column[Any](name, type_))

    for table in ("accounts", "batches"):
        op.create_index(f"ix_{table}_lookup", table, ["lookup"], unique=True)
    for table, *names in [
        ("audit", "account"),
        ("documents", "account", "reference"),
        ("documents", "reference"),
        ("documents", "batch_row"),
        ("documents", "batch"),
        ("documents", "writer"),
        ("documents", "pending", "id"),
        ("verifications", "reference"),
        ("verifications", "batch"),
        ("verifications", "unconfirmed"),
    ]:
        op.create_index(f"ix_{table}_{names[0]}", table, names)
    if op.get_bind().dialect.name == "postgresql":  # its statistics would keep samples of erased rows
        for table in ("accounts", "documents"):
            op.execute(f"ALTER TABLE {table} ALTER COLUMN sealed SET STATISTICS 0")


def _table(name: str, /, *optional: Column[Any], **required: Any) -> None:
    op.create_table(
        name,
        Column("id", Number, primary_key=True, autoincrement=False),
        *optional,
        *(Column(column, type_, nullable=False) for column, type_ in required.items()),
    )
