"""Runs the real tablet app, and answers each line on standard input with what is on its screen.

The probe only looks. Every touch and key reaches the app from the X server, as a user's would.
"""

import json
import os
import sys
import threading
from pathlib import Path

from paraph_capture.app import configure_kivy, main

configure_kivy()

from kivy.app import App  # noqa: E402
from kivy.clock import Clock  # noqa: E402
from kivy.core.window import Window  # noqa: E402
from kivy.uix.label import Label  # noqa: E402
from kivy.uix.scrollview import ScrollView  # noqa: E402
from kivy.uix.textinput import TextInput  # noqa: E402


def box(widget):
    left, bottom = widget.to_window(*widget.pos)
    return [left, Window.height - bottom - widget.height, widget.width, widget.height]


def report(seconds):
    app = App.get_running_app()
    widgets = list(app.screen.walk(restrict=True))
    scrolled = {w: box(s) for s in widgets if isinstance(s, ScrollView) for w in s.walk(restrict=True)}
    things = [
        {"text": w.text, "box": box(w), "clip": scrolled.get(w)} for w in widgets if isinstance(w, Label | TextInput)
    ]
    paper = getattr(app.screen, "paper", None)
    seen = {
        "things": things,
        "pad": paper and box(paper),
        "samples": paper and paper.pad.count,
        "size": list(Window.size),
        "window": Window.get_window_info().window,
    }
    print(json.dumps(seen), flush=True)


def serve():
    for _ in sys.stdin:
        Clock.schedule_once(lambda _: Clock.schedule_once(report))  # a frame later, input has been handled
    os._exit(0)  # the test is gone


threading.Thread(target=serve, daemon=True).start()
main(Path(sys.argv[1]))
