"""The places that the app can be. A page is a value; a screen draws one."""

from collections.abc import Callable
from dataclasses import dataclass, field

from paraph_capture.recording import Recording
from paraph_capture.sessions import CaptureSession, Plan
from paraph_capture.study import CONSENTS
from paraph_capture.wording import Phrase, Wording
from paraph_common.protocol import Prompt


@dataclass(frozen=True)
class Page:
    pass


class OperatorPage(Page):
    """Behind the PIN. To be on one of these pages is what it means for the tablet to be unlocked."""

    @property
    def parent(self) -> "OperatorPage":
        """Where Back leads."""
        return Menu()


class Home(Page):
    pass


class EnterPin(Page):
    pass


@dataclass(frozen=True)
class Consent(Page):
    plan: Plan


@dataclass(frozen=True)
class Collecting(Page):
    """The signatures `numbers` of a capture session, at `step`, counted from 1. A forger is shown `specimens`."""

    session: CaptureSession
    numbers: tuple[int, ...]
    wording: Wording
    specimens: tuple[Recording, ...] = field(default=(), compare=False)
    step: int = 1


@dataclass(frozen=True)
class Answering(Page):
    prompt: Prompt


@dataclass(frozen=True)
class Sending(Page):
    request_id: str


@dataclass(frozen=True)
class Notice(Page):
    title: str
    text: str
    close: str = Phrase.CLOSE


@dataclass(frozen=True)
class ChoosePin(OperatorPage):
    """`first` is the first entry, while the second is awaited."""

    first: str | None = field(default=None, repr=False)
    mismatched: bool = False


class Menu(OperatorPage):
    pass


class NewSession(OperatorPage):
    pass


class NewForgeries(OperatorPage):
    pass


@dataclass(frozen=True)
class ReusedCode(OperatorPage):
    """The plan's signer is named in the capture sessions `earlier`, newest first."""

    plan: Plan
    earlier: tuple[CaptureSession, ...]

    @property
    def parent(self) -> OperatorPage:
        return NewForgeries() if self.plan.forger else NewSession()


class SessionList(OperatorPage):
    pass


@dataclass(frozen=True)
class SessionDetails(OperatorPage):
    session: CaptureSession

    @property
    def parent(self) -> OperatorPage:
        return SessionList()


@dataclass(frozen=True)
class SignatureDetails(OperatorPage):
    session: CaptureSession
    number: int

    @property
    def parent(self) -> OperatorPage:
        return SessionDetails(self.session)


class StudySettings(OperatorPage):
    pass


class PhraseList(OperatorPage):
    @property
    def parent(self) -> OperatorPage:
        return StudySettings()


@dataclass(frozen=True)
class Rewording(OperatorPage):
    phrase: Phrase

    @property
    def parent(self) -> OperatorPage:
        return StudySettings() if self.phrase in CONSENTS else PhraseList()


class DeskLink(OperatorPage):
    pass


class PenCheck(OperatorPage):
    pass


@dataclass(frozen=True)
class Confirm(OperatorPage):
    """A last question before something is destroyed."""

    question: str
    consequence: str
    verb: str
    action: Callable[[], None]
    then: OperatorPage

    @property
    def parent(self) -> OperatorPage:
        return self.then
