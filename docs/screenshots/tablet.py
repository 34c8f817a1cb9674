"""Make the tablet's screenshots again, from synthetic writers: `python docs/screenshots/tablet.py`.

It works the real app, and needs Xvfb and xdotool. With `--all FOLDER` it writes every screen of a study there instead.
"""

import argparse
import sys
import tempfile
import time
from pathlib import Path

from paraph.synthetic import SyntheticWriter
from paraph_capture.sessions import SessionStore
from paraph_capture.wording import Phrase, Wording

HERE = Path(__file__).parent
sys.path.insert(0, str(HERE.parents[1]))
from tests.capture.driver import TabletApp, strokes_of, xvfb  # noqa: E402
from tests.capture.hand import events_of, written  # noqa: E402

PUBLISHED = ("settings", "session", "forger")
WRITER, PERSIAN = SyntheticWriter(1), Wording("fa")


def enrol(store, writers):
    recordings = [written(events_of(WRITER.genuine_trace(number))).finish() for number in range(10)]
    for writer in range(1, writers + 1):
        session = store.begin(store.plan(f"P{writer:02}"), may_be_imitated=True)
        for number, recording in enumerate(recordings, 1):
            store.save(session, number, recording)


def tour(app):
    """Visit every screen of a study, and give its name on arriving."""

    def tap(*texts):
        for text in texts:
            app.wait_for(text)
            app.tap(min((shown for shown in app.texts() if shown.startswith(text)), key=len))

    yield "menu"
    tap("Capture sessions")
    yield "sessions"
    tap("P30", "7 · ")
    time.sleep(1)
    tap("Pause")
    yield "signature"
    tap("Drop")
    yield "drop"
    tap("Drop for good")
    app.wait_for("10 · ")
    yield "session"
    tap("Back", "Back", "New capture session")
    app.fill("Writer’s code", "p 30")
    yield "new"
    tap("Start")
    yield "reused"
    tap("The same person, to finish")
    app.sign(strokes_of(WRITER.genuine_trace(11)))
    yield "writer"
    tap("Done", "Close")
    app.unlock()
    tap("Forgery attempts")
    app.fill("Forger’s code", "F1")
    yield "targets"
    tap("P01", "I agree")
    app.sign(strokes_of(WRITER.forged_trace(1)))
    tap("Pause")
    yield "forger"
    tap("Done", "Cancel", "Close")
    app.unlock()
    tap("Study settings")
    yield "settings"
    tap("فارسی", "Writer’s consent")
    yield "rewording"
    tap("Back", "Other wording")
    yield "phrases"
    tap("Back", "Back", "New capture session")
    app.fill("Writer’s code", "P31")
    tap("Start")
    yield "consent"
    tap(PERSIAN(Phrase.AGREE), PERSIAN(Phrase.DONE))
    yield "persian"
    tap(PERSIAN(Phrase.CANCEL))
    yield "stopped"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--all", type=Path, metavar="FOLDER")
    parser.add_argument("--size", default="1100x760")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as storage, xvfb() as display:
        enrol(SessionStore(Path(storage)), 30)
        with TabletApp(display, storage) as app:
            app.resize(*map(int, options.size.split("x")))
            app.choose_pin()
            for screen in tour(app):
                if options.all or screen in PUBLISHED:
                    app.screenshot().save((options.all or HERE) / f"tablet-{screen}.png", optimize=True)


if __name__ == "__main__":
    main()
