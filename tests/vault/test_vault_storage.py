import json
import os
import shutil
import signal
import sqlite3
import subprocess
import sys
import tracemalloc
import zipfile
from contextlib import closing, suppress
from pathlib import Path, PureWindowsPath
from urllib.parse import unquote, urlsplit

import msgspec
import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext

from paraph.vault import (
    AuditFilter,
    DatabaseError,
    NotAllowedError,
    NotFoundError,
    SignatureFile,
    SignInError,
    Vault,
    VaultError,
)
from paraph.vault.records import Action
from paraph.vault.storage import database, schema
from paraph.vault.storage.rows import put_row
from paraph.vault.writers.exports import export_writer
from paraph.vault.writers.stored import require_writer

PASSWORD = "correct horse"
RELEASED = sorted(Path(__file__).parent.glob("released/*.backup"))
DURABILITY = Path(__file__).parents[2] / "benchmarks/vault/durability.py"

on_sqlite = pytest.mark.parametrize("location", ["sqlite"], indirect=True)


@pytest.fixture
def on_disk(request, location, sql):
    """Every byte of the database's files. PostgreSQL's log of changes is the whole server's, and is left out."""

    def read():
        folder = Path(location).parent
        if location.startswith("postgresql"):
            cluster = request.getfixturevalue("cluster")
            cluster.run("CHECKPOINT")
            [(oid,)] = sql("SELECT oid FROM pg_database WHERE datname = current_database()")
            folder = cluster.folder / "base" / str(oid)
        # Another process reads them, because closing a file here would drop SQLite's locks on it.
        cat = "import pathlib, sys; sys.stdout.buffer.writelines(p.read_bytes() for p in pathlib.Path().iterdir())"
        return subprocess.run([sys.executable, "-c", cat], cwd=folder, capture_output=True, check=True).stdout

    return read


def test_nothing_personal_is_readable_in_the_database_its_journal_or_a_backup(vault, hand, on_disk, tmp_path):
    scans, traces = hand(1, "scan").specimens(3), hand(1).specimens(3)
    vault.specimens.enrol("KD-770412", scans + traces, name="Niamh Quillfeather", accounts=["12-3456-01"])
    record = vault.verifications.verify("KD-770412", traces[0], reference="CHQ-000317", purpose="Rent for Elm Road")
    vault.verifications.decide(record.verification.id, "reject", "Passport had expired")
    vault.inbox.put("tablet-Quillfeather", traces[1].data, "Niamh is waiting")
    vault.backup(tmp_path / "backup")

    words = "KD-770412 Niamh Quillfeather 12-3456-01 CHQ-000317 Elm_Road Passport genuine-00 paraph-trace correct_horse"
    secrets = [word.replace("_", " ").encode() for word in words.split()]
    secrets += [vault.recovery_key.encode(), b"\x89PNG\r\n", scans[0].data[500:520], traces[0].data[500:520]]
    for content in (on_disk(), (tmp_path / "backup").read_bytes()):
        assert b"verify" in content
        assert [secret for secret in secrets if secret in content or secret.lower() in content] == []


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no mode bits")
@on_sqlite
def test_files_are_for_their_owner_alone(enrolled, location, tmp_path):
    folder = Path(location).parent
    enrolled.backup(folder / "backup")
    enrolled.writers.export("C-1", folder / "export")
    enrolled.audit.export(folder / "audit")
    assert len(list(folder.iterdir())) == 7
    assert {path.stat().st_mode & 0o077 for path in (folder, *folder.iterdir())} == {0}


def test_erasure_leaves_no_key_in_the_files_and_nothing_personal_in_the_chain(enrolled, clerk, hand, sql, on_disk):
    versions = sql("SELECT sealed FROM writers")
    record = clerk.verifications.verify("C-1", hand(1).genuine(0), reference="CHQ-1", purpose="Rent").verification
    versions += sql("SELECT sealed FROM writers")
    clerk.verifications.decide(record.id, "accept", "Passport seen")
    clerk.inbox.put("next", b"strokes", writer="c-1")
    versions += sql("SELECT sealed FROM writers")
    assert clerk.writers.search("Niamh")
    assert bytes(versions[-1].sealed[:24]) in on_disk()

    enrolled.writers.erase("C-1")

    content = on_disk()
    assert not any(bytes(version.sealed[:24]) in content for version in versions)
    assert not any(sql(f"SELECT 1 FROM {table.name}") for table in (*schema.OF_A_WRITER, schema.inbox))
    assert clerk.writers.search("Niamh") == []
    with pytest.raises(NotFoundError):
        clerk.verifications.get(record.id)
    trail = repr(enrolled.audit.entries())
    assert not any(word in trail for word in ("C-1", "Niamh", "CHQ-1", "Rent", "Passport", "genuine"))
    assert enrolled.audit.verify().ok
    enrolled.specimens.enrol("C-1", hand(2).specimens(3))


