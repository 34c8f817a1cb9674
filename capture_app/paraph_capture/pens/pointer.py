"""The system's mouse pointer, which works anywhere and has neither pressure nor a clock."""

import platform
import time
from collections.abc import Callable
from typing import Any

from paraph_capture.pens.events import PenEvent, Phase, Point, Pointer
from paraph_common.tools import Tool


class PointerSource:
    """Listens to a Kivy window's mouse events, because its touch events keep only one move a frame.

    The events of a frame arrive in one burst. Their times are spread evenly over that frame, or the pen
    would seem to stand still and then leap.
    """

    def __init__(self, window: Any, clock: Callable[[], float] = time.perf_counter) -> None:
        self._window, self._clock = window, clock
        self._pointer = Pointer(f"{platform.system()} pointer", Tool.POINTER, has_clock=False)
        self._burst: list[tuple[Phase, Point]] = []
        self._drained_at = clock()
        self._handlers = {"on_mouse_down": self._down, "on_mouse_move": self._move, "on_mouse_up": self._up}
        window.bind(**self._handlers)

    def drain(self) -> list[PenEvent]:
        burst, self._burst = self._burst, []
        start, self._drained_at = self._drained_at, self._clock()
        step = (self._drained_at - start) / max(len(burst), 1)
        return [PenEvent(self._pointer, phase, at, start + n * step) for n, (phase, at) in enumerate(burst, 1)]

    def close(self) -> None:
        self._window.unbind(**self._handlers)

    def _down(self, window: Any, x: float, y: float, button: str, modifiers: list[str]) -> None:
        if button == "left":
            self._note(Phase.DOWN, x, y)

    def _move(self, window: Any, x: float, y: float, modifiers: list[str]) -> None:
        self._note(Phase.MOVE, x, y)

    def _up(self, window: Any, x: float, y: float, button: str, modifiers: list[str]) -> None:
        if button == "left":
            self._note(Phase.UP, x, y)

    def _note(self, phase: Phase, x: float, y: float) -> None:
        pixels_per_point = self._window.width / self._window.system_size[0]
        self._burst.append((phase, (x * pixels_per_point, y * pixels_per_point)))
