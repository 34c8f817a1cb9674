"""Enrol: say who it is, collect the specimens, confirm."""

import math
from collections.abc import Callable
from functools import partial

from PySide6.QtWidgets import QFrame, QStackedWidget, QWidget

from paraph.rules.specimen_counts import are_enough
from paraph.vault import WANTED_SPECIMENS
from paraph_desktop.look import icons
from paraph_desktop.look.theme import GAP, MARGIN, TIGHT, WIDE, colours
from paraph_desktop.models.shift import Tone
from paraph_desktop.models.wording import display_name, sentence, specimen_summary
from paraph_desktop.models.workspace import Workspace
from paraph_desktop.models.writers.enrolment import Applicant, Enrolling, Offered
from paraph_desktop.screens.frame import Header, lay_out
from paraph_desktop.widgets.dialogs import confirm
from paraph_desktop.widgets.intake.sources import Receiving, Sources
from paraph_desktop.widgets.paper import Paper
from paraph_desktop.widgets.parts import (
    button,
    card,
    centred,
    column,
    empty,
    entry,
    field,
    follow,
    grid,
    label,
    panel,
    picture,
    restyle,
    row,
    scrolling,
)
from paraph_desktop.widgets.status import Blank, Note

QUALITIES = {
    "good": (Tone.GOOD, "Good"),
    "fair": (Tone.WARNING, "Fair. It differs a little from the others."),
}
ACROSS = 3
TILE_HEIGHT = 190


class SpecimenTile(QFrame):
    def __init__(self, retake: Callable[[], object]) -> None:
        super().__init__()
        self.setProperty("look", "card")
        self.setMinimumHeight(TILE_HEIGHT)
        self._paper, self._icon, self._quality = Paper(), picture(Tone.PLAIN, colours().quiet), label(wrap=True)
        self._retake = button("Retake", retake, "again", "flat")
        foot = row(self._icon, (self._quality, 1), self._retake)
        foot.setContentsMargins(TIGHT, 0, 0, 0)
        self.setLayout(column((self._paper, 1), foot, gap=TIGHT, margin=GAP))

    def display(self, number: int, offered: Offered) -> None:
        tone, text = Tone.PLAIN, "Checking…"
        if check := offered.check:
            tone, text = (Tone.BAD, sentence(check.problem)) if check.problem else QUALITIES[check.quality]
            if check.left_out:
                tone, text = Tone.WARNING, f"Left out. {text}"
        self._paper.display(offered.signature, f"{number}  ·  {offered.file.name}")
        self._icon.setPixmap(icons.pixmap(tone, colours().of(tone)))
        self._quality.setText(text)
        restyle(self._quality, look="strong" if tone is Tone.GOOD else "small", tone=tone)
        self._retake.setAccessibleName(f"Retake specimen {number}")


class Shelf(QWidget):
    """The specimens so far, and a slot for each that is still wanted. A tile is made once, however many follow."""

    def __init__(self, enrolling: Enrolling) -> None:
        super().__init__()
        self._enrolling, self._grid = enrolling, grid(12)
        self._shown: list[Offered] | None = None
        self._tiles: dict[str, SpecimenTile] = {}
        for index in range(ACROSS):
            self._grid.setColumnStretch(index, 1)
        self.setLayout(column(scrolling(self._grid)))
        follow(self, self._show, enrolling)

    def _show(self) -> None:
        enrolling, offered = self._enrolling, self._enrolling.offered
        if self._shown is offered:
            return
        self._shown = offered
        self._tiles = {
            each.key: self._tiles.get(each.key) or SpecimenTile(partial(enrolling.remove, each.key)) for each in offered
        }
        for number, each in enumerate(offered, 1):
            self._tiles[each.key].display(number, each)
        wanted = 1 if enrolling.applicant.is_enrolled else WANTED_SPECIMENS
        slots = [_slot(number, number == len(offered) + 1) for number in range(len(offered) + 1, wanted + 1)]
        tiles = [*self._tiles.values(), *slots]
        empty(self._grid, keep=tiles)
        for place, tile in enumerate(tiles):
            self._grid.addWidget(tile, *divmod(place, ACROSS))
        rows = max(2, math.ceil(len(tiles) / ACROSS))
        for index in range(max(rows, self._grid.rowCount())):
            self._grid.setRowStretch(index, int(index < rows))