def test_an_export_has_the_original_files_and_the_history(enrolled, hand, tmp_path):
    enrolled.verifications.verify("C-1", hand(1).genuine(5), reference="317")
    enrolled.writers.export("C-1", tmp_path / "out.zip")
    with zipfile.ZipFile(tmp_path / "out.zip") as archive:
        facts, *files = map(archive.read, archive.namelist())
    assert files == [file.data for file in hand(1).specimens(6)]
    assert json.loads(facts)["verifications"][0]["reference"] == "317"
    assert enrolled.audit.entries(limit=1)[0].action == "export"
    with pytest.raises(VaultError, match="already exists"):
        enrolled.backup(tmp_path / "out.zip")


@pytest.mark.parametrize("target", ["sqlite", "postgresql"])
def test_a_backup_made_during_work_restores_to_either_database(request, enrolled, clerk, sure, target, tmp_path):
    record = clerk.verifications.verify("C-1", sure("accept")[0]).verification
    enrolled.backup(tmp_path / "backup", lambda *_: clerk.specimens.view("C-1"))
    kept = (tmp_path / "backup").read_bytes()
    place = tmp_path / "new" / "vault.db" if target == "sqlite" else request.getfixturevalue("cluster").new_database()

    for name, password, error in [("ada", "a wrong one", SignInError), ("bo", PASSWORD, NotAllowedError)]:
        with pytest.raises(error):
            Vault.restore(tmp_path / "backup", place, name, password)
    with Vault.restore(tmp_path / "backup", place, "ada", PASSWORD) as restored:
        assert restored.verifications.history("C-1") == [record]
        assert [restored.verifications.verify("C-1", f).verdict.outcome for f in sure("accept")[:2]] == [
            "review",
            "accept",
        ]
        assert restored.audit.verify().ok
    with pytest.raises(VaultError, match="already holds"):
        Vault.restore(tmp_path / "backup", place, "ada", PASSWORD)
    assert (tmp_path / "backup").read_bytes() == kept


@on_sqlite
def test_restoring_in_place_of_a_lost_vault_records_how_much_was_lost(enrolled, location, tmp_path):
    enrolled.backup(tmp_path / "backup")
    enrolled.specimens.view("C-1")
    enrolled.close()
    Path(location).unlink()
    with Vault.restore(tmp_path / "backup", location, "ada", PASSWORD) as restored:
        assert restored.audit.entries()[1].details == {"entries": "3", "last_checkpoint": "4"}
        assert restored.audit.verify().ok


@on_sqlite
def test_neither_a_vault_in_use_nor_another_file_nor_an_older_state_is_restored(enrolled, location, sql, tmp_path):
    with pytest.raises(VaultError, match="in use"):
        Vault.restore(location, tmp_path / "new", "ada", PASSWORD)
    with pytest.raises(VaultError, match="no backup"):
        Vault.restore(__file__, tmp_path / "new", "ada", PASSWORD)
    [older] = sql("SELECT sealed FROM state")
    enrolled.backup(tmp_path / "backup")
    with closing(sqlite3.connect(tmp_path / "backup")) as connection, connection:
        connection.execute("UPDATE state SET sealed = ?", older)
    with pytest.raises(VaultError, match="altered or damaged"):
        Vault.restore(tmp_path / "backup", tmp_path / "new", "ada", PASSWORD)
    assert not Vault.exists(tmp_path / "new")


@on_sqlite
@pytest.mark.skipif(sys.platform == "win32", reason="it sends signals")
@pytest.mark.parametrize("how", ["SIGKILL", "SIGTERM"])
def test_a_killed_backup_or_restore_leaves_no_hidden_copy(real_passwords, enrolled, location, how, tmp_path):
    script = f"""
import os, signal
from paraph.cli import app, output
os.environ.update(PARAPH_OPERATOR="ada", PARAPH_PASSWORD={PASSWORD!r})
output._ProgressLog.__call__ = lambda _, stage, done, total: done == total and signal.raise_signal(signal.{how})
app.main()
"""

    def interrupt(*arguments):
        status = subprocess.run([sys.executable, "-c", script, *arguments], cwd=folder).returncode
        assert status == (-signal.SIGKILL if how == "SIGKILL" else 128 + signal.SIGTERM)
        return sorted(path.name for path in folder.iterdir())

    (folder := tmp_path / "safe").mkdir()
    left = interrupt("backup", "first", "--vault", location)
    assert [Path(name).suffix for name in left if name[0] != "."] == [".unfinished"] * len(left)
    assert len(left) == (how == "SIGKILL")
    enrolled.backup(folder / "second")
    assert set(interrupt("restore", "second", "--vault", "new.db")) <= {"second", "new.db", "new.db-wal", "new.db-shm"}
    assert not Vault.exists(folder / "new.db")
    assert (folder / "new.db").stat().st_size <= 4096
    assert sorted(path.name for path in folder.iterdir()) == ["new.db", "second"]
    Vault.restore(folder / "second", folder / "new.db", "ada", PASSWORD).close()


