"""Where a vault lives: an SQLite file or a PostgreSQL database. Only this module tells them apart."""

import os
import sqlite3
import threading
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager, nullcontext, suppress
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path, PurePath
from typing import Any
from urllib.parse import quote

import platformdirs
import sqlalchemy
from sqlalchemy import URL, Connection, Insert, Table, func, make_url, select
from sqlalchemy.exc import ArgumentError, DBAPIError, OperationalError

from paraph.reading.files import StrPath
from paraph.storage import is_vault_companion
from paraph.vault.errors import DatabaseError, VaultError
from paraph.vault.storage import schema

FILE_NAME = "vault.db"
WAIT_SECONDS = 120  # for another process to finish writing
CONNECT_SECONDS = SCRUB_SECONDS = 10
WRITE_LOCK = int.from_bytes(b"paraph")  # the number of PostgreSQL's advisory lock
STALL_SECONDS = 20  # after so long a silence in the middle of a change, a desk loses its turn and the change
LOG_BYTES = 4 * 2**20  # of SQLite's write-ahead log, beyond which it is moved into the file
SALVAGE = "make a backup, or close the vault and take its file for one, and restore that to a new place"
NETWORK = {  # libpq's own defaults notice a lost server after two hours
    "connect_timeout": str(CONNECT_SECONDS),
    "keepalives_idle": "20",
    "keepalives_interval": "5",
    "keepalives_count": "4",
    "tcp_user_timeout": "40000",
}
END_STALLED = """
    SELECT pg_terminate_backend(pid) FROM pg_locks JOIN pg_stat_activity USING (pid)
    WHERE locktype = 'advisory' AND granted AND (classid::bigint << 32 | objid::bigint) = {lock}
    AND datname = current_database() AND usename = current_user
    AND wait_event_type = 'Client' AND state_change < clock_timestamp() - interval '{seconds} seconds'
"""


@dataclass(frozen=True)
class Access:
    """How an SQLite file is opened: the parameters of its URI, and pragmas."""

    parameters: str
    pragmas: tuple[str, ...]


SHARED = Access(
    "mode=rw",
    (
        *("journal_mode = WAL", "wal_autocheckpoint = 0", f"journal_size_limit = {LOG_BYTES}"),
        *("synchronous = FULL", "fullfsync = ON", "secure_delete = ON"),
    ),
)
DRAFT = Access("mode=rw&nolock=1", ("journal_mode = MEMORY", "fullfsync = ON"))  # nobody else's, and no file beside it
FROZEN = Access("immutable=1", ("writable_schema = ON", "cell_size_check = ON"))  # read even if it was cut short

_migrating = threading.Lock()  # Alembic keeps its context in a global


def data_folder() -> Path:
    return platformdirs.user_data_path("paraph", appauthor=False)


def default_location() -> str:
    """`PARAPH_VAULT`, or else a file in the user's data folder."""
    return os.environ.get("PARAPH_VAULT") or str(data_folder() / FILE_NAME)


