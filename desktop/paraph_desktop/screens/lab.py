"""Lab: a corpus's scores and mistakes under a threshold that can be moved."""

from collections.abc import Callable
from pathlib import PurePath
from statistics import NormalDist

import numpy as np
import pyqtgraph as pg
from numpy.typing import ArrayLike
from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtGui import QBrush, QColor, QShowEvent
from PySide6.QtWidgets import QSlider, QStackedWidget, QWidget

from paraph.signatures import Floats, Signature
from paraph_desktop.look.theme import WIDE, colours
from paraph_desktop.models.exploring.exports import lab_exports
from paraph_desktop.models.exploring.lab import Experiment, Findings, Scored
from paraph_desktop.models.shift import Tone
from paraph_desktop.models.wording import counted
from paraph_desktop.models.workspace import Workspace
from paraph_desktop.screens.forge import ForgePage
from paraph_desktop.screens.frame import Header, lay_out
from paraph_desktop.screens.plots import PlotsPage, offer_plots
from paraph_desktop.widgets.dialogs import Dialog, choose_file, choose_folder
from paraph_desktop.widgets.exploring.export_button import export_button
from paraph_desktop.widgets.paper import Viewer
from paraph_desktop.widgets.parts import (
    Choice,
    button,
    card,
    column,
    follow,
    label,
    menu_button,
    panel,
    row,
    scrolling,
    tabs,
)
from paraph_desktop.widgets.plots import Plot, pen
from paraph_desktop.widgets.status import Blank, Note, Working
from paraph_desktop.widgets.table import Column, RecordTable

SLIDER_STEPS, BINS = 200, 36
DET_TICKS = (0.001, 0.01, 0.05, 0.2, 0.5)
DET_RANGE = (0.0005, 0.7)  # a rate of zero is drawn on the edge
PAGES: dict[Experiment, Callable[[Workspace], QWidget]] = {
    Experiment.SCORES: lambda workspace: ScoresPage(workspace),
    Experiment.PLOTS: lambda workspace: PlotsPage(workspace.plotting),
    Experiment.FORGE: lambda workspace: ForgePage(workspace.forging),
}


def probit(shares: ArrayLike) -> Floats:
    return np.array([*map(NormalDist().inv_cdf, np.clip(shares, *DET_RANGE).tolist())])


class LabScreen(QWidget):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace, lab = workspace, workspace.lab
        self._corpora = Choice("Corpus", chosen=lab.run)
        self._corpora.setMinimumWidth(240)
        ways = {
            "A folder…": lambda: choose_folder(self, "Load a corpus", lab.load),
            "A zip file…": lambda: choose_file(self, "Load a corpus", lab.load, "Zip (*.zip)"),
        }
        self._export = export_button(self, workspace.shift, lab, lambda: lab_exports(lab))
        self._loading = panel(row(self._corpora, menu_button("Load a corpus", "folder", ways)))
        self._tabs = tabs("Experiment", [*Experiment], lambda index: lab.turn_to([*Experiment][index]))
        self._pages, self._made = QStackedWidget(), dict[Experiment, QWidget]()
        header = Header("Lab", "Try the engine. Nothing here enters the vault.", self._loading, self._export)
        lay_out(self, header, self._tabs, (self._pages, 1))
        follow(self, self._show, lab)

    def _show(self) -> None:
        lab, experiment = self._workspace.lab, self._workspace.lab.experiment
        self._corpora.offer([(corpus.name, corpus) for corpus in lab.corpora], lab.corpus)
        self._loading.setVisible(experiment is not Experiment.PLOTS)
        self._export.setVisible(experiment is Experiment.SCORES)
        with QSignalBlocker(self._tabs):
            self._tabs.setCurrentIndex([*Experiment].index(experiment))
        if experiment not in self._made:
            self._made[experiment] = PAGES[experiment](self._workspace)
            self._pages.addWidget(self._made[experiment])
        self._pages.setCurrentWidget(self._made[experiment])


