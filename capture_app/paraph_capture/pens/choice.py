"""The pen sources of each platform."""

from typing import Any

from paraph_capture.pens.android import AndroidSource
from paraph_capture.pens.evdev import open_pens
from paraph_capture.pens.events import PenSource, Point
from paraph_capture.pens.pointer import PointerSource
from paraph_capture.pens.windows import WindowsSource


def open_sources(window: Any, platform: str) -> list[PenSource]:
    """The sources for a Kivy window on a Kivy platform.

    On a computer a stylus also moves the pointer. The pad hears both, and prefers the stylus.
    """

    def pointer() -> Point | None:
        x, y = window.mouse_pos
        return (x, window.height - y) if window.focus else None

    if platform == "android":
        return [AndroidSource()]
    if platform == "win":
        return [WindowsSource(window.get_window_info().window), PointerSource(window)]
    return [*(open_pens(pointer) if platform == "linux" else []), PointerSource(window)]
