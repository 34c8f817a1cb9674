"""Every screen of the desktop app, at a usual size and at ten times that: `python benchmarks/desktop.py`.

It needs no display; under `xvfb-run` it paints through X. The app runs in a fresh process, so that starting and loading
the engine count. A stall is the longest that the event loop went without serving a 2 ms timer. Beside it stands the
processor time that the GUI thread used in one such gap, which other work on the machine does not inflate.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from dataclasses import replace
from pathlib import Path
from statistics import median

OPERATOR, PASSWORD = "benchmark", "a long password"
DROPS = 5
# The usual sizes. A scan's pixels, a trace's samples and a file's pages grow with them.
REVIEWS, SPECIMENS, BATCH_ROWS, AUDIT_PAGES, MAP_POINTS, LAB_WRITERS = 20, 3, 1000, 2, 500, 4


def import_clerk():
    sys.path.insert(0, str(Path(__file__).parents[1] / "tests" / "desktop"))
    import clerk

    clerk.PATIENCE_SECONDS = 1800  # t-SNE of 5,000 points on a busy machine
    return clerk


def enlarged(signature, times):
    """A scan with so many times the pixels, or a trace that is written so many times as slowly."""
    import cv2
    import numpy as np

    if signature.kind == "scan":
        zoom = times**0.5
        return replace(signature, grey=cv2.resize(signature.grey, None, fx=zoom, fy=zoom), dpi=zoom * signature.dpi)
    rows = np.arange((len(signature.time) - 1) * times + 1) / times
    x, y, seconds = (np.interp(rows, rows[::times], values) for values in (*signature.xy.T, signature.time))
    return replace(signature, xy=np.c_[x, y], time=seconds * times, pressure=signature.pressure[rows.astype(int)])


def stock(folder, writers, times):
    from PIL import Image
    from vault.scale import fill

    from paraph.synthetic import SyntheticWriter
    from paraph.vault import Vault
    from paraph_desktop.models.intake.signature_files import as_file

    def save(signature, path):
        file = as_file(signature, path.name)
        path.parent.mkdir(exist_ok=True)
        path.with_name(file.name).write_bytes(file.data)

    writer, newcomer = SyntheticWriter(1), SyntheticWriter(2)
    with Vault.create(folder / "vault.db", OPERATOR, PASSWORD)[0] as vault:
        fill(vault, writers)
        for kind, sign in (("scan", writer.genuine_scan), ("trace", writer.genuine_trace)):
            specimens = [as_file(sign(n), f"{kind}-{n}") for n in range(5)]
            vault.specimens.enrol(kind, specimens)
            for n in range(DROPS):
                save(enlarged(sign(5 + n), times), folder / kind / str(n))
        for _ in range(REVIEWS * times):
            vault.verifications.verify("trace", specimens[0])  # a copy, which waits for review
    for n in range(SPECIMENS * times):
        save(newcomer.genuine_scan(n), folder / "specimens" / str(n))
    page = Image.fromarray(import_clerk().cheque(writer.genuine_scan(20))[0].grey)
    page.save(folder / "cheques.tiff", save_all=True, append_images=[page] * (times - 1), dpi=(300, 300))
    # Rows without a file are the quickest to arrive, and so the hardest on the screen.
    (folder / "list.csv").write_text("".join(f"scan,missing-{n}.png\n" for n in range(BATCH_ROWS * times)))


def time_start(folder):
    """Run `paraph desktop` as far as the first painting of its window."""
    from PySide6.QtCore import QTimer

    from paraph.cli.app import main
    from paraph_desktop.window import Window

    def painted(self, event):
        QTimer.singleShot(0, lambda: (print(time.time(), time.process_time(), flush=True), os._exit(0)))

    Window.paintEvent = painted
    sys.argv = ["paraph", "desktop", "--vault", str(folder / "vault.db")]
    main()


class Stalls:
    def __init__(self):
        from PySide6.QtCore import Qt, QTimer

        self._last, self._worst = (time.perf_counter(), time.thread_time()), [0, 0]
        self._began = self._last[0]
        self._timer = QTimer(interval=2, timerType=Qt.TimerType.PreciseTimer)
        self._timer.timeout.connect(self._beat)
        self._timer.start()
        print(f"{'':48}{'took, s':>8}{'stall, ms':>11}{'its CPU':>9}")

    def report(self, task):
        self._beat()
        took, (wall, used) = self._last[0] - self._began, self._worst
        print(f"  {task:46}{took:8.2f}{1000 * wall:11.0f}{1000 * used:9.0f}", flush=True)
        self._began, self._worst = self._last[0], [0, 0]

    def _beat(self):
        before, self._last = self._last, (time.perf_counter(), time.thread_time())
        self._worst = [max(worst, now - then) for worst, now, then in zip(self._worst, self._last, before, strict=True)]


def at_the_counter(clerk, folder, times):
    from PySide6.QtTest import QTest
    from PySide6.QtWidgets import QLineEdit

    from paraph.synthetic import SyntheticWriter

    for letter in "maria c00012":
        QTest.keyClicks(clerk.find(QLineEdit, "Search"), letter)
        clerk.wait_for_work()
    yield "search as you type"
    for kind, views in (("scan", ("Overlay", "Where it differs")), ("trace", ("Difference", "Speed"))):
        waits = []
        for path in sorted((folder / kind).iterdir()):
            clerk.serve(kind)
            clerk.wait_for_work()
            start = time.perf_counter()
            clerk.drop(path)
            clerk.until(lambda: clerk.workspace.counter.case.verification)
            clerk.process_events()  # which paints it
            waits.append(time.perf_counter() - start)
            clerk.wait_for_work()
        for view in views:
            clerk.tab(view)
        yield f"verify {DROPS} {kind}s: {1000 * median(waits):.0f} ms from drop to verdict"
    clerk.press("Replay")
    pause(clerk, 1)
    yield "replay"
    clerk.serve("scan")
    clerk.drop(folder / "cheques.tiff")
    clerk.press("Use this signature")
    yield f"crop {times} cheques"
    clerk.go("Enrol")
    clerk.begin_enrolment("new", "New Comer")
    clerk.drop(folder / "specimens")
    clerk.wait_for_work()
    clerk.press("Finish enrolling")
    yield f"enrol from {SPECIMENS * times} specimens"
    clerk.go("Writers")
    for number in ("new", "trace"):
        clerk.workspace.profile.show(clerk.station.vault.writers.get(number))
        clerk.wait_for_work()
    yield "open that writer, and one with a history"
    clerk.serve("trace")
    clerk.press("Sign here")
    yield "open the pad"
    clerk.sign(trace := enlarged(SyntheticWriter(1).genuine_trace(30), times), pause=clerk.process_events)
    clerk.press("Done")
    yield f"sign {len(trace.time):,} samples on it"


def in_the_back_office(clerk, folder, times):
    from PySide6.QtWidgets import QTreeWidget

    clerk.go("Queue")
    clerk.press("Start at the top")
    clerk.press("Reject")
    clerk.wait_for_work()
    clerk.press("Back")
    yield f"decide one of {REVIEWS * times} reviews"
    clerk.go("Audit trail")
    for _ in range(AUDIT_PAGES * times):
        clerk.wait_for_work()
        clerk.find(QTreeWidget).scrollToBottom()
    yield f"scroll through {AUDIT_PAGES * times} pages of the audit trail"
    clerk.workspace.batch.run(folder / "list.csv")
    clerk.wait_for_work()
    clerk.go("Batch")
    pause(clerk, 0.5)
    yield f"open a finished batch of {BATCH_ROWS * times:,} rows"
    clerk.workspace.batch.resume()
    yield "watch it run"
    clerk.go("Queue")
    clerk.choose("Sort by", "Reason")
    yield f"open and sort a queue of {(BATCH_ROWS + REVIEWS) * times - 1:,} items"
    clerk.go("Overview")
    yield "open the overview"
    clerk.go("Settings")
    for page in ("Tablets", "Operators", "Documents", "Vault"):
        clerk.tab(page)
    yield "open the settings"


def exploring(clerk, folder, times):
    import numpy as np
    from PySide6.QtCore import QPoint
    from PySide6.QtTest import QTest
    from PySide6.QtWidgets import QSlider

    from paraph.signatures import Kind
    from paraph.synthetic import SyntheticWriter
    from paraph_desktop.models.exploring.demo import synthetic_corpus
    from paraph_desktop.models.exploring.feature_map import FORGED, GENUINE, Point, project_points
    from paraph_desktop.screens.feature_map import Scatter

    def made_up(progress):
        rng, scan = np.random.default_rng(0), SyntheticWriter(0).genuine_scan(0)
        writers = rng.normal(size=(MAP_POINTS * times // 25, 512))
        features = (writers[n // 25] + rng.normal(size=512) for n in range(MAP_POINTS * times))
        made = [Point(f"W{n // 25}", (GENUINE, FORGED)[n % 2], f, lambda: scan) for n, f in enumerate(features)]
        return project_points(made, progress)

    clerk.go("Map")
    clerk.workspace.map.activity.start("Arranging", made_up, clerk.workspace.map.show)
    yield f"draw a map of {MAP_POINTS * times:,} made-up features"
    view = clerk.find(Scatter)
    for step in range(60):
        QTest.mouseMove(view.viewport(), QPoint(100 + 10 * step, 100 + 6 * step))
        if step % 6 == 0:
            view.box.scaleBy((0.95, 0.95))
        pause(clerk, 0.02)
    yield "point at it, and zoom"
    clerk.workspace.lab.corpus = synthetic_corpus(Kind.TRACE, LAB_WRITERS * times)
    clerk.go("Lab")
    clerk.wait_for_work()
    for step in range(0, 200, 20):
        clerk.find(QSlider).setValue(step)
    yield f"run the Lab on {LAB_WRITERS * times} writers, and slide"
    clerk.pick("Export", "Scores as PNG…")
    clerk.name_file(folder / "scores.png")
    yield "export a plot"
    clerk.tab("Plot traces")
    clerk.drop(*sorted((folder / "trace").iterdir()))
    yield f"plot {DROPS} traces"
    clerk.go("Showcase")
    clerk.wait_for_work()
    clerk.press("Next writer")
    clerk.wait_for_work()
    pause(clerk, 1)
    yield "open the Showcase, step and replay"


PARTS = {"counter": at_the_counter, "office": in_the_back_office, "exploring": exploring}


def work(folder, times, parts):
    from PySide6.QtWidgets import QLineEdit

    from paraph_desktop.app import collect_on_gui_thread, make_application

    make_application()
    with import_clerk().Clerk(folder, folder / "vault.db") as clerk:
        collect_on_gui_thread(clerk.window)
        clerk.find(QLineEdit, "Password")
        stalls = Stalls()
        clerk.sign_in(OPERATOR, PASSWORD)
        clerk.see("Verify a signature")
        clerk.wait_for_work()
        stalls.report("sign in, load the engine, index the writers")
        for task in (task for part in parts for task in PARTS[part](clerk, folder, times)):
            clerk.wait_for_work()
            stalls.report(task)
            clerk.station.touch()  # QTest goes round the window, which would notice a real clerk
        clerk.press("Lock")
        clerk.wait_for_work()
        stalls.report("lock")


def pause(clerk, seconds):
    end = time.monotonic() + seconds
    clerk.until(lambda: time.monotonic() > end)


def measure(folder, writers, times, parts):
    os.environ["XDG_CONFIG_HOME"] = os.environ["XDG_DATA_HOME"] = str(folder)
    stock(folder, writers * times, times)
    command = [sys.executable, __file__, f"--folder={folder}", f"--times={times}", "--parts", *parts, "--child"]
    starts = []
    for _ in range(3):
        began = time.time()
        painted, used = map(float, subprocess.check_output([*command, "start"]).split())
        starts.append((painted - began, used))
    wall, used = map(median, zip(*starts, strict=True))
    print(f"{writers * times:,} writers. To a painted window: {wall:.2f} s ({used:.2f} s of CPU)", flush=True)
    subprocess.check_call([*command, "work"])


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--writers", type=int, default=10_000, help="at the usual size")
    parser.add_argument("--times", type=int, nargs="+", default=[1, 10])
    parser.add_argument("--parts", nargs="+", choices=PARTS, default=[*PARTS])
    parser.add_argument("--folder", type=Path, help=argparse.SUPPRESS)
    parser.add_argument("--child", choices=["start", "work"], help=argparse.SUPPRESS)
    options = parser.parse_args()
    if not os.environ.get("DISPLAY"):
        os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    if options.child == "start":
        time_start(options.folder)
    elif options.child == "work":
        work(options.folder, options.times[0], options.parts)
    else:
        for times in options.times:
            with tempfile.TemporaryDirectory() as folder:
                measure(Path(folder), options.writers, times, options.parts)


if __name__ == "__main__":
    main()