def peak_memory(work):
    tracemalloc.start()
    try:
        work()
        return tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


def test_an_export_holds_one_file_at_a_time(vault, hand, tmp_path):
    specimens = vault.specimens.enrol("C-1", hand(1).specimens(10)).writer.specimens
    large = msgspec.msgpack.encode(SignatureFile("large.tif", bytes(2**20)))
    with vault._session.writing() as tx:
        stored = require_writer(tx, "C-1")
        for specimen in specimens:
            put_row(tx.connection, schema.signatures, stored.key, large, id=specimen.id, writer=stored.id)
    peak = peak_memory(lambda: export_writer(vault._session, "C-1", tmp_path / "out.zip"))
    assert peak < 0.6 * (tmp_path / "out.zip").stat().st_size
    with zipfile.ZipFile(tmp_path / "out.zip") as archive:
        assert json.loads(archive.read("writer.json"))["verifications"] == []


@on_sqlite
def test_an_export_of_the_trail_holds_one_page_at_a_time(vault, tmp_path, monkeypatch):
    monkeypatch.setattr("paraph.vault.audit.trail.PAGE", 10)
    with vault._session.writing() as tx:
        for _ in range(200):
            tx.record(Action.PAIR_TABLET, tablet="x" * 20_000)
    assert peak_memory(lambda: vault.audit.export(tmp_path / "a.csv")) < 0.6 * (tmp_path / "a.csv").stat().st_size
    lines = (tmp_path / "a.csv").read_text("utf-8-sig").splitlines()
    assert [line.partition(",")[0] for line in lines] == ['"number"', *map(str, range(1, 203))]


@on_sqlite
def test_the_log_is_moved_into_the_file_only_while_nobody_can_write(vault, location, monkeypatch):
    """SQLite before 3.51.3 can corrupt a file if a checkpoint and a commit overlap."""
    open_file, could_write = database.Database._open_file, []

    def try_to_write(statement):
        if "wal_checkpoint" in statement:
            with closing(sqlite3.connect(location, timeout=0)) as rival:
                could_write.append(False)
                with suppress(sqlite3.OperationalError):
                    rival.execute("BEGIN IMMEDIATE")
                    could_write[-1] = True

    def watched(self):
        connection = open_file(self)
        connection.set_trace_callback(try_to_write)
        return connection

    monkeypatch.setattr(database.Database, "_open_file", watched)
    for _ in range(20):
        vault.inbox.put("large", os.urandom(2**20))
        assert Path(f"{location}-wal").stat().st_size < 2 * database.LOG_BYTES
    assert set(could_write) == {False}
    with vault._session.reading() as tx:
        assert tx.connection.exec_driver_sql("PRAGMA wal_autocheckpoint").scalar() == 0


@pytest.mark.parametrize("path", [r"\\server\share\v.db", r"\\?\C:\a b\v.db", r"\\?\UNC\server\share\#100%.db"])
def test_a_windows_path_reaches_sqlite_as_it_is(path):
    uri = database.file_uri(PureWindowsPath(path))
    assert (urlsplit(uri).netloc, unquote(urlsplit(uri).path)) == ("", path)
    sqlite3.connect(f"{uri}?mode=memory", uri=True).close()


def test_a_vault_may_have_any_name_but_that_of_another_vaults_file(tmp_path):
    name = "a b#100%é.db" if sys.platform == "win32" else "a b?c#100%é.db"  # Windows allows no question mark
    Vault.create(tmp_path / name, "ada", PASSWORD)[0].close()
    assert Vault.exists(tmp_path / name)
    with pytest.raises(VaultError, match="keeps its own files"):
        Vault.create(tmp_path / "vault.db-wal", "ada", PASSWORD)