class ScoresPage(QWidget):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace, self._lab = workspace, (lab := workspace.lab)
        self._drawn: Findings | None = None
        self._was_shown = False
        self._histogram = Plot("Score histograms", "Score: higher is more like the writer", "Signatures")
        self._det = Plot("DET curve", "Forgeries accepted", "Genuine rejected")
        for axis in (self._det.left, self._det.bottom):
            axis.setTicks([[(at, f"{100 * share:g}%") for at, share in zip(probit(DET_TICKS), DET_TICKS, strict=True)]])
            axis.setGrid(70)
        self._line = pg.InfiniteLine(pen=pen(colours().text, 2))
        self._dot = pg.ScatterPlotItem(size=12, pen=pen(colours().surface, 2), brush=colours().text)
        self._slider = QSlider(Qt.Orientation.Horizontal)
        self._slider.setMaximum(SLIDER_STEPS)
        self._slider.setAccessibleName("Threshold")
        self._slider.valueChanged.connect(self._slide)
        self._threshold, self._summary = label(look="strong"), label(look="small", wrap=True)
        self.accepted, self.rejected = label(look="display"), label(look="display")
        self._counts = label(look="quiet"), label(look="quiet")
        self._mistakes: RecordTable[Scored] = RecordTable(
            "Mistakes",
            [
                Column("Mistake", lambda s: "Genuine rejected" if s.is_genuine else "Forgery accepted", 170, _tone),
                Column("Writer", lambda s: s.trial.writer),
                Column("Score", lambda s: f"{s.attempt.verdict.score:.2f}", 70),
            ],
            Blank(Tone.GOOD, "No mistakes at this threshold", "Move the slider, and they appear here."),
        )
        self._mistakes.clicked.connect(self._open)
        self._mistakes.opened.connect(self._open)
        genuine, forged = label("■  Genuine", "small", tone="accent"), label("▨  Forged", "small", tone=Tone.BAD)
        rates = row(
            (column(self.accepted, self._counts[0], gap=0), 1), (column(self.rejected, self._counts[1], gap=0), 1)
        )
        left = column(
            (card(row(label("Scores", "strong"), None, forged, genuine, gap=WIDE), (self._histogram, 1)), 1),
            card(self._threshold, self._slider, rates, self._summary),
            gap=WIDE,
        )
        right = column(
            (card(label("One error against the other (DET)", "strong"), (self._det, 1)), 6),
            (card(self._mistakes), 5),
            gap=WIDE,
        )
        self._omissions = Note(button("See whom", self._list_omissions, look="flat"))
        self._results = panel(column(self._omissions, (row((left, 6), (right, 5), gap=WIDE), 1), gap=12))
        self._run = button("Run", lambda: lab.run(lab.corpus), "play", "primary")
        progress = row(None, (Working(lab.activity), 2), self._run, None)
        advice = (
            "Each writer is enrolled from five specimens, and all their other signatures are checked against those."
        )
        self._blank, self._pages = Blank("lab", "Score a corpus", advice, progress, look="card"), QStackedWidget()
        self._pages.addWidget(self._blank)
        self._pages.addWidget(self._results)
        self.setLayout(column(self._pages))
        follow(self, self._show, lab, lab.activity)

    def showEvent(self, event: QShowEvent) -> None:
        if not (self._was_shown or self._lab.findings or self._lab.activity.running):
            self._lab.run(self._lab.corpus)
        self._was_shown = True

    def _list_omissions(self) -> None:
        dialog = Dialog(self, "Writers left out")
        close, findings = button("Close", dialog.accept, look="primary"), self._lab.findings
        sentences = label("\n\n".join(findings.omissions if findings else ()), wrap=True)
        dialog.lay_out((scrolling(column(sentences, None)), 1), buttons=[None, close], default=close)
        dialog.resize(560, 320)
        dialog.open()

    def _slide(self, step: int) -> None:
        if findings := self._lab.findings:
            self._lab.set_threshold(float(np.interp(step, (0, SLIDER_STEPS), findings.span)))

    def _open(self, scored: Scored) -> None:
        truth = "A genuine signature" if scored.is_genuine else "A forgery"
        name, score = PurePath(scored.attempt.file.name).name, scored.attempt.verdict.score
        remark = f"{name} scored {score:.2f} against the specimens below."
        files = scored.attempt.file, *scored.trial.references

        def show(read: list[Signature]) -> None:
            viewer = Viewer(self, f"{truth} of {scored.trial.writer}", remark, read[0], read[1:])
            specimens = [(f"Specimen {number}", one) for number, one in enumerate(read[1:], 1)]
            offer_plots(viewer, self._workspace, (f"{viewer.windowTitle()}, {name}", read[0]), specimens)

        self._workspace.shift.tasks.run(lambda: [file.read() for file in files], show)

    def _show(self) -> None:
        findings, threshold = self._lab.findings, self._lab.threshold
        self._run.setVisible(not self._lab.activity.running)
        self._pages.setCurrentWidget(self._results if findings else self._blank)
        if not findings:
            return
        if findings is not self._drawn:
            self._draw(findings)
        (accepted, rejected), forged, genuine = findings.errors(threshold), len(findings.forged), len(findings.genuine)
        with QSignalBlocker(self._slider):
            self._slider.setValue(round(np.interp(threshold, findings.span, (0, SLIDER_STEPS))))
        self._threshold.setText(f"Accept from a score of {threshold:.2f}")
        self._line.setValue(threshold)
        self._dot.setData(probit([accepted / forged]), probit([rejected / genuine]))
        self.accepted.setText(f"{accepted / forged:.1%}")
        self.rejected.setText(f"{rejected / genuine:.1%}")
        self._counts[0].setText(f"{accepted:,} of {forged:,} forgeries accepted")
        self._counts[1].setText(f"{rejected:,} of {genuine:,} genuine rejected")
        self._mistakes.fill(findings.mistakes(threshold))

    def _draw(self, findings: Findings) -> None:
        self._drawn, figures = findings, findings.figures
        missing = len(findings.corpus.writers) - figures.writers
        why = f"with fewer than {findings.protocol.least_genuine} genuine signatures"
        self._omissions.say(f"Left out: {counted(missing, 'writer')} {why}." if missing else "", Tone.WARNING)
        self._histogram.box.clear()
        edges = np.linspace(*findings.span, BINS + 1)
        fill = QColor(colours().accent)
        fill.setAlpha(150)
        hatching = QBrush(QColor(colours().bad), Qt.BrushStyle.BDiagPattern)
        tallest = 0
        for scores, colour, brush in (
            (findings.genuine, colours().accent, fill),
            (findings.forged, colours().bad, hatching),
        ):
            counts = np.histogram(scores, edges)[0]
            tallest = max(tallest, counts.max())
            outline = {"stepMode": "center", "fillLevel": 0, "fillOutline": True, "pen": pen(colour), "brush": brush}
            self._histogram.box.addItem(pg.PlotCurveItem(edges, counts, **outline))
        self._histogram.box.addItem(self._line)
        self._histogram.box.setRange(xRange=findings.span, yRange=(0, 1.05 * tallest), padding=0)
        self._det.box.clear()
        curve = probit(findings.accepted), probit(findings.rejected)
        self._det.box.addItem(pg.PlotCurveItem(*curve, pen=pen(colours().accent, 2), antialias=True))
        self._det.box.addItem(self._dot)
        self._det.box.setRange(xRange=probit(DET_RANGE), yRange=probit(DET_RANGE), padding=0.04)
        writers = counted(figures.writers, "writer")
        if figures.eer_global is None:
            self._summary.setText(f"{writers}, with no forgeries: other writers’ own signatures stand in for them.")
        else:
            self._summary.setText(
                f"{writers}. Both errors are equal at {figures.eer_global:.1f}% (the EER). "
                f"The vault’s policy would accept {figures.forgeries_accepted:.1f}% of the forgeries, "
                f"and of the genuine signatures reject {figures.genuine_rejected:.1f}% "
                f"and send {figures.genuine_reviewed:.1f}% to review."
            )


def _tone(scored: Scored) -> Tone:
    return Tone.WARNING if scored.is_genuine else Tone.BAD
