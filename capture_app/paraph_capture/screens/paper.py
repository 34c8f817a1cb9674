# mypy: allow-subclassing-any
"""Widgets that show ink: the pad, the replay of a signature, and a small picture of one."""

import math
from collections.abc import Sequence
from functools import cache
from itertools import chain
from typing import Any

from kivy.core.window import Window
from kivy.graphics import Color, InstructionGroup, Line, Mesh, Rectangle
from kivy.graphics.texture import Texture
from kivy.metrics import dp
from kivy.uix.stencilview import StencilView
from kivy.uix.widget import Widget

from paraph_capture import ink
from paraph_capture.pad import Area, Mark, Pad, View
from paraph_capture.pens.events import PenEvent
from paraph_capture.recording import Recording
from paraph_capture.replay import Replay
from paraph_capture.screens import theme
from paraph_capture.screens.widgets import Panel, Text
from paraph_capture.wording import Phrase

NIB_PIXELS = 16
NIB_FEATHER = 0.45  # the share of the nib's radius over which it fades out
DABS_PER_MESH = 10_000  # a mesh has at most 65,535 indices, and a dab takes six
LINE_HEIGHT = 0.28  # of the pad, from its foot


@cache
def nib() -> Any:
    """A soft round dab, which gives smooth edges with no help from the graphics driver."""
    texture = Texture.create(size=(NIB_PIXELS, NIB_PIXELS))
    texture.add_reload_observer(_paint_nib)  # Android may drop textures during a pause
    _paint_nib(texture)
    return texture


def _paint_nib(texture: Any) -> None:
    spots = [(2 * n + 1) / NIB_PIXELS - 1 for n in range(NIB_PIXELS)]
    cover = (min(max((1 - math.hypot(x, y)) / NIB_FEATHER, 0), 1) for y in spots for x in spots)
    texture.blit_buffer(b"".join(bytes((255, 255, 255, round(255 * c))) for c in cover), colorfmt="rgba")


class InkCard(StencilView):
    """White paper that shows ink. Each frame adds only the ink that is new."""

    def __init__(self, **options: Any) -> None:
        super().__init__(**options)
        Panel(self, radius=16)
        self._ink = InstructionGroup()
        self.canvas.add(self._ink)
        self.wipe()

    @property
    def area(self) -> Area:
        return Area(self.x, Window.height - self.top, self.width, self.height)

    def wipe(self) -> None:
        self._ink.clear()
        self._ink.add(Color(*theme.INK))
        self._stroke = self._mark = 0

    def draw(self, strokes: Sequence[Sequence[Mark]], view: View, real_pressure: bool, until: float = math.inf) -> None:
        """Carry on from where the last call stopped, as far as the samples made by the time `until`."""
        dabs: list[ink.Blot] = []
        scale, height = dp(1), Window.height
        while self._stroke < len(strokes):
            stroke = strokes[self._stroke]
            if self._mark == len(stroke) or stroke[self._mark].sample.time > until:
                break
            curve = ink.curve(stroke, self._mark, view)
            dabs += ink.dabs(
                [(x, height - y, scale * ink.radius(force if real_pressure else None)) for x, y, force in curve]
            )
            lifted = not stroke[self._mark].sample.pressure
            self._stroke, self._mark = (self._stroke + 1, 0) if lifted else (self._stroke, self._mark + 1)
        for start in range(0, len(dabs), DABS_PER_MESH):
            self._ink.add(_mesh(dabs[start : start + DABS_PER_MESH]))


class PadPaper(InkCard):
    """The pad with its line. `caption` lies under the line, so that a message never moves the pad."""

    def __init__(self, caption: Text, **options: Any) -> None:
        super().__init__(**options)
        self.pad = Pad(self.area)
        self._revision = self.pad.revision
        self._caption = caption
        self.add_widget(caption)
        with self.canvas.before:
            Color(*theme.QUIET[:3], 0.55)
            self._line = Rectangle()
        self.bind(pos=self._arrange, size=self._arrange)
        caption.bind(height=self._arrange)

    def update(self, events: Sequence[PenEvent]) -> None:
        pad = self.pad
        pad.place(self.area)
        pad.feed(events)
        if self._revision != pad.revision:
            self._revision = pad.revision
            self.wipe()
        self.draw(pad.strokes, pad.view, bool(pad.pointer and pad.pointer.senses_pressure))

    def _arrange(self, *changed: object) -> None:
        inset, level = self.width * 0.06, round(self.y + self.height * LINE_HEIGHT)
        self._line.pos, self._line.size = (self.x + inset, level), (self.width - 2 * inset, round(dp(1.4)))
        self._caption.width = self.width - 2 * inset
        self._caption.pos = (round(self.x + inset), round(level - dp(10) - self._caption.height))


class ReplayPaper(InkCard):
    def __init__(self, recordings: Sequence[Recording], **options: Any) -> None:
        super().__init__(**options)
        self.replay = Replay(recordings)
        self._shown: tuple[int, Area] | None = None

    def update(self) -> None:
        replay = self.replay
        replay.advance()
        if self._shown != (replay.turn, self.area):
            self._shown, self._strokes = (replay.turn, self.area), ink.strokes_of(replay.recording)
            spots = ((sample.x, sample.y) for sample in replay.recording.samples)
            self._view = View.centring(spots, self.area, max_zoom=math.inf)
            self.wipe()
        self.draw(self._strokes, self._view, replay.recording.header.get("pressure") != "none", until=replay.seconds)

    def toggle(self) -> None:
        self.replay.paused = not self.replay.paused

    @property
    def toggle_phrase(self) -> Phrase:
        return Phrase.PLAY if self.replay.paused else Phrase.PAUSE


class Thumbnail(Widget):
    """A whole signature in thin lines, which cost far less than ink."""

    def show(self, recording: Recording) -> None:
        self._strokes = [[mark.spot for mark in stroke] for stroke in ink.strokes_of(recording)]
        if self._strokes:
            self.bind(pos=self._draw, size=self._draw)
            self._draw()

    def _draw(self, *changed: object) -> None:
        view = View.centring(chain.from_iterable(self._strokes), Area(0, 0, *self.size), max_zoom=math.inf)
        self.canvas.clear()
        self.canvas.add(Color(*theme.INK))
        for stroke in self._strokes:
            self.canvas.add(Line(points=[(self.x + x, self.top - y) for x, y in map(view.to_window, stroke)]))


def _mesh(dabs: Sequence[ink.Blot]) -> Any:
    vertices: list[float] = []
    for x, y, r in dabs:
        vertices += (x - r, y - r, 0, 0, x + r, y - r, 1, 0, x + r, y + r, 1, 1, x - r, y + r, 0, 1)
    indices = [4 * dab + corner for dab in range(len(dabs)) for corner in (0, 1, 2, 2, 3, 0)]
    return Mesh(vertices=vertices, indices=indices, mode="triangles", texture=nib())
