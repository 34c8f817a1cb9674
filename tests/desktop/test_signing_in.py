import gc
import time
import weakref

import pytest
from psygnal import EmitLoopError
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLabel

from paraph.vault import LockedError, Vault
from paraph_desktop.widgets.codes import code
from paraph_desktop.widgets.paper import Paper
from paraph_desktop.widgets.parts import label

from .branch import CLERK, PAPER, PASSWORD, SUPERVISOR, typical
from .clerk import Clerk


def choose_password(clerk, name, password, again=None):
    clerk.type("Your name", name)
    clerk.type("Choose a password", password)
    clerk.type("The password again", again or password, Qt.Key.Key_Return)


def test_the_first_run_creates_a_vault_whose_recovery_key_later_opens_it(tmp_path):
    with Clerk(tmp_path, tmp_path / "new.db") as clerk:
        choose_password(clerk, "ada", PASSWORD, again="a long passwort")
        clerk.see("The two passwords differ")
        assert not Vault.exists(tmp_path / "new.db")

        choose_password(clerk, "ada", PASSWORD)
        clerk.see("Your recovery key")
        key = next(each.text() for each in clerk.all(QLabel) if each.accessibleDescription() == "Recovery key")
        assert not clerk.can_press("Continue")
        clerk.press("I have put it somewhere safe")
        clerk.press("Continue")
        clerk.see("Nobody is enrolled yet")

    with Clerk(tmp_path) as clerk:  # it remembers the vault
        clerk.press("Forgotten password")
        clerk.type("Recovery key", key)
        choose_password(clerk, "grace", "another password")
        clerk.see("Nobody is enrolled yet")
        assert clerk.station.vault.operator.name == "grace"


def test_a_wrong_password_is_explained_and_the_right_one_still_works(vault_path, tmp_path):
    with Clerk(tmp_path, vault_path) as clerk:
        clerk.sign_in(CLERK, "not the password")
        assert "password" in clerk.until(lambda: clerk.station.problem)
        clerk.see(clerk.station.problem)

        clerk.sign_in(CLERK, PASSWORD)
        clerk.see("Verify a signature")


def test_a_file_that_is_no_vault_is_explained_and_left_alone(tmp_path):
    (path := tmp_path / "letter.db").write_text("Dear customer, " * 100)
    with Clerk(tmp_path, path) as clerk:
        clerk.see(clerk.until(lambda: clerk.station.problem))
        assert clerk.can_press("Another vault")
    assert path.read_text() == "Dear customer, " * 100


def test_an_idle_desk_locks_and_leaves_no_signature_or_dialog_behind(clerk, file_of):
    clerk.serve("P-1")
    clerk.drop(file_of(typical("scan", PAPER)))
    clerk.verdict()
    clerk.press("Save report")

    clerk.station.tick(time.time() + 4 * 60)
    assert clerk.workspace
    clerk.station.tick(time.time() + 6 * 60)

    clerk.see("Locked while you were away")
    clerk.until(lambda: clerk.station.vault.is_locked)
    assert clerk.top is clerk.window
    assert clerk.window.findChildren(Paper) == []


def test_a_desk_that_slept_locks_though_the_mouse_wakes_it(clerk, monkeypatch):
    morning = time.time() + 8 * 3600
    monkeypatch.setattr(time, "time", lambda: morning)

    clerk.station.touch()

    clerk.see("Locked while you were away")


def test_once_locked_nothing_holds_on_to_the_last_signature(clerk, file_of):
    clerk.serve("P-1")
    clerk.drop(file_of(typical("scan", PAPER)))
    clerk.verdict()
    clerk.wait_for_work()
    query = weakref.ref(clerk.workspace.counter.case.query)

    clerk.press("Lock")
    clerk.wait_for_work()
    gc.collect()

    assert query() is None


def test_a_batch_runs_on_behind_the_lock_and_then_the_vault_locks_too(clerk, file_of, tmp_path):
    (tmp_path / "list.csv").write_text("\n".join(f"P-1,{file_of(PAPER.genuine_scan(n))}" for n in range(5, 9)))
    clerk.go("Batch")
    clerk.press("Open a list")
    clerk.name_file(tmp_path / "list.csv")

    clerk.press("Lock")
    clerk.see("Sign in")
    clerk.until(lambda: clerk.station.vault.is_locked)

    clerk.sign_in(CLERK, PASSWORD)
    clerk.go("Batch")
    assert len(clerk.station.vault.verifications.history("P-1")) == 4
    assert clerk.can_press("Resume")


def test_an_operator_who_is_removed_elsewhere_is_signed_out(clerk, vault_path):
    clerk.wait_for_work()
    with Vault(vault_path) as vault:
        vault.sign_in(SUPERVISOR, PASSWORD)
        vault.operators.remove(CLERK)

    clerk.workspace.queue.refresh()

    clerk.see("Sign in")
    assert clerk.workspace is None


def test_a_code_is_set_in_a_face_whose_capital_i_is_no_bare_stroke(clerk):
    distinct, plain = code("IIII", "Key"), label("IIII", "code")
    for each in (distinct, plain):
        each.ensurePolished()
    assert distinct.fontMetrics().horizontalAdvance("IIII") > 1.2 * plain.fontMetrics().horizontalAdvance("IIII")


def test_an_error_in_a_listener_is_reported_as_itself(clerk):
    def refuse():
        raise LockedError("Your session has ended.")

    clerk.workspace.shift.recorded.connect(refuse)
    with pytest.raises(EmitLoopError) as wrapped:
        clerk.workspace.shift.recorded.emit()

    clerk.station.report(wrapped.value)

    clerk.see("Your session has ended.")
    assert clerk.workspace is None
