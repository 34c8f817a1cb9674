"""The query beside the specimens, and where it differs."""

from functools import partial

from PySide6.QtCore import QRectF, QSize, Qt
from PySide6.QtGui import QColor, QLinearGradient, QPainter, QPaintEvent
from PySide6.QtWidgets import QBoxLayout, QFrame, QStackedWidget, QTabBar, QWidget

from paraph.signatures import Scan, Trace
from paraph_desktop.look.theme import GAP, WIDE
from paraph_desktop.models.shift import Tone
from paraph_desktop.models.verifying.case import Case
from paraph_desktop.models.verifying.comparison import (
    WHOLE,
    Comparison,
    ScanComparison,
    TraceComparison,
    shown_specimens,
)
from paraph_desktop.models.verifying.zoom import MOST, STEP, Zoom
from paraph_desktop.widgets.drawing import RAMP
from paraph_desktop.widgets.paper import Paper
from paraph_desktop.widgets.parts import (
    Line,
    button,
    column,
    empty,
    follow,
    icon_button,
    label,
    panel,
    row,
    shortcut,
    tabs,
)
from paraph_desktop.widgets.verifying.curves import Curves
from paraph_desktop.widgets.verifying.zoomed_paper import ZoomedPaper

SIDE_BY_SIDE, OVERLAY, DIFFERENCES = "Side by side", "Overlay", "Where it differs"
SCAN_HINTS = {
    SIDE_BY_SIDE: "Choose a specimen below to compare with it. Turn the wheel to zoom, and drag to move.",
    OVERLAY: "The dark line is this signature. The pale band is the closest specimen, bent to fit it.",
    DIFFERENCES: "Grey is usual for this writer. A genuine signature often has a little colour, and a forgery more.",
}
TRACE_SCALES = {"Speed": ("slow", "fast"), "Pressure": ("light", "firm"), "Difference": ("usual", "unusual")}
TRACE_VIEWS = ["Ink", *TRACE_SCALES]
PRESSURE_TAB = TRACE_VIEWS.index("Pressure")
LONG = 2.3  # times its height, from which a scan is larger above the specimen than beside it
ZOOM_KEYS = {"Ctrl++": STEP, "Ctrl+=": STEP, "Ctrl+-": 1 / STEP, "Ctrl+0": 1 / MOST}
QUERY = "This signature"
UNUSUAL, LACKING = "orange to red is unusual", "blue is missing from this signature"


class Ramp(QWidget):
    def sizeHint(self) -> QSize:
        return QSize(56, 8)

    def paintEvent(self, event: QPaintEvent) -> None:
        gradient = QLinearGradient(0, 0, self.width(), 0)
        gradient.setStops([(index / (len(RAMP) - 1), QColor(stop)) for index, stop in enumerate(RAMP)])
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(gradient)
            painter.drawRoundedRect(QRectF(0, self.height() / 2 - 3, self.width(), 6), 3, 3)


