"""The operator's menu and capture sessions."""

from collections.abc import Sequence
from datetime import datetime
from functools import partial

from paraph_capture import pages
from paraph_capture.kiosk import Kiosk
from paraph_capture.screens import theme
from paraph_capture.screens.screen import FormScreen
from paraph_capture.screens.widgets import Card, Entry, Field, Stack, Stepper, Text
from paraph_capture.sessions import DEFAULT_COUNT, MAX_COUNT, CaptureSession

SEARCH_FROM, MOST_ENTRIES = 8, 12
MENU = (
    ("New capture session", "Collect a writer’s signatures", pages.NewSession()),
    ("Forgery attempts", "Let someone imitate a writer who has agreed to it", pages.NewForgeries()),
    ("Capture sessions", "List, export and delete", pages.SessionList()),
    ("Desk link", "Pair with the clerk’s desk", pages.DeskLink()),
    ("Pen check", "Sample rate, pressure and tool", pages.PenCheck()),
    ("Change PIN", "Choose a new operator’s PIN", pages.ChoosePin()),
)


class MenuScreen(FormScreen):
    def __init__(self, kiosk: Kiosk, page: pages.Menu) -> None:
        super().__init__(kiosk, "Operator", back="Lock")
        for title, detail, target in MENU:
            self.body.add(Entry(title, detail, partial(self.attempt, partial(kiosk.open, target))))


class NewSessionScreen(FormScreen):
    def __init__(self, kiosk: Kiosk, page: pages.NewSession) -> None:
        super().__init__(kiosk, "New capture session")
        writer = Field("Writer’s code", "A code, not a name")
        count = Stepper("Signatures", DEFAULT_COUNT, MAX_COUNT)
        self.body.add(writer, count, Text("Start locks the tablet, so that you can hand it over.", 15, theme.QUIET))
        self.offer("Start", lambda: kiosk.hand_over(kiosk.store.plan(writer.value, count.value)), "primary")


class ListScreen(FormScreen):
    """A list of capture sessions. A long one shows its start, and a field to search the rest."""

    def list_sessions(self, sessions: Sequence[CaptureSession]) -> None:
        entries = Stack()

        def fill(wanted: str) -> None:
            found = _matching(sessions, wanted.strip().casefold())
            entries.clear_widgets()
            for session in found[:MOST_ENTRIES]:
                choose = partial(self.attempt, partial(self.choose, session))
                entries.add(Entry(_title(session), self.summary(session), choose))
            if len(found) > MOST_ENTRIES:
                entries.add(Text(f"Search to reach {len(found) - MOST_ENTRIES} more.", 15, theme.QUIET))

        if len(sessions) >= SEARCH_FROM:
            search = Field("Search", "Part of a code or a date")
            search.input.bind(text=lambda _, text: fill(text))
            self.body.add(search)
        self.body.add(entries)
        fill("")

    def summary(self, session: CaptureSession) -> str:
        kept = len(self.kiosk.store.signatures(session))
        return f"{kept} of {session.count} signed · {_when(session)}"

    def choose(self, session: CaptureSession) -> None:
        self.kiosk.open(pages.SessionDetails(session))


class NewForgeriesScreen(ListScreen):
    def __init__(self, kiosk: Kiosk, page: pages.NewForgeries) -> None:
        super().__init__(kiosk, "Forgery attempts")
        self._forger = Field("Forger’s code", "A code, not a name")
        self._count = Stepper("Attempts", DEFAULT_COUNT, MAX_COUNT)
        self.attempt(self._fill)

    def choose(self, session: CaptureSession) -> None:
        self.kiosk.hand_over(self.kiosk.store.plan(session.writer, self._count.value, self._forger.value))

    def _fill(self) -> None:
        if targets := list(self.kiosk.store.targets().values()):
            self.body.add(self._forger, self._count, Text("Pick the target to start", 14, theme.QUIET))
            self.list_sessions(targets)
        else:
            self.body.add(Card(Text("No writer has agreed to be imitated. Each is asked in a capture session.")))


class SessionListScreen(ListScreen):
    def __init__(self, kiosk: Kiosk, page: pages.SessionList) -> None:
        super().__init__(kiosk, "Capture sessions")
        self.attempt(self._fill)

    def _fill(self) -> None:
        if sessions := self.kiosk.store.sessions():
            self.list_sessions(sessions)
            self.offer("Export all", partial(_export, self, None))
        else:
            self.body.add(Card(Text("There are no capture sessions on this tablet.")))


class SessionDetailsScreen(ListScreen):
    def __init__(self, kiosk: Kiosk, page: pages.SessionDetails) -> None:
        session = page.session
        super().__init__(kiosk, _title(session))
        consent = Card(Text(f"Agreed on {_when(session)}", 14, theme.QUIET), Text(session.consent, 15))
        self.body.add(Text(self.summary(session), 16, theme.QUIET), consent)
        deletion = pages.Confirm(
            "Delete this capture session?",
            f"{_title(session)}, {_when(session)}. Its signatures, its record of consent and the exports on this "
            "tablet that hold them will be gone for good.",
            "Delete for good",
            partial(kiosk.store.delete, session),
            then=pages.SessionList(),
        )
        self.offer("Delete", partial(kiosk.open, deletion))
        self.offer("Export", partial(_export, self, session), "primary")


class ConfirmScreen(FormScreen):
    def __init__(self, kiosk: Kiosk, page: pages.Confirm) -> None:
        super().__init__(kiosk, page.question, back=None)
        self.body.add(Card(Text(page.consequence)))
        self.offer("Keep", kiosk.go_back)
        act = partial(self.in_background, "One moment…", page.action, lambda _: kiosk.open(page.then))
        self.offer(page.verb, act, "danger")


def _export(screen: FormScreen, session: CaptureSession | None) -> None:
    export = partial(screen.kiosk.store.export, session)
    screen.in_background("Exporting…", export, lambda path: screen.say(f"Exported to {path}", theme.GOOD))


def _matching(sessions: Sequence[CaptureSession], wanted: str) -> list[CaptureSession]:
    """A whole code comes before a part of one, and that before a date, which a short number may match by chance."""
    found = (session for session in sessions if wanted in f"{_title(session)} {_when(session)}".casefold())
    return sorted(found, key=lambda s: (wanted != s.writer.casefold(), wanted not in _title(s).casefold()))


def _title(session: CaptureSession) -> str:
    return f"{session.forger} imitating {session.writer}" if session.forger else session.writer


def _when(session: CaptureSession) -> str:
    moment = datetime.fromisoformat(session.consented_at)
    return f"{moment.day} {moment:%b %Y, %H:%M}"
