"""Verify: find the customer, bring the signature, read the verdict."""

from PySide6.QtWidgets import QStackedWidget

from paraph.rules.attempts import is_failure
from paraph_desktop.look.theme import WIDE
from paraph_desktop.models.shift import Tone
from paraph_desktop.models.wording import counted, display_name, number_and_accounts, specimen_summary
from paraph_desktop.models.workspace import Workspace
from paraph_desktop.screens.frame import Header, lay_out
from paraph_desktop.widgets.intake.sources import Receiving, Sources
from paraph_desktop.widgets.parts import button, column, entry, field, follow, panel, row, shortcut
from paraph_desktop.widgets.status import Blank, Note
from paraph_desktop.widgets.table import Column
from paraph_desktop.widgets.verifying.case import CaseView
from paraph_desktop.widgets.writer_list import NAME, WriterList


class VerifyScreen(Receiving):
    """Specimens stay out of sight until there is a verdict, so that nobody can copy from the screen."""

    def __init__(self, workspace: Workspace) -> None:
        self._counter = counter = workspace.counter
        super().__init__(workspace, counter.intake, lambda: counter.errand if counter.writer else None)
        self._crop = button("Adjust crop", counter.adjust_crop, "crop", "flat")
        self._same = button("Same transaction", counter.repeat_transaction, "again", "flat", keys="Shift+F5")
        self._again = button("Another signature", counter.await_signature, "plus", keys="F5")
        self._next = button("Next customer", self._start_over, "next", keys="Ctrl+N")
        self._header = Header("", "", self._crop, self._same, self._again, self._next)

        self._writers = WriterList(
            workspace.search,
            [
                NAME,
                Column("Customer number", lambda writer: writer.number),
                Column("Accounts", lambda writer: ", ".join(writer.accounts)),
                Column("Specimens", specimen_summary),
            ],
            workspace.preparing,
        )
        self._writers.table.clicked.connect(counter.serve)
        self._writers.table.opened.connect(counter.serve)

        self._reference = entry("Reference", "Cheque or transaction number (optional)")
        self._purpose = entry("Purpose", "What they are signing for, such as a withdrawal (optional)")
        self._reference.textEdited.connect(lambda text: setattr(counter, "reference", text))
        self._purpose.textEdited.connect(lambda text: setattr(counter, "purpose", text))
        for box in (self._reference, self._purpose):
            box.installEventFilter(self)
            box.setAcceptDrops(False)
        self._recent, self._zone = Note(), Blank("pen", "", "", Sources(self, is_centred=True), look="drop")
        details = row((field(self._reference), 2), (field(self._purpose), 3), gap=WIDE)
        self._waiting = panel(column(details, self._recent, (self._zone, 1), gap=WIDE))
        self._waiting.setFocusProxy(self._reference)

        self._holder = column()
        self.case, self._steps = panel(self._holder), QStackedWidget()
        for step in (self._writers, self._waiting, self.case):
            self._steps.addWidget(step)
        lay_out(self, self._header, (self._steps, 1))
        shortcut(self, "Ctrl+F", self._start_over)
        follow(self, self._show, counter, counter.case, counter.verifying, counter.intake)

    def _start_over(self) -> None:
        self.workspace.search.find("")
        self._counter.serve(None)

    def _show(self) -> None:
        counter, writer = self._counter, self._counter.writer
        if writer and not self._holder.count():  # built while the signature is being fetched, not while signing in
            self._holder.addWidget(view := CaseView(counter.case))
            self.case.setFocusProxy(view)
        step = self._writers if not writer else self.case if counter.case.verification else self._waiting
        self._next.setVisible(writer is not None)
        self._again.setVisible(step is self.case)
        record = counter.case.verification
        self._same.setVisible(bool(record and (record.reference or record.purpose)))
        self._crop.setVisible(step is self.case and bool(counter.arrival and counter.arrival.pages))
        is_new = step is not self._steps.currentWidget()
        self._steps.setCurrentWidget(step)
        self.setFocusProxy(step)
        if is_new and self.isVisible():
            step.setFocus()
        if not writer:
            self._header.say("Verify a signature", "Whose signature should it be?")
            return
        self._header.say(
            display_name(writer), f"{number_and_accounts(writer)}  ·  Specimens: {specimen_summary(writer)}"
        )
        for box, text in ((self._reference, counter.reference), (self._purpose, counter.purpose)):
            if box.text() != text:
                box.setText(text)
        failed = sum(map(is_failure, counter.recent))
        warning = f"In the last 24 hours Paraph did not accept {counted(failed, 'signature')} in this name."
        self._recent.say(warning if failed else "", Tone.WARNING)
        if counter.verifying.running or counter.intake.reading:
            self._zone.say("Checking the signature…", "This takes a moment.")
        else:
            self._zone.say("Bring the signature", "Drop a file here, or choose one of these.")
