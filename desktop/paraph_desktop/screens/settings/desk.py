"""What belongs to this computer."""

from paraph.reading.scanners import FEEDER_OPTION
from paraph_desktop.models.preferences import IDLE_MINUTES
from paraph_desktop.models.station import confirmed_password
from paraph_desktop.models.wording import counted
from paraph_desktop.models.workspace import Workspace
from paraph_desktop.screens.settings.page import SettingsPage, new_password, setting
from paraph_desktop.widgets.dialogs import Form
from paraph_desktop.widgets.parts import Choice, button, entry, follow

APPEARANCES = (("As the system", "system"), ("Light", "light"), ("Dark", "dark"))


class DeskPage(SettingsPage):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._shift, self._administration = workspace.shift, workspace.administration
        preferences, administration = workspace.shift.preferences, workspace.administration
        appearance = Choice("Appearance", APPEARANCES, lambda value: preferences.set(appearance=value))
        appearance.select(preferences.now.appearance)
        spans = [(f"After {counted(minutes, 'minute')}", minutes) for minutes in IDLE_MINUTES]
        idle = Choice("Lock when idle", spans, lambda value: preferences.set(idle_minutes=value))
        idle.select(preferences.now.idle_minutes)
        self._scanner = Choice("Scanner", chosen=lambda value: preferences.set(scanner=value))
        self._find = button("Find", administration.find_scanners, "search")
        options = entry("Scanner options", f"Such as {FEEDER_OPTION}", text=preferences.now.scanner_options)
        options.editingFinished.connect(lambda: preferences.set(scanner_options=options.text()))
        self._device = Choice("Processor", chosen=administration.set_device)
        password = button("Change password…", self._change_password)
        self.list_out(
            setting("Appearance", "Signatures always lie on light paper.", appearance),
            setting("Lock when idle", "An unfinished enrolment is kept while the desk is locked.", idle),
            setting("Scanner", "Pages are scanned at 300 dpi.", (self._scanner, 1), self._find),
            setting("Scanner options", "For your administrator: passed on to the scanning program.", options),
            setting("Processor", "Where the engine runs.", self._device),
            setting("Your password", f"You are signed in as {workspace.shift.operator.name}.", None, password),
        )
        follow(self, self._show, administration, administration.seeking)

    def _show(self) -> None:
        administration, now = self._administration, self._shift.preferences.now
        scanners = {now.scanner: now.scanner, **administration.scanners, "": "The system’s usual scanner"}
        self._scanner.offer([(name, device) for device, name in sorted(scanners.items())], now.scanner)
        self._find.setEnabled(not administration.seeking.running)
        devices = administration.setup.devices if administration.setup else []
        named = [("The CPU" if name == "cpu" else f"Graphics card {name}", name) for name in devices]
        self._device.offer([("Automatic", "auto"), *named], now.device)

    def _change_password(self) -> None:
        shift = self._shift
        Form(
            self,
            shift,
            "Change your password",
            fields=[entry("Current password", secret=True), *new_password()],
            verb="Change",
            work=lambda old, new, again: shift.vault.operators.change_password(old, confirmed_password(new, again)),
            done=lambda _: shift.confirm("Your password is changed."),
        )
