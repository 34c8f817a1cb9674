# mypy: allow-subclassing-any
"""Looking over capture sessions and their signatures."""

from collections.abc import Sequence
from datetime import datetime
from functools import partial

from kivy.metrics import dp
from kivy.uix.behaviors import ButtonBehavior
from kivy.uix.gridlayout import GridLayout

from paraph_capture import pages
from paraph_capture.codes import folded
from paraph_capture.errors import CaptureError
from paraph_capture.kiosk import Kiosk
from paraph_capture.pens.events import PenEvent
from paraph_capture.recording import Recording
from paraph_capture.screens import theme
from paraph_capture.screens.paper import ReplayPaper, Thumbnail
from paraph_capture.screens.screen import FormScreen
from paraph_capture.screens.widgets import Action, Card, Entry, Field, Panel, Paragraphs, Row, Stack, Text
from paraph_capture.sessions import CaptureSession, SessionStore
from paraph_capture.study import ENOUGH_TO_EVALUATE

SEARCH_FROM, MOST_ENTRIES = 8, 12
TILE_WIDTH, THUMBNAIL_HEIGHT = 140, 76
REPLAY_SHARE = 0.4  # of the window's height


class ListScreen(FormScreen):
    """A list of capture sessions. A long one shows its start, and a field to search the rest."""

    def list_sessions(self, sessions: Sequence[CaptureSession]) -> None:
        entries = Stack()

        def show(found: Sequence[CaptureSession]) -> None:
            for session in found[:MOST_ENTRIES]:
                choose = partial(self.attempt, partial(self.choose, session))
                entries.add(Entry(title(session), self.detail(session), choose))
            if rest := found[MOST_ENTRIES:]:
                entries.add(self.button(f"Show more ({len(rest)})", partial(extend, rest), "quiet"))

        def extend(rest: Sequence[CaptureSession]) -> None:
            entries.remove_widget(entries.children[0])
            show(rest)

        def search(field: object, wanted: str) -> None:
            entries.clear_widgets()
            show(_matching(sessions, folded(wanted)))

        if len(sessions) >= SEARCH_FROM:
            field = Field("Search", "Part of a code or a date")
            field.input.bind(text=search)
            self.body.add(field)
        self.body.add(entries)
        show(sessions)

    def detail(self, session: CaptureSession) -> str:
        return summary(self.kiosk.store, session)

    def choose(self, session: CaptureSession) -> None:
        self.kiosk.open(pages.SessionDetails(session))


class SessionListScreen(ListScreen):
    def __init__(self, kiosk: Kiosk, page: pages.SessionList) -> None:
        super().__init__(kiosk, "Capture sessions")
        self.attempt(self._fill)

    def _fill(self) -> None:
        store = self.kiosk.store
        if not (sessions := store.sessions()):
            self.body.add(Card(Text("There are no capture sessions on this tablet.")))
            return
        genuine, forged = store.totals(), store.totals(forged=True)
        totals = f"Writers: {len(genuine)} · Signatures: {genuine.total()} · Forgeries: {forged.total()}"
        self.body.add(Text(totals, 15, theme.QUIET))
        if few := sorted(writer for writer in {*genuine, *forged} if genuine[writer] < ENOUGH_TO_EVALUATE):
            names = ", ".join(few[:MOST_ENTRIES]) + "…" * (len(few) > MOST_ENTRIES)
            self.body.add(Text(f"Under {ENOUGH_TO_EVALUATE} signatures, too few to evaluate: {names}", 15))
        self.list_sessions(sessions)
        self.offer("Export all", partial(_export, self, None))


class Tile(ButtonBehavior, Stack):
    def __init__(self, action: Action) -> None:
        super().__init__(padding=dp(8), spacing=4, on_release=lambda _: action())
        self.picture = Thumbnail(size_hint_y=None, height=dp(THUMBNAIL_HEIGHT))
        self.caption = Text(" ", 14, theme.QUIET, halign="center")
        self.add(self.picture, self.caption)
        Panel(self)


