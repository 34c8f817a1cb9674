"""The service's idempotency keys, and the stored indexes of writers."""

from alembic import op
from sqlalchemy import BigInteger, Column, Integer, LargeBinary, Text

revision = "3"
down_revision = "2"

Number = BigInteger().with_variant(Integer, "sqlite")


def upgrade() -> None:
    op.create_table(
        "requests",
        Column("entry", Number, primary_key=True, autoincrement=False),
        Column("lookup", LargeBinary, nullable=False),
        Column("sealed", LargeBinary, nullable=False),
    )
    op.create_index("ix_requests_lookup", "requests", ["lookup"], unique=True)
    op.create_table(
        "indexes",
        Column("name", Text, primary_key=True),
        Column("page", Number, primary_key=True, autoincrement=False),
        Column("version", LargeBinary, nullable=False),
        Column("sealed", LargeBinary, nullable=False),
    )
    if op.get_bind().dialect.name == "postgresql":  # its statistics would keep samples of erased rows
        for table in ("requests", "indexes"):
            op.execute(f"ALTER TABLE {table} ALTER COLUMN sealed SET STATISTICS 0")
