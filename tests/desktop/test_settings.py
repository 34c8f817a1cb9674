import time
from dataclasses import asdict

import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QLabel, QWidget

from paraph.vault import Role
from paraph_desktop.look import theme
from paraph_desktop.models.preferences import Choices, Preferences
from paraph_desktop.models.workspace import Place
from paraph_desktop.screens.shell import KEYS

from .branch import PAPER, PASSWORD, typical
from .clerk import Clerk


def test_a_supervisor_adds_an_operator_sets_the_policy_and_makes_a_backup_that_restores(supervisor, tmp_path):
    supervisor.go("Settings")
    supervisor.tab("Operators")
    supervisor.press("Add an operator")
    supervisor.type("Name", "cleo")
    supervisor.choose("Role", "Supervisor")
    for name in ("New password", "The password again"):
        supervisor.type(name, "cleo's password")
    supervisor.press("Add")
    supervisor.until(lambda: ["cleo", "Supervisor"] in supervisor.rows("Operators"))
    supervisor.tab("Vault")
    supervisor.choose("Policy", "Strict")
    supervisor.see("The policy is now strict")
    supervisor.press("Back up")
    supervisor.name_file(tmp_path / "safe.backup")
    supervisor.see("saved as safe.backup")

    with Clerk(tmp_path, tmp_path / "restored.db") as clerk:
        clerk.press("Restore a backup")
        clerk.type("Backup file", str(tmp_path / "safe.backup"))
        clerk.sign_in("cleo", "cleo's password")
        clerk.see("3 writers")
        assert (clerk.station.vault.settings.policy, clerk.station.vault.operator.role) == ("strict", Role.SUPERVISOR)


def renew_key(supervisor):
    supervisor.go("Settings")
    supervisor.tab("Vault")
    supervisor.press("Renew the key")
    supervisor.press("Renew")


def test_a_lock_that_takes_a_new_recovery_key_off_the_screen_says_so(supervisor):
    renew_key(supervisor)
    supervisor.see("Your new recovery key")

    supervisor.station.tick(time.time() + 6 * 60)

    supervisor.see("renew the key again")


def test_a_new_recovery_key_is_shown_though_the_screens_were_rebuilt_meanwhile(supervisor):
    renew_key(supervisor)
    supervisor.station.preferences.set(appearance="dark")
    supervisor.see("Your new recovery key")

    key = next(each.text() for each in supervisor.all(QLabel) if each.accessibleDescription() == "Recovery key")
    assert supervisor.station.vault.recover(key, "dora", PASSWORD).name == "dora"
    supervisor.press("I have put it somewhere safe")
    supervisor.press("Continue")
    assert (supervisor.top, supervisor.workspace.administration.recovery_key) == (supervisor.window, "")


def test_a_folder_that_holds_no_model_leaves_the_engine_as_it_was(supervisor, tmp_path):
    supervisor.go("Settings")
    supervisor.tab("Vault")
    supervisor.press("Folder")
    supervisor.name_file(tmp_path)

    supervisor.see("there is no model")
    assert supervisor.station.vault.settings.engine == "default"


def test_changing_the_theme_keeps_the_verdict_on_screen(clerk, file_of):
    clerk.serve("P-1")
    clerk.drop(file_of(typical("scan", PAPER)))
    clerk.verdict()
    clerk.go("Settings")

    clerk.choose("Appearance", "Dark")
    clerk.go("Verify")

    assert clerk.verdict() == "Accepted"
    assert clerk.window.grab().toImage().pixelColor(205, 5) == QColor(theme.DARK.window)


def test_every_screen_opens_from_the_keyboard_names_its_controls_and_shows_no_markup(supervisor, file_of):
    clerk = supervisor
    clerk.serve("P-1")
    clerk.drop(file_of(typical("scan", PAPER)))
    clerk.verdict()
    clerk.window.activateWindow()
    clerk.until(clerk.window.isActiveWindow)
    for place in Place:
        clerk.keys(KEYS[place])
        assert clerk.workspace.place is place
        tabbed = [w for w in clerk.all(QWidget) if w.focusPolicy() & Qt.FocusPolicy.TabFocus and not w.focusProxy()]
        assert [widget for widget in tabbed if not widget.accessibleName()] == []
        assert {each.textFormat() for each in clerk.all(QLabel) if each.text()} == {Qt.TextFormat.PlainText}
        assert clerk.window.content.minimumSizeHint().width() <= clerk.window.minimumWidth()
        assert clerk.window.content.minimumSizeHint().height() <= clerk.window.minimumHeight()


@pytest.mark.parametrize("colours", [theme.LIGHT, theme.DARK], ids=["light", "dark"])
def test_text_has_the_contrast_that_wcag_asks(colours):
    def luminance(name):
        channels = QColor(asdict(colours)[name]).getRgbF()[:3]
        linear = [c / 12.92 if c <= 0.04045 else ((c + 0.055) / 1.055) ** 2.4 for c in channels]
        return 0.2126 * linear[0] + 0.7152 * linear[1] + 0.0722 * linear[2] + 0.05

    pairs = [(ink, ground) for ink in ("text", "quiet", "accent") for ground in ("window", "surface", "tint")]
    for pair in [*pairs, *((tone, f"{tone}_tint") for tone in ("good", "warning", "bad"))]:
        darker, lighter = sorted(map(luminance, pair))
        assert lighter / darker >= 4.5, pair


@pytest.mark.parametrize("stored", [b"", b"{", b'{"idle_minutes": 0}', b'{"listen": "yes"}', b'{"vault": "\xe9"}'])
def test_damaged_preferences_give_the_safe_defaults(tmp_path, stored):
    (tmp_path / "desktop.json").write_bytes(stored)
    assert Preferences(tmp_path / "desktop.json").now == Choices(listen=False, idle_minutes=5)


def test_preferences_that_an_editor_saved_with_a_byte_order_mark_are_kept(tmp_path):
    (tmp_path / "desktop.json").write_text('{"listen_host": "192.0.2.7"}', "utf-8-sig")
    assert Preferences(tmp_path / "desktop.json").now.listen_host == "192.0.2.7"