def test_the_migrations_lead_to_todays_tables_and_a_newer_vault_is_left_alone(vault, location, sql):
    with vault._session.reading() as tx:
        assert compare_metadata(MigrationContext.configure(tx.connection), schema.metadata) == []
    with pytest.raises(VaultError, match="already holds"):
        Vault.create(location, "mallory", PASSWORD)
    sql("UPDATE alembic_version SET version_num = 'future'")
    with pytest.raises(VaultError, match="newer version"):
        Vault(location)


def test_a_place_without_a_vault_gets_a_clear_error_and_is_not_changed(tmp_path, cluster):
    with pytest.raises(VaultError, match="no vault here"):
        Vault(tmp_path / "typo.db")
    (tmp_path / "letter").write_text("Dear Sir, " * 100)
    with pytest.raises(DatabaseError, match="not a database"):
        Vault.create(tmp_path / "letter", "ada", PASSWORD)
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [("letter", "Dear Sir, " * 100)]
    with pytest.raises(DatabaseError, match="does not exist") as failure:
        Vault(cluster.new_database().replace("postgres@", "postgres:hunter2@") + "typo")
    assert "hunter2" not in str(failure.value)


@pytest.mark.parametrize("backup", RELEASED or [None], ids=lambda path: path and path.stem)
def test_a_vault_of_every_earlier_version_opens_whole(real_passwords, backup, location, tmp_path):
    with Vault.restore(backup, location, "ada", PASSWORD) as vault:
        assert [(operator.name, operator.role) for operator in vault.operators.all()][1] == ("bo", "clerk")
        writer = vault.writers.search("obrien")[0]
        assert (writer.name, writer.accounts, writer.kinds) == ("O'Brien-Şahin", ("12-3456-01",), ("scan", "trace"))
        assert len(vault.specimens.view("C-1")) == 6
        assert [one.writer for one in vault.accounts.get("12345601").mandate.signatories] == ["C-1"]
        assert [entry.action for entry in vault.audit.entries(AuditFilter(reference="317"))] == ["decide", "verify"]
        assert vault.settings.policy == "strict"
        assert [item.data for item in vault.inbox.items()] == [b"strokes"]
        decided = vault.verifications.history("C-2")[0]
        assert (decided.reference, decided.outcome, decided.decisions[0].note) == ("000317", "accept", "Passport seen.")
        assert decided.verdict.is_copy and decided.verdict.reasons[0].startswith("This is a copy of a reference")
        assert [reason.code for reason in decided.grounds][:3] == ["decided", "copy-of-reference", "strength"]
        vault.writers.export("C-1", tmp_path / "out.zip")
        with zipfile.ZipFile(tmp_path / "out.zip") as archive:
            queries = [SignatureFile(n, archive.read(n)) for n in archive.namelist() if n.startswith("queries")]
        assert len(queries) == 2
        for query in queries:
            assert "presented before" in vault.verifications.verify("C-1", query).verdict.reasons[0]
            assert vault.identify(query)[0].writer == writer
        assert vault.audit.verify().ok


@on_sqlite
def test_signing_in_and_searching_do_not_import_torch(real_passwords, enrolled, location):
    script = f"""
import sys
import paraph.cli.app
assert "sqlalchemy" not in sys.modules
from paraph.vault import Vault
with Vault({location!r}) as vault:
    vault.sign_in("ada", {PASSWORD!r})
    assert vault.writers.search("niamh") and vault.specimens.view("C-1") and vault.audit.verify().ok
    assert not vault.verifications.queue() and vault.settings.engine
assert "torch" not in sys.modules and "alembic" not in sys.modules
"""
    subprocess.run([sys.executable, "-c", script], check=True)


@pytest.mark.skipif(sys.platform != "linux", reason="the trials fork")
@pytest.mark.parametrize(
    ("trial", "count", "location"),
    [(trial, n, at) for trial, n in [("kills", 10), ("together", 1)] for at in ("sqlite", "postgresql")]
    + [("full-disk", 4, "sqlite")],
    indirect=["location"],
)
def test_nothing_acknowledged_is_lost(trial, count, location):
    command = [sys.executable, DURABILITY, trial, "--count", str(count), "--vault", location]
    assert "faults: 0" in subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


@pytest.mark.parametrize("backup", RELEASED, ids=lambda path: path.stem)
def test_an_earlier_versions_own_file_is_migrated_in_place(real_passwords, backup, hand, tmp_path):
    with Vault(shutil.copy(backup, tmp_path / "vault.db")) as vault:
        vault.sign_in("bo", PASSWORD)
        document = vault.documents.clear("12-3456-01", hand(1).genuine(6))
        assert (document.mandate, document.signatures[0].writer) == (1, "C-1")
        vault.sign_in("ada", PASSWORD)
        assert vault.accounts.get("12-3456-01").version == 1 and vault.audit.verify().ok
