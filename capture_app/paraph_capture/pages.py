"""The places that the app can be. A page is a value; a screen draws one."""

from collections.abc import Callable
from dataclasses import dataclass, field

from paraph_capture.recording import Recording
from paraph_capture.sessions import CaptureSession, Plan
from paraph_common.protocol import Prompt


@dataclass(frozen=True)
class Page:
    pass


class OperatorPage(Page):
    """Behind the PIN. To be on one of these pages is what it means for the tablet to be unlocked."""


class Home(Page):
    pass


class EnterPin(Page):
    pass


@dataclass(frozen=True)
class Consent(Page):
    plan: Plan


@dataclass(frozen=True)
class Collecting(Page):
    """Signature `number` of a capture session. A forger is shown `specimens`."""

    session: CaptureSession
    number: int = 1
    specimens: tuple[Recording, ...] = field(default=(), compare=False)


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


class SessionList(OperatorPage):
    pass


@dataclass(frozen=True)
class SessionDetails(OperatorPage):
    session: CaptureSession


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
