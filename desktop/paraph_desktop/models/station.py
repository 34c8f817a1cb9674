"""The app from start to close: finding a vault, signing in, locking."""

import os
import time
from collections.abc import Callable
from enum import Enum, auto
from pathlib import Path
from typing import TYPE_CHECKING

from psygnal import EmitLoopError, Signal

from paraph.errors import ParaphError
from paraph.vault import LockedError, Operator, Vault, default_location
from paraph_desktop.models.preferences import Preferences
from paraph_desktop.models.shift import Shift, Tone
from paraph_desktop.models.tasks import Activity, Lane, Post, Tasks, explain
from paraph_desktop.models.view_model import ViewModel
from paraph_desktop.models.warming import import_engine

if TYPE_CHECKING:
    from paraph_desktop.models.exploring.demo import Demo
    from paraph_desktop.models.workspace import Workspace

UNATTENDED_SECONDS = 20
KEY_LOST = "The desk locked before the new recovery key was put somewhere safe. Sign in, and renew the key again."


class Stage(Enum):
    STARTING = auto()
    CREATE = auto()
    SIGN_IN = auto()
    RECOVER = auto()
    RESTORE = auto()
    RECOVERY_KEY = auto()
    OPEN = auto()


class Station(ViewModel):
    """Everything that was read from the vault lives in `workspace`, so locking only has to drop that."""

    noticed = Signal(str, Tone)

    def __init__(self, post: Post, preferences: Preferences, demo: "Demo | None" = None) -> None:
        self._post, self.preferences, self.demo = post, preferences, demo
        self.tasks = Tasks(post, self.report)
        self.activity = Activity(self.tasks, Lane.RECORDS)
        self.stage = Stage.STARTING
        self.vault: Vault | None = None
        self.workspace: Workspace | None = None
        self.location = self.last_operator = self.recovery_key = self.problem = self.remark = ""
        self._operator: Operator | None = None
        self._leaving: Workspace | None = None
        self._last_list: tuple[Operator | None, Path | None] = (None, None)
        self._touched = time.time()  # the monotonic clock stops while a computer sleeps

    @property
    def place(self) -> str:
        """The location as it may be shown, since a server's address can hold a password."""
        return "A database server" if "://" in self.location else self.location

    @property
    def idle_seconds(self) -> float:
        return time.time() - self._touched

    @property
    def is_unattended(self) -> bool:
        """Locked, with no work left and nobody at the keyboard."""
        is_over = not (self.workspace or self._leaving or self.tasks.pending)
        return is_over and self.idle_seconds > UNATTENDED_SECONDS

    def start(self, location: str | None, prepare: Callable[[], object]) -> None:
        """`prepare` is slow work that must be done before a shift begins. The engine loads after it."""
        if not self.demo:
            self.open(location or os.environ.get("PARAPH_VAULT") or self.preferences.now.vault or default_location())
        self.tasks.run(prepare, lambda _: self.tasks.run(import_engine, lane=Lane.LONG))
        if demo := self.demo:
            self.location = demo.location
            self._enter("Preparing the demo", lambda: (demo.create_vault(), ""))

    def open(self, location: str) -> None:
        """Go on to sign in if there is a vault, and else to create one."""

        def opened(vault: Vault | None) -> None:
            self._adopt(vault)
            self._last_list = (None, None)
            self.location = location
            self.show(Stage.SIGN_IN if vault else Stage.CREATE)

        def failed(error: Exception) -> None:
            if self.stage is Stage.STARTING:
                self.location, self.stage = location, Stage.CREATE
            self._refuse(error)

        self._end_shift()
        self.activity.start("Opening", lambda _: Vault(location) if Vault.exists(location) else None, opened, failed)

    def show(self, stage: Stage, remark: str = "") -> None:
        self.stage, self.remark, self.problem = stage, remark, ""
        self.changed.emit()

    def create(self, name: str, password: str, repeated: str) -> None:
        self._enter(
            "Creating the vault", lambda: Vault.create(self.location, name, confirmed_password(password, repeated))
        )

    def sign_in(self, name: str, password: str) -> None:
        self._unlock(lambda vault: vault.sign_in(name, password))

    def recover(self, recovery_key: str, name: str, password: str, repeated: str) -> None:
        self._unlock(lambda vault: vault.recover(recovery_key, name, confirmed_password(password, repeated)))

    def restore(self, backup: str, name: str, password: str) -> None:
        self._enter("Restoring", lambda: (Vault.restore(backup, self.location, name, password), ""))

    def begin_shift(self) -> None:
        from paraph_desktop.models.workspace import Workspace

        assert self.vault and self._operator
        self.recovery_key, self.last_operator = "", self._operator.name
        tasks = Tasks(self._post, self.report)
        self.workspace = Workspace(Shift(self.vault, self._operator, tasks, self.preferences, self.noticed), self.demo)
        if self._last_list[0] == self._operator:
            self.workspace.batch.remember(self._last_list[1])
        self._touched = time.time()
        self.show(Stage.OPEN)
        if not self.demo and Path(self.vault.name).is_file():  # a server's address may hold a password
            self.preferences.set(vault=str(Path(self.vault.name).resolve()))

    def lock(self, remark: str = "") -> None:
        """A batch or a backup runs on out of sight, until it ends or somebody signs in."""
        if self.workspace:
            self._leaving, self.workspace = self.workspace, None
            self._leaving.tablets.suspend()
            self._leaving.queue.leave()
            administration = self._leaving.administration
            is_key_lost = administration.recovery_key or administration.renewing.running
            self.show(Stage.SIGN_IN, KEY_LOST if is_key_lost else remark)
        if self._leaving and not self._leaving.is_working:
            self._end_shift()

    def touch(self) -> None:
        """The operator, or the customer at the pad, did something. Waking a computer must not put off its lock."""
        if not self._is_overdue(now := time.time()):
            self._touched = now

    def tick(self, now: float) -> None:
        """Call about once a second, with `time.time()`."""
        if not self.workspace:
            self.lock()
        elif self.workspace.administration.renewing.running:  # its new key has to be seen
            self._touched = now
        elif self._is_overdue(now):
            self.lock("Locked while you were away. An unfinished enrolment is kept.")
        if self.workspace:
            self.workspace.tick()

    def report(self, error: BaseException) -> None:
        while isinstance(error, EmitLoopError) and error.__cause__:  # psygnal wraps what a listener raises
            error = error.__cause__
        if isinstance(error, LockedError):
            self.lock(str(error))
        else:
            self.noticed.emit(explain(error), Tone.BAD)

    def close(self) -> None:
        self.lock()
        self._end_shift()
        self.tasks.close()
        self.tasks.join()
        self._adopt(None)

    def _is_overdue(self, now: float) -> bool:
        may_lock = self.workspace is not None and not self.demo
        return may_lock and abs(now - self._touched) > 60 * self.preferences.now.idle_minutes

    def _end_shift(self) -> None:
        workspace, self._leaving = self._leaving, None
        if workspace:
            workspace.shift.tasks.close()
            self._last_list = (workspace.shift.operator, workspace.batch.path)
            # A sign-in queues behind these, so no work outlives its operator.
            self.tasks.run(workspace.shift.tasks.join)
            self.tasks.run(workspace.shift.vault.lock)

    def _unlock(self, unlock: Callable[[Vault], object]) -> None:
        def work() -> tuple[Vault, str]:
            assert self.vault
            unlock(self.vault)
            return self.vault, ""

        self._enter("Signing in", work)

    def _enter(self, stage: str, unlock: Callable[[], tuple[Vault, str]]) -> None:
        def work() -> tuple[Vault, str, Operator | None]:
            vault, recovery_key = unlock()
            return vault, recovery_key, vault.operator

        def entered(result: tuple[Vault, str, Operator | None]) -> None:
            vault, self.recovery_key, self._operator = result
            self._adopt(vault)
            if self.recovery_key:
                self.show(Stage.RECOVERY_KEY)
            else:
                self.begin_shift()
            if vault.losses and self.workspace:
                self.workspace.shift.refuse(self.workspace.administration.damage)

        if not self.activity.running:
            self._end_shift()
            self.activity.start(stage, lambda _: work(), entered, self._refuse)

    def _adopt(self, vault: Vault | None) -> None:
        if self.vault and self.vault is not vault:
            self.vault.close()
        self.vault = vault

    def _refuse(self, error: Exception) -> None:
        self.problem = explain(error)
        self.changed.emit()


def confirmed_password(password: str, repeated: str) -> str:
    if password != repeated:
        raise ParaphError("The two passwords differ. Type them again.")
    return password
