"""Showcase: a genuine signature beside its forgery, on paper and by pen."""

import time

import numpy as np
from PySide6.QtCore import QTimer
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QFrame, QStackedWidget, QWidget

from paraph.evaluation.protocol import LEAST_GENUINE_QUERIES
from paraph.signatures import Kind, Trace
from paraph.verdicts.verdict import Outcome
from paraph_desktop.look import icons
from paraph_desktop.look.theme import GAP, LIGHT, WIDE, colours
from paraph_desktop.models.exploring.pairs import Distributions, Judged
from paraph_desktop.models.exploring.showcase import Exhibition
from paraph_desktop.models.shift import Tone
from paraph_desktop.models.wording import OUTCOMES, TONES, counted
from paraph_desktop.models.workspace import Workspace
from paraph_desktop.screens.frame import Header, lay_out
from paraph_desktop.widgets.exploring.marked_paper import MarkedPaper
from paraph_desktop.widgets.exploring.score_scale import ScoreScale
from paraph_desktop.widgets.paper import FRAME_MILLISECONDS
from paraph_desktop.widgets.parts import (
    Choice,
    Line,
    button,
    column,
    empty,
    follow,
    label,
    listen,
    panel,
    picture,
    restyle,
    row,
    shortcut,
)
from paraph_desktop.widgets.status import Blank, Working

TITLES = {
    Kind.SCAN: ("On paper", "Only the shape tells. Strokes unlike the writer’s are highlighted."),
    Kind.TRACE: (
        "With a pen on a screen",
        "Unusual movement is highlighted too. Under each signature runs the pen’s speed.",
    ),
}
FATES = ("accepted", "reviewed", "rejected")
UNFIT = f"It needs a writer with forgeries and {1 + LEAST_GENUINE_QUERIES} genuine signatures. Load another in the Lab."


class Contender(QWidget):
    """A signature over its verdict."""

    def __init__(self, caption: str, colour: str) -> None:
        super().__init__()
        self.paper, self._icon = MarkedPaper(caption, colour), picture("verify", colours().quiet, 28)
        self._word, self._remark = label(look="heading"), Line(look="small")
        words = row(self._icon, (column(self._word, self._remark, gap=0), 1), gap=10)
        words.setContentsMargins(12, 6, GAP, 6)
        self._banner = panel(words, "note")
        self.setLayout(column((self.paper, 1), self._banner))

    def display(self, judged: Judged, longest: float, fastest: float) -> None:
        tone = TONES[judged.verdict.outcome]
        self.paper.display(judged, longest, fastest)
        self._icon.setPixmap(icons.pixmap(tone, colours().of(tone), 28))
        self._word.setText(OUTCOMES[judged.verdict.outcome])
        self._remark.setText(judged.remark)
        self._banner.setToolTip("\n".join(judged.verdict.reasons))
        for each in (self._word, self._banner):
            restyle(each, tone=tone)


class ExhibitionView(QFrame):
    """Both pens run on one clock. One that `is_alone` has its scores under the signatures, not beside them."""

    def __init__(self, exhibition: Exhibition, is_alone: bool) -> None:
        super().__init__()
        self.setProperty("look", "card")
        self._exhibition = exhibition
        self._shown: tuple[Judged, Judged] | None = None
        self._sides = Contender("Genuine", LIGHT.accent), Contender("Forgery", LIGHT.bad)
        self._scale, self._tallies = ScoreScale(), {True: Line(look="quiet"), False: Line(look="quiet")}
        keys = label("●", tone="accent"), label("●", tone=Tone.BAD)
        legend = column(*(row(key, (line, 1)) for key, line in zip(keys, self._tallies.values(), strict=True)), gap=2)
        self._began = self._longest = 0.0
        self._clock = QTimer(self, interval=FRAME_MILLISECONDS)
        self._clock.timeout.connect(lambda: self.play_to(time.monotonic() - self._began))

        self._unmeasured, self._scores = label(look="quiet", wrap=True, centred=True), QStackedWidget()
        working = Working(exhibition.measuring, may_cancel=False)
        self._scores.addWidget(panel(column(None, self._unmeasured, working, None, margin=WIDE)))
        corpus = exhibition.corpus
        caption = Line(f"{corpus.name}: the scores of {counted(len(corpus.writers), 'writer')}", "caption")
        self._scores.addWidget(panel(column(caption, (self._scale, 1), legend)))
        pair = row(*((side, 1) for side in self._sides), gap=12)
        parts = (
            column((pair, 3), (self._scores, 2), gap=WIDE) if is_alone else row((pair, 5), (self._scores, 3), gap=20)
        )
        self._problem, self._pages = label(look="quiet", wrap=True, centred=True), QStackedWidget()
        self._pages.addWidget(self._problem)
        self._pages.addWidget(panel(parts))
        title, hint = TITLES[corpus.kind]
        layout = column(row(label(title, "heading"), (Line(hint, "quiet"), 1), gap=12), (self._pages, 1))
        layout.setContentsMargins(WIDE, 12, WIDE, WIDE)
        self.setLayout(layout)
        follow(self, self._show, exhibition)

    def replay(self) -> None:
        if self._longest:
            self._began = time.monotonic()
            self._clock.start()
            self.play_to(0)

    def play_to(self, seconds: float) -> None:
        if seconds > self._longest:
            self._clock.stop()
        for side in self._sides:
            side.paper.play_to(seconds)

    def _show(self) -> None:
        exhibition = self._exhibition
        pair, found = exhibition.pair, exhibition.distributions
        self._problem.setText(exhibition.problem or "Checking…")
        self._unmeasured.setText(exhibition.measuring_problem or "Where do they lie among all the others?")
        self._pages.setCurrentIndex(pair is not None)
        self._scores.setCurrentIndex(found is not None)
        if pair and found:
            self._scale.display(found, pair[0].verdict.score, pair[1].verdict.score)
            for is_genuine, line in self._tallies.items():
                line.setText(_tally(found, is_genuine))
        if pair and pair is not self._shown:
            self._shown = pair
            self._longest = max(one.shown.duration if isinstance(one.shown, Trace) else 0 for one in pair)
            fastest = float(np.percentile(np.r_[pair[0].speed, pair[1].speed, 1e-9], 99.5))
            for side, judged in zip(self._sides, pair, strict=True):
                side.display(judged, self._longest, fastest)
            self.replay()


