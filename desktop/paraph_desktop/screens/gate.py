"""Before a shift: creating or opening the vault, and signing in."""

from collections.abc import Callable, Sequence

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFrame, QLineEdit, QWidget

from paraph.vault import SHORTEST_PASSWORD
from paraph_desktop.look.theme import WIDE
from paraph_desktop.models.shift import Tone
from paraph_desktop.models.station import Stage, Station
from paraph_desktop.widgets.codes import RecoveryKey
from paraph_desktop.widgets.dialogs import Dialog, choose_file
from paraph_desktop.widgets.parts import (
    Item,
    Line,
    button,
    centred,
    column,
    entry,
    field,
    follow,
    label,
    panel,
    picture,
    row,
)
from paraph_desktop.widgets.status import Note, Working


class Gate(QWidget):
    """It shows one stage; the window makes another for the next."""

    def __init__(self, station: Station) -> None:
        super().__init__()
        self._station, self._problem = station, Note()
        self._form = panel(column(*self._contents(), Working(station.activity, may_cancel=False), gap=WIDE), width=400)
        motto = label("Signature verification", centred=True)
        brand = panel(
            column(None, picture("paraph", "#FFFFFF", 96), label("Paraph", "display", centred=True), motto, None)
        )
        brand.setObjectName("rail")
        self.setLayout(row((brand, 2), (centred(self._form), 3), gap=0))
        follow(self, lambda: self._problem.say(station.problem, Tone.BAD), station)

    def _contents(self) -> list[Item]:
        station = self._station
        name = entry("Your name", text=station.last_operator)
        password = entry("Password", text=station.demo.password if station.demo else "", secret=True)
        chosen = entry("Choose a password", f"At least {SHORTEST_PASSWORD} characters", secret=True)
        repeated = entry("The password again", secret=True)
        match station.stage:
            case Stage.CREATE:
                advice = "The vault keeps your customers’ signatures, encrypted. You will be its first supervisor."
                form = self._ask("Create a vault", advice, [name, chosen, repeated], "Create the vault", station.create)
                return [*form, self._elsewhere("Restore a backup", Stage.RESTORE)]
            case Stage.SIGN_IN:
                form = self._ask("Sign in", station.remark, [name, password], "Sign in", station.sign_in)
                return form if station.demo else [*form, self._elsewhere("Forgotten password", Stage.RECOVER)]
            case Stage.RECOVER:
                advice = "A supervisor can reset your password. If none can sign in, use the vault’s recovery key."
                fields = [entry("Recovery key"), name, chosen, repeated]
                form = self._ask("Forgotten password", advice, fields, "Recover the vault", station.recover)
                return [*form, button("Back", lambda: station.show(Stage.SIGN_IN), look="flat")]
            case Stage.RESTORE:
                advice, backup = "Sign in as one of the backup’s supervisors.", entry("Backup file")
                form = self._ask("Restore a backup", advice, [backup, name, password], "Restore", station.restore)
                back = button("Back", lambda: station.show(Stage.CREATE), look="flat")
                return [*form, row(_browse(backup, "Choose the backup"), None, back)]
            case Stage.RECOVERY_KEY:
                self.setFocusProxy(key := RecoveryKey(station.recovery_key, station.begin_shift))
                return [label("Your recovery key", "display"), key]
        return [self._problem]

    def _ask(
        self, title: str, advice: str, fields: Sequence[QLineEdit], verb: str, submit: Callable[..., None]
    ) -> list[Item]:
        go = button(verb, lambda: submit(*(each.text() for each in fields)), look="primary")
        for each in fields:
            each.returnPressed.connect(go.click)
        self.setFocusProxy(next((each for each in fields if not each.text()), fields[-1]))
        words = [label(advice, "quiet", wrap=True)] if advice else []
        return [label(title, "display"), *words, *map(field, fields), self._problem, go]

    def _elsewhere(self, text: str, stage: Stage) -> QFrame:
        station = self._station
        ways = row(
            button(text, lambda: station.show(stage), look="flat"),
            None,
            button("Another vault…", self._move, look="flat"),
        )
        where = Line(station.vault.name if station.vault else station.place, "small")
        where.setAlignment(Qt.AlignmentFlag.AlignCenter)
        return panel(column(ways, where))

    def _move(self) -> None:
        dialog, location = Dialog(self, "Another vault"), entry("A file, or a postgresql:// address")
        go = button("Open", dialog.accept, look="primary")
        advice = label("If no vault is there yet, you can create one.", "quiet")
        buttons = [_browse(location, "Choose the vault"), None, button("Cancel", dialog.reject), go]
        dialog.lay_out(advice, field(location), buttons=buttons, default=go)
        dialog.accepted.connect(lambda: self._station.open(location.text().strip() or self._station.location))
        dialog.fit()
        dialog.open()


def _browse(box: QLineEdit, title: str) -> QWidget:
    return button("Browse…", lambda: choose_file(box, title, lambda path: box.setText(str(path))), "folder", "flat")
