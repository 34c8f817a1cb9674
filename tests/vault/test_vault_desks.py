"""Several desks, each with its own data folder, at one PostgreSQL server."""

import threading
from contextlib import ExitStack, contextmanager

import psycopg
import pytest

from paraph.vault import DatabaseError, Vault
from paraph.vault.storage import database

PASSWORD = "correct horse"

pytestmark = pytest.mark.parametrize("location", ["postgresql"], indirect=True)


@pytest.fixture
def desk(vault, location, monkeypatch, tmp_path):
    with ExitStack() as stack:

        def sign_in(name, url=location):
            with monkeypatch.context() as patch:
                patch.setattr("platformdirs.user_data_path", lambda *_, **__: tmp_path / name)
                theirs = stack.enter_context(Vault(url))
            theirs.sign_in("ada", PASSWORD)
            return theirs

        yield sign_in


@pytest.fixture
def rolled_back(sql):
    """Undo the block's entries, as an administrator would with a snapshot of the database."""

    @contextmanager
    def block():
        [(state, last)] = sql("SELECT sealed, (SELECT max(number) FROM audit) FROM state")
        yield
        sql("UPDATE state SET sealed = :state", state=state)
        sql("DELETE FROM audit WHERE number > :last", last=last)

    return block


@pytest.fixture
def restore(location, sql):
    def in_place(backup):
        sql("DROP SCHEMA public CASCADE; CREATE SCHEMA public")
        Vault.restore(backup, location, "ada", PASSWORD).close()

    return in_place


def test_a_desk_that_stalls_in_a_change_loses_it_and_the_others_go_on(vault, desk, monkeypatch):
    monkeypatch.setattr(database, "STALL_SECONDS", 0.5)
    other = desk("other")
    with pytest.raises(DatabaseError), other._session.writing() as tx:
        tx.state.policy = "lenient"
        vault.settings.set_policy("strict")
    assert other.settings.policy == "strict" and other.audit.verify().ok


def test_a_stalled_desk_that_the_server_would_leave_alone_is_ended(vault, location, monkeypatch):
    monkeypatch.setattr(database, "STALL_SECONDS", 0.5)
    with pytest.raises(psycopg.OperationalError), psycopg.connect(location) as stalled:
        stalled.execute(f"SELECT pg_advisory_xact_lock({database.WRITE_LOCK})")
        vault.settings.set_policy("strict")
    assert vault.settings.policy == "strict"


def test_a_desk_that_is_at_work_keeps_its_turn_and_the_others_are_told(vault, desk, monkeypatch):
    other, has_begun, may_end = desk("other"), threading.Event(), threading.Event()

    def work():
        with other._session.writing() as tx:
            has_begun.set()
            while not may_end.is_set():
                tx.connection.exec_driver_sql("SELECT pg_sleep(0.1)")
            tx.state.policy = "strict"

    worker = threading.Thread(target=work)
    worker.start()
    has_begun.wait()
    monkeypatch.setattr(database, "STALL_SECONDS", 2)
    monkeypatch.setattr(database, "WAIT_SECONDS", 1)
    try:
        with pytest.raises(DatabaseError, match="another desk is making a long change"):
            vault.settings.set_policy("lenient")
    finally:
        may_end.set()
        worker.join()
    assert vault.settings.policy == "strict"


def test_a_rollback_of_entries_that_a_desk_has_only_seen_is_found(vault, desk, rolled_back):
    with rolled_back():
        desk("other").settings.set_policy("strict")
        vault.writers.count()
    assert "cut off" in vault.audit.verify().problems[0]


def test_a_desk_that_finds_its_entries_gone_tells_all_the_others(vault, desk, rolled_back):
    with rolled_back():
        other = desk("other")
        other.settings.set_policy("strict")
    for policy in ("lenient", "strict", "standard"):
        vault.settings.set_policy(policy)
    other.writers.count()
    desk("other")
    assert vault.audit.verify().problems == ("The vault was rolled back: a desk had seen an entry 3 that is gone.",)


def test_desks_that_share_a_folder_check_each_others_checkpoints(desk, location, rolled_back, monkeypatch, tmp_path):
    monkeypatch.setenv("PARAPH_CHECKPOINTS", str(tmp_path / "shared"))
    ours = desk("ours")
    with rolled_back():
        theirs = desk("theirs", location.replace("127.0.0.1", "localhost"))
    assert theirs.checkpoints != ours.checkpoints
    assert "cut off" in ours.audit.verify().problems[0]


def test_a_restore_is_no_rollback_at_any_desk(vault, desk, restore, tmp_path):
    vault.backup(tmp_path / "older")
    other = desk("other")
    for policy in ("lenient", "strict", "standard"):
        other.settings.set_policy(policy)
    vault.backup(tmp_path / "newer")

    restore(tmp_path / "older")
    report = desk("other").audit.verify()
    assert report.ok and report.losses == ("Entry 3 restored a backup, in place of a trail that had reached entry 6.",)
    restore(tmp_path / "newer")
    assert desk("other").audit.verify().ok


def test_a_restore_excuses_no_later_rollback(vault, desk, restore, rolled_back, tmp_path):
    vault.backup(tmp_path / "backup")
    restore(tmp_path / "backup")
    with rolled_back():
        other = desk("other")
    assert "cut off" in other.audit.verify().problems[0]
