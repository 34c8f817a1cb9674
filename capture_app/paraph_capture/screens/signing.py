"""The screens with a pad."""

from collections.abc import Sequence
from typing import Any

from kivy.metrics import dp, sp
from kivy.uix.boxlayout import BoxLayout
from kivy.uix.gridlayout import GridLayout
from kivy.uix.widget import Widget

from paraph_capture import pages, pen_check
from paraph_capture.kiosk import Kiosk
from paraph_capture.pens.events import PenEvent
from paraph_capture.screens import theme
from paraph_capture.screens.paper import PadPaper, ReplayPaper
from paraph_capture.screens.screen import SHORT_WINDOW, Screen
from paraph_capture.screens.widgets import Action, Look, Panel, PushButton, Row, Stack, Text
from paraph_capture.wording import Phrase

NARROW_WINDOW = 520
LONG_TITLE = 70
MOST_DOTS = 10
UPPER_SHARE = 0.7  # of the pad's height: the room above it in a capture session


class PadScreen(Screen):
    """A heading, the pad, and a row of buttons."""

    hint: str = Phrase.SIGN_HERE

    def __init__(self, kiosk: Kiosk, overline: str, title: str) -> None:
        super().__init__(kiosk)
        self.paper = PadPaper(self.message)
        self.pad = self.paper.pad
        self._title = Text(title, bold=True)
        self.heading = Row(Stack(Text(overline, 15, theme.QUIET), self._title, spacing=0))
        self.papers = BoxLayout(spacing=dp(10))
        self.papers.add_widget(self.paper)
        self.buttons = Row(spacing=8)
        for part in (self.heading, self.papers, self.buttons):
            self.add_widget(part)
        self.bind(size=self._arrange)
        self.say(self.hint)
        self._count_at_press = 0

    def update(self, events: Sequence[PenEvent]) -> None:
        self.paper.update(events)
        if self.pad.writing:
            self.say(self.hint)

    def pause(self) -> None:
        self.pad.lift()

    def clear(self) -> None:
        self.pad.clear()
        self.say(self.hint)

    def button(self, text: str, action: Action, look: Look = "plain", **options: Any) -> PushButton:
        """A press during which ink appeared was the resting hand, and does nothing."""

        def unless_palm() -> None:
            if self.pad.count == self._count_at_press and not self.pad.writing:
                action()

        button = super().button(text, unless_palm, look, **options)
        button.bind(on_press=lambda _: setattr(self, "_count_at_press", self.pad.count))
        return button

    def _arrange(self, *changed: object) -> None:
        small = self.height < dp(SHORT_WINDOW) or self.width < dp(NARROW_WINDOW)
        self.padding, self.spacing = (dp(12), dp(8)) if small else (dp(28), dp(18))
        self._title.font_size = sp((20 if small else 28) * (0.78 if len(self._title.text) > LONG_TITLE else 1))
        self.papers.orientation = "horizontal" if self.width > self.height else "vertical"


class SigningScreen(PadScreen):
    def __init__(self, kiosk: Kiosk, overline: str, title: str, step: int, steps: int) -> None:
        super().__init__(kiosk, overline, title)
        if steps > 1:
            self.heading.add(_progress(self.wording(Phrase.PROGRESS, step=step, steps=steps), step, steps))
        wide = {"size_hint_x": 1, "size_hint_max_x": dp(200)}
        self.buttons.add(
            self.button(Phrase.CANCEL, kiosk.stop_signing, "quiet"),
            Widget(size_hint_x=0.001),
            self.button(Phrase.CLEAR, self.clear, "plain", **wide),
            self.button(Phrase.DONE, lambda: kiosk.sign(self.pad.finish()), "primary", **wide),
        )


class AnsweringScreen(SigningScreen):
    def __init__(self, kiosk: Kiosk, page: pages.Answering) -> None:
        prompt = page.prompt
        super().__init__(kiosk, "You are signing for", prompt.purpose, prompt.step, prompt.steps)


class CollectingScreen(SigningScreen):
    """The pad's size depends only on the window, so a forger's is the writer's. A replay fills the room above it."""

    def __init__(self, kiosk: Kiosk, page: pages.Collecting) -> None:
        self.wording = wording = page.wording
        who, task = (Phrase.FORGER, Phrase.IMITATE) if page.session.forger else (Phrase.WRITER, Phrase.SIGN_AS_USUAL)
        super().__init__(kiosk, wording(who, code=page.session.signer), wording(task), page.step, len(page.numbers))
        if page.step > 1:
            self.buttons.add_widget(self.button(Phrase.RETAKE, kiosk.retake, "quiet"), index=3)
        self._upper = BoxLayout(size_hint_y=UPPER_SHARE, spacing=dp(10))
        self.remove_widget(self.heading)
        self.heading.pos_hint = {"y": 0}
        self._upper.add_widget(self.heading)
        self.add_widget(self._upper, index=len(self.children))
        self._replay = ReplayPaper(page.specimens) if page.specimens else None
        if self._replay:
            self._pause = self.button(Phrase.PAUSE, self._replay.toggle, size_hint_x=0.001, size_hint_min_x=dp(104))
            player = BoxLayout(spacing=dp(10))
            player.add_widget(self._replay)
            player.add_widget(self._pause)
            self._upper.add_widget(player)

    def update(self, events: Sequence[PenEvent]) -> None:
        super().update(events)
        if self._replay:
            self._upper.orientation = self.papers.orientation
            self.heading.size_hint_x = 0.6 if self.papers.orientation == "horizontal" else 1
            self._pause.text = self.wording(self._replay.toggle_phrase)
            self._replay.update()


class PenCheckScreen(PadScreen):
    hint = "Scribble quickly, both lightly and hard"

    def __init__(self, kiosk: Kiosk, page: pages.PenCheck) -> None:
        super().__init__(kiosk, "Nothing is saved", "Pen check")
        self._values = {name: Text(value, 15, bold=True) for name, value in pen_check.readings(self.pad).items()}
        self._table = GridLayout(cols=2, spacing=dp(6), size_hint_y=None, pos_hint={"top": 1})
        self._table.bind(minimum_height=self._table.setter("height"))
        for name, value in self._values.items():
            self._table.add_widget(Text(name, 15, theme.QUIET, size_hint_x=0.55))
            self._table.add_widget(value)
        self.papers.add_widget(self._table, index=1)
        self.buttons.add(self.button("Back", kiosk.go_back, "quiet"), Widget(), self.button("Clear", self.clear))
        self._counted = 0

    def update(self, events: Sequence[PenEvent]) -> None:
        super().update(events)
        if self.pad.count != self._counted and not self.pad.writing:
            self._counted = self.pad.count
            for name, value in pen_check.readings(self.pad).items():
                self._values[name].text = value

    def _arrange(self, *changed: object) -> None:
        super()._arrange()
        self._table.size_hint_max_x = dp(300) if self.width > self.height else None


def _progress(words: str, step: int, steps: int) -> Stack:
    dots = Row(Widget(), spacing=5)
    for number in range(1, steps + 1 if steps <= MOST_DOTS else 0):
        dot = Widget(size_hint=(None, None), size=(dp(9), dp(9)))
        fill = theme.ACCENT if number < step else theme.PAPER if number == step else theme.RULE
        Panel(dot, fill, theme.ACCENT if number <= step else theme.RULE)
        dots.add(dot)
    count = Text(words, 15, theme.QUIET, halign="right")
    width = max(dp(90), dp(14) * len(dots.children))
    return Stack(count, dots, spacing=5, size_hint_x=None, width=width, pos_hint={"center_y": 0.5})
