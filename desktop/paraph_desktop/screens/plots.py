"""Plot traces: trajectory, speed and pressure, of several at once."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

import pyqtgraph as pg
from PySide6.QtCore import Qt
from PySide6.QtGui import QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QCheckBox, QStackedWidget, QWidget

from paraph.signatures import Signature, Trace
from paraph_desktop.look.theme import GAP, WIDE, series_colour
from paraph_desktop.models.exploring.plotting import MOST_TRACES, Plotted, Plotting
from paraph_desktop.models.workspace import Workspace
from paraph_desktop.widgets.dialogs import choose_files
from paraph_desktop.widgets.paper import Viewer
from paraph_desktop.widgets.parts import (
    Line,
    button,
    card,
    column,
    empty,
    follow,
    icon_button,
    label,
    menu_button,
    panel,
    picture,
    row,
    scrolling,
)
from paraph_desktop.widgets.plots import Plot, pen
from paraph_desktop.widgets.status import Blank

ADVICE = (
    "Open a pen’s files, or drop them here. Or press Plot on a writer’s specimen, on a point of the map, "
    "or on a mistake in the Lab."
)


class PlotsPage(QWidget):
    """The first trace is drawn bold, and over the others."""

    def __init__(self, plotting: Plotting) -> None:
        super().__init__()
        self._plotting = plotting
        self.setAcceptDrops(True)
        self.plots = Plot("Trajectory"), Plot("Speed"), Plot("Pressure")
        self.plots[0].box.setAspectLocked()
        for plot in self.plots:
            plot.left.setWidth(44)
            plot.ci.setContentsMargins(0, GAP, GAP, 0)
        self._titles = [Line(look="strong") for _ in self.plots]
        self._list = column(gap=GAP)
        stretch = QCheckBox("Stretch to the same duration")
        stretch.setChecked(plotting.is_stretched)
        stretch.setAccessibleName(stretch.text())
        stretch.toggled.connect(plotting.stretch)
        side = card(
            label("Traces", "strong"),
            (scrolling(column(self._list, None)), 1),
            stretch,
            row((button("Add files…", self._choose, "folder"), 1), button("Clear", plotting.clear)),
            width=300,
        )
        charts = (
            (column(title, (plot, 1), gap=0), share)
            for title, plot, share in zip(self._titles, self.plots, (4, 3, 3), strict=True)
        )
        opener = row(None, button("Open files…", self._choose, "folder", "primary"), None)
        self._pages = QStackedWidget()
        self._pages.addWidget(Blank("pen", "Trajectory, speed and pressure", ADVICE, opener, look="drop"))
        self._pages.addWidget(panel(row((card(*charts, gap=GAP), 1), side, gap=WIDE)))
        self.setLayout(column(self._pages))
        follow(self, self._show, plotting)

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        event.setAccepted(event.mimeData().hasUrls())

    def dropEvent(self, event: QDropEvent) -> None:
        event.setDropAction(Qt.DropAction.CopyAction)  # a move would have the source delete its file
        event.accept()
        self._plotting.open([Path(url.toLocalFile()) for url in event.mimeData().urls() if url.isLocalFile()])

    def _choose(self) -> None:
        choose_files(self, "Plot traces", self._plotting.open)

    def _show(self) -> None:
        plotting = self._plotting
        self._pages.setCurrentIndex(bool(plotting.traces))
        unit, time = "mm" if plotting.is_metric else "widths", "%" if plotting.is_stretched else "s"
        titles = f"Trajectory ({unit})", f"Speed ({unit}/s) over time ({time})", f"Pressure over time ({time})"
        for title, text, plot in zip(self._titles, titles, self.plots, strict=True):
            title.setText(text)
            plot.box.clear()
        empty(self._list)
        for number, one in plotting.traces.items():
            self._list.addWidget(self._key(number, one))
            is_first = number == next(iter(plotting.traces))
            for plot, curve in zip(self.plots, plotting.curves(one), strict=True):
                ink = pen(series_colour(number), 2 if is_first else 1)
                line = pg.PlotCurveItem(*curve, pen=ink, connect="finite", antialias=True)
                line.setSegmentedLineMode("on" if is_first else "off")  # a wide path is slow to paint whole
                plot.box.addItem(line)
                line.setZValue(is_first)
        for plot in self.plots[1:]:
            plot.box.setXRange(0, plotting.longest, padding=0.01)

    def _key(self, number: int, one: Plotted) -> QWidget:
        remove = icon_button(f"Remove trace {number + 1}", partial(self._plotting.remove, number), "close")
        words = column(label(one.name, wrap=True), label(one.remark, "small", wrap=True), gap=0)
        return panel(row(picture("dot", series_colour(number)), (words, 1), remove))


def offer_plots(
    viewer: Viewer, workspace: Workspace, own: tuple[str, Signature], others: Sequence[tuple[str, Signature]] = ()
) -> None:
    """Give the viewer of a trace its way to the plots. `others` are specimens of the same writer."""
    traces = [(name, one) for name, one in (own, *others) if isinstance(one, Trace)]

    def plot(count: int, is_added: bool = False) -> None:
        viewer.accept()
        workspace.plot(traces[:count], is_added)

    if isinstance(own[1], Trace):
        ways = {"Alone": partial(plot, 1)}
        if len(traces) > 1:
            ways["With the writer’s specimens"] = partial(plot, MOST_TRACES)
        if workspace.plotting.traces:
            ways["Over the traces already plotted"] = partial(plot, 1, True)
        viewer.offer(menu_button("Plot", "plots", ways))
