"""One verification under a person's eye: its evidence, and their decision."""

from collections.abc import Callable
from typing import Literal

from psygnal import Signal

from paraph.rules import overrides
from paraph.signatures import Signature
from paraph.vault import Evidence, NotFoundError, Verification, Writer
from paraph.verdicts.verdict import Outcome
from paraph_desktop.models.shift import Shift, Tone
from paraph_desktop.models.tasks import Activity, Lane
from paraph_desktop.models.verifying.comparison import Comparison, compare
from paraph_desktop.models.view_model import ViewModel
from paraph_desktop.models.wording import OUTCOMES, display_name


class Case(ViewModel):
    """The verdict is there at once; `evidence` and `comparison` follow. `note` is what is being typed."""

    decided = Signal()

    def __init__(self, shift: Shift) -> None:
        self.shift, self._verifications = shift, shift.vault.verifications
        self.loading, self.deciding = Activity(shift.tasks, Lane.COUNTER), Activity(shift.tasks, Lane.RECORDS)
        self.verification: Verification | None = None
        self.writer: Writer | None = None
        self.query: Signature | None = None
        self.evidence: Evidence | None = None
        self.comparison: Comparison | None = None
        self.note = ""
        shift.recorded.connect(self._refresh)

    def open(
        self, verification: Verification | None, writer: Writer | None = None, query: Signature | None = None
    ) -> None:
        self.verification, self.writer, self.query = verification, writer, query
        self.evidence, self.comparison, self.note = None, None, ""
        self.loading.cancel()
        if verification:
            self.loading.start("Comparing", lambda _: self._load(verification), self._show)
        self.changed.emit()

    def close(self) -> None:
        self.open(None)

    def is_override(self, outcome: Outcome) -> bool:
        """Whether this decision needs a supervisor and a note."""
        assert self.verification
        return overrides.is_override(self.verification, outcome)

    def may_decide(self, outcome: Outcome) -> bool:
        if not self.verification or self.deciding.running:
            return False
        return overrides.may_decide(self.verification, outcome, is_supervisor=self.shift.is_supervisor)

    def decide(self, outcome: Outcome) -> None:
        assert self.verification
        id_, note = self.verification.id, self.note
        if self.is_override(outcome) and not note.strip():
            self.shift.refuse("That overrules the last word. Say why in the note, and press again.")
            return
        record = self._verifications.override if self.is_override(outcome) else self._verifications.decide

        def recorded(verification: Verification) -> None:
            tone = Tone.GOOD if outcome is Outcome.ACCEPT else Tone.PLAIN
            self.shift.noticed.emit(f"Your decision is recorded: {OUTCOMES[outcome].lower()}.", tone)
            if self.verification and self.verification.id == id_:
                self.note = ""
                self._update(verification)
                self.decided.emit()
            self.shift.recorded.emit()

        self.deciding.start("Recording", lambda _: record(id_, outcome, note), recorded)

    def keep_as_specimen(self) -> None:
        assert self.verification
        id_ = self.verification.id

        def kept(writer: Writer) -> None:
            self.shift.confirm(f"The signature is now a specimen of {display_name(writer)}.")
            self.shift.recorded.emit()

        self.shift.tasks.run(lambda: self.shift.vault.specimens.add_verified(id_).writer, kept, lane=Lane.COUNTER)

    def export(
        self, verification: Verification, to: Literal["file", "printer"], write: Callable[[], object], confirmation: str
    ) -> None:
        """Have `write` make the report, which is on record before anything leaves."""

        def work() -> None:
            self._verifications.record_report(verification.id, to)
            write()

        self.shift.tasks.run(work, lambda _: self.shift.confirm(confirmation))

    def _load(self, verification: Verification) -> tuple[Evidence, Comparison]:
        evidence = self._verifications.evidence(verification.id)
        return evidence, compare(evidence)

    def _show(self, loaded: tuple[Evidence, Comparison]) -> None:
        self.evidence, self.comparison = loaded
        self.writer, self.query = self.evidence.writer, self.query or self.evidence.query
        self._update(self.evidence.verification)

    def _refresh(self) -> None:
        """It may have been decided on another screen, or erased with its writer."""

        def vanished(error: Exception) -> None:
            if not isinstance(error, NotFoundError):
                self.shift.tasks.failed(error)
            elif self.verification is shown:
                self.close()

        if shown := self.verification:
            self.shift.tasks.run(lambda: self._verifications.get(shown.id), self._update, vanished)

    def _update(self, verification: Verification) -> None:
        shown = self.verification
        if shown and shown.id == verification.id and len(verification.decisions) >= len(shown.decisions):
            self.verification = verification  # reads end in any order, but decisions only ever grow
        self.changed.emit()
