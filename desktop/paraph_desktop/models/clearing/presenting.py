"""A cheque or a form at the counter: what it is said to be, its pages and signatures, and then its verdict."""

from collections.abc import Callable
from dataclasses import dataclass, replace

from paraph.errors import ParaphError
from paraph.reading.lists.amounts import to_amount
from paraph.signatures import Trace
from paraph.vault import Document, Particulars, SignatureFile
from paraph.vault.documents.reading import MOST_SIGNATURES
from paraph_desktop.models.accounts.lookup import AccountSearch
from paraph_desktop.models.clearing.rechecking import Rechecking
from paraph_desktop.models.intake.intake import Arrival, Intake, read_whole
from paraph_desktop.models.intake.tablets import Errand, TabletSignature, Use
from paraph_desktop.models.shift import Shift, Tone
from paraph_desktop.models.tasks import Activity, Lane
from paraph_desktop.models.verifying.case import Case
from paraph_desktop.models.view_model import ViewModel
from paraph_desktop.models.wording import money


@dataclass(frozen=True)
class Typed:
    account: str = ""
    amount: str = ""
    serial: str = ""

    @classmethod
    def of(cls, given: Particulars) -> "Typed":
        return cls(given.account, "" if given.amount is None else str(given.amount), given.reference)


class Presenting(ViewModel):
    """`arrivals` are collected until the clerk checks them. A tablet's stay in the inbox until they are on record."""

    def __init__(self, shift: Shift) -> None:
        self._shift = shift
        self.intake, self.case = Intake(shift, self.take, MOST_SIGNATURES, read_whole), Case(shift)
        self.rechecking, self.search = Rechecking(self.case), AccountSearch(shift)
        self.checking = Activity(shift.tasks, Lane.COUNTER)
        self.typed = Typed()
        self.arrivals: list[Arrival] = []
        self._signed: set[str] = set()
        self.intake.began.connect(self.case.close)  # a verdict must never stand beside the next document's error
        self.rechecking.replaced.connect(self._open)

    @property
    def is_fixed(self) -> bool:
        """What someone has signed for on a screen cannot be changed under their signature."""
        return self.checking.running or any(arrival.key in self._signed for arrival in self.arrivals)

    @property
    def amount_in_words(self) -> tuple[str, Tone]:
        try:
            amount = to_amount(self.typed.amount)
        except ParaphError as error:
            return str(error), Tone.BAD
        return ("No amount" if amount is None else f"Read as {money(amount)}"), Tone.PLAIN

    @property
    def errand(self) -> Errand | None:
        """None until there is an account, and the amount can be read."""
        typed = self.typed
        if not typed.account.strip() or self.amount_in_words[1] is Tone.BAD:
            return None
        parts = {"Account": typed.account, "amount": money(to_amount(typed.amount)), "serial": typed.serial}
        purpose = ", ".join(f"{name} {text.strip()}" for name, text in parts.items() if text.strip())
        return Errand(Use.DOCUMENT, "", purpose, typed.serial, account=typed.account, amount=typed.amount)

    @property
    def is_ready(self) -> bool:
        is_busy = self.checking.running or self.intake.reading or self.intake.scanning.running
        return bool(self.arrivals and self.errand and not is_busy)

    def type(self, **texts: str) -> None:
        if not self.is_fixed:
            self._fill(replace(self.typed, **texts))

    def begin(self, account: str = "") -> None:
        """A tablet's signatures that were not checked go back to wait as late ones."""
        self._start(Typed(account))

    def repeat(self) -> None:
        """For a document that comes back, as with a second signature."""
        if document := self.case.document:
            self._start(Typed.of(document.particulars))

    def take(self, arrival: Arrival) -> None:
        if self.checking.running:
            self._shift.refuse("That came too late for this document, and was not used.")
            return
        self.case.close()
        self.arrivals = [*(other for other in self.arrivals if other.key != arrival.key), arrival]
        if isinstance(arrival.signature, Trace) and self.errand:
            self._signed.add(arrival.key)
        self.changed.emit()

    def take_from_tablet(self, signed: TabletSignature) -> None:
        wanted = Typed(signed.errand.account, signed.errand.amount, signed.errand.reference)
        if self.arrivals and wanted != self.typed:
            self._shift.refuse("That signature is for another document. Check or drop this one first.")
            return
        self._fill(wanted)
        self.take(signed.arrival)

    def remove(self, arrival: Arrival) -> None:
        self.arrivals = [other for other in self.arrivals if other is not arrival]
        self._shift.tasks.run(arrival.kept, lambda _: self.changed.emit())

    def check(self) -> None:
        typed, arrivals = self.typed, self.arrivals

        def clear() -> Document:
            document = self._clear(typed, [arrival.file for arrival in arrivals], attended=True)
            for arrival in arrivals:
                arrival.kept()
            return document

        if self.is_ready:
            self.checking.start("Checking the document", lambda _: clear(), self._show)

    def try_sample(self, make: Callable[[], tuple[Particulars, SignatureFile]]) -> None:
        """Each stands for another visitor to the counter, so none is a repeated attempt."""

        def clear() -> Document:
            given, file = make()
            return self._clear(Typed.of(given), [file], attended=False)

        self.begin()
        self.checking.start("Checking the document", lambda _: clear(), self._show)

    def _clear(self, typed: Typed, files: list[SignatureFile], *, attended: bool) -> Document:
        documents = self._shift.vault.documents
        return documents.clear(typed.account, files, amount=typed.amount, reference=typed.serial, attended=attended)

    def _show(self, document: Document) -> None:
        self.arrivals, self._signed = [], set()
        self._open(document)
        self._fill(Typed())  # or the next cheque, however it comes, would pass for this one
        self._shift.recorded.emit()

    def _open(self, document: Document) -> None:
        self.case.open(document)

    def _start(self, typed: Typed) -> None:
        self.intake.abandon()
        self.checking.cancel()
        self.arrivals, self._signed = [], set()
        self.case.close()
        self._fill(typed)

    def _fill(self, typed: Typed) -> None:
        self.typed = typed
        if typed.account != self.search.text:
            self.search.find(typed.account)
        self.changed.emit()