class EvidenceView(QFrame):
    def __init__(self, case: Case, *, has_keys: bool = False) -> None:
        super().__init__()
        self.setProperty("look", "card")
        self._case = case
        self._shown: Comparison | None = None
        self._chosen = 0
        self._thumbnails: dict[int, Paper] = {}
        self.zoom = zoom = Zoom()
        self.query, self.reference, self.picture = ZoomedPaper(zoom, QUERY), ZoomedPaper(zoom), ZoomedPaper(zoom)
        self._out = icon_button("Zoom out", lambda: zoom.enlarge(1 / STEP), "minus")
        self._in = icon_button("Zoom in", lambda: zoom.enlarge(STEP), "plus")
        for keys, times in ZOOM_KEYS.items():
            shortcut(self, keys, partial(zoom.enlarge, times))
        self._scan_views = self._tabs("View", list(SCAN_HINTS), has_keys)
        self._trace_views = self._tabs("Colour by", TRACE_VIEWS, has_keys)
        self._replay = button("Replay", self._play, "play", "flat", keys="Ctrl+R")
        self._low, self._high = label(look="small"), label(look="small")
        self._scale = panel(row(self._low, Ramp(), self._high))
        self._abreast = row((self.query, 1), (self.reference, 1))
        self._pair, self._stage = panel(self._abreast), QStackedWidget()
        self._stage.addWidget(self._pair)
        self._stage.addWidget(self.picture)
        self.curves, self.hint, self._strip = Curves(), Line(look="small"), row()
        self.curves.pointed.connect(self._point)
        self.query.played.connect(self._follow_replay)
        ours = label(f"━  {QUERY}", "small", tone="accent")
        theirs = label("╍  Closest specimen", "small", tone=Tone.WARNING)
        self._legend = panel(row(ours, theirs, gap=WIDE))
        self._views = panel(
            row(self._scan_views, self._trace_views, None, self._scale, self._replay, self._out, self._in)
        )
        self._views.setFixedHeight(38)
        layout = column(
            self._views,
            (self._stage, 5),
            row((self.hint, 1), self._legend),
            (self.curves, 5),
            (self._strip, 2),
            gap=GAP,
        )
        layout.setContentsMargins(WIDE, GAP, WIDE, WIDE)
        self.setLayout(layout)
        self._arrange()
        follow(self, self._show, case)
        follow(self, self._offer_zoom, zoom)

    def _tabs(self, name: str, views: list[str], has_keys: bool) -> QTabBar:
        titles = [f"{view} ({number})" for number, view in enumerate(views, 1)] if has_keys else views
        bar = tabs(name, titles, lambda _: self._draw())
        for index in range(len(views) * has_keys):
            shortcut(bar, str(index + 1), partial(_turn, bar, index))
        return bar

    def _offer_zoom(self) -> None:
        self._out.setEnabled(self.zoom.factor > 1)
        self._in.setEnabled(self.zoom.factor < MOST)

    def _show(self) -> None:
        if self._case.comparison is not self._shown:
            self._shown = self._case.comparison
            self._arrange()
        elif not self._shown:
            self._draw()

    def _arrange(self) -> None:
        comparison, evidence = self._shown, self._case.evidence
        empty(self._strip)
        self._thumbnails = {}
        self.zoom.reset()
        if comparison and evidence:
            self._chosen = comparison.nearest or 0
            for index in shown_specimens(len(evidence.references), comparison.nearest):
                paper = Paper("Closest" if index == comparison.nearest else str(index + 1), evidence.references[index])
                paper.setAccessibleName(f"Specimen {index + 1}")
                paper.setMinimumWidth(40)
                paper.setMaximumHeight(150)
                paper.make_pressable()
                paper.pressed.connect(partial(self._choose, index))
                self._strip.addWidget(paper, 1)
                self._thumbnails[index] = paper
        if isinstance(comparison, TraceComparison):
            self.curves.display(comparison)
            has_pressure = "Pressure" in comparison.shared
            if not has_pressure and self._trace_views.currentIndex() == PRESSURE_TAB:
                self._trace_views.setCurrentIndex(0)
            if self._trace_views.isTabVisible(PRESSURE_TAB) != has_pressure:  # or Qt drops a layout that is still due
                self._trace_views.setTabVisible(PRESSURE_TAB, has_pressure)
        self._draw()

    def _choose(self, index: int) -> None:
        self._chosen = index
        self._scan_views.setCurrentIndex(0)
        self._draw()

    def _draw(self) -> None:
        comparison, evidence, query = self._shown, self._case.evidence, self._case.query
        is_trace = isinstance(comparison, TraceComparison)
        by, view = TRACE_VIEWS[self._trace_views.currentIndex()], [*SCAN_HINTS][self._scan_views.currentIndex()]
        is_scan, closest = isinstance(comparison, ScanComparison), comparison and comparison.nearest
        self._scan_views.setVisible(is_scan)
        for widget in (self._trace_views, self.curves, self._legend):
            widget.setVisible(is_trace)
        self._scale.setVisible(is_trace and by in TRACE_SCALES)
        self._replay.setVisible(isinstance(query, Trace))
        for index, paper in self._thumbnails.items():
            paper.mark(index == (self._chosen if view == SIDE_BY_SIDE or not is_scan else closest))
        has_height = not self._case.document  # whose page stands above
        is_long = has_height and isinstance(query, Scan) and query.grey.shape[1] > LONG * query.grey.shape[0]
        self._abreast.setDirection(QBoxLayout.Direction.TopToBottom if is_long else QBoxLayout.Direction.LeftToRight)

        if isinstance(comparison, ScanComparison) and view != SIDE_BY_SIDE:
            self._draw_pictures(comparison, view)
            return
        is_closest = comparison and comparison.nearest == self._chosen
        caption = f"Specimen {self._chosen + 1}{', the closest' if is_closest else ''}" if evidence else ""
        reference = evidence.references[self._chosen] if evidence else None
        if comparison and evidence and reference:
            self.query.box, self.reference.box = (
                comparison.boxes.get(one, WHOLE) for one in (evidence.query, reference)
            )
        ours = theirs = None
        hint = SCAN_HINTS[SIDE_BY_SIDE] if evidence else ""
        if isinstance(comparison, TraceComparison):
            query, hint = comparison.query.frames, "Point at the curves to follow the pen."
            reference = comparison.reference.frames if is_closest else reference
            if by in TRACE_SCALES:
                ours, theirs = comparison.shades(by)
                self._low.setText(TRACE_SCALES[by][0])
                self._high.setText(TRACE_SCALES[by][1])
        self.query.display(query, QUERY, ours)
        self.reference.display(reference, caption, theirs if is_closest else None)
        self.picture.display(None)
        self._stage.setCurrentWidget(self._pair)
        self.hint.setText(hint)

    def _draw_pictures(self, comparison: ScanComparison, view: str) -> None:
        specimen = f"Specimen {(comparison.nearest or 0) + 1}"
        self.query.box = self.reference.box = WHOLE
        self.query.display(comparison.unusual, f"{QUERY}: {UNUSUAL}")
        self.reference.display(comparison.lacking, f"{specimen}: {LACKING}")
        self.picture.display(comparison.overlay, f"{QUERY} over {specimen.lower()}")
        self._stage.setCurrentWidget(self.picture if view == OVERLAY else self._pair)
        self.hint.setText(SCAN_HINTS[view])

    def _play(self) -> None:
        self._scan_views.setCurrentIndex(0)
        self.reference.replay()
        self.query.replay()

    def _follow_replay(self, seconds: float) -> None:
        if isinstance(self._shown, TraceComparison):
            self.curves.point_at_time(seconds)
            self.reference.point_at(-1)  # it is playing at its own pace

    def _point(self, frame: int) -> None:
        if isinstance(comparison := self._shown, TraceComparison):
            self.query.point_at(frame)
            self.reference.point_at(int(comparison.partner[frame]) if comparison.nearest == self._chosen else -1)
            self.hint.setText(comparison.remark(frame))


def _turn(bar: QTabBar, index: int) -> None:
    if bar.isTabVisible(index):
        bar.setCurrentIndex(index)