class ShowcaseScreen(QWidget):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace, self._showcase = workspace, (showcase := workspace.showcase)
        self._shown: list[Exhibition] = []
        self._views: list[ExhibitionView] = []
        self._writers = Choice("Writer", chosen=showcase.choose)
        self._writers.setMinimumWidth(180)
        self._replay = button("Replay", self._play, "play", keys="Ctrl+R")
        pair = button("Next pair", lambda: self._step(0, 1), "again", keys="Right")
        writer = button("Next writer", lambda: self._step(1, 0), "next", "primary", keys="PgDown")
        shortcut(pair, "Left", lambda: self._step(0, -1))
        shortcut(writer, "PgUp", lambda: self._step(-1, 0))
        self._controls = panel(row(self._replay, self._writers, pair, writer))
        self._header = Header("Genuine or forged?", "", self._controls)
        progress = row(None, (Working(workspace.warming, may_cancel=False), 2), None)
        self._blank, self._stage, self._pages = (
            Blank("paraph", "", "", progress, look="card"),
            column(gap=12),
            QStackedWidget(),
        )
        self._pages.addWidget(self._blank)
        self._pages.addWidget(panel(self._stage))
        lay_out(self, self._header, (self._pages, 1))
        self.setFocusProxy(writer)
        follow(self, self._show, showcase)
        listen(self, workspace.warming.changed, self._open)

    def showEvent(self, event: QShowEvent) -> None:
        self._open()

    def _open(self) -> None:
        if self.isVisible() and not self._workspace.warming.running:
            self._showcase.open()

    def _step(self, writers: int, turns: int) -> None:
        showcase = self._showcase
        showcase.choose(showcase.writer + writers, 0 if writers else showcase.turn + turns)

    def _play(self) -> None:
        for view in self._views:
            view.replay()

    def _show(self) -> None:
        showcase, is_loading = self._showcase, self._workspace.warming.running
        exhibitions = [] if is_loading else showcase.exhibitions
        if exhibitions != self._shown:
            empty(self._stage)
            self._shown, self._views = exhibitions, [ExhibitionView(one, len(exhibitions) == 1) for one in exhibitions]
            for view in self._views:
                self._stage.addWidget(view, 1)
        self._pages.setCurrentIndex(bool(exhibitions))
        self._controls.setVisible(bool(exhibitions))
        self._replay.setVisible(any(one.corpus.kind is Kind.TRACE for one in exhibitions))
        self._writers.offer([(name, index) for index, name in enumerate(showcase.names)], showcase.writer)
        if is_loading:
            self._blank.say("Getting ready", "In a moment you will see a signature beside its forgery.")
        else:
            self._blank.say(f"{self._workspace.lab.corpus.name} has no pair to show", UNFIT)
        against = f"Paraph is not told which is which. It knows {counted(showcase.references, 'earlier signature')}."
        self._header.subtitle.setText(
            f"Pair {showcase.turn + 1} of {showcase.turns}. {against}" if exhibitions else "A signature and its forgery"
        )


def _tally(found: Distributions, is_genuine: bool) -> str:
    counts = [found.count(is_genuine, outcome) for outcome in Outcome]
    fates = ", ".join(f"{count} {fate}" for count, fate in zip(counts, FATES, strict=True))
    return f"{sum(counts)} {'genuine' if is_genuine else 'forged'}: {fates}"
