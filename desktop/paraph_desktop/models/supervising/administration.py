"""Operators, policy, engine, devices and backups."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from psygnal import Signal

from paraph.errors import ParaphError
from paraph.reading import scanners
from paraph.reading.lists.amounts import to_amount
from paraph.vault import Limits, Operator
from paraph.vault.errors import DamagedVaultError
from paraph.verdicts.verdict import Policy
from paraph_desktop.models.shift import Shift
from paraph_desktop.models.tasks import Activity, Lane
from paraph_desktop.models.view_model import ViewModel

MOST_LISTED = 5
LOST = "Every sound record was saved, but some were damaged. The audit trail lists them."
DAMAGED = "The backup has every sound record, but the vault is damaged. Renewing the key mends it."


@dataclass(frozen=True)
class Setup:
    operators: list[Operator]
    policy: Policy
    engine: str
    engines: list[str]
    devices: list[str]
    limits: Limits
    page_days: int


class Administration(ViewModel):
    """`recovery_key` is a new one, until the supervisor says that it is safe.

    `damage` tells what the latest restore, backup or renewal of the key could not save.
    """

    engine_changed = Signal()

    def __init__(self, shift: Shift) -> None:
        self._shift, self._vault = shift, shift.vault
        self.activity, self.seeking = Activity(shift.tasks), Activity(shift.tasks)
        self.renewing = Activity(shift.tasks)
        self.recovery_key = ""
        self.damage = _listed(LOST, self._vault.losses)
        self.setup: Setup | None = None
        self.scanners: dict[str, str] = {}

    def refresh(self) -> None:
        def show(setup: Setup) -> None:
            self.setup = setup
            self.changed.emit()

        self._shift.tasks.run(self._read, show, lane=Lane.COUNTER)

    def set_policy(self, policy: Policy) -> None:
        self._change(lambda: self._vault.settings.set_policy(policy), f"The policy is now {policy}.")

    def set_limit(self, limit: str, typed: str) -> None:
        """One field of `Limits`. Call this off the GUI thread, as `set_page_days`."""
        settings = self._vault.settings
        settings.set_limits(replace(settings.limits, **{limit: to_amount(typed)}))

    def set_page_days(self, typed: str) -> None:
        try:
            days = int(typed)
        except ValueError as error:
            raise ParaphError("Type a whole number of days, such as 90.") from error
        self._vault.settings.set_page_days(days)

    def set_engine(self, engine: str) -> None:
        self._change(lambda: self._vault.settings.set_engine(engine), f"The engine is now {engine}.")
        self.engine_changed.emit()

    def set_device(self, device: str) -> None:
        self._vault.settings.device = device
        self.engine_changed.emit()
        self._shift.preferences.set(device=device)

    def find_scanners(self) -> None:
        def show(found: dict[str, str]) -> None:
            self.scanners = found
            self.changed.emit()
            if not found:
                self._shift.refuse(scanners.NO_SCANNER)

        self.seeking.start("Looking for scanners", lambda progress: scanners.for_this_system().devices(progress), show)

    def back_up(self, path: Path) -> None:
        def failed(error: Exception) -> None:
            if isinstance(error, DamagedVaultError):
                self.damage = _listed(DAMAGED, error.problems)
                self.changed.emit()
            self._shift.tasks.failed(error)

        self.activity.start(
            "Backing up",
            lambda progress: self._vault.backup(path, progress),
            lambda _: self._shift.confirm(f"The backup is saved as {path.name}."),
            failed,
        )

    def renew_key(self) -> None:
        def renewed(recovery_key: str) -> None:
            self.damage = _listed(LOST, self._vault.losses)
            self.show_key(recovery_key)
            if self.damage:
                self._shift.refuse(LOST)

        self.renewing.start("Renewing the key", self._vault.rotate_key, renewed)

    def show_key(self, recovery_key: str) -> None:
        self.recovery_key = recovery_key
        self.changed.emit()

    def _change(self, change: Callable[[], None], confirmation: str) -> None:
        self._shift.tasks.run(change, lambda _: self._shift.confirm(confirmation), lane=Lane.COUNTER)
        self.refresh()

    def _read(self) -> Setup:
        import torch

        from paraph.verdicts.model import shipped_engines

        settings, gpus = self._vault.settings, [f"cuda:{index}" for index in range(torch.cuda.device_count())]
        engines = settings.engine, shipped_engines(), ["cpu", *gpus]
        return Setup(self._vault.operators.all(), settings.policy, *engines, settings.limits, settings.page_days)


def _listed(heading: str, sentences: Sequence[str]) -> str:
    more = [f"And {len(sentences) - MOST_LISTED:,} more."] if len(sentences) > MOST_LISTED else []
    return " ".join([heading, *sentences[:MOST_LISTED], *more]) if sentences else ""
