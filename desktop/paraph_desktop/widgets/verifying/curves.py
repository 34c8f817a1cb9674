"""A trace's curves over those of the nearest specimen, warped to its timing, under one cursor."""

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QKeyEvent, QMouseEvent

from paraph.signatures import Floats
from paraph_desktop.look.theme import colours
from paraph_desktop.models.verifying.comparison import TraceComparison
from paraph_desktop.widgets.plots import Plot, pen

LANE_HEIGHT = 0.8
MOST_POINTS = 700  # of a curve: about one for each pixel
STEPS = {Qt.Key.Key_Left: -1, Qt.Key.Key_Right: 1, Qt.Key.Key_PageUp: -20, Qt.Key.Key_PageDown: 20}


class Curves(Plot):
    pointed = Signal(int)

    def __init__(self) -> None:
        super().__init__("Position, speed and pressure over time")
        self.setAccessibleDescription("The arrow keys move the cursor.")
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.frame = 0
        self._seconds: Floats = np.zeros(1)
        self._theirs = pg.PlotCurveItem(pen=pen(colours().warning, 1, dashed=True), antialias=True)
        self._ours = pg.PlotCurveItem(pen=pen(colours().accent, 1.6), antialias=True)
        self._cursor = pg.InfiniteLine(pen=pen(colours().text))
        for item in (self._theirs, self._ours, self._cursor):
            self.box.addItem(item)
        self.left.setWidth(64)

    def display(self, comparison: TraceComparison) -> None:
        self._seconds = seconds = comparison.query.seconds
        drawn = slice(None, None, len(seconds) // MOST_POINTS + 1)
        names, lanes = comparison.shared[::-1], []  # from the bottom
        self.left.setTicks([[(lane + LANE_HEIGHT / 2, name) for lane, name in enumerate(names)]])
        for lane, name in enumerate(names):
            both = np.stack([comparison.query.curves[name], comparison.reference.curves[name][comparison.partner]])
            scaled = lane + LANE_HEIGHT * (both - both.min()) / max(float(np.ptp(both)), 1e-9)
            lanes.append(np.c_[scaled[:, drawn], [np.nan] * 2])  # a gap between lanes
        ours, theirs = np.hstack(lanes)
        times = np.tile(np.r_[seconds[drawn], 0], len(names))
        self._ours.setData(times, ours, connect="finite")
        self._theirs.setData(times, theirs, connect="finite")
        self.box.setRange(xRange=(0, seconds[-1]), yRange=(-0.1, len(names) - 0.1), padding=0)
        step = next((step for step in (0.5, 1, 2, 5) if seconds[-1] / step < 12), 15)
        self.bottom.setTicks([[(tick, f"{tick:g} s") for tick in np.arange(0, seconds[-1], step)]])
        self._cursor.hide()
        self.frame = 0

    def point_at_time(self, seconds: float) -> None:
        self.point_at(int(np.searchsorted(self._seconds, seconds)))

    def point_at(self, frame: int) -> None:
        self.frame = min(max(frame, 0), len(self._seconds) - 1)
        self._cursor.setValue(self._seconds[self.frame])
        self._cursor.show()
        self.pointed.emit(self.frame)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        self.point_at_time(self.box.mapSceneToView(self.mapToScene(event.position().toPoint())).x())

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if step := STEPS.get(Qt.Key(event.key())):
            self.point_at(self.frame + step)
        else:
            event.ignore()