class EnrolScreen(Receiving):
    def __init__(self, workspace: Workspace) -> None:
        self._enrolling = enrolling = workspace.enrolling
        super().__init__(workspace, enrolling.intake, lambda: enrolling.errand if enrolling.is_collecting else None)
        self._edit = button("Edit details", enrolling.edit_applicant, look="flat")
        self._discard = button("Discard", self._confirm_discard)
        self._header = Header("", "", self._edit, self._discard)

        self._boxes = [
            entry("Customer number"),
            entry("Full name"),
            entry("Accounts", "Optional. Commas between several"),
        ]
        go = button("Continue", self._begin, look="primary")
        for box in self._boxes:
            box.returnPressed.connect(go.click)
        advice = f"Next, they sign {WANTED_SPECIMENS} times, on paper or on a screen."
        form = card(
            column(label("Who is enrolling?", "heading"), label(advice, "quiet", wrap=True), gap=TIGHT),
            *map(field, self._boxes),
            go,
            gap=WIDE,
            width=460,
            margin=MARGIN,
        )
        self._naming = panel(centred(form))
        self._naming.setFocusProxy(self._boxes[0])

        self._note = Note()
        self._finish = button("Finish enrolling", enrolling.finish, "tick", "primary", keys="Ctrl+Return")
        foot = row((self._note, 1), self._finish, gap=WIDE)
        self._collecting = panel(column(Sources(self), (Shelf(enrolling), 1), foot, gap=WIDE))

        another = button("Enrol another", enrolling.discard, "enrol")
        verify = button("Verify a signature", self._verify, "verify", "primary")
        self._done = Blank(Tone.GOOD, "", "", row(None, another, verify, None), look="card")
        self._done.setFocusProxy(another)

        self._steps = QStackedWidget()
        for step in (self._naming, self._collecting, self._done):
            self._steps.addWidget(step)
        lay_out(self, self._header, (self._steps, 1))
        self._named: Applicant | None = None
        follow(self, self._show, enrolling, enrolling.checking, enrolling.saving, enrolling.intake)

    def _begin(self) -> None:
        number, name, accounts = (box.text() for box in self._boxes)
        self._enrolling.begin(Applicant(number, name, accounts))

    def _verify(self) -> None:
        if writer := self._enrolling.enrolled:
            self._enrolling.discard()
            self.workspace.verify(writer)

    def _confirm_discard(self) -> None:
        if not self._enrolling.offered:
            self._enrolling.discard()
            return
        message = "The specimens collected so far will be deleted."
        confirm(self, "Discard this enrolment?", message, "Discard the specimens", self._enrolling.discard)

    def _show(self) -> None:
        enrolling, applicant = self._enrolling, self._enrolling.applicant
        step = self._done if enrolling.enrolled else self._collecting if enrolling.is_collecting else self._naming
        is_new = step is not self._steps.currentWidget()
        self._steps.setCurrentWidget(step)
        self.setFocusProxy(step)
        if is_new and self.isVisible():
            step.setFocus()
        self._edit.setVisible(step is self._collecting and not applicant.is_enrolled)
        self._discard.setVisible(bool(applicant.number))
        self._discard.setEnabled(not enrolling.saving.running)
        if applicant is not self._named:
            self._named = applicant
            for box, text in zip(self._boxes, (applicant.number, applicant.name, applicant.accounts), strict=True):
                box.setText(text)
        self._finish.setEnabled(enrolling.is_ready)
        self._note.say(*self._advice())
        if writer := enrolling.enrolled:
            self._header.say("Enrol a writer", "Done")
            self._done.say(
                f"{writer.number} is enrolled", f"Specimens of {display_name(writer)}: {specimen_summary(writer)}."
            )
        elif enrolling.is_collecting:
            task = "More specimens" if applicant.is_enrolled else "Step 2 of 2: the specimens"
            self._header.say(applicant.name or applicant.number, f"{applicant.number}  ·  {task}")
        else:
            self._header.say("Enrol a writer", "Step 1 of 2: the customer")

    def _advice(self) -> tuple[str, Tone]:
        enrolling, check = self._enrolling, self._enrolling.check
        if not enrolling.offered:
            return "Ask for the customer’s usual signature, signed afresh each time.", Tone.PLAIN
        if not check:
            return "Checking the specimens…", Tone.PLAIN
        if any(specimen.blocks for specimen in check.specimens):
            return "Not every specimen can be used. Retake each that is marked.", Tone.BAD
        if check.ok:
            steadiness = " and ".join(dict.fromkeys(check.consistency.values()))
            ready = f"Ready. The specimens are {steadiness}."
            return " ".join([ready, *check.warnings]), Tone.WARNING if check.warnings else Tone.GOOD
        if not are_enough(enrolling.good) and not enrolling.applicant.is_enrolled:
            return f"{enrolling.good} of {WANTED_SPECIMENS} so far. Ask for the next signature.", Tone.PLAIN
        return " ".join(check.problems), Tone.WARNING


def _slot(number: int, is_next: bool) -> QFrame:
    words = [label(f"Specimen {number}", "strong" if is_next else "quiet", centred=True)]
    if is_next:
        words.append(label("Drop a file here, or choose a way above", "small", wrap=True, centred=True))
    slot = panel(column(None, *words, None, gap=TIGHT), "drop")
    slot.setMinimumHeight(TILE_HEIGHT)
    return slot
