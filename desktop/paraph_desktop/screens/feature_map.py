"""Map: signatures that the engine finds alike lie close together."""

from pathlib import PurePath

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QPointF, Qt, QTimer, Signal
from PySide6.QtGui import QKeyEvent, QMouseEvent, QShowEvent
from PySide6.QtWidgets import QStackedWidget, QWidget

from paraph_desktop.look.theme import HUES, WIDE, colours, font, series_colour
from paraph_desktop.models.exploring.exports import map_exports
from paraph_desktop.models.exploring.feature_map import FORGED, GENUINE, QUERY, Projection
from paraph_desktop.models.wording import KINDS, counted
from paraph_desktop.models.workspace import Workspace
from paraph_desktop.screens.frame import Header, lay_out
from paraph_desktop.screens.plots import offer_plots
from paraph_desktop.widgets.exploring.export_button import export_button
from paraph_desktop.widgets.paper import Paper, Viewer
from paraph_desktop.widgets.parts import Choice, Line, button, card, column, follow, label, row, rule
from paraph_desktop.widgets.plots import Plot, pen
from paraph_desktop.widgets.status import Blank, Working

REACH = 14  # pixels from the pointer to a point that it means
PAUSE_MILLISECONDS = 120
STEPS = {Qt.Key.Key_Left: -1, Qt.Key.Key_Up: -1, Qt.Key.Key_Right: 1, Qt.Key.Key_Down: 1}
ABOUT = (
    "Each mark is a signature, coloured by its writer. Near marks look alike to the engine; "
    "the distance between far ones means little (t-SNE).\n\n"
    "Point at a mark to see it, and click to open it. Scroll to zoom, drag to move. "
    "The arrow keys and Enter work too."
)


class Scatter(Plot):
    pointed = Signal(int)
    opened = Signal()

    def __init__(self) -> None:
        super().__init__("Map of signatures", has_axes=False)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.box.setMouseEnabled(True, True)
        self.shown: Projection | None = None
        self._index, self._pressed_at = -1, QPointF()
        self._ring = pg.ScatterPlotItem(size=20, pen=pen(colours().text, 2), brush=None)

    def display(self, projection: Projection | None) -> None:
        self.shown, self._index = projection, -1
        self.box.clear()
        if projection is None:
            return
        owners, roles = np.array(projection.owners), np.array([point.role for point in projection.points])
        size = 10 if len(owners) < 500 else 7 if len(owners) < 2500 else 5
        for place in range(len(HUES)):  # an item of one colour and shape is far quicker than a mixed one
            colour = series_colour(place)
            for role, symbol in ((GENUINE, "o"), (FORGED, "x")):
                if (chosen := (owners % len(HUES) == place) & (roles == role)).any():
                    self.box.addItem(
                        pg.ScatterPlotItem(pos=projection.xy[chosen], symbol=symbol, size=size, pen=None, brush=colour)
                    )
        for name, above in projection.labels:
            text = pg.TextItem(name, colours().text, anchor=(0.5, 1.3))
            text.setFont(font(12))
            text.setPos(*above)
            self.box.addItem(text, ignoreBounds=True)
        star = {"symbol": "star", "size": 26, "pen": pen(colours().surface, 1.5), "brush": colours().text}
        self.box.addItem(pg.ScatterPlotItem(pos=projection.xy[roles == QUERY], **star))
        self._ring.setData(pos=projection.xy[:0])
        self.box.addItem(self._ring, ignoreBounds=True)
        (left, bottom), (right, top) = projection.xy.min(0), projection.xy.max(0)
        self.box.setRange(xRange=(left, right), yRange=(bottom, top), padding=0.08)

    def ring(self, index: int) -> None:
        if self.shown and index != self._index:
            self._index = index
            self._ring.setData(pos=self.shown.xy[[index]])

    def mousePressEvent(self, event: QMouseEvent) -> None:
        super().mousePressEvent(event)
        self._pressed_at = event.position()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        super().mouseMoveEvent(event)
        if not event.buttons():
            self._point(event)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        super().mouseReleaseEvent(event)
        if (event.position() - self._pressed_at).manhattanLength() < 4 and self._point(event):
            self.opened.emit()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if self.shown and (step := STEPS.get(Qt.Key(event.key()))):
            self.pointed.emit((self._index + step) % len(self.shown.points))
        elif event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self.opened.emit()
        else:
            event.ignore()

    def _point(self, event: QMouseEvent) -> bool:
        if not self.shown:
            return False
        at = self.box.mapSceneToView(self.mapToScene(event.position().toPoint()))
        pixels = np.hypot(*((self.shown.xy - [at.x(), at.y()]) / self.box.viewPixelSize()).T)
        if is_near := bool(pixels.min() < REACH):
            self.pointed.emit(int(pixels.argmin()))
        return is_near


