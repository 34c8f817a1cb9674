# mypy: allow-subclassing-any
"""The few controls that every screen is made of. None of them reads markup, so text stays text."""

from collections.abc import Callable
from typing import Any, Literal

from kivy.graphics import Color, InstructionGroup, Line, RoundedRectangle, SmoothLine
from kivy.metrics import dp, sp
from kivy.uix.behaviors import ButtonBehavior
from kivy.uix.boxlayout import BoxLayout
from kivy.uix.label import Label
from kivy.uix.textinput import TextInput
from kivy.uix.widget import Widget

from paraph_capture.lettering.bidi import is_right_to_left
from paraph_capture.screens import any_script, theme
from paraph_capture.screens.theme import Colour

Action = Callable[[], object]
Look = Literal["primary", "plain", "quiet", "danger"]

CONTROL_HEIGHT = 52
LOOKS: dict[Look, tuple[Colour, Colour, Colour]] = {  # fill, edge, text
    "primary": (theme.ACCENT, theme.ACCENT, theme.PAPER),
    "plain": (theme.PAPER, theme.RULE, theme.TEXT),
    "quiet": (theme.NONE, theme.NONE, theme.ACCENT),
    "danger": (theme.DANGER, theme.DANGER, theme.PAPER),
}

any_script.install()


class Panel:
    """A rounded background that follows a widget, and tints it while it is pressed."""

    def __init__(self, widget: Any, fill: Colour = theme.PAPER, edge: Colour = theme.RULE, radius: float = 12) -> None:
        self._widget, self._radius = widget, dp(radius)
        self._shapes = InstructionGroup()
        widget.canvas.before.insert(0, self._shapes)
        widget.fbind("pos", self._draw)  # unlike `bind`, this keeps the panel alive
        widget.fbind("size", self._draw)
        if isinstance(widget, ButtonBehavior):
            widget.bind(state=self._draw)
        self.paint(fill, edge)

    def paint(self, fill: Colour, edge: Colour) -> None:
        self._fill, self._edge = fill, edge
        self._draw()

    def _draw(self, *changed: object) -> None:
        widget, fill = self._widget, self._fill
        if getattr(widget, "state", None) == "down":
            fill = theme.TINT if fill in (theme.PAPER, theme.NONE) else [*fill[:3], 0.8]
        radius = min(self._radius, widget.width / 2, widget.height / 2)
        self._shapes.clear()
        self._shapes.add(Color(*fill))
        self._shapes.add(RoundedRectangle(pos=widget.pos, size=widget.size, radius=[radius]))
        if radius > 1:
            self._shapes.add(Color(*self._edge))
            self._shapes.add(SmoothLine(rounded_rectangle=(*widget.pos, *widget.size, radius), width=dp(0.6)))


class Text(Label):
    """Wraps, and is as tall as it needs to be."""

    narrowest = 40

    def __init__(self, text: str = "", points: float = 17, color: Colour = theme.TEXT, **options: Any) -> None:
        super().__init__(text=text, font_size=sp(points), color=color, size_hint_y=None, **options)
        self.line_height, self.height = 1.1, 0.0
        self.pos_hint = {"center_y": 0.5}
        self.bind(width=self._wrap, texture_size=self._fit)

    def _wrap(self, widget: Any, width: float) -> None:
        self.text_size = (max(width, dp(self.narrowest)), None)

    def _fit(self, widget: Any, size: list[float]) -> None:
        self.height = size[1]


class PushButton(ButtonBehavior, Label):
    """As wide as its text, unless it is given a `size_hint_x`."""

    def __init__(self, text: str, action: Action, look: Look = "plain", **options: Any) -> None:
        fill, edge, colour = LOOKS[look]
        defaults = {"size_hint_x": None, "size_hint_y": None, "height": dp(CONTROL_HEIGHT), "font_size": sp(17)}
        super().__init__(text=text, color=colour, bold=True, **defaults | options)
        self.disabled_color = [*colour[:3], 0.5]
        self.pos_hint = {"center_x": 0.5, "center_y": 0.5}
        self._action = action
        Panel(self, fill, edge)
        if self.size_hint_x is None:
            self.bind(texture_size=lambda _, size: setattr(self, "width", size[0] + dp(32)))

    def on_release(self) -> None:
        self._action()


class Stack(BoxLayout):
    """Its children one below another. It is as tall as they need."""

    def __init__(self, *children: Any, spacing: float = 12, **options: Any) -> None:
        super().__init__(orientation="vertical", size_hint_y=None, height=0, spacing=dp(spacing), **options)
        self.bind(minimum_height=self.setter("height"))
        self.add(*children)

    def add(self, *children: Any) -> None:
        for child in children:
            self.add_widget(child)


class Row(Stack):
    """Its children side by side."""

    def __init__(self, *children: Any, **options: Any) -> None:
        super().__init__(*children, **options)
        self.orientation = "horizontal"


class Card(Stack):
    def __init__(self, *children: Any, **options: Any) -> None:
        super().__init__(*children, padding=dp(18), **options)
        Panel(self)


