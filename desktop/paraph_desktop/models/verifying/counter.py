"""The customer at the counter, and the signature that they bring."""

from contextlib import suppress

from paraph.errors import ModelError
from paraph.vault import Verification, Verified, Writer
from paraph_desktop.models.exploring.demo import Demo
from paraph_desktop.models.intake.intake import Arrival, Intake
from paraph_desktop.models.intake.tablets import Errand, TabletSignature, Use
from paraph_desktop.models.shift import Shift
from paraph_desktop.models.tasks import Activity, Lane
from paraph_desktop.models.verifying.case import Case
from paraph_desktop.models.view_model import ViewModel

USUAL_PURPOSE = "To confirm that it is you"


class Counter(ViewModel):
    """`recent` are the writer's verifications of the last 24 hours. `arrival` is the signature last judged."""

    def __init__(self, shift: Shift, demo: Demo | None = None) -> None:
        self._shift, self._verifications, self._demo = shift, shift.vault.verifications, demo
        self.intake, self.case = Intake(shift, self.take, most=1), Case(shift)
        self.verifying, self._preparing = Activity(shift.tasks, Lane.COUNTER), Activity(shift.tasks, Lane.COUNTER)
        self.writer: Writer | None = None
        self.reference = self.purpose = ""
        self.recent: tuple[Verification, ...] = ()
        self.arrival: Arrival | None = None
        self._repeated: Verification | None = None
        self.intake.began.connect(self.case.close)  # a verdict must never stand beside the next signature's error

    @property
    def errand(self) -> Errand:
        assert self.writer
        return Errand(Use.VERIFY, self.writer.number, self.purpose.strip() or USUAL_PURPOSE, self.reference)

    def serve(self, writer: Writer | None) -> None:
        self.writer, self.recent = writer, ()
        self.await_signature()

    def repeat_transaction(self) -> None:
        """For a rescan, or a customer who signs once more."""
        if record := self.case.verification:
            self.await_signature(record.reference, record.purpose)
            self._repeated = record

    def await_signature(self, reference: str = "", purpose: str = "") -> None:
        self.reference, self.purpose, self._repeated = reference, purpose, None
        self.intake.abandon()
        self.verifying.cancel()
        self._preparing.cancel()
        self.arrival = None
        self.case.close()
        if writer := self.writer:
            self._preparing.start("Preparing", lambda _: self._prepare(writer), self._show_recent)
        self.changed.emit()

    def take(self, arrival: Arrival) -> None:
        if not (writer := self.writer):
            self._shift.refuse("Choose the customer first, and then bring their signature.")
            return
        reference, purpose, again = self.reference, self.purpose, self._checked_again(arrival)
        attended = not (self._demo and self._demo.is_sample(arrival.file))

        def verify() -> Verified:
            verified = self._verifications.verify(
                writer.number, arrival.file, reference=reference, purpose=purpose, again=again, attended=attended
            )
            arrival.kept()
            return verified

        def show(verified: Verified) -> None:
            self.arrival, self.writer, self.recent = arrival, verified.writer, verified.recent
            self.reference = self.purpose = ""  # or the next cheque, however it comes, would pass for this one
            self._repeated = None
            self.case.open(verified.verification, verified.writer, arrival.signature)
            self.changed.emit()
            self._shift.recorded.emit()

        self.case.close()
        self.verifying.start("Verifying", lambda _: verify(), show)
        self.changed.emit()

    def take_from_tablet(self, signed: TabletSignature) -> None:
        def verify(writer: Writer) -> None:
            self.serve(writer)
            self.reference, self.purpose = signed.errand.reference, signed.errand.purpose
            self.take(signed.arrival)

        self.verifying.start("Verifying", lambda _: self._shift.vault.writers.get(signed.errand.writer), verify)

    def adjust_crop(self) -> None:
        if self.arrival and self.arrival.pages:
            self.intake.crop(self.arrival.pages, again=True)

    def _checked_again(self, arrival: Arrival) -> int | None:
        """The verification whose transaction the clerk goes on with."""
        if arrival.is_recropped and self.case.verification:
            return self.case.verification.id
        record = self._repeated
        return record.id if record and (record.reference, record.purpose) == (self.reference, self.purpose) else None

    def _prepare(self, writer: Writer) -> tuple[Verification, ...]:
        with suppress(ModelError):  # the engine may lack one of the writer's kinds, which a query of that kind will say
            self._verifications.prepare(writer.number)
        return self._verifications.recent(writer.number)

    def _show_recent(self, recent: tuple[Verification, ...]) -> None:
        self.recent = recent
        self.changed.emit()
