"""The amounts from which a document takes more care, and how long its pages are kept."""

from collections.abc import Callable
from functools import partial

from paraph_desktop.models.wording import counted, money
from paraph_desktop.models.workspace import Workspace
from paraph_desktop.screens.settings.page import SettingsPage, setting
from paraph_desktop.widgets.dialogs import Form
from paraph_desktop.widgets.parts import Item, Line, button, entry, follow

NO_AMOUNT = "A document with no amount counts as above it."
LIMITS = {
    "strict_above": ("Strict policy", f"Above this amount, the policy is strict. {NO_AMOUNT}"),
    "second_person_above": ("Second person", f"Above this amount, a second person must accept. {NO_AMOUNT}"),
}
PAGES = (
    "Keep pages",
    "Older pages go at the next sign-in, unless they wait for a person. Signatures and verdicts stay.",
)


class ClearingPage(SettingsPage):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._shift, self._administration = workspace.shift, workspace.administration
        self._limits, self._days = {limit: Line() for limit in LIMITS}, Line()
        self._typed: dict[str, str] = {}
        limits = [
            self._setting(*LIMITS[limit], shown, "Amount", partial(self._administration.set_limit, limit))
            for limit, shown in self._limits.items()
        ]
        self.list_out(*limits, self._setting(*PAGES, self._days, "Days", self._administration.set_page_days))
        follow(self, self._show, self._administration)

    def _setting(self, name: str, advice: str, shown: Line, unit: str, change: Callable[[str], object]) -> Item:
        def ask() -> None:
            box = entry(unit, "Leave it empty for never" * (shown is not self._days), text=self._typed.get(name, ""))
            refresh = self._administration.refresh
            Form(self, self._shift, name, advice, fields=[box], verb="Save", work=change, done=lambda _: refresh())

        press = button("Change…", ask)
        press.setAccessibleName(f"Change {name.lower()}")
        return setting(name, advice, (shown, 1), press)

    def _show(self) -> None:
        if setup := self._administration.setup:
            for limit, shown in self._limits.items():
                self._typed[LIMITS[limit][0]] = amount = money(getattr(setup.limits, limit))
                shown.setText(f"Above {amount}" if amount else "Never")
            self._typed[PAGES[0]] = str(setup.page_days)
            self._days.setText(f"For {counted(setup.page_days, 'day')}")
