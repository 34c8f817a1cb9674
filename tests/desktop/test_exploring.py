"""The map, the Lab and the demo."""

import os
import re
import subprocess
import sys
from dataclasses import replace

import numpy as np
from PySide6.QtCore import QPointF, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QSlider

from paraph.signatures import Kind
from paraph.synthetic import SyntheticWriter
from paraph_desktop.models.exploring.demo import Demo, synthetic_corpus
from paraph_desktop.models.exploring.feature_map import QUERY
from paraph_desktop.screens.feature_map import Scatter
from paraph_desktop.widgets.paper import Paper

from .branch import PAPER, strangers, typical
from .clerk import LEFT, PATIENCE_SECONDS, Clerk


def test_the_map_puts_the_query_among_its_writers_specimens_and_opens_a_point(clerk, file_of):
    clerk.serve("P-1")
    clerk.drop(file_of(typical("scan", PAPER)))
    clerk.verdict()
    clerk.go("Map")
    clerk.see("11 signatures of 2 writers")
    scatter, projection = clerk.find(Scatter), clerk.workspace.map.projection
    assert projection.points[-1].role == QUERY
    neighbour = int(np.hypot(*(projection.xy[:-1] - projection.xy[-1]).T).argmin())
    assert projection.points[neighbour].writer.startswith("Zoë")

    at = scatter.mapFromScene(scatter.box.mapViewToScene(QPointF(*projection.xy[neighbour])))
    QTest.mouseMove(scatter.viewport(), at)
    clerk.until(lambda: clerk.find(Paper).subject)
    QTest.mouseClick(scatter.viewport(), LEFT, pos=at)

    clerk.press("Close")
    assert clerk.workspace.map.pointed == neighbour


def test_the_labs_threshold_trades_one_error_for_the_other_and_a_mistake_opens(clerk, make_corpus, tmp_path):
    make_corpus(tmp_path / "corpus", "trace", [1, 2], genuine=9, forged=3)
    make_corpus(tmp_path / "corpus", "trace", [3], genuine=2, forged=0)
    clerk.go("Lab")
    clerk.pick("Load a corpus", "A folder…")
    clerk.name_file(tmp_path / "corpus")
    clerk.see("2 writers. Both errors are equal")
    clerk.press("See whom")
    clerk.see("Left out, with only 2 of the 8 genuine signatures needed: writer-3.")
    clerk.press("Close")

    QTest.keyClick(clerk.find(QSlider), Qt.Key.Key_Home)
    assert {"6 of 6 forgeries accepted", "0 of 8 genuine rejected"} <= set(clerk.texts())
    QTest.keyClick(clerk.find(QSlider), Qt.Key.Key_End)
    assert {"0 of 6 forgeries accepted", "8 of 8 genuine rejected"} <= set(clerk.texts())
    clerk.click_row("Mistakes", "writer-2")
    clerk.see("A genuine signature of writer-2")
    assert len(clerk.all(Paper)) == 6
    clerk.pick("Plot", "With the writer’s specimens")
    clerk.see("Specimen 5")
    assert len(clerk.workspace.plotting.traces) == 6

    clerk.tab("Try to forge it")
    clerk.sign(strangers("trace", SyntheticWriter(1)))
    clerk.press("Score my attempt")
    clerk.see("Caught")
    clerk.press("Clear")
    clerk.sign(typical("trace", SyntheticWriter(1)))
    clerk.press("Score my attempt")
    clerk.see("You fooled it")


def test_the_demo_needs_no_set_up_and_its_samples_get_real_verdicts(tmp_path):
    demo = Demo(tmp_path, [synthetic_corpus(kind, writers=3) for kind in Kind])
    with Clerk(tmp_path, demo=demo) as clerk:
        clerk.go("Verify")
        clerk.until(lambda: demo.is_filled)
        clerk.serve("C-1002")
        for sample in ("Genuine, on screen", "Forged, on screen", "Genuine, on paper"):
            clerk.pick("Try a sample", sample)
            clerk.verdict()
            clerk.press("Another signature")
        paper, forged, genuine = clerk.station.vault.verifications.history("C-1002")

    assert (paper.kind, forged.kind) == (Kind.SCAN, Kind.TRACE)
    assert genuine.verdict.score > forged.verdict.score


def test_each_demo_sample_is_a_visit_of_its_own(tmp_path):
    demo = Demo(tmp_path, [synthetic_corpus(Kind.TRACE, writers=2)])
    with Clerk(tmp_path, demo=demo) as clerk:
        clerk.go("Verify")
        clerk.until(lambda: demo.is_filled)
        clerk.serve("C-1001")
        for sample in ["Forged, on screen"] * 4 + ["Genuine, on screen"]:
            clerk.pick("Try a sample", sample)
            clerk.verdict()
            clerk.press("Another signature")
        genuine, *forged = clerk.station.vault.verifications.history("C-1001")

    assert sum(record.outcome != "accept" for record in forged) >= 2
    assert "other attempts" not in " ".join(genuine.reasons)


def test_the_demo_command_opens_a_window_and_leaves_nothing_behind(x_display, tmp_path):
    (temporary := tmp_path / "temporary").mkdir()
    environment = os.environ | {"DISPLAY": x_display, "QT_QPA_PLATFORM": "xcb", "TMPDIR": str(temporary)}
    with subprocess.Popen([sys.executable, "-m", "paraph", "demo"], env=environment, stderr=subprocess.PIPE) as demo:
        try:
            search = ["xdotool", "search", "--sync", "--onlyvisible", "--name", "Paraph demo"]
            subprocess.run(search, env=environment, check=True, timeout=PATIENCE_SECONDS, capture_output=True)
            assert list(temporary.glob("paraph-demo-*"))
        finally:
            demo.terminate()
            complaints = demo.communicate(timeout=PATIENCE_SECONDS)[1]

    assert (demo.returncode, b"Traceback" in complaints) == (0, False)
    assert list(temporary.glob("paraph-demo-*")) == []


def test_without_a_display_the_demo_prints_its_verdicts_and_the_desktop_says_why_not(run_paraph, monkeypatch):
    for name in ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setattr("sys.platform", "linux")

    demo, desktop = run_paraph("demo"), run_paraph("desktop")

    assert demo.status == 0
    assert "no display" in demo.out
    assert len(re.findall(r"(genuine|forged)-\d\.(png|txt)", demo.out)) == 8
    assert (desktop.status, "no display" in desktop.err) == (2, True)


def test_the_demo_says_whom_it_left_out_and_its_map_stays_while_a_new_query_is_placed(tmp_path):
    corpus = synthetic_corpus(Kind.TRACE, writers=3)
    first, second, last = corpus.writers
    demo = Demo(tmp_path, [replace(corpus, writers=(first, replace(second, genuine=second.genuine[:2]), last))])
    with Clerk(tmp_path, demo=demo) as clerk:
        clerk.go("Verify")
        clerk.see(f"The demo leaves out {second.name}")
        clerk.go("Map")
        before = clerk.until(lambda: clerk.workspace.map.projection)
        clerk.serve("C-1001")
        clerk.pick("Try a sample", "Genuine, on screen")
        clerk.verdict()

        clerk.go("Map")
        assert clerk.workspace.map.projection is before
        clerk.wait_for_work()
        after = clerk.workspace.map.projection
        assert after.points[-1].role == QUERY
        assert after.points[0].feature is before.points[0].feature
