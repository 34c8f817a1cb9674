# mypy: allow-subclassing-any
"""What all screens share."""

from collections.abc import Callable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any

from kivy.effects.scroll import ScrollEffect
from kivy.metrics import dp
from kivy.uix.boxlayout import BoxLayout
from kivy.uix.scrollview import ScrollView
from kivy.uix.widget import Widget

from paraph_capture.errors import CaptureError
from paraph_capture.kiosk import Kiosk
from paraph_capture.pages import OperatorPage
from paraph_capture.pens.events import PenEvent
from paraph_capture.screens import theme
from paraph_capture.screens.theme import Colour
from paraph_capture.screens.widgets import Action, Look, PushButton, Row, Stack, Text
from paraph_capture.wording import Wording

MARGIN = 16
READING_WIDTH = 600
# A window lower than this is a phone on its side.
SHORT_WINDOW = 480


class Screen(BoxLayout):
    """Draws one page of the kiosk, and is thrown away when the page changes."""

    wording = Wording()  # of the phrases in its buttons and messages

    def __init__(self, kiosk: Kiosk) -> None:
        super().__init__(orientation="vertical", padding=dp(MARGIN), spacing=dp(10))
        self.kiosk = kiosk
        self.message = Text(points=15, halign="center")

    def update(self, events: Sequence[PenEvent]) -> None:
        """Called once a frame, with what the pen did meanwhile."""

    def press_key(self, key: int) -> None:
        pass

    def pause(self) -> None:
        pass

    def say(self, text: str, colour: Colour = theme.QUIET) -> None:
        self.message.text, self.message.color = self.wording(text), colour

    def attempt(self, action: Action) -> None:
        """Do something that may be refused, and show why if it is."""
        try:
            action()
        except CaptureError as error:
            self.say(error.args[0], theme.DANGER)
        except OSError as error:
            self.say(f"The tablet’s storage failed: {error.strerror}.", theme.DANGER)

    def opener(self, page: OperatorPage) -> Action:
        return lambda: self.attempt(lambda: self.kiosk.open(page))

    def button(self, text: str, action: Action, look: Look = "plain", **options: Any) -> PushButton:
        return PushButton(self.wording(text), lambda: self.attempt(action), look, **options)


class FormScreen(Screen):
    """A title, a column that scrolls, and buttons that stay in sight, all at a width that reads well."""

    def __init__(self, kiosk: Kiosk, title: str, back: str | None = "Back") -> None:
        super().__init__(kiosk)
        self.body, self.buttons = Stack(padding=dp(1), spacing=10), Row()
        heading = Row(Text(title, 24, bold=True))
        if back:
            heading.add(self.button(back, kiosk.go_back, "quiet"))
        scroller = ScrollView(do_scroll_x=False, effect_cls=ScrollEffect, bar_inactive_color=theme.RULE)
        scroller.bar_width = dp(3)
        scroller.add_widget(self.body)
        self.body.bind(height=lambda _, height: setattr(scroller, "size_hint_max_y", height + dp(2)))
        rest = Widget(size_hint_y=0.001)  # takes what a short column leaves over
        for part in (heading, scroller, self.message, self.buttons, rest):
            self.add_widget(part)
        self.bind(size=self._centre)
        self._job: tuple[Future[Any], Callable[[Any], object]] | None = None

    @property
    def is_busy(self) -> bool:
        return self._job is not None

    def in_background(self, doing: str, work: Action, then: Callable[[Any], object]) -> None:
        """For what may take seconds. `then` gets the result, unless the screen has been left by then."""
        if not self.is_busy:
            self.say(doing)
            self.buttons.disabled = True
            worker = ThreadPoolExecutor(1)
            self._job = worker.submit(work), then
            worker.shutdown(wait=False)

    def update(self, events: Sequence[PenEvent]) -> None:
        if self._job and self._job[0].done():
            (future, then), self._job = self._job, None
            self.buttons.disabled = False
            self.attempt(lambda: then(future.result()))

    def offer(self, text: str, action: Action, look: Look = "plain") -> None:
        self.buttons.add(self.button(text, action, look, size_hint_x=1))

    def _centre(self, *changed: object) -> None:
        side = max(dp(MARGIN), (self.width - dp(READING_WIDTH)) / 2)
        top = dp(8) if self.height < dp(SHORT_WINDOW) else self.height * 0.04
        self.padding = (side, top, side, dp(4))
