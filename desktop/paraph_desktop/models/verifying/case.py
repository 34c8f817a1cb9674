"""One verification or document under a person's eye: its evidence, and their decision."""

from collections.abc import Callable
from typing import Literal

from psygnal import Signal

from paraph.rules import overrides
from paraph.signatures import Signature
from paraph.vault import Document, Evidence, NotFoundError, Verification, Writer
from paraph.verdicts.verdict import Outcome
from paraph_desktop.models.shift import Shift, Tone
from paraph_desktop.models.tasks import Activity, Lane
from paraph_desktop.models.verifying.comparison import Comparison
from paraph_desktop.models.verifying.exhibits import CaseFile, Checked, gather
from paraph_desktop.models.view_model import ViewModel
from paraph_desktop.models.wording import OUTCOMES, display_name, drawn_on


class Case(ViewModel):
    """The `record` is there at once, and its `file` follows. `note` is what is being typed.

    `writer`, `query`, `evidence` and `comparison` are of the `chosen` signature.
    """

    decided = Signal()

    def __init__(self, shift: Shift) -> None:
        self.shift, self._vault = shift, shift.vault
        self.loading, self.deciding = Activity(shift.tasks, Lane.COUNTER), Activity(shift.tasks, Lane.RECORDS)
        self.record: Checked | None = None
        self.file: CaseFile | None = None
        self.chosen = 0
        self.writer: Writer | None = None
        self.query: Signature | None = None
        self.evidence: Evidence | None = None
        self.comparison: Comparison | None = None
        self.note = ""
        self.is_held_elsewhere = False
        shift.recorded.connect(self.refresh)

    @property
    def verification(self) -> Verification | None:
        return self.record if isinstance(self.record, Verification) else None

    @property
    def document(self) -> Document | None:
        return self.record if isinstance(self.record, Document) else None

    @property
    def obstacle(self) -> str:
        """Why no decision can be made here, if that is so."""
        if self.document and (successor := self.document.replaced_by):
            return (
                "Its writer was erased." if successor == self.document.id else f"It was checked again as {successor}."
            )
        return (
            "It is open at another desk." if self.is_held_elsewhere and self.record and self.record.is_waiting else ""
        )

    def open(self, record: Checked | None, writer: Writer | None = None, query: Signature | None = None) -> None:
        self.record, self.writer, self.query = record, writer, query
        self.file, self.evidence, self.comparison = None, None, None
        self.chosen, self.note, self.is_held_elsewhere = 0, "", False
        if record:
            self.loading.start("Comparing", lambda progress: gather(self._vault, record, progress), self._show)
        else:
            self.loading.cancel()
        self.changed.emit()

    def close(self) -> None:
        self.open(None)

    def choose(self, index: int) -> None:
        """One of a document's signatures. After the last comes the first."""
        if self.file and self.file.signatures:
            self.query = None
            self._exhibit(index % len(self.file.signatures))
            self.changed.emit()

    def is_override(self, outcome: Outcome) -> bool:
        """Whether this decision needs a supervisor and a note."""
        assert self.record
        return overrides.is_override(self.record, outcome)

    def is_own_work(self, outcome: Outcome) -> bool:
        assert self.record
        return overrides.is_own_work(self.record, outcome, self.shift.operator.name)

    def may_decide(self, outcome: Outcome) -> bool:
        if not self.record or self.deciding.running or self.obstacle or self.is_own_work(outcome):
            return False
        return overrides.may_decide(self.record, outcome, is_supervisor=self.shift.is_supervisor)

    def decide(self, outcome: Outcome) -> None:
        assert self.record
        id_, note, is_override = self.record.id, self.note, self.is_override(outcome)
        if is_override and not note.strip():
            self.shift.refuse("That overrules the last word. Say why in the note, and press again.")
            return

        def recorded(record: Checked) -> None:
            tone = Tone.GOOD if outcome is Outcome.ACCEPT else Tone.PLAIN
            self.shift.noticed.emit(
                f"Your decision on {_named(record)} is recorded: {OUTCOMES[outcome].lower()}.", tone
            )
            if self.record and self.record.id == id_:
                self.note = ""
                self._update(record)
                self.decided.emit()
            self.shift.recorded.emit()

        def refused(error: Exception) -> None:
            self.refresh()
            self.shift.tasks.failed(error)

        self.deciding.start(
            "Recording", lambda _: self._vault.queue.decide(id_, outcome, note, override=is_override), recorded, refused
        )

    def keep_as_specimen(self) -> None:
        assert self.verification
        id_ = self.verification.id

        def kept(writer: Writer) -> None:
            self.shift.confirm(f"The signature is now a specimen of {display_name(writer)}.")
            self.shift.recorded.emit()

        self.shift.tasks.run(lambda: self._vault.specimens.add_verified(id_).writer, kept, lane=Lane.COUNTER)

    def export(
        self, file: CaseFile, to: Literal["file", "printer"], write: Callable[[], object], confirmation: str
    ) -> None:
        """Have `write` make the report. The pages and each writer's specimens are on record before they leave."""

        def work() -> None:
            for exhibit in file.exhibits.values():
                self._vault.verifications.record_report(exhibit.evidence.verification.id, to)
            if file.view:
                self._vault.documents.record_report(file.record.id, to)
            write()

        self.shift.tasks.run(work, lambda _: self.shift.confirm(confirmation))

    def refresh(self) -> None:
        """It may have been decided on another screen, or erased with its writer."""

        def vanished(error: Exception) -> None:
            if not isinstance(error, NotFoundError):
                self.shift.tasks.failed(error)
            elif self.record is shown:
                self.close()

        if shown := self.record:
            self.shift.tasks.run(lambda: self._vault.queue.get(shown.id), self._update, vanished)

    def _show(self, file: CaseFile) -> None:
        self.file = file
        self._exhibit(next((n for n, one in enumerate(file.signatures) if one.verdict is not Outcome.ACCEPT), 0))
        self._update(file.record)

    def _exhibit(self, index: int) -> None:
        assert self.file
        self.chosen = index
        if exhibit := self.file.exhibits.get(index):
            self.evidence, self.comparison = exhibit.evidence, exhibit.comparison
            self.writer, self.query = exhibit.evidence.writer, self.query or exhibit.evidence.query
        else:
            self.evidence, self.comparison, self.writer = None, None, None

    def _update(self, record: Checked) -> None:
        shown = self.record
        if shown and shown.id == record.id and len(record.decisions) >= len(shown.decisions):
            self.record = record  # reads end in any order, but decisions only ever grow
        self.changed.emit()


def _named(record: Checked) -> str:
    """By now the next case may be on show."""
    given = record.particulars
    return " ".join(filter(None, (drawn_on(given), given.reference))) or f"number {record.id}"
