"""The desktop app's speed: `python benchmarks/desktop.py [--writers 100000] [--points 5000]`.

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
from pathlib import Path
from statistics import median

OPERATOR, PASSWORD = "benchmark", "a long password"
DROPS = 7


def stock(folder, writers):
    from vault_scale import fill

    from paraph.reading.images import encode_png
    from paraph.synthetic import SyntheticWriter
    from paraph.vault import Vault
    from paraph_desktop.models.demo import as_file

    with Vault.create(folder / "vault.db", OPERATOR, PASSWORD)[0] as vault:
        for kind in ("scan", "trace"):
            files = [
                as_file(getattr(SyntheticWriter(1), f"genuine_{kind}")(n), f"{kind}-{n}") for n in range(5 + DROPS)
            ]
            vault.specimens.enrol(kind, files[:5])
            for file in files[5:]:
                (folder / file.name).write_bytes(file.data)
        fill(vault, writers - 2)
    (folder / "cheque.png").write_bytes(encode_png(import_clerk().cheque(SyntheticWriter(1).genuine_scan(20))[0]))


def import_clerk():
    sys.path.insert(0, str(Path(__file__).parents[1] / "tests" / "desktop"))
    import clerk

    clerk.PATIENCE_SECONDS = 1800  # t-SNE of 5,000 points on a busy machine
    return clerk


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
        self._timer = QTimer(interval=2, timerType=Qt.TimerType.PreciseTimer)
        self._timer.timeout.connect(self._beat)
        self._timer.start()

    def report(self, task):
        self._beat()
        print(f"  {task:46}{1000 * self._worst[0]:8.0f}{1000 * self._worst[1]:8.0f}", flush=True)
        self._worst = [0, 0]

    def _beat(self):
        before, self._last = self._last, (time.perf_counter(), time.thread_time())
        self._worst = [max(worst, now - then) for worst, now, then in zip(self._worst, self._last, before, strict=True)]


def work(folder, points):
    import numpy as np
    from PySide6.QtCore import QPoint
    from PySide6.QtTest import QTest
    from PySide6.QtWidgets import QLineEdit

    from paraph_desktop.app import collect_on_gui_thread, make_application

    make_application()
    with import_clerk().Clerk(folder, folder / "vault.db") as clerk:
        collect_on_gui_thread(clerk.window)
        clerk.find(QLineEdit, "Password")
        stalls, waits = Stalls(), {}
        print(f"{'Longest stall, ms':48}{'wall':>8}{'CPU':>8}")
        clerk.sign_in(OPERATOR, PASSWORD)
        clerk.see("Verify a signature")
        clerk.settle()
        stalls.report("sign in, load the engine, index the writers")
        for letter in "maria c00012":
            QTest.keyClicks(clerk.find(QLineEdit, "Search"), letter)
            clerk.settle()
        stalls.report("search as you type")
        for kind in ("scan", "trace"):
            for path in sorted(folder.glob(f"{kind}-*")):
                clerk.serve(kind)
                clerk.settle()
                start = np.array([time.perf_counter(), time.process_time()])
                clerk.drop(path)
                clerk.until(lambda: clerk.workspace.counter.case.verification)
                clerk.breathe()  # which paints it
                waits.setdefault(kind, []).append(1000 * ([time.perf_counter(), time.process_time()] - start))
                clerk.verdict()
                clerk.settle()
            stalls.report(f"verify {kind}s")
        clerk.press("Replay")
        clerk.tab("Speed")
        pause(clerk, 1)
        stalls.report("replay")
        clerk.serve("scan")
        clerk.drop(folder / "cheque.png")
        clerk.press("Use this signature")
        clerk.settle()
        stalls.report("crop a cheque")
        for place in ("Enrol", "Writers", "Reviews", "Batch", "Audit trail", "Settings", "Map"):
            clerk.go(place)
            pause(clerk, 0.5)
            stalls.report(f"open {place}")

        from paraph_desktop.models.feature_map import FORGED, GENUINE, Point, lay_out
        from paraph_desktop.screens.feature_map import Scatter

        rng, shown, query = np.random.default_rng(0), clerk.workspace.map, clerk.workspace.counter.case.query

        def made_up(progress):
            hands = rng.normal(size=(points // 25 + 1, 512))
            features = (hands[n // 25] + rng.normal(size=512) for n in range(points))
            made = [Point(f"W{n // 25}", (GENUINE, FORGED)[n % 2], f, lambda: query) for n, f in enumerate(features)]
            return lay_out(made, progress)

        shown.activity.start("Arranging", made_up, shown.show)
        clerk.settle()
        stalls.report(f"draw a map of {points:,} made-up features")
        view = clerk.find(Scatter)
        for step in range(60):
            QTest.mouseMove(view.viewport(), QPoint(100 + 10 * step, 100 + 6 * step))
            if step % 6 == 0:
                view.box.scaleBy((0.95, 0.95))
            pause(clerk, 0.02)
        stalls.report("point at it, and zoom")
        clerk.go("Lab")
        clerk.see("forgeries accepted")
        clerk.settle()
        stalls.report("run the Lab")
        clerk.press("Lock")
        clerk.settle()
        stalls.report("lock")
    for kind, times in waits.items():
        (wall, used), worst = np.median(times, axis=0), np.max(times, axis=0)[0]
        print(f"Drop to verdict on screen, {kind}: median {wall:.0f} ms ({used:.0f} ms of CPU), worst {worst:.0f} ms")


def pause(clerk, seconds):
    end = time.monotonic() + seconds
    clerk.until(lambda: time.monotonic() > end)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--writers", type=int, default=100_000)
    parser.add_argument("--points", type=int, default=5000)
    parser.add_argument("--keep", type=Path, help="a folder in which the vault is kept for the next run")
    parser.add_argument("--part", choices=["start", "work"], help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.part:
        return time_start(options.keep) if options.part == "start" else work(options.keep, options.points)
    if not os.environ.get("DISPLAY"):
        os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    with tempfile.TemporaryDirectory() as temporary:
        folder = options.keep or Path(temporary)
        os.environ["XDG_CONFIG_HOME"] = os.environ["XDG_DATA_HOME"] = temporary
        if not (folder / "cheque.png").exists():
            stock(folder, options.writers)
        command = [sys.executable, __file__, f"--keep={folder}", f"--points={options.points}", "--part"]
        starts = []
        for _ in range(3):
            began = time.time()
            painted, used = map(float, subprocess.check_output([*command, "start"]).split())
            starts.append((painted - began, used))
        wall, used = map(median, zip(*starts, strict=True))
        print(f"From the command to a painted window: {wall:.2f} s ({used:.2f} s of CPU)", flush=True)
        return subprocess.check_call([*command, "work"])


if __name__ == "__main__":
    main()
