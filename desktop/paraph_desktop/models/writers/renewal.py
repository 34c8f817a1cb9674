"""Keeping accepted signatures as specimens, many at a time, for writers who have too few."""

from collections.abc import Iterable
from dataclasses import dataclass

from paraph.errors import ParaphError
from paraph.progress import Progress
from paraph.signatures import Signature
from paraph.vault import Enrolment, Verification, Writer
from paraph_desktop.models.shift import Shift, Tone
from paraph_desktop.models.tasks import Activity
from paraph_desktop.models.view_model import ViewModel
from paraph_desktop.models.warming import import_engine
from paraph_desktop.models.wording import counted

AT_ONCE = 24


@dataclass(frozen=True, eq=False)
class Prospect:
    verification: Verification
    writer: Writer
    signature: Signature


class Renewal(ViewModel):
    """Only the `prospects` on show can be `ticked`, so none is kept unseen. `refusals` say why one was not kept.

    Seeing a signature goes into the audit trail, so each is fetched once for as long as it is on show.
    """

    def __init__(self, shift: Shift) -> None:
        self._shift, self._vault = shift, shift.vault
        self.reading, self.keeping = Activity(shift.tasks), Activity(shift.tasks)
        self.prospects: list[Prospect] = []
        self.ticked: set[int] = set()
        self.refusals: dict[int, str] = {}
        self.first = self.total = 0

    def refresh(self) -> None:
        self._turn_to(self.first)

    def forget(self) -> None:
        self.reading.cancel()
        self.prospects, self.ticked = [], set()
        self.changed.emit()

    def turn(self) -> None:
        """After the last page comes the first."""
        self._turn_to(self.first + AT_ONCE)

    def tick(self, ids: Iterable[int], is_ticked: bool) -> None:
        self.ticked = self.ticked | set(ids) if is_ticked else self.ticked - set(ids)
        self.changed.emit()

    def keep(self) -> None:
        ids = sorted(self.ticked)

        def work(progress: Progress) -> dict[int, Enrolment | ParaphError]:
            import_engine()
            return self._vault.specimens.keep(ids, progress)

        def kept(results: dict[int, Enrolment | ParaphError]) -> None:
            self.refusals = {id_: str(result) for id_, result in results.items() if isinstance(result, ParaphError)}
            self.ticked, refused = set(), len(self.refusals)
            said = f"Kept {counted(len(results) - refused, 'specimen')}." + f" Refused: {refused}." * bool(refused)
            self._shift.noticed.emit(said, Tone.WARNING if refused else Tone.GOOD)
            self._shift.recorded.emit()
            self.refresh()

        self.keeping.start("Keeping specimens", work, kept)

    def _turn_to(self, wanted: int) -> None:
        seen = {one.verification.id: one.signature for one in self.prospects}

        def read() -> tuple[int, int, list[Prospect]]:
            import_engine()
            records = self._vault.specimens.candidates()
            first = wanted if wanted < len(records) else 0
            page = sorted(records, key=lambda record: record.writer)[first : first + AT_ONCE]
            new = [record.id for record in page if record.id not in seen]
            pictures = seen | dict(zip(new, self._vault.verifications.view(new), strict=True))
            return first, len(records), [Prospect(r, self._vault.writers.get(r.writer), pictures[r.id]) for r in page]

        def show(result: tuple[int, int, list[Prospect]]) -> None:
            self.first, self.total, self.prospects = result
            self.ticked &= {one.verification.id for one in self.prospects}
            self.changed.emit()

        self.reading.start("Looking for signatures", lambda _: read(), show)
