"""Measure the tablet app and its link. From the repository's root: `python -m benchmarks.capture [CORPUS]`.

It needs Xvfb and xdotool. A screen's figure is the processor time of its longest frame, offscreen, on the app's own
thread. Given a corpus of traces, it also compares verdicts before and after capture.
"""

import os
import statistics
import sys
import tempfile
import time
from functools import partial
from itertools import pairwise
from pathlib import Path

from tests.capture.driver import PIN, TabletApp, loops, xvfb
from tests.capture.hand import stroke, written
from tests.capture.test_verdicts import verdicts_before_and_after
from tests.link.office import Office, eventually

import paraph
from paraph_capture import ink, pages
from paraph_capture.app import configure_kivy
from paraph_capture.link.courier import Courier
from paraph_capture.pad import MAX_SAMPLES
from paraph_capture.recording import decode_recording
from paraph_capture.sessions import Plan, SessionStore

SIZES = (600, MAX_SAMPLES)
SESSIONS = (50, 500)


def milliseconds(work, repeats=5):
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        work()
        times.append(1000 * (time.perf_counter() - start))
    return f"{statistics.median(times):.1f} ms"


def events(count):
    return stroke([(200 + 600 * x, 100 + 300 * y) for x, y in loops(count, count // 60)[0]], step=0.003)


def pointer_moves(folder):
    with xvfb() as display, TabletApp(display, folder) as app:
        app.choose_pin()
        app.tap("New capture session")
        app.fill("Writer’s code", "W1")
        app.tap("Start")
        app.tap("I agree")
        for rate in (250, 2000):
            visited = app.sign(loops(1000, 12), rate)
            app.tap("Done")
            samples = decode_recording(max(folder.glob("corpus/W1/genuine/*")).read_bytes()).samples[:-1]
            sent = 1 + sum(one != other for one, other in pairwise(visited))
            print(f"pointer, {sent / samples[-1].time:.0f} moves a second: {len(samples)} of {sent} in the file")


def pad(folder, count):
    store, stream = SessionStore(folder), events(count)
    session, full = store.begin(store.plan("W1")), written(stream)
    [marks] = full.strokes

    def dabs():
        for index in range(len(marks)):
            list(ink.dabs([(x, y, ink.radius(force)) for x, y, force in ink.curve(marks, index, full.view)]))

    save = milliseconds(lambda: store.save(session, 1, full.finish()))
    print(f"{count} samples: record {milliseconds(lambda: written(stream))}, ink {milliseconds(dabs)}, save {save}")


def screens(folder):
    os.environ["SDL_VIDEODRIVER"] = "offscreen"
    configure_kivy()
    from kivy.base import EventLoop, runTouchApp
    from kivy.uix.textinput import TextInput

    from paraph_capture.screens.shell import CaptureApp

    app = CaptureApp(folder)
    app._run_prepare()
    runTouchApp(embedded=True)
    kiosk, store, recording = app.kiosk, app.kiosk.store, written(events(SIZES[0])).finish()
    kiosk.pin.choose(PIN)

    def shown():
        return {getattr(widget, "text", None): widget for widget in app.screen.walk()}

    def frames(task, act, until=""):
        longest, began, count = 0, time.perf_counter(), 0
        while count < 5 or not any(until in text for text in shown() if text):
            start = time.thread_time()
            if not count:
                act()
            EventLoop.idle()
            longest, count = max(longest, time.thread_time() - start), count + 1
        print(f"  {task:36}{1000 * longest:8.0f} ms" + (f", done in {time.perf_counter() - began:.1f} s" * bool(until)))

    def search(text):
        next(widget for widget in app.screen.walk() if isinstance(widget, TextInput)).text = text

    frames("start", kiosk.go_home)
    for count in SESSIONS:
        for writer in range(len(store.sessions()), count):
            session = store.begin(Plan(f"W{writer}", 10), may_be_imitated=True)
            for number in range(1, session.count + 1):
                store.save(session, number, recording)
        print(f"{count} capture sessions")
        frames("keypad", kiosk.ask_for_pin)
        frames("unlock", partial(kiosk.enter_pin, PIN))
        reviews = pages.SessionDetails(session), pages.SignatureDetails(session, 1)
        forms = pages.DeskLink(), pages.StudySettings(), pages.PhraseList(), pages.NewSession(), pages.NewForgeries()
        for page in (*forms, *reviews, pages.SessionList()):
            frames(type(page).__name__, partial(kiosk.open, page))
        frames("search them", partial(search, "W1"))
        frames("export them", shown()["Export all"].on_release, until="Exported to")
        frames("hand over to a forger", lambda: kiosk.hand_over(store.plan("W1", forger="F")))
        frames("the pad and a replay", kiosk.agree)
        kiosk.go_home()
    app.stop()


def link(folder):
    office, courier = Office(folder / "desk"), Courier(folder / "tablet")
    print("pairing:", milliseconds(lambda: courier.pair(office.address, office.desk.begin_pairing().code, "T"), 1))

    def round_trip(recording):
        request = office.ask()
        eventually(lambda: courier.request)
        courier.answer(request.id, recording)
        request.signature.result()
        office.desk.release(request.id)

    for count in SIZES:
        recording = written(events(count)).finish()
        print(f"{count} samples, from request to inbox:", milliseconds(partial(round_trip, recording)))
    courier.stop()
    office.desk.stop()


def verdicts(folder, corpus):
    before, after = verdicts_before_and_after(paraph.Verifier(), paraph.read_corpus(corpus).writers, folder)
    pairs = list(zip(before, after, strict=True))
    shifts = [abs(one.score - other.score) for one, other in pairs]
    print(f"same verdict after capture: {sum(one.outcome == other.outcome for one, other in pairs)} of {len(pairs)}")
    print(f"shift in score: median {statistics.median(shifts):.4f}, largest {max(shifts):.4f}")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        pointer_moves(Path(scratch, "app"))
        for size in SIZES:
            pad(Path(scratch, "pad"), size)
        screens(Path(scratch, "screens"))
        link(Path(scratch))
        for argument in sys.argv[1:]:
            verdicts(Path(scratch, "verdicts"), argument)
