"""The first tables."""

from typing import Any

from alembic import op
from sqlalchemy import BigInteger, Boolean, Column, Integer, LargeBinary, Text

revision = "1"
down_revision = None

Number = BigInteger().with_variant(Integer, "sqlite")


def upgrade() -> None:
    _table("credentials", {"operator": Number}, lookup=LargeBinary, identity=LargeBinary, vault_key=LargeBinary)
    _table("failed_sign_ins", {"lookup": LargeBinary, "time": Text}, chained=Boolean)
    _table("state", {"generation": Number}, salt=LargeBinary, sealed=LargeBinary)
    subjects = [Column(name, Number) for name in ("operator", "writer", "verification")]
    _table("audit", {"number": Number}, *subjects, time=Text, action=Text, hash=LargeBinary, sealed=LargeBinary)
    _table("writers", {"id": Number}, lookup=LargeBinary, entry=Number, sealed=LargeBinary)
    _table("inbox", {"lookup": LargeBinary}, sealed=LargeBinary)
    _table("signatures", {"id": Number}, writer=Number, sealed=LargeBinary)
    batch_row = Column("batch_row", LargeBinary)
    _table("verifications", {"id": Number}, batch_row, writer=Number, entry=Number, pending=Boolean, sealed=LargeBinary)
    _table("sketches", {"writer": Number, "kind": Text, "page": Number}, sealed=LargeBinary)
    _table("summaries", {"writer": Number, "kind": Text}, model=Text, sealed=LargeBinary)
    _table("templates", {"writer": Number, "kind": Text}, basis=Text, serial=Number, sealed=LargeBinary)

    for table, column in [("credentials", "lookup"), ("writers", "lookup"), ("verifications", "batch_row")]:
        op.create_index(f"ix_{table}_{column}", table, [column], unique=True)
    for table, *columns in [
        ("audit", "time"),
        ("audit", "verification"),
        ("audit", "action", "number"),
        ("audit", "operator", "number"),
        ("audit", "writer", "number"),
        ("writers", "entry"),
        ("signatures", "writer"),
        ("verifications", "writer", "id"),
        ("verifications", "pending", "id"),
        ("templates", "serial"),
    ]:
        op.create_index(f"ix_{table}_{columns[0]}", table, columns)
    if op.get_bind().dialect.name == "postgresql":  # its statistics would keep samples of erased rows
        for table in ("writers", "inbox"):
            op.execute(f"ALTER TABLE {table} ALTER COLUMN sealed SET STATISTICS 0")


def _table(name: str, keys: dict[str, Any], /, *optional: Column[Any], **required: Any) -> None:
    op.create_table(
        name,
        *(Column(key, type_, primary_key=True, autoincrement=False) for key, type_ in keys.items()),
        *optional,
        *(Column(column, type_, nullable=False) for column, type_ in required.items()),
    )
