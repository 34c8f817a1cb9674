"""Documents: say which account, bring the cheque or form, read the verdict."""

from collections.abc import Callable, Mapping
from dataclasses import asdict
from functools import cached_property, partial

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QFrame, QStackedWidget

from paraph.signatures import Trace
from paraph_desktop.look.theme import GAP, TIGHT, WIDE
from paraph_desktop.models.accounts.lookup import NamedAccount
from paraph_desktop.models.clearing.presenting import Presenting
from paraph_desktop.models.exploring.demo_bank import SAMPLES
from paraph_desktop.models.intake.intake import Arrival
from paraph_desktop.models.shift import Tone
from paraph_desktop.models.wording import counted, document_title
from paraph_desktop.models.workspace import Workspace
from paraph_desktop.screens.frame import Header, lay_out
from paraph_desktop.widgets.clearing.repairs import Repairs
from paraph_desktop.widgets.intake.sources import Receiving, Sources
from paraph_desktop.widgets.paper import Paper
from paraph_desktop.widgets.parts import (
    button,
    card,
    column,
    empty,
    entry,
    field,
    follow,
    grid,
    label,
    panel,
    restyle,
    row,
    scrolling,
)
from paraph_desktop.widgets.status import Blank, Note, Working
from paraph_desktop.widgets.table import Column, RecordTable
from paraph_desktop.widgets.verifying.case import CaseView

ACROSS, TILE_HEIGHT = 2, 170


class Tray(QStackedWidget):
    """The files and signatures that make up the document so far."""

    def __init__(self, presenting: Presenting) -> None:
        super().__init__()
        self._presenting, self._grid, self._zone = presenting, grid(12), Blank("documents", "", "", look="drop")
        self._shown: list[Arrival] | None = None
        self.addWidget(self._zone)
        self.addWidget(scrolling(self._grid))
        follow(self, self._show, presenting, presenting.checking, presenting.intake)

    def _show(self) -> None:
        presenting, arrivals = self._presenting, self._presenting.arrivals
        if presenting.checking.running or presenting.intake.reading:
            self._zone.say("Reading the document…", "This takes a moment.")
        else:
            advice = "Drop its pages here, or have each signatory sign on a screen. Paraph finds every signature."
            self._zone.say("Bring the cheque or form", advice)
        self.setCurrentIndex(bool(arrivals))
        self.setEnabled(not presenting.checking.running)
        if arrivals is not self._shown:
            self._shown = arrivals
            empty(self._grid)
            for place, arrival in enumerate(arrivals):
                self._grid.addWidget(self._tile(place + 1, arrival), *divmod(place, ACROSS))

    def _tile(self, number: int, arrival: Arrival) -> QFrame:
        remove = button("Remove", partial(self._presenting.remove, arrival), "close", "flat")
        remove.setAccessibleName(f"Remove {number}")
        what = "Signed on a screen" if isinstance(arrival.signature, Trace) else counted(len(arrival.pages), "page")
        paper = Paper(f"{number}  ·  {arrival.file.name}", arrival.signature)
        tile = card((paper, 1), row(label(f" {what}", "small"), None, remove), gap=TIGHT, margin=GAP)
        tile.setMinimumHeight(TILE_HEIGHT)
        return tile


