"""Plots of traces, and what the Lab and the map export."""

import csv
from dataclasses import replace
from functools import partial

import numpy as np
import pytest
from PIL import Image, ImageQt
from PySide6.QtGui import QColor, QImage, QPainter
from PySide6.QtSvg import QSvgRenderer

from paraph.errors import ParaphError
from paraph.evaluation.report.charts import COLOURS, encode_chart
from paraph.evaluation.trials import Truth
from paraph.signatures import Kind, Trace
from paraph.vault import Action, AuditFilter
from paraph_desktop.models.exploring import feature_map
from paraph_desktop.models.exploring.demo import synthetic_corpus
from paraph_desktop.models.exploring.exports import MAKER, PLOT
from paraph_desktop.models.exploring.feature_map import Projection
from paraph_desktop.models.exploring.plotting import plotted
from paraph_desktop.screens.feature_map import Scatter
from paraph_desktop.screens.plots import PlotsPage

from .branch import PAPER, TABLET


def export(clerk, title, path):
    clerk.pick("Export", f"{title} as {path.suffix[1:].upper()}…")
    clerk.name_file(path)
    clerk.wait_for_work()
    return path


def rows(path):
    return list(csv.DictReader(path.read_text("utf-8-sig").splitlines(), quoting=csv.QUOTE_NONNUMERIC))


def has_colour(path, colour):
    if path.suffix == ".svg":
        image = QImage(1200, 1200, QImage.Format.Format_RGB32)
        image.fill(0)
        with QPainter(image) as painter:
            QSvgRenderer(str(path)).render(painter)
    with ImageQt.fromqimage(image) if path.suffix == ".svg" else Image.open(path) as picture:
        return (np.asarray(picture.convert("RGB")) == QColor(colour).getRgb()[:3]).all(2).any()


@pytest.fixture
def quick_map(monkeypatch):
    def on_a_line(points, _):
        return Projection(points, np.arange(2.0 * len(points)).reshape(-1, 2), ["$x^$ <b>"], [0] * len(points))

    monkeypatch.setattr(feature_map, "project_points", on_a_line)


@pytest.mark.parametrize("seed", range(5))
def test_a_steady_pen_is_plotted_at_its_speed_whatever_the_rate_and_the_jump_between_strokes(seed):
    rate, radius, jump = np.random.default_rng(seed).uniform((120, 5, 20), (400, 20, 200))
    time = np.arange(0, 2, 1 / rate)
    xy = radius * np.c_[np.cos(3 * time), np.sin(3 * time)] + jump * (time > 1)[:, None]
    one = plotted("arcs", Trace(xy, time, np.where(abs(time - 1) < 0.1, 0, 0.5), metadata={"unit": "mm"}))
    assert np.nanmedian(one.speed) == pytest.approx(3 * radius, rel=0.01)
    assert np.nanmax(one.speed) < 1.02 * 3 * radius
    assert (np.isnan(one.speed).sum(), one.pressure.size) == (2, 0)


def test_a_trace_without_timing_has_only_its_trajectory():
    one = plotted("shape", replace(TABLET.genuine_trace(0), timed=False))
    assert one.xy.size and not one.speed.size and "no timing" in one.remark


def test_a_specimen_a_point_and_files_are_laid_over_each_other_until_the_desk_locks(clerk, file_of, quick_map):
    clerk.go("Writers")
    clerk.click_row("Writers found", "T-1")
    clerk.open_slip("Specimen 2")
    clerk.pick("Plot", "Alone")
    clerk.see("Speed (mm/s) over time (s)")
    clerk.go("Map")
    clerk.choose("Signatures to map", "Enrolled, on screen")
    clerk.wait_for_work()
    assert not clerk.can_press("Export")
    clerk.find(Scatter).pointed.emit(3)
    clerk.find(Scatter).opened.emit()
    clerk.pick("Plot", "Over the traces already plotted")
    clerk.see("Tariq Tablet, genuine, specimen")
    assert [entry.action for entry in clerk.station.vault.audit.entries()].count(Action.VIEW) == 2

    forged = file_of(replace(TABLET.forged_trace(0), metadata={}))
    clerk.drop(file_of(PAPER.genuine_scan(0)), forged)
    clerk.see("only a pen's trace can be plotted")
    clerk.see("Speed (widths/s)")
    clerk.press("Stretch to the same duration")
    clerk.press("Remove trace 1")
    ends = [np.nanmax(line.getData()[0]) for line in clerk.find(PlotsPage).plots[1].box.addedItems]
    assert ends == pytest.approx([100, 100])
    clerk.drop(*[forged] * 9)
    clerk.see("up to 10 traces")

    clerk.press("Lock")
    clerk.see("Sign in")
    assert not clerk.window.findChildren(PlotsPage)


def test_the_lab_and_the_map_export_what_they_show(supervisor, quick_map, tmp_path):
    clerk, corpus = supervisor, synthetic_corpus(Kind.TRACE, writers=1)
    corpus = replace(corpus, writers=(replace(corpus.writers[0], name="=A1", forged=corpus.writers[0].forged[:3]),))
    lab = clerk.workspace.lab
    lab.corpus = corpus
    clerk.go("Lab")
    clerk.wait_for_work()

    for name in ("scores.png", "scores.svg"):
        path = export(clerk, "Scores", tmp_path / name)
        assert has_colour(path, COLOURS[Truth.GENUINE]) and has_colour(path, COLOURS[Truth.FORGED])
    assert has_colour(export(clerk, "DET curve", tmp_path / "det.svg"), COLOURS[Truth.FORGED])
    compared = rows(export(clerk, "Every comparison", tmp_path / "scores.csv"))
    assert [row["score"] for row in compared] == [*lab.findings.genuine, *lab.findings.forged]
    curve = rows(export(clerk, "DET curve", tmp_path / "det.csv"))
    assert [(row["forgeries_accepted"], row["genuine_rejected"]) for row in curve[-1:]] == [(100, 0)]

    clerk.go("Map")
    clerk.workspace.map.draw(corpus)
    clerk.wait_for_work()
    points = rows(export(clerk, "Map", tmp_path / "map.csv"))
    assert points[-1] == {"writer": "'=A1", "role": "Forged", "name": "forged-3.txt", "x": 32, "y": 33}
    assert "$x^$ &lt;b&gt;" in export(clerk, "Map", tmp_path / "map.svg").read_text("utf-8")

    exported = partial(clerk.station.vault.audit.entries, AuditFilter([Action.EXPORT_MAP]))
    assert not exported()
    clerk.workspace.map.draw(Kind.TRACE)
    clerk.wait_for_work()
    customers = rows(export(clerk, "Map", tmp_path / "customers.csv"))
    assert [entry.details["points"] for entry in exported()] == [str(len(customers))]


def test_a_plot_replaces_an_earlier_plot_and_no_other_picture(tmp_path):
    Image.new("L", (9, 9)).save(tmp_path / "cheque.png")
    with pytest.raises(ParaphError, match="is not a plot"):
        PLOT.check(tmp_path / "cheque.png")
    for form in ("png", "svg"):
        PLOT.write(tmp_path / "plot", encode_chart(lambda axes: axes.plot([0, 1], label="line"), form, MAKER))
    PLOT.check(tmp_path / "plot")
