"""Alembic migrations. They run before anyone signs in, so they cannot read what is sealed."""
