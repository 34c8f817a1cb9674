"""Starting the app."""

import gc
import os
import signal
import sys
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING

from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QApplication

from paraph_desktop.models.preferences import Preferences, default_path
from paraph_desktop.models.station import Station
from paraph_desktop.window import Postbox, Window

if TYPE_CHECKING:
    from paraph_desktop.models.exploring.demo import Demo

SWITCH_SECONDS = 0.0005  # that the GUI thread waits for Python's lock, each time that Qt calls into Python
COLLECT_MILLISECONDS = 200
PASSES = 100  # over new objects, for each pass over the older ones
PAUSE_SECONDS = 10  # without input, after which that longer pass holds nobody up
MODULES_OF_A_LIBRARY = 10


def main(location: str | None = None) -> None:
    _run(Preferences(default_path()), location, None)


def demo(corpus: Path | None = None) -> None:
    """The vault is encrypted under a password that only this process knows, and is deleted at the end."""
    from paraph.reading.corpora.corpus import read_corpus
    from paraph_desktop.models.exploring.demo import Demo

    corpora = [read_corpus(corpus)] if corpus else []
    with TemporaryDirectory(prefix="paraph-demo-") as folder:
        os.environ["PARAPH_CHECKPOINTS"] = folder
        _run(Preferences(Path(folder, "desktop.json")), None, Demo(Path(folder), corpora))


def make_application() -> QApplication:
    os.environ["PSYGNAL_HIDE_LOCALS"] = "1"  # or its errors would quote variables, such as names and passwords
    app = QApplication(["paraph"])
    for merging in (
        Qt.ApplicationAttribute.AA_CompressHighFrequencyEvents,
        Qt.ApplicationAttribute.AA_CompressTabletEvents,
    ):
        app.setAttribute(merging, False)  # a signature needs every sample
    sys.setswitchinterval(SWITCH_SECONDS)
    return app


def open_window(app: QApplication, preferences: Preferences, location: str | None, demo: "Demo | None") -> Window:
    window = Window(app, Station(Postbox().post, preferences, demo))
    window.start(location)
    return window


def collect_on_gui_thread(window: Window) -> None:
    """Python would collect garbage on any thread, which can destroy widgets there, and in passes that freeze the app.

    So it is collected on a timer. What the libraries make as they load lives for good, and is left out of those
    passes. A full one, which frees the last of a shift's signatures, waits until the desk is locked and unattended.
    """
    timer, station = QTimer(window, interval=COLLECT_MILLISECONDS), window.station
    loaded, had_shift = 0, False

    def collect() -> None:
        nonlocal loaded, had_shift
        had_shift |= station.workspace is not None
        new, _, passes = gc.get_count()
        if had_shift and station.is_unattended:
            had_shift = False
            gc.unfreeze()
            gc.collect()
            gc.freeze()
        elif len(sys.modules) > loaded + MODULES_OF_A_LIBRARY:
            loaded = len(sys.modules)
            gc.freeze()
        elif new > gc.get_threshold()[0]:
            gc.collect(2 if passes > PASSES and station.idle_seconds > PAUSE_SECONDS else 1)

    gc.disable()
    timer.timeout.connect(collect)
    timer.start()


def _run(preferences: Preferences, location: str | None, demo: "Demo | None") -> None:
    app = make_application()
    for request in (signal.SIGINT, signal.SIGTERM):
        signal.signal(request, lambda *_: QTimer.singleShot(0, app.exit))
    window = open_window(app, preferences, location, demo)
    collect_on_gui_thread(window)
    sys.excepthook = lambda _, error, __: window.station.report(error)
    app.exec()
    window.close()