class Database:
    """`path` is None on a server. `name` is fit to show: unlike `location`, it has no password."""

    def __init__(self, location: StrPath | None, access: Access = SHARED) -> None:
        self._access = access
        url = _parse(os.fspath(location or default_location()))
        self.path = Path(url.database or "") if url.drivername == "sqlite" else None
        self.name = str(self.path or _public(url))
        self.location = str(self.path or location or default_location())
        options: dict[str, Any] = {"creator": self._open_file} if self.path else {"pool_pre_ping": True}
        try:
            self._engine = sqlalchemy.create_engine(url, hide_parameters=True, pool_size=0, **options)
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
        with self._connect() as connection:
            if self.path:
                connection.exec_driver_sql("BEGIN IMMEDIATE")
            else:
                self._wait_for_turn(connection)
            yield connection
            connection.commit()
        if self.path and self._access is SHARED:
            with suppress(OSError, sqlite3.Error):  # the change is safe in the log, and the next one tries again
                self._shorten_log()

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

    def is_known(self) -> bool:
        """Whether this is a vault of this version of Paraph or an earlier one."""
        from alembic.script import ScriptDirectory

        scripts = ScriptDirectory(str(Path(__file__).with_name("migrations")))
        return self.revision() in {script.revision for script in scripts.walk_revisions()}

    @contextmanager
    def creating(self) -> Iterator[Connection]:
        """Empty tables, which exist only if what is written to them here succeeds."""
        if self.path:
            if is_vault_companion(self.path):
                raise VaultError(f"{self.name}: a vault keeps its own files under such names; choose another.")
            self.path.parent.mkdir(0o700, parents=True, exist_ok=True)
            if not self.path.exists() or not self.path.stat().st_size:
                self.path.touch(0o600)
                self.path.chmod(0o600)  # SQLite gives its journal the same mode
        with self.writing() as connection:
            if sqlalchemy.inspect(connection).get_table_names():
                raise VaultError(f"{self.name}: this already holds a vault or other data, and is left as it is.")
            if not self.path:  # no desk waits for this vault yet, and a damaged backup can be slow to read
                connection.exec_driver_sql("SET LOCAL idle_in_transaction_session_timeout = 0")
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
            if _is_damage(error):
                raise DatabaseError(f"{self.name}: the database is damaged ({problem}); {SALVAGE}.") from error
            raise DatabaseError(f"{self.name}: the database failed ({problem}).") from error

    def _wait_for_turn(self, connection: Connection) -> None:
        """The server ends a desk that falls silent between statements. One that stops within a statement, we end."""
        give_up = time.monotonic() + WAIT_SECONDS
        while True:
            try:
                connection.exec_driver_sql(
                    "SET TRANSACTION ISOLATION LEVEL READ COMMITTED;"
                    f"SET LOCAL idle_in_transaction_session_timeout = '{STALL_SECONDS}s';"
                    f"SET LOCAL lock_timeout = '{STALL_SECONDS / 4}s';"
                    f"SELECT pg_advisory_xact_lock({WRITE_LOCK});"
                    f"SET LOCAL lock_timeout = '{WAIT_SECONDS}s'"
                )
                return
            except OperationalError as error:
                if getattr(error.orig, "sqlstate", None) != "55P03":  # lock_not_available
                    raise
            connection.rollback()
            if time.monotonic() > give_up:
                raise DatabaseError(f"{self.name}: another desk is making a long change; try again when it has ended.")
            connection.exec_driver_sql(END_STALLED.format(lock=WRITE_LOCK, seconds=STALL_SECONDS))
            connection.rollback()

    def _shorten_log(self) -> None:
        """SQLite's automatic checkpoint, but with writers kept out meanwhile.

        Before SQLite 3.51.3, a commit that restarts the log just as a checkpoint begins can corrupt the file.
        """
        if Path(f"{self.path}-wal").stat().st_size > LOG_BYTES:
            with closing(self._open_file()) as guard, closing(self._open_file()) as mover:
                guard.execute("PRAGMA busy_timeout = 0")
                guard.execute("BEGIN IMMEDIATE")
                mover.execute("PRAGMA wal_checkpoint(PASSIVE)")

    def _open_file(self) -> sqlite3.Connection:
        assert self.path
        uri = f"{file_uri(self.path)}?{self._access.parameters}"
        connection = sqlite3.connect(uri, WAIT_SECONDS, isolation_level=None, check_same_thread=False, uri=True)
        connection.text_factory = lambda text: text.decode(errors="replace")  # its seal will show the damage
        try:
            for pragma in (*self._access.pragmas, "temp_store = MEMORY"):
                connection.execute(f"PRAGMA {pragma}")
        except sqlite3.Error:
            connection.close()
            raise
        return connection

    def _migrate(self, connection: Connection) -> None:
        from alembic import command, config, util  # slow to import, and seldom needed

        settings = config.Config(attributes={"connection": connection})
        settings.set_main_option("script_location", "paraph.vault.storage:migrations")
        try:
            with _migrating:
                command.upgrade(settings, schema.REVISION)
        except util.CommandError as error:
            raise VaultError(f"{self.name}: this vault needs a newer version of Paraph.") from error


def upsert(table: Table, dialect: str) -> Insert:
    """It inserts a row, or replaces the one with its primary key."""
    statement = import_module(f"sqlalchemy.dialects.{dialect}").insert(table)
    others = {column.name: statement.excluded[column.name] for column in table.c if not column.primary_key}
    return statement.on_conflict_do_update(index_elements=table.primary_key, set_=others)


def file_uri(path: PurePath) -> str:
    """With its slashes escaped too, or SQLite takes the start of a UNC or long Windows path for a host."""
    return f"file:{quote(os.fsencode(path), safe='')}"


@contextmanager
def up_to_damage(connection: Connection) -> Iterator[None]:
    """End the block where the database cannot read its own file, and leave the transaction fit to go on."""
    try:
        with nullcontext() if connection.dialect.name == "sqlite" else connection.begin_nested():
            yield
    except DBAPIError as error:
        if not _is_damage(error):
            raise


def prepare_for_rewriting(connection: Connection) -> None:
    """SQLite cannot delete a row that disagrees with an index, and passes over rows of a damaged page in silence."""
    if connection.dialect.name == "sqlite":
        if connection.exec_driver_sql("PRAGMA quick_check(1)").scalar() != "ok":
            raise DatabaseError(f"The vault's file is damaged; {SALVAGE}.")
        connection.exec_driver_sql("REINDEX")


def _is_damage(error: DBAPIError) -> bool:
    if isinstance(error.orig, sqlite3.Error):
        return getattr(error.orig, "sqlite_errorcode", 0) & 0xFF in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_TOOBIG)
    return str(getattr(error.orig, "sqlstate", "")).startswith("XX")  # data_corrupted, and TOAST's internal errors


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
            return url.set(drivername="postgresql+psycopg", query={**NETWORK, **url.query})
        if url.get_backend_name() != "sqlite" or not url.database:
            raise VaultError("A vault is a file or a postgresql:// URL.")
        location = url.database
    path = Path(location).expanduser().resolve()
    is_folder = path.is_dir() or location.endswith(("/", os.sep))
    return URL.create("sqlite", database=str(path / FILE_NAME if is_folder else path))


def _public(url: URL) -> URL:
    place = {key: value for key, value in url.query.items() if key in ("host", "port", "dbname", "service")}
    return URL.create("postgresql", host=url.host, port=url.port, database=url.database, query=place)