class Paragraph(Text):
    narrowest = 240  # or Kivy would break it into thousands of lines while a new screen has no size yet


class Paragraphs(Stack):
    """A long text. Each paragraph finds its own direction, and fits a texture."""

    def __init__(self, text: str, points: float) -> None:
        super().__init__(*(Paragraph(line, points) for line in text.splitlines() if line.strip()))


class Glyph(Widget):
    """A line drawing, given as points in a unit square."""

    def __init__(self, points: tuple[float, ...], colour: Colour, side: float, thickness: float = 1.1) -> None:
        super().__init__(size_hint=(None, None), size=(dp(side), dp(side)))
        self.pos_hint = {"center_x": 0.5, "center_y": 0.5}
        self._points = points
        with self.canvas:
            self.colour = Color(*colour)
            self._line = Line(width=dp(thickness))
        self.bind(pos=self._draw)
        self._draw()

    def _draw(self, *changed: object) -> None:
        self._line.points = [self.pos[n % 2] + share * self.width for n, share in enumerate(self._points)]


CHEVRON = (0.4, 0.25, 0.65, 0.5, 0.4, 0.75)
TICK = (0.27, 0.5, 0.44, 0.33, 0.74, 0.67)


class Entry(ButtonBehavior, Row):
    """A line of a menu or a list."""

    def __init__(self, title: str, detail: str, action: Action) -> None:
        words = Stack(Text(title, bold=True, halign="left"), Text(detail, 14, theme.QUIET), spacing=2)
        super().__init__(padding=(dp(18), dp(13)), on_release=lambda _: action())
        self.add(words, Glyph(CHEVRON, theme.QUIET, 24))
        Panel(self)


class TickBox(ButtonBehavior, Row):
    def __init__(self, text: str) -> None:
        super().__init__(padding=(0, dp(10)), spacing=14)
        self.checked = False
        box = Glyph(TICK, theme.PAPER, 28)
        self._panel = Panel(box, theme.PAPER, theme.QUIET, 6)
        self.add(*(box, Text(text, 16))[:: -1 if is_right_to_left(text) else 1])

    def on_release(self) -> None:
        self.checked = not self.checked
        self._panel.paint(*((theme.ACCENT, theme.ACCENT) if self.checked else (theme.PAPER, theme.QUIET)))


class Input(TextInput):
    """Kivy counts the cursor from the left. In a line that runs from the right, this counts it from there."""

    def on_text(self, widget: Any, text: str) -> None:
        self.halign = "right" if is_right_to_left(text) else "left"

    def cursor_offset(self) -> float:
        offset, row = super().cursor_offset(), self.cursor_row
        return self._get_row_width(row) - offset if self._runs_from_right(row) else offset

    def get_cursor_from_xy(self, x: float, y: float) -> tuple[int, int]:
        column, row = super().get_cursor_from_xy(x, y)
        if self._runs_from_right(row):
            line, reach = self._lines[row], self.right - self.padding[2] - x
            widths = [self._get_text_width(line[:end], self.tab_width, None) for end in range(len(line) + 1)]
            column = min(range(len(widths)), key=lambda end: abs(widths[end] - reach))
        return column, row

    def _runs_from_right(self, row: int) -> bool:
        return self.halign == "right" and row < len(self._lines) and is_right_to_left(self._lines[row])


class Field(Stack):
    """Text to type, under its name."""

    def __init__(self, name: str, hint: str = "", text: str = "", *, multiline: bool = False) -> None:
        self.input = Input(
            text=text,
            hint_text=hint,
            multiline=multiline,
            write_tab=False,
            keyboard_suggestions=False,
            font_size=sp(18),
            background_color=theme.NONE,
            foreground_color=theme.TEXT,
            cursor_color=theme.ACCENT,
            padding=(dp(14), dp(14)),
            size_hint_y=None,
        )
        self.input.height = self.input.minimum_height
        self.input.bind(minimum_height=self.input.setter("height"))
        panel = Panel(self.input)
        self.input.bind(focus=lambda _, focus: panel.paint(theme.PAPER, theme.ACCENT if focus else theme.RULE))
        super().__init__(Text(name, 14, theme.QUIET), self.input, spacing=6)

    @property
    def value(self) -> str:
        return str(self.input.text)


class Stepper(Row):
    """A whole number from 1 to `most`."""

    def __init__(self, name: str, value: int, most: int, changed: Callable[[int], object] | None = None) -> None:
        self.value, self._most, self._changed = value, most, changed
        self._number = Text(str(value), 20, bold=True, halign="center", size_hint_x=None, width=dp(40))
        self._number.text_size = (dp(40), None)
        fewer, more = PushButton("−", lambda: self._step(-1)), PushButton("+", lambda: self._step(1))
        super().__init__(Text(name), fewer, self._number, more, spacing=6)

    def _step(self, by: int) -> None:
        self.value = min(max(self.value + by, 1), self._most)
        self._number.text = str(self.value)
        if self._changed:
            self._changed(self.value)