class SessionDetailsScreen(FormScreen):
    def __init__(self, kiosk: Kiosk, page: pages.SessionDetails) -> None:
        self._session = session = page.session
        super().__init__(kiosk, title(session))
        self._missing, self._unshown = kiosk.store.missing(session), list(session.numbers)
        self._tiles = tiles = GridLayout(cols=1, spacing=dp(8), size_hint_y=None)
        tiles.bind(minimum_height=tiles.setter("height"))
        tiles.bind(width=lambda _, width: setattr(tiles, "cols", max(1, int(width / dp(TILE_WIDTH)))))
        consent = Card(Text(f"Agreed on {when(session)}", 14, theme.QUIET), Paragraphs(session.consent, 15))
        self.body.add(Text(f"{summary(kiosk.store, session)}. Tap one to replay it.", 16, theme.QUIET), tiles, consent)
        deletion = pages.Confirm(
            "Delete this capture session?",
            f"This is {title(session)}, {when(session)}. Its signatures, its record of consent and the exports on this "
            "tablet that hold them will be gone for good.",
            "Delete for good",
            partial(kiosk.store.delete, session),
            then=pages.SessionList(),
        )
        self.offer("Delete", partial(kiosk.open, deletion))
        if self._missing:
            self.offer("Resume", partial(kiosk.hand_back, session, self._missing))
        self.offer("Export", partial(_export, self, session), "primary")

    def update(self, events: Sequence[PenEvent]) -> None:
        """One signature a frame."""
        super().update(events)
        if self._unshown:
            number = self._unshown.pop(0)
            self._tiles.add_widget(tile := Tile(self.opener(pages.SignatureDetails(self._session, number))))
            try:
                tile.picture.show(recording := self.kiosk.store.recording(self._session, number))
                tile.caption.text = f"{number} · {_duration(recording)}"
            except CaptureError:
                tile.caption.text = f"{number} · {'missing' if number in self._missing else 'damaged'}"
                tile.caption.color = theme.DANGER


class SignatureScreen(FormScreen):
    def __init__(self, kiosk: Kiosk, page: pages.SignatureDetails) -> None:
        session, number = page.session, page.number
        super().__init__(kiosk, f"Signature {number} of {session.count}")
        self._paper: ReplayPaper | None = None
        self._about = Text(title(session), 16, theme.QUIET, halign="left")
        previous, following = (self._step("Previous", page, -1), self._step("Next", page, 1))
        self._controls = Row(previous, following)
        self.body.add(self._about)
        if number in kiosk.store.missing(session):
            self.body.add(Card(Text("It was dropped, or never signed.")))
        else:
            self.attempt(lambda: self._play(kiosk.store.recording(session, number)))
            dropping = pages.Confirm(
                f"Drop signature {number}?",
                "It will be gone for good, and so will the exports on this tablet that hold it. "
                "The other signatures keep their numbers.",
                "Drop for good",
                partial(kiosk.store.drop, session, number),
                then=page.parent,
            )
            self.offer("Drop", partial(kiosk.open, dropping))
        advice = f"Retake locks the tablet, for {session.signer} to sign. Nothing is replaced until they press Done."
        self.body.add(self._controls, Text(advice, 15, theme.QUIET))
        self.offer("Retake", partial(kiosk.hand_back, session, [number]), "primary")

    def update(self, events: Sequence[PenEvent]) -> None:
        if self._paper:
            self._paper.height = REPLAY_SHARE * self.height
            self._pause.text = self._paper.toggle_phrase
            self._paper.update()

    def _step(self, name: str, page: pages.SignatureDetails, by: int) -> object:
        there = pages.SignatureDetails(page.session, page.number + by)
        return self.button(name, self.opener(there), size_hint_x=1, disabled=there.number not in page.session.numbers)

    def _play(self, recording: Recording) -> None:
        self._paper = ReplayPaper([recording], size_hint_y=None)
        self._pause = self.button("Pause", self._paper.toggle, size_hint_x=1)
        self._controls.add_widget(self._pause, index=1)
        self._about.text += f" · {_duration(recording)} · {recording.header.get('tool', 'unknown tool')}"
        self.body.add(self._paper)


def title(session: CaptureSession) -> str:
    return f"Forgeries of {session.writer} by {session.forger}" if session.forger else session.writer


def summary(store: SessionStore, session: CaptureSession) -> str:
    return f"{len(store.signatures(session))} of {session.count} signed · {when(session)}"


def when(session: CaptureSession) -> str:
    moment = datetime.fromisoformat(session.consented_at)
    return f"{moment.day} {moment:%b %Y, %H:%M}"


def _duration(recording: Recording) -> str:
    return f"{recording.samples[-1].time:.1f} s"


def _export(screen: FormScreen, session: CaptureSession | None) -> None:
    export = partial(screen.kiosk.store.export, session)
    screen.in_background("Exporting…", export, lambda path: screen.say(f"Exported to {path}", theme.GOOD))


def _matching(sessions: Sequence[CaptureSession], wanted: str) -> list[CaptureSession]:
    """A whole code comes before a part of one, and that before a date, which a short number may match by chance."""

    def misses(session: CaptureSession) -> tuple[bool, bool, bool]:
        codes = folded(session.signer), folded(session.writer)
        return wanted not in codes, not any(wanted in code for code in codes), wanted not in folded(when(session))

    return sorted((session for session in sessions if not all(misses(session))), key=misses)