class MapScreen(QWidget):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace, self._map = workspace, workspace.map
        self._source = Choice("Signatures to map", chosen=self._map.draw)
        self._source.setMinimumWidth(240)
        self.scatter, self._pages = Scatter(), QStackedWidget()
        self._blank = Blank("map", "", "")
        self._pages.addWidget(self._blank)
        self._pages.addWidget(self.scatter)
        self.preview, self._who, self._role = Paper(), Line(look="strong"), Line(look="quiet")
        self.preview.setFixedHeight(150)
        self._pause = QTimer(self, singleShot=True, interval=PAUSE_MILLISECONDS)
        self._pause.timeout.connect(lambda: self._map.fetch())
        self.scatter.pointed.connect(self._point)
        self.scatter.opened.connect(self._pause.stop)  # or its fetch would cancel this one
        self.scatter.opened.connect(lambda: self._map.fetch(self._open))
        legend = row(label("●\n✕\n★", centred=True), (label(f"{GENUINE}\n{FORGED}\n{QUERY}"), 1))
        side = card(
            self.preview,
            column(self._who, self._role, gap=2),
            rule(),
            legend,
            label(ABOUT, "small", wrap=True),
            None,
            width=280,
        )
        redraw = button("Redraw", lambda: self._map.draw(self._map.source), "again")
        self._export = export_button(self, workspace.shift, self._map, lambda: map_exports(self._map))
        self._header = Header("Map", "", self._source, redraw, self._export)
        plot = card((self._pages, 1), Working(self._map.activity))
        lay_out(self, self._header, (row((plot, 1), side, gap=WIDE), 1))
        self.setFocusProxy(self.scatter)
        follow(self, self._show, self._map, self._map.activity, workspace.lab)

    def showEvent(self, event: QShowEvent) -> None:
        self._map.refresh(prefer_corpus=self._workspace.demo is not None)

    def _point(self, index: int) -> None:
        if index != self._map.pointed:
            self._map.point_at(index)
            self._pause.start()

    def _open(self) -> None:
        if (signature := self._map.signature) and (point := self._map.point):
            name = ", ".join(filter(None, (point.writer, point.role.lower(), PurePath(point.name).name)))
            offer_plots(Viewer(self, point.writer, point.role, signature), self._workspace, (name, signature))

    def _show(self) -> None:
        shown, projection = self._map, self._map.projection
        enrolled = [(f"Enrolled, {words}", kind) for kind, words in KINDS.items()]
        self._source.offer([*enrolled, *((corpus.name, corpus) for corpus in shown.lab.corpora)], shown.source)
        if projection is not self.scatter.shown:
            self.scatter.display(projection)
        self._pages.setCurrentWidget(self.scatter if projection else self._blank)
        if shown.activity.running:
            self._blank.say("Drawing the map", "You can go on working meanwhile.")
        else:
            self._blank.say("No map yet", "Choose some signatures above, or press Redraw.")
        counts = (
            f"{counted(len(projection.points), 'signature')} of {counted(len(projection.writers), 'writer')}"
            if projection
            else ""
        )
        self._header.subtitle.setText(counts or "How the engine sees signatures")
        self._export.setToolTip("" if shown.may_export else "This map names customers. A supervisor can export it.")
        point = shown.point
        if shown.pointed is not None:
            self.scatter.ring(shown.pointed)
        self.preview.display(shown.signature)
        self._who.setText(point.writer if point else "Point at a mark")
        self._role.setText(point.role if point else "Its signature appears here.")
