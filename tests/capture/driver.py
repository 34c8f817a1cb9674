"""The real tablet app under Xvfb, worked with xdotool.

To use it from another folder's tests, import the fixtures `x_display` and `tablet_app` in its conftest.py.
"""

import json
import math
import os
import select
import shutil
import subprocess
import sys
import time
from contextlib import contextmanager
from itertools import pairwise
from pathlib import Path

import pytest

PIN = "2468"
PATIENCE_SECONDS = 60


@contextmanager
def xvfb():
    command = ["Xvfb", "-displayfd", "1", "-screen", "0", "1400x1400x24", "-nolisten", "tcp", "-noreset"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as server:
        try:
            yield f":{int(server.stdout.readline())}"
        finally:
            server.terminate()


@pytest.fixture(scope="session")
def x_display(require):
    require(shutil.which("Xvfb") and shutil.which("xdotool"), "Xvfb and xdotool are not installed")
    with xvfb() as display:
        yield display


@pytest.fixture
def tablet_app(x_display, tmp_path):
    """A new tablet whose PIN has been chosen. It shows the operator's menu."""
    with TabletApp(x_display, tmp_path / "tablet") as app:
        app.choose_pin()
        yield app


def loops(count=60, turns=5):
    """A made-up signature of one stroke, in the unit square."""
    shares = (n / (count - 1) for n in range(count))
    angles = ((t, 2 * math.pi * turns * t) for t in shares)
    return [[(0.1 + 0.8 * t + 0.08 * math.sin(a), 0.5 + (0.45 - 0.3 * t) * math.cos(a)) for t, a in angles]]


def strokes_of(trace):
    """A `paraph` trace's strokes, scaled into the unit square with its shape kept on a pad twice as wide as high."""
    xy = trace.xy - trace.xy.min(axis=0)
    xy = xy / (xy.max(axis=0) / (2, 1)).max() / (2, 1)
    return [xy[stroke].tolist() for stroke in trace.strokes]


class TabletApp:
    def __init__(self, display, storage):
        self.display, self.storage = display, storage
        self._environment = os.environ | {"DISPLAY": display, "SDL_VIDEODRIVER": "x11", "LP_NUM_THREADS": "1"}
        # With no window manager, SDL never learns that its window was moved, so it must open in the corner.
        self._environment |= {"KCFG_GRAPHICS_POSITION": "custom", "KCFG_GRAPHICS_LEFT": "0", "KCFG_GRAPHICS_TOP": "0"}
        self._environment["PYTHONPATH"] = str(Path(__file__).parents[2] / "capture_app")

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *exception):
        self.kill()

    def start(self):
        command = [sys.executable, "-P", Path(__file__).with_name("probe.py"), self.storage]
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        self._process = subprocess.Popen(command, env=self._environment, bufsize=0, **pipes)
        try:
            self._window = self.look()["window"]
            self.xdotool("windowfocus", self._window)
        except BaseException:
            self.kill()
            raise

    def kill(self):
        """With no warning, as when the battery dies. `start` brings the tablet back."""
        with self._process:
            self._process.kill()

    def xdotool(self, *words):
        subprocess.run(["xdotool", *map(str, words)], env=self._environment, check=True, timeout=PATIENCE_SECONDS)

    def look(self):
        """The screen, once it has stopped moving."""
        deadline = time.monotonic() + PATIENCE_SECONDS
        before, now = None, self._glance()
        while before != now and time.monotonic() < deadline:
            before, now = now, self._glance()
        return now

    def texts(self):
        return [thing["text"] for thing in self.look()["things"]]

    def wait_for(self, text):
        """Wait until some label holds `text`."""
        self._wait(lambda seen: any(text in thing["text"] for thing in seen["things"]), text)

    def tap(self, text):
        self._click(lambda things: [thing for thing in things if thing["text"] == text], text)

    def fill(self, name, value):
        """Type into the field under the label `name`, in place of what it holds."""

        def field(things):
            return [below for above, below in pairwise(things) if above["text"] == name]

        held = self._click(field, name)["text"]
        self.look()
        self.xdotool("key", "End", *["BackSpace"] * len(held))
        self.look()
        self.xdotool("type", "--", value)
        self._wait(lambda seen: field(seen["things"])[0]["text"] == value, value)

    def sign(self, strokes=None, rate=200):
        """Draw strokes, given in the unit square, with `rate` moves a second. Returns the pixels visited."""
        left, top, width, height = self._wait(lambda seen: seen["pad"], "a pad")
        line, height = top + height * 0.7, min(height * 0.6, width * 0.4)
        script, visited = [], []
        for stroke in strokes or loops():
            for n, (x, y) in enumerate(stroke):
                visited.append((round(left + width / 2 + (x - 0.5) * 2 * height), round(line + (y - 1) * height)))
                script += ["mousemove", *visited[-1], *(["mousedown", 1] if n == 0 else []), "sleep", 1 / rate]
            script += ["mouseup", 1, "sleep", 0.05]
        self.xdotool(*script)
        self.look()
        return visited

    def resize(self, width, height):
        self.xdotool("windowsize", self._window, width, height)
        self._wait(lambda seen: seen["size"] == [width, height], "the new size")
        time.sleep(0.2)  # Kivy lays out a tenth of a second after the last resize

    def screenshot(self):
        from PIL import ImageGrab

        return ImageGrab.grab((0, 0, *self.look()["size"]), xdisplay=self.display)

    def type_pin(self, pin=PIN):
        self.xdotool("key", *pin, "Return")

    def choose_pin(self):
        for prompt in ("Choose an operator’s PIN", "Enter the PIN again"):
            self.wait_for(prompt)
            self.type_pin()
        self.wait_for("New capture session")

    def unlock(self):
        self.tap("Operator")
        self.wait_for("Operator’s PIN")
        self.type_pin()
        self.wait_for("New capture session")

    def pair(self, address, code, name="Counter 1"):
        """From the operator's menu to a tablet that is connected and locked."""
        self.tap("Desk link")
        self.fill("Desk’s address", address)
        self.fill("Pairing code", code)
        self.fill("This tablet’s name", name)
        self.tap("Pair")
        self.wait_for("Connected to the desk")
        self.tap("Back")
        self.tap("Lock")
        self.wait_for("Welcome")

    def _glance(self):
        self._process.stdin.write(b"\n")
        assert select.select([self._process.stdout], [], [], PATIENCE_SECONDS)[0], "the app hangs"
        line = b""
        while not line.endswith(b"\n"):
            line += (part := self._process.stdout.read(1 << 16))
            assert part, "the app has died"
        return json.loads(line)

    def _wait(self, find, what):
        deadline = time.monotonic() + PATIENCE_SECONDS
        while not (found := find(seen := self.look())):
            assert time.monotonic() < deadline, f"no {what!r} among {[t['text'] for t in seen['things']]}"
        return found

    def _click(self, find, what):
        for _ in range(100):
            thing = self._wait(lambda seen: find(seen["things"]), what)[0]
            left, top, width, height = thing["box"]
            x, y = round(left + width / 2), round(top + height / 2)
            _, first, _, span = thing["clip"] or thing["box"]
            if first < y < first + span:
                self.xdotool("mousemove", x, y, "click", 1)
                self.look()
                return thing
            wheel = 4 if y <= first else 5
            self.xdotool("mousemove", x, round(first + span / 2), "click", "--repeat", 3, "--delay", 20, wheel)
        raise AssertionError(f"{what!r} cannot be scrolled into sight")
