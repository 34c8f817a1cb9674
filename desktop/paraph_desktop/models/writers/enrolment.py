"""An enrolment in progress. It is kept in the vault's inbox, so that neither a lock nor a crash loses it."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import msgspec

from paraph.errors import ParaphError
from paraph.rules.specimen_counts import MOST_SPECIMENS
from paraph.rules.text import folded
from paraph.signatures import Kind, Signature
from paraph.vault import (
    WANTED_SPECIMENS,
    Enrolment,
    EnrolmentCheck,
    SignatureFile,
    SpecimenCheck,
    Writer,
)
from paraph_desktop.models.intake.intake import Arrival, Intake
from paraph_desktop.models.intake.tablets import Errand, TabletSignature, Use
from paraph_desktop.models.shift import Shift
from paraph_desktop.models.tasks import Activity, Lane
from paraph_desktop.models.view_model import ViewModel
from paraph_desktop.models.writers.lookup import find_writer

DRAFT = "enrolment-1"  # starts the inbox keys, and is the version of what they hold
UNFINISHED = "Another enrolment is unfinished. Finish or discard it first."


@dataclass(frozen=True)
class Applicant:
    """`is_enrolled` means that specimens are being added to a writer."""

    number: str = ""
    name: str = ""
    accounts: str = ""
    is_enrolled: bool = False


@dataclass(frozen=True)
class Offered:
    """`check` is None until the engine has looked at it."""

    key: str
    file: SignatureFile
    signature: Signature | None = None
    check: SpecimenCheck | None = None


class Enrolling(ViewModel):
    """First the `applicant` is named, then specimens are collected, and at last there is an `enrolled` writer."""

    def __init__(self, shift: Shift) -> None:
        self._shift, self._vault = shift, shift.vault
        self._prefix = f"{DRAFT}\0{folded(shift.operator.name)}\0"
        self.intake = Intake(shift, self.take, MOST_SPECIMENS)
        self.checking, self.saving = Activity(shift.tasks, Lane.COUNTER), Activity(shift.tasks, Lane.COUNTER)
        self.applicant, self.is_collecting = Applicant(), False
        self.offered: list[Offered] = []
        self.check: EnrolmentCheck | None = None
        self.enrolled: Writer | None = None
        self.saving.start("Opening", lambda _: self._read_draft(), self._resume)

    @property
    def good(self) -> int:
        """How many usable specimens there are of the commoner kind."""
        usable = [o.signature for o in self.offered if o.signature and not (o.check and o.check.problem)]
        return max(sum(signature.kind is kind for signature in usable) for kind in Kind)

    @property
    def is_ready(self) -> bool:
        busy = self.checking.running or self.saving.running or self.intake.reading
        return bool(self.check and self.check.ok and not busy)

    @property
    def errand(self) -> Errand:
        steps = max(WANTED_SPECIMENS, self.good + 1)
        return Errand(Use.ENROL, self.applicant.number, "A specimen of your signature", "", self.good + 1, steps)

    def begin(self, applicant: Applicant) -> None:
        applicant = replace(applicant, number=applicant.number.strip())

        def keep() -> None:
            if not applicant.number:
                raise ParaphError("Type the customer number first.")
            if not applicant.is_enrolled and find_writer(self._vault, applicant.number):
                raise ParaphError("That customer number is enrolled already. Look it up under Writers.")
            self._vault.inbox.put(self._prefix, msgspec.json.encode(applicant), writer=applicant.number)
            for offered in self.offered:  # a corrected number, so that erasing the writer finds them
                self._keep(offered, applicant.number)

        def begun(_: None) -> None:
            self.applicant, self.is_collecting, self.enrolled = applicant, True, None
            self._recheck()

        if not self.saving.running:  # or a draft that is still being read would be taken for this customer's
            self.saving.start("Checking the number", lambda _: keep(), begun)

    def extend(self, writer: Writer) -> None:
        if self.offered and self.applicant.number != writer.number:
            self._shift.refuse(UNFINISHED)
        else:
            self.begin(Applicant(writer.number, writer.name, ", ".join(writer.accounts), is_enrolled=True))

    def edit_applicant(self) -> None:
        self.is_collecting = False
        self.changed.emit()

    def take(self, arrival: Arrival) -> None:
        offered, number = Offered(arrival.key, arrival.file, arrival.signature), self.applicant.number
        if self.saving.running and self.is_collecting:  # it came while Enrol was being pressed
            self._shift.refuse("That signature came too late for this enrolment, and was not used.")
            return
        self.offered = [*(other for other in self.offered if other.key != offered.key), offered]

        def keep() -> None:
            self._keep(offered, number)
            arrival.kept()

        self._in_order(keep)
        self._recheck()

    def take_from_tablet(self, signed: TabletSignature) -> None:
        if folded(writer := signed.errand.writer) == folded(self.applicant.number):
            self.take(signed.arrival)
        else:
            self._shift.refuse(f"That specimen is for {writer}. Start their enrolment first, or discard it.")

    def remove(self, key: str) -> None:
        self.offered = [offered for offered in self.offered if offered.key != key]
        self._in_order(lambda: self._vault.inbox.remove(self._prefix + key))
        self._recheck()

    def finish(self) -> None:
        applicant, files, specimens = self.applicant, [o.file for o in self.offered], self._vault.specimens

        def enrol() -> Enrolment:
            if applicant.is_enrolled:
                enrolment = specimens.add(applicant.number, files)
            else:
                accounts = applicant.accounts.split(",")
                enrolment = specimens.enrol(applicant.number, files, name=applicant.name, accounts=accounts)
            self._drop_draft()
            return enrolment

        def finished(enrolment: Enrolment) -> None:
            self._reset(enrolment.writer)
            self._shift.recorded.emit()

        self.saving.start("Enrolling", lambda _: enrol(), finished)

    def discard(self) -> None:
        self._in_order(self._drop_draft)
        self._reset(None)

    def _reset(self, enrolled: Writer | None) -> None:
        self.checking.cancel()
        self.intake.abandon()
        self.applicant, self.is_collecting, self.offered, self.check = Applicant(), False, [], None
        self.enrolled = enrolled
        self.changed.emit()

    def _recheck(self) -> None:
        offered, applicant = self.offered, self.applicant

        def checked(check: EnrolmentCheck) -> None:
            pairs = zip(offered, check.specimens, strict=True)
            self.offered = [replace(o, check=c, signature=o.signature or c.signature) for o, c in pairs]
            self.check = check
            self.changed.emit()

        self.check = None
        self.checking.cancel()
        if offered:
            files = [o.file for o in offered]
            self.checking.start("Checking", lambda _: self._vault.specimens.check(files, applicant.number), checked)
        self.changed.emit()

    def _in_order(self, work: Callable[[], object]) -> None:
        self._shift.tasks.run(work, lane=Lane.COUNTER)

    def _keep(self, offered: Offered, number: str) -> None:
        self._vault.inbox.put(self._prefix + offered.key, offered.file.data, offered.file.name, writer=number)

    def _drop_draft(self) -> None:
        for item in reversed(self._vault.inbox.items()):  # the applicant goes last, so no specimen is left nameless
            if item.key.startswith(self._prefix):
                self._vault.inbox.remove(item.key)

    def _read_draft(self) -> tuple[Applicant, list[Offered]]:
        own = {i.key.removeprefix(self._prefix): i for i in self._vault.inbox.items() if i.key.startswith(self._prefix)}
        if "" not in own:
            return Applicant(), []
        applicant = msgspec.json.decode(own.pop("").data, type=Applicant)
        return applicant, [Offered(key, SignatureFile(item.note, item.data)) for key, item in own.items()]

    def _resume(self, draft: tuple[Applicant, list[Offered]]) -> None:
        self.applicant, self.offered = draft
        self.is_collecting = bool(self.applicant.number)
        self._recheck()
