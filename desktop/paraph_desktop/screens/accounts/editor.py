"""The form in which a supervisor writes a mandate, and reads it back in plain words."""

from collections.abc import Sequence
from functools import partial
from itertools import pairwise

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QCheckBox, QFrame, QLabel, QLineEdit, QWidget

from paraph.rules.signing_rules import EXAMPLES
from paraph_desktop.look.theme import GAP, TIGHT, WIDE
from paraph_desktop.models.accounts.draft import MandateDraft, TypedRule, TypedSignatory
from paraph_desktop.models.shift import Tone
from paraph_desktop.models.writers.lookup import WriterSearch
from paraph_desktop.widgets.dialogs import Dialog
from paraph_desktop.widgets.parts import (
    Line,
    button,
    column,
    empty,
    entry,
    field,
    follow,
    icon_button,
    label,
    listen,
    panel,
    restyle,
    row,
    scrolling,
)
from paraph_desktop.widgets.status import Note
from paraph_desktop.widgets.table import Column
from paraph_desktop.widgets.writer_list import NAME, WriterList

LARGEST = QSize(1140, 800)
DETAILS = {"group": ("Group", "None", 80), "start": ("From", "Any day", 112), "end": ("Until", "Any day", 112)}


class MandateEditor(Dialog):
    def __init__(self, parent: QWidget, draft: MandateDraft, search: WriterSearch) -> None:
        super().__init__(parent, f"The mandate of {draft.number}" if draft.version else "A new account")
        self.draft = draft
        self._rows: dict[TypedSignatory, QFrame] = {}
        self._readings: dict[TypedRule, QLabel] = {}
        self._rule_boxes: list[QLineEdit] = []
        self._signatories, self._rules = column(gap=TIGHT), column(gap=TIGHT)
        writers = WriterList(search, [NAME.bare, Column("", lambda writer: writer.number, 90)])
        writers.table.clicked.connect(draft.add)
        writers.table.opened.connect(draft.add)
        picker = panel(column(label("Choose a writer to add them", "caption"), (writers, 1), gap=TIGHT), width=310)
        self._nobody = label("Nobody yet. Choose them from the list of writers.", "quiet")
        refer = QCheckBox("Always refer: a person decides on every document")
        refer.setChecked(draft.always_refer)
        refer.setAccessibleName("Always refer")
        refer.toggled.connect(partial(self._set, draft, "always_refer"))
        instructions = self._box(draft, "instructions", "Instructions", "Shown with every verdict (optional)")
        number = [] if draft.version else [self._box(draft, "number", "Account number", "")]
        headings = [panel(row(label(name, "caption")), width=width) for name, _, width in DETAILS.values()]
        heading = row((label("Signatories", "caption"), 1), *headings, panel(row(), width=36))
        examples = label(f"Any one rule suffices. Write them like {EXAMPLES}.", "small", wrap=True)
        self._form = column(
            *map(field, number),
            column(heading, self._nobody, self._signatories, gap=TIGHT),
            column(label("Rules", "caption"), examples, self._rules, gap=TIGHT),
            field(instructions),
            refer,
            None,
            gap=WIDE,
        )
        self._form.setContentsMargins(0, 0, GAP, 0)
        self._first, self._last = [*number, writers.box], [instructions, refer]
        self._verdict, self._cancel = Note(), button("Cancel", self.reject)
        self._save = button("Save the mandate", draft.save, "tick", "primary", keys="Ctrl+Return")
        body = row(picker, (scrolling(self._form), 1), gap=WIDE + GAP)
        self.lay_out((body, 1), self._verdict, buttons=[None, self._cancel, self._save])
        listen(self, draft.saved, self._close)
        follow(self, self._show, draft, draft.reviewing, draft.saving)
        self.resize((parent.window().size() * 0.94).boundedTo(LARGEST))
        self.open()
        self._first[0].setFocus()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        """Enter picks a writer. It must not save a mandate that is half typed."""
        if event.key() not in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            super().keyPressEvent(event)

    def reject(self) -> None:
        if not self.draft.saving.running:
            super().reject()

    def _close(self) -> None:
        self.accept()

    def _set(self, part: object, name: str, value: object) -> None:
        setattr(part, name, value)
        self.draft.review()

    def _box(self, part: object, attribute: str, name: str, hint: str) -> QLineEdit:
        box = entry(name, hint, text=getattr(part, attribute))
        box.textEdited.connect(partial(self._set, part, attribute))
        return box

    def _row(self, signatory: TypedSignatory) -> QFrame:
        who, boxes = signatory.writer or signatory.name, []
        for attribute, (name, hint, width) in DETAILS.items():
            boxes.append(self._box(signatory, attribute, f"{name} of {who}", hint))
            boxes[-1].setFixedWidth(width)
        remove = icon_button(f"Remove {who}", partial(self.draft.remove, signatory), "close")
        remove.setFixedWidth(36)
        return panel(row((column(Line(signatory.name), Line(signatory.writer, "small"), gap=0), 1), *boxes, remove))

    def _show(self) -> None:
        draft = self.draft
        if draft.signatories != list(self._rows) or len(draft.rules) != len(self._readings):
            self._arrange()
        for rule, reading in self._readings.items():
            words, tone = rule.in_words
            reading.setText(words)
            restyle(reading, tone=tone)
        self._nobody.setVisible(not draft.signatories)
        if draft.problem:
            self._verdict.say(draft.problem, Tone.BAD)
        elif draft.words:
            self._verdict.say(" ".join(draft.words), Tone.GOOD)
        else:
            self._verdict.say("An account needs a number and at least one signatory.")
        self._save.setEnabled(draft.is_ready)
        self._cancel.setEnabled(not draft.saving.running)

    def _arrange(self) -> None:
        """Rows that are there stay, with their focus."""
        self._rows = {one: self._rows.get(one) or self._row(one) for one in self.draft.signatories}
        empty(self._signatories, keep=[*self._rows.values()])
        for each in self._rows.values():
            self._signatories.addWidget(each)
        for rule in self.draft.rules[len(self._readings) :]:
            self._readings[rule] = label(look="quiet", wrap=True)
            box = self._box(rule, "text", f"Rule {len(self._readings)}", "Add a rule")
            self._rules.addWidget(panel(row((box, 4), (self._readings[rule], 5), gap=12)))
            self._rule_boxes.append(box)
        boxes = [child for each in self._rows.values() for child in each.children() if isinstance(child, QWidget)]
        _tab_through([*self._first, *boxes, *self._rule_boxes, *self._last, self._cancel, self._save])


def _tab_through(widgets: Sequence[QWidget]) -> None:
    """Qt would put the rows that were added last at the very end."""
    reachable = [widget for widget in widgets if widget.focusPolicy() is not Qt.FocusPolicy.NoFocus]
    for before, after in pairwise(reachable):
        QWidget.setTabOrder(before, after)
