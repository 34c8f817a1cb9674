"""Accepted signatures of writers who have few specimens, to keep many at a time."""

from functools import partial

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QCheckBox, QFrame, QStackedWidget, QWidget

from paraph.vault import WANTED_SPECIMENS
from paraph_desktop.look.theme import GAP, TIGHT, WIDE
from paraph_desktop.models.shift import Tone
from paraph_desktop.models.wording import display_name, local_time, specimen_summary
from paraph_desktop.models.workspace import Workspace
from paraph_desktop.models.writers.renewal import Prospect
from paraph_desktop.widgets.paper import Paper
from paraph_desktop.widgets.parts import Line, button, card, column, empty, follow, grid, label, row, scrolling
from paraph_desktop.widgets.status import Blank, Working

ACROSS, PICTURE_HEIGHT = 4, 130
ADVICE = f"When a writer with fewer than {WANTED_SPECIMENS} specimens has a signature accepted, it is offered here."


class RenewalPage(QWidget):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._renewal = renewal = workspace.renewal
        self._shown: list[Prospect] | None = None
        self._boxes: dict[int, QCheckBox] = {}
        self._grid, self._pages, self._count = grid(12), QStackedWidget(), Line(look="quiet")
        for index in range(ACROSS):
            self._grid.setColumnStretch(index, 1)
        self._pages.addWidget(Blank("pen", "No signatures to keep", ADVICE, look="card"))
        self._pages.addWidget(scrolling(column(self._grid, None)))
        self._keep = button("Keep the ticked as specimens", renewal.keep, "tick", "primary")
        self._all = button("Tick all", lambda: renewal.tick(self._boxes, True))
        self._more = button("Next page", renewal.turn, "next")
        top = row(self._keep, self._all, self._more, (self._count, 1))
        working = Working(renewal.keeping, may_cancel=False), Working(renewal.reading, may_cancel=False)
        self.setLayout(column(top, *working, (self._pages, 1), gap=WIDE))
        follow(self, self._show, renewal, renewal.keeping, renewal.reading)

    def showEvent(self, event: QShowEvent) -> None:
        self._renewal.refresh()

    def _show(self) -> None:
        renewal, prospects = self._renewal, self._renewal.prospects
        if prospects is not self._shown:
            self._shown, self._boxes = prospects, {}
            empty(self._grid)
            for place, prospect in enumerate(prospects):
                self._grid.addWidget(self._tile(prospect), *divmod(place, ACROSS))
        for id_, box in self._boxes.items():
            box.setChecked(id_ in renewal.ticked)
        is_idle = not (renewal.keeping.running or renewal.reading.running)
        self._pages.setCurrentIndex(bool(prospects))
        self._keep.setEnabled(is_idle and bool(renewal.ticked))
        self._all.setEnabled(is_idle and bool(prospects))
        self._more.setEnabled(is_idle and len(prospects) < renewal.total)
        shown = f"  {renewal.first + 1} to {renewal.first + len(prospects)} of {renewal.total}"
        self._count.setText(f"{shown}  ·  Ticked: {len(renewal.ticked)}" if prospects else "")

    def _tile(self, prospect: Prospect) -> QFrame:
        record, writer = prospect.verification, prospect.writer
        self._boxes[record.id] = box = QCheckBox()
        box.setAccessibleName(f"Keep signature {record.id} of {display_name(writer)}")
        box.clicked.connect(partial(self._tick, record.id))
        paper = Paper(local_time(record.time), prospect.signature)
        paper.setFixedHeight(PICTURE_HEIGHT)
        paper.pressed.connect(box.click)
        has = Line(f"{writer.number}  ·  Has {specimen_summary(writer)}", "small")
        refusal = self._renewal.refusals.get(record.id)
        why = [label(refusal, "small", tone=Tone.BAD, wrap=True)] if refusal else []
        who = row(box, (column(Line(display_name(writer), "strong"), has, gap=0), 1), gap=0, margin=TIGHT)
        return card(paper, who, *why, None, gap=TIGHT, margin=GAP)

    def _tick(self, id_: int) -> None:
        self._renewal.tick([id_], self._boxes[id_].isChecked())
