"""Policy, engine, backup and key."""

from datetime import date

from paraph.verdicts.verdict import Policy
from paraph_desktop.models.shift import Tone
from paraph_desktop.models.workspace import Workspace
from paraph_desktop.screens.settings.page import SettingsPage, setting
from paraph_desktop.widgets.dialogs import choose_folder, choose_target, confirm
from paraph_desktop.widgets.parts import Choice, button, column, follow, label
from paraph_desktop.widgets.status import Note, Working


class VaultPage(SettingsPage):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._administration = administration = workspace.administration
        policies = [(f"{p.capitalize()}: {100 * p.forgeries_accepted:g} in 100 may pass", p) for p in Policy]
        self._policy = Choice("Policy", policies, administration.set_policy)
        self._engine = Choice("Engine", chosen=administration.set_engine)
        folder = button(
            "Folder…", lambda: choose_folder(self, "A model folder", lambda p: administration.set_engine(str(p)))
        )
        name = f"paraph-{date.today()}.backup"
        backup = button(
            "Back up…",
            lambda: choose_target(self, "Back up the vault", name, administration.back_up, is_new=True),
            "save",
        )
        advice = "One encrypted file. To restore it, choose Another vault at sign-in and name a new place."
        self._damage = Note()
        self.list_out(
            setting(
                "Policy", "How many skilled forgeries may pass. A stricter one sends more to review.", self._policy
            ),
            setting("Engine", "Nobody needs to sign again when it changes.", (self._engine, 1), folder),
            column(setting("Backup", advice, None, backup), Working(administration.activity)),
            column(
                setting(
                    "Encryption key", "Renew it when an operator has left.", None, button("Renew the key…", self._renew)
                ),
                Working(administration.renewing, may_cancel=False),
            ),
            column(self._damage, label(f"This vault: {workspace.shift.vault.name}", "small", wrap=True)),
        )
        follow(self, self._show, administration)

    def _show(self) -> None:
        self._damage.say(self._administration.damage, Tone.BAD)
        if setup := self._administration.setup:
            self._policy.select(setup.policy)
            self._engine.offer([(name, name) for name in dict.fromkeys([*setup.engines, setup.engine])], setup.engine)

    def _renew(self) -> None:
        message = (
            "Everything is encrypted afresh, which takes minutes in a large vault. A new recovery key replaces the old."
        )
        confirm(self, "Renew the key?", message, "Renew", self._administration.renew_key)
