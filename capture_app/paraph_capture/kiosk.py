"""The whole app without its screens: which page is up, and who may go where."""

import time
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

from paraph_capture import pages, pin
from paraph_capture.errors import CaptureError
from paraph_capture.link.courier import Courier
from paraph_capture.recording import Recording
from paraph_capture.sessions import CaptureSession, Plan, SessionStore
from paraph_capture.wording import Phrase, Wording
from paraph_common.files import make_private_folder

# Seconds without a touch before a page gives way to the home page.
NOTICE_SECONDS = 8
OPERATOR_SECONDS = 120
SESSION_SECONDS = 300


class Kiosk:
    def __init__(self, storage: Path, exports: Path | None = None, clock: Callable[[], float] = time.time) -> None:
        make_private_folder(storage)
        self.store = SessionStore(storage, exports)
        self.courier = Courier(storage / "link")
        self.pin = pin.PinLock(storage / "pin.json")
        self._clock = clock  # not the monotonic one, which stops while a tablet sleeps
        self.go_home()

    def go_home(self) -> None:
        """Lock the tablet. A new one first needs its PIN."""
        self._show(pages.Home() if self.pin.is_set else pages.ChoosePin())

    def go_back(self) -> None:
        """The back key. It never throws away a signature under way."""
        match self.page:
            case pages.Collecting() | pages.Answering():
                pass
            case pages.OperatorPage() if self.page != pages.Menu() and self.pin.is_set:
                self._show(self.page.parent)
            case _:
                self.go_home()

    def touched(self) -> None:
        self._touched_at = self._clock()

    def pause(self) -> None:
        """Whoever picks the tablet up next may not be the operator."""
        if isinstance(self.page, pages.OperatorPage):
            self.go_home()

    def tick(self) -> None:
        """Follow the desk and the clock. A request waits for a capture session, and locks anything else."""
        request, idle = self.courier.request, abs(self._clock() - self._touched_at)
        match self.page:
            case pages.Consent() | pages.Collecting():
                if idle > SESSION_SECONDS:
                    self.go_home()
            case pages.Answering(prompt) if request and request.id == prompt.id:
                pass
            case _ if request:
                self._show(pages.Answering(request))
            case pages.Answering():
                self._show(pages.Notice("This request has ended", "Please ask the clerk if you still need to sign."))
            case pages.Sending() | pages.Notice() if idle > NOTICE_SECONDS:
                self.go_home()
            case _ if idle > OPERATOR_SECONDS:
                self.go_home()

    def ask_for_pin(self) -> None:
        self._show(pages.EnterPin())

    def enter_pin(self, digits: str) -> None:
        """Unlock the tablet or, when a PIN is being chosen, take one of its two entries."""
        match self.page:
            case pages.ChoosePin(first=None):
                pin.require_valid(digits)
                self._show(pages.ChoosePin(digits))
            case pages.ChoosePin(first) if first != digits:
                self._show(pages.ChoosePin(mismatched=True))
            case pages.ChoosePin():
                self.pin.choose(digits)
                self._show(pages.Menu())
            case _:
                self.pin.check(digits)
                self._show(pages.Menu())

    def open(self, page: pages.OperatorPage) -> None:
        self._require_operator()
        self._show(page)

    def start(self, plan: Plan) -> None:
        """Hand over, unless the code is in use. Two people under one code would spoil a corpus."""
        if earlier := tuple(one for one in self.store.sessions() if plan.signer in (one.writer, one.forger)):
            self.open(pages.ReusedCode(plan, earlier))
        else:
            self.hand_over(plan)

    def hand_over(self, plan: Plan) -> None:
        """Lock the tablet, and ask the writer for their consent."""
        self._require_operator()
        self._show(pages.Consent(plan))

    def hand_back(self, session: CaptureSession, numbers: Sequence[int]) -> None:
        """Lock the tablet, for the same person to sign these again under the consent that they gave."""
        self._require_operator()
        wording = replace(self.store.study.read(), language=session.language).wording
        self._show(pages.Collecting(session, tuple(numbers), wording, self._specimens(session)))

    def agree(self, *, may_be_imitated: bool = False) -> None:
        if isinstance(self.page, pages.Consent):
            plan = self.page.plan
            specimens = self._specimens(plan)
            session = self.store.begin(plan, may_be_imitated=may_be_imitated)
            self._show(pages.Collecting(session, tuple(session.numbers), plan.wording, specimens))

    def sign(self, recording: Recording) -> None:
        match page := self.page:
            case pages.Answering(prompt):
                self.courier.answer(prompt.id, recording)
                self._show(pages.Sending(prompt.id))
            case pages.Collecting(session, numbers, wording, step=step):
                self.store.save(session, numbers[step - 1], recording)
                self._show(replace(page, step=step + 1) if step < len(numbers) else _farewell(Phrase.THANKS, wording))

    def retake(self) -> None:
        """Go back one signature. The old one stays until its replacement is done."""
        if isinstance(page := self.page, pages.Collecting) and page.step > 1:
            self._show(replace(page, step=page.step - 1))

    def stop_signing(self) -> None:
        wording = Wording()
        match self.page:
            case pages.Answering(prompt):
                self.courier.decline(prompt.id)
            case pages.Consent(Plan(wording=wording)) | pages.Collecting(wording=wording):
                pass
        self._show(_farewell(Phrase.STOPPED, wording))

    def _specimens(self, of: Plan | CaptureSession) -> tuple[Recording, ...]:
        return tuple(self.store.specimens(of.writer)) if of.forger else ()

    def _require_operator(self) -> None:
        if not (isinstance(self.page, pages.OperatorPage) and self.pin.is_set):
            raise CaptureError("Enter the operator’s PIN first.")

    def _show(self, page: pages.Page) -> None:
        self.page = page
        self.touched()


def _farewell(title: Phrase, wording: Wording) -> pages.Notice:
    return pages.Notice(wording(title), wording(Phrase.HAND_BACK), wording(Phrase.CLOSE))