class DocumentsScreen(Receiving):
    """As at Verify, specimens stay out of sight until there is a verdict."""

    lacking = "Type the account and an amount that can be read. The customer sees what they sign for."
    takes_files_first = True

    def __init__(self, workspace: Workspace) -> None:
        self._presenting = presenting = workspace.presenting
        super().__init__(workspace, presenting.intake, lambda: presenting.errand)
        self._same = button("Same particulars", presenting.repeat, "again", "flat", keys="Shift+F5")
        self._next = button("Next document", presenting.begin, "next", keys="Ctrl+N")
        self._header = Header("", "", Repairs(self, presenting.rechecking, has_keys=False), self._same, self._next)

        self._boxes = {
            "account": entry("Account", "Its number, or a signatory’s name"),
            "amount": entry("Amount", "Such as 1,250.00"),
            "serial": entry("Serial", "Optional"),
        }
        for name, box in self._boxes.items():
            box.textEdited.connect(lambda text, name=name: presenting.type(**{name: text}))
            box.installEventFilter(self)
            box.setAcceptDrops(False)
        account, amount, serial = self._boxes.values()
        account.returnPressed.connect(self._enter_account)
        amount.returnPressed.connect(serial.setFocus)
        serial.returnPressed.connect(presenting.check)
        self._wants_only = False
        self._holders, self._read_as = label(look="small", wrap=True), label(look="small", wrap=True)
        self._found: RecordTable[NamedAccount] = RecordTable(
            "Accounts found",
            [Column("", lambda one: one.account.number, 130), Column("", lambda one: one.holders)],
            Blank("accounts", "No account matches", "A document on an unknown account waits in the queue."),
        )
        self._found.clicked.connect(self._pick)
        self._found.opened.connect(self._pick)
        self._terms, self._instructions = label(wrap=True), Note()
        mandate = column(label("Who may sign", "caption"), self._holders, self._terms, self._instructions, None)
        self._account = QStackedWidget()
        self._account.addWidget(self._found)
        self._account.addWidget(scrolling(mandate))
        self._check = button("Check the document", presenting.check, "verify", "primary", keys="Ctrl+Return")
        particulars = card(
            field(account),
            (self._account, 1),
            column(row(field(amount), field(serial), gap=12), self._read_as, gap=TIGHT),
            self._check,
            width=380,
        )
        body = row(particulars, (Tray(presenting), 1), gap=WIDE)
        self._waiting = panel(
            column(Sources(self), Working(presenting.checking, may_cancel=False), (body, 1), gap=WIDE)
        )
        self._waiting.setFocusProxy(account)
        self._steps = QStackedWidget()
        self._steps.addWidget(self._waiting)
        lay_out(self, self._header, Working(presenting.rechecking.activity), (self._steps, 1))
        models = presenting.case, presenting.checking, presenting.search.activity, presenting.intake.scanning
        follow(self, self._show, presenting, presenting.intake, *models)

    @cached_property
    def _case(self) -> CaseView:
        self._steps.addWidget(view := CaseView(self._presenting.case))
        return view

    def samples(self) -> Mapping[str, Callable[[], object]]:
        if not (bank := self.workspace.demo.bank if self.workspace.demo else None):
            return {}
        return {name: partial(self._presenting.try_sample, partial(bank.cheque, one)) for name, one in SAMPLES.items()}

    def showEvent(self, event: QShowEvent) -> None:
        self._presenting.search.refresh()

    def _pick(self, chosen: NamedAccount) -> None:
        self._presenting.type(account=chosen.account.number)
        self._boxes["amount"].setFocus()

    def _enter_account(self) -> None:
        self._wants_only = True
        self._show()

    def _show(self) -> None:
        presenting, document = self._presenting, self._presenting.case.document
        step = self._case if document else self._waiting
        is_new = step is not self._steps.currentWidget()
        self._steps.setCurrentWidget(step)
        self._show_particulars()
        self.setFocusProxy(step)
        if is_new and self.isVisible():
            step.setFocus()
        self._same.setVisible(bool(document and not document.is_waiting))
        self._next.setVisible(bool(document or presenting.arrivals or presenting.typed.account))
        self._header.say(*document_title(document) if document else ("Check a document", "A cheque or a form"))

    def _show_particulars(self) -> None:
        presenting, search = self._presenting, self._presenting.search
        for name, text in asdict(presenting.typed).items():
            if self._boxes[name].text() != text:
                self._boxes[name].setText(text)
            self._boxes[name].setReadOnly(presenting.is_fixed)
        words, tone = presenting.amount_in_words
        is_signed = presenting.is_fixed and not presenting.checking.running
        self._read_as.setText(words + ". Someone has signed for this, so it cannot be changed." * is_signed)
        restyle(self._read_as, tone=tone)
        self._check.setEnabled(presenting.is_ready)
        self._found.fill(search.found)
        self._account.setCurrentIndex(search.exact is not None)
        if exact := search.exact:
            self._holders.setText(exact.holders)
            self._terms.setText("\n".join(exact.account.mandate.in_words))
            self._instructions.say(exact.account.mandate.instructions, Tone.PLAIN)
        if self._wants_only and not search.activity.running:  # Enter must never pick what the last search found
            self._wants_only = False
            if exact or len(search.found) == 1:
                self._pick(exact or search.found[0])
            elif search.found:
                self._found.mark(lambda _: True)
                self._found.view.setFocus()
            else:
                self._boxes["amount"].setFocus()
