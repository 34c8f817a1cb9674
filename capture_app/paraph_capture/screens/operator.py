"""The operator's menu, and the start of a capture session."""

from functools import partial

from paraph_capture import pages
from paraph_capture.codes import next_free
from paraph_capture.kiosk import Kiosk
from paraph_capture.screens import theme
from paraph_capture.screens.review import ListScreen, summary, title, when
from paraph_capture.screens.screen import FormScreen
from paraph_capture.screens.widgets import Card, Entry, Field, Stepper, Text
from paraph_capture.sessions import CaptureSession
from paraph_capture.study import MAX_COUNT

MOST_EARLIER = 3
MENU = (
    ("New capture session", "Collect a writer’s signatures", pages.NewSession()),
    ("Forgery attempts", "Let someone imitate a writer who has agreed to it", pages.NewForgeries()),
    ("Capture sessions", "Replay, retake, export and delete", pages.SessionList()),
    ("Study settings", "Counts, language and consent", pages.StudySettings()),
    ("Desk link", "Pair with the clerk’s desk", pages.DeskLink()),
    ("Pen check", "Sample rate, pressure and tool", pages.PenCheck()),
    ("Change PIN", "Choose a new operator’s PIN", pages.ChoosePin()),
)


class MenuScreen(FormScreen):
    def __init__(self, kiosk: Kiosk, page: pages.Menu) -> None:
        super().__init__(kiosk, "Operator", back="Lock")
        for name, detail, target in MENU:
            self.body.add(Entry(name, detail, self.opener(target)))


class NewSessionScreen(FormScreen):
    def __init__(self, kiosk: Kiosk, page: pages.NewSession) -> None:
        super().__init__(kiosk, "New capture session")
        self.attempt(self._fill)

    def _fill(self) -> None:
        store = self.kiosk.store
        last = next((f". The last was {one.writer}" for one in store.sessions() if not one.forger), "")
        writer = Field("Writer’s code", f"A code, not a name{last}")
        count = Stepper("Signatures", store.study.read().count, MAX_COUNT)
        self.body.add(writer, count, Text("Start locks the tablet, so that you can hand it over.", 15, theme.QUIET))

        def start() -> None:
            self.kiosk.start(store.plan(writer.value, count.value))

        writer.input.bind(on_text_validate=lambda _: self.attempt(start))
        self.offer("Start", start, "primary")


class NewForgeriesScreen(ListScreen):
    def __init__(self, kiosk: Kiosk, page: pages.NewForgeries) -> None:
        super().__init__(kiosk, "Forgery attempts")
        self.attempt(self._fill)

    def detail(self, session: CaptureSession) -> str:
        return f"Forgeries so far: {self._forgeries[session.writer]}"

    def choose(self, session: CaptureSession) -> None:
        self.kiosk.start(self.kiosk.store.plan(session.writer, self._count.value, self._forger.value))

    def _fill(self) -> None:
        store = self.kiosk.store
        if targets := store.targets().values():
            self._forger = Field("Forger’s code", "A code, not a name")
            self._count = Stepper("Attempts", store.study.read().attempts, MAX_COUNT)
            self._forgeries = store.totals(forged=True)
            self.body.add(self._forger, self._count, Text("Pick the target to start", 14, theme.QUIET))
            self.list_sessions(sorted(targets, key=lambda target: self._forgeries[target.writer]))
        else:
            self.body.add(Card(Text("No writer has agreed to be imitated. Each is asked in a capture session.")))


class ReusedCodeScreen(FormScreen):
    def __init__(self, kiosk: Kiosk, page: pages.ReusedCode) -> None:
        plan, store = page.plan, kiosk.store
        super().__init__(kiosk, f"The code {plan.signer} is in use")
        lines = [f"{summary(store, session)} · {title(session)}" for session in page.earlier[:MOST_EARLIER]]
        if len(page.earlier) > MOST_EARLIER:
            lines.append(f"and {len(page.earlier) - MOST_EARLIER} more")
        self.body.add(Card(*(Text(line, 15) for line in lines), spacing=4), Text("Who is signing now?", bold=True))
        alike = next((one for one in page.earlier if (one.writer, one.forger) == (plan.writer, plan.forger)), None)
        if alike and (missing := store.missing(alike)):
            finish = partial(self.attempt, partial(kiosk.hand_back, alike, missing))
            self.body.add(Entry("The same person, to finish", f"Collect what is missing from {when(alike)}", finish))
        again = partial(self.attempt, partial(kiosk.hand_over, plan))
        self.body.add(Entry("The same person", f"Add a capture session under {plan.signer}", again))
        free = next_free(plan.signer, store.codes())
        writer, forger = (plan.writer, free) if plan.forger else (free, None)
        another = partial(self.attempt, lambda: kiosk.start(store.plan(writer, plan.count, forger)))
        self.body.add(Entry("Someone else", f"Give them the code {free}", another))


class ConfirmScreen(FormScreen):
    def __init__(self, kiosk: Kiosk, page: pages.Confirm) -> None:
        super().__init__(kiosk, page.question, back=None)
        self.body.add(Card(Text(page.consequence)))
        self.offer("Keep", kiosk.go_back)
        act = partial(self.in_background, "One moment…", page.action, lambda _: kiosk.open(page.then))
        self.offer(page.verb, act, "danger")
