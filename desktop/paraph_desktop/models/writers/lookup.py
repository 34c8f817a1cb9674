"""Finding writers, and looking at one."""

from paraph.signatures import Signature
from paraph.vault import NotFoundError, Specimen, Vault, Verification, Writer
from paraph_desktop.models.shift import Shift
from paraph_desktop.models.tasks import Activity, Lane
from paraph_desktop.models.view_model import ViewModel

MOST_FOUND = 50


def find_writer(vault: Vault, number: str) -> Writer | None:
    try:
        return vault.writers.get(number)
    except NotFoundError:
        return None


class WriterSearch(ViewModel):
    """`total` is how many writers the vault has, or None before the first answer."""

    def __init__(self, shift: Shift) -> None:
        self._writers = shift.vault.writers
        self.activity = Activity(shift.tasks, Lane.SEARCH)
        self.text = ""
        self.found: list[Writer] = []
        self.total: int | None = None
        shift.recorded.connect(lambda: self.find(self.text))
        self.find("")

    def find(self, text: str) -> None:
        def show(result: tuple[list[Writer], int]) -> None:
            self.found, self.total = result
            self.changed.emit()

        self.text = text
        self.activity.start(
            "Searching", lambda _: (self._writers.search(text, MOST_FOUND), self._writers.count()), show
        )


class Profile(ViewModel):
    """Seeing specimens goes into the audit trail, so they are fetched again only when they have changed."""

    def __init__(self, shift: Shift) -> None:
        self._vault = shift.vault
        self.activity = Activity(shift.tasks, Lane.RECORDS)
        self.writer: Writer | None = None
        self.specimens: list[tuple[Specimen, Signature]] = []
        self.history: list[Verification] = []
        shift.recorded.connect(self._load)

    def show(self, writer: Writer | None) -> None:
        self.activity.cancel()
        self.writer, self.specimens, self.history = writer, [], []
        self._load()
        self.changed.emit()

    def _load(self) -> None:
        if not (shown := self.writer):
            return
        specimens = self.specimens

        def read() -> tuple[Writer, list[tuple[Specimen, Signature]], list[Verification]]:
            writer = self._vault.writers.get(shown.number)
            is_fresh = specimens and writer.specimens == shown.specimens
            seen = specimens if is_fresh else self._vault.specimens.view(writer.number)
            return writer, seen, self._vault.verifications.history(writer.number)

        def show(result: tuple[Writer, list[tuple[Specimen, Signature]], list[Verification]]) -> None:
            self.writer, self.specimens, self.history = result
            self.changed.emit()

        self.activity.start("Opening", lambda _: read(), show)
