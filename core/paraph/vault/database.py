"""Where a vault lives: an SQLite file or a PostgreSQL database. Only this module tells them apart."""

import os
import sqlite3
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import platformdirs
import sqlalchemy
from sqlalchemy import URL, Connection, Table, func, make_url, select
from sqlalchemy.exc import ArgumentError, DBAPIError, OperationalError

from paraph.reading.files import StrPath
from paraph.vault import schema
from paraph.vault.errors import DatabaseError, VaultError

FILE_NAME = "vault.db"
WAIT_SECONDS = 120  # for another process to finish writing
CONNECT_SECONDS = SCRUB_SECONDS = 10
WRITE_LOCK = int.from_bytes(b"paraph")  # the number of PostgreSQL's advisory lock
PRAGMAS = ("journal_mode = WAL", "synchronous = FULL", "fullfsync = ON", "secure_delete = ON", "temp_store = MEMORY")

_migrating = threading.Lock()  # Alembic keeps its context in a global


def data_folder() -> Path:
    return platformdirs.user_data_path("paraph", appauthor=False)


def default_location() -> str:
    """`PARAPH_VAULT`, or else a file in the user's data folder."""
    return os.environ.get("PARAPH_VAULT") or str(data_folder() / FILE_NAME)


class Database:
    """`path` is None on a server. `name` is fit to show: it has no password."""

    def __init__(self, location: StrPath | None) -> None:
        url = _parse(os.fspath(location or default_location()))
        self.path = Path(url.database or "") if url.drivername == "sqlite" else None
        self.name = str(self.path or _public(url))
        options: dict[str, Any] = {"creator": self._open_file} if self.path else {"pool_pre_ping": True}
        try:
            self._engine = sqlalchemy.create_engine(url, hide_parameters=True, max_overflow=-1, **options)
        except ImportError as error:
            raise VaultError("PostgreSQL needs its driver: install paraph[postgresql].") from error

    @contextmanager
    def reading(self) -> Iterator[Connection]:
        """One unchanging view of the database, which holds up nobody."""
        with self._connect() as connection:
            connection.exec_driver_sql("BEGIN" if self.path else "SET TRANSACTION ISOLATION LEVEL REPEATABLE READ")
            yield connection

    @contextmanager
    def writing(self) -> Iterator[Connection]:
        """All or nothing, and on disk when it ends. Writers take turns, which is what keeps the chain single."""
        lock = f"SET TRANSACTION ISOLATION LEVEL READ COMMITTED; SELECT pg_advisory_xact_lock({WRITE_LOCK})"
        with self._connect() as connection:
            connection.exec_driver_sql("BEGIN IMMEDIATE" if self.path else lock)
            yield connection
            connection.commit()

    def revision(self) -> str | None:
        """The version of the tables, or None where there is no vault."""
        if self.path and not (self.path.is_file() and self.path.stat().st_size):
            return None
        with self.reading() as connection:
            if not sqlalchemy.inspect(connection).has_table("alembic_version"):
                return None
            return connection.exec_driver_sql("SELECT version_num FROM alembic_version").scalar()

    def require_vault(self) -> None:
        revision = self.revision()
        if revision is None:
            raise VaultError(f"{self.name}: there is no vault here; create one with `paraph init`.")
        if revision != schema.REVISION:
            with self.writing() as connection:
                self._migrate(connection)

    @contextmanager
    def creating(self) -> Iterator[Connection]:
        """Empty tables, which exist only if what is written to them here succeeds."""
        if self.path:
            self.path.parent.mkdir(0o700, parents=True, exist_ok=True)
            if not self.path.exists() or not self.path.stat().st_size:
                self.path.touch(0o600)
                self.path.chmod(0o600)  # SQLite gives its journal the same mode
        with self.writing() as connection:
            if sqlalchemy.inspect(connection).get_table_names():
                raise VaultError(f"{self.name}: this already holds a vault or other data, and is left as it is.")
            self._migrate(connection)
            yield connection

    def scrub(self, *tables: Table) -> bool:
        """Drop what the files still hold of these tables' deleted rows. False if the database would not."""
        with self._connect() as connection:
            if self.path:  # `secure_delete` has zeroed the pages; their old versions lie in the journal
                return not connection.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)").scalar()
            connection.execution_options(isolation_level="AUTOCOMMIT")
            return sum(_rewrite(connection, table) for table in tables) == len(tables)

    def close(self) -> None:
        self._engine.dispose()

    @contextmanager
    def _connect(self) -> Iterator[Connection]:
        try:
            with self._engine.connect() as connection:
                yield connection
        except DBAPIError as error:
            problem = str(error.orig).partition("\n")[0]
            raise DatabaseError(f"{self.name}: the database failed ({problem}).") from error

    def _open_file(self) -> sqlite3.Connection:
        assert self.path
        uri = f"{self.path.as_uri()}?mode=rw"
        connection = sqlite3.connect(uri, WAIT_SECONDS, isolation_level=None, check_same_thread=False, uri=True)
        try:
            for pragma in PRAGMAS:
                connection.execute(f"PRAGMA {pragma}")
        except sqlite3.Error:
            connection.close()
            raise
        return connection

    def _migrate(self, connection: Connection) -> None:
        from alembic import command, config, util  # slow to import, and seldom needed

        settings = config.Config(attributes={"connection": connection})
        settings.set_main_option("script_location", "paraph.vault:migrations")
        try:
            with _migrating:
                command.upgrade(settings, schema.REVISION)
        except util.CommandError as error:
            raise VaultError(f"{self.name}: this vault needs a newer version of Paraph.") from error


def _rewrite(connection: Connection, table: Table) -> bool:
    """PostgreSQL passes over a table that the user does not own, so look whether its file is a new one."""
    file = select(func.pg_relation_filenode(table.name))
    before = connection.scalar(file)
    connection.exec_driver_sql(f"SET lock_timeout = '{SCRUB_SECONDS}s'")
    with suppress(OperationalError):
        connection.exec_driver_sql(f"VACUUM FULL {table.name}")
    connection.exec_driver_sql("RESET lock_timeout")
    return connection.scalar(file) != before


def _parse(location: str) -> URL:
    if "://" in location:
        try:
            url = make_url(location)
        except (ArgumentError, ValueError):
            raise VaultError("A vault's URL reads postgresql://USER@HOST:PORT/DATABASE.") from None
        if url.get_backend_name() in ("postgresql", "postgres"):
            return url.set(
                drivername="postgresql+psycopg", query={"connect_timeout": str(CONNECT_SECONDS), **url.query}
            )
        if url.get_backend_name() != "sqlite" or not url.database:
            raise VaultError("A vault is a file or a postgresql:// URL.")
        location = url.database
    path = Path(location).expanduser().resolve()
    is_folder = path.is_dir() or location.endswith(("/", os.sep))
    return URL.create("sqlite", database=str(path / FILE_NAME if is_folder else path))


def _public(url: URL) -> URL:
    place = {key: value for key, value in url.query.items() if key in ("host", "port", "dbname", "service")}
    return URL.create("postgresql", host=url.host, port=url.port, database=url.database, query=place)
