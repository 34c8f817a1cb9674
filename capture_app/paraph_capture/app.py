"""Starts the tablet app. Importing this module does not import Kivy, which opens a window when it loads."""

import logging
import os
import sys
from pathlib import Path

from paraph_capture.icon import ICON

WINDOW_SIZE = (1100, 720)
SMALLEST_WINDOW = 320


def main(storage: Path | None = None) -> None:
    """Run the app until it is closed. `storage` replaces the app's private folder."""
    configure_kivy()
    _require_screen()
    from paraph_capture.screens.shell import CaptureApp

    CaptureApp(storage).run()


def configure_kivy() -> None:
    """Keep Kivy off the command line, out of the home folder, and away from the pen."""
    os.environ.update(KIVY_NO_ARGS="1", KIVY_NO_CONFIG="1", KIVY_NO_FILELOG="1", KIVY_LOG_MODE="PYTHON")
    # Kivy calls it critical that X11's middle-click paste needs xclip.
    logging.getLogger("kivy").addFilter(lambda record: "Cutbuffer" not in str(record.msg))
    from kivy.config import Config
    from kivy.utils import platform

    Config.set("kivy", "log_level", "warning")
    Config.set("kivy", "exit_on_escape", "0")
    Config.set("kivy", "window_icon", str(ICON))
    if platform != "android":
        # Kivy's own pen and touch providers would swallow or double what the pen sources read.
        for provider in Config.options("input"):
            Config.remove_option("input", provider)
        Config.set("input", "mouse", "mouse,disable_multitouch")
        Config.setall("graphics", dict(zip(("width", "height"), WINDOW_SIZE, strict=True)))
        Config.setall("graphics", {"minimum_width": SMALLEST_WINDOW, "minimum_height": SMALLEST_WINDOW})


def _require_screen() -> None:
    """With no display, SDL would quietly draw into memory for ever."""
    from kivy.utils import platform

    if platform == "linux" and not any(map(os.environ.get, ("DISPLAY", "WAYLAND_DISPLAY", "SDL_VIDEODRIVER"))):
        print("The tablet app needs a screen, but neither DISPLAY nor WAYLAND_DISPLAY is set.", file=sys.stderr)
        raise SystemExit(2)
