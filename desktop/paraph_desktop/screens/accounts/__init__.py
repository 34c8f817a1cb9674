"""Accounts: find one, and see its mandate and its documents."""

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QLineEdit, QStackedWidget, QWidget

from paraph.vault import Account
from paraph_desktop.look import icons
from paraph_desktop.look.theme import WIDE
from paraph_desktop.models.accounts.draft import MandateDraft
from paraph_desktop.models.accounts.lookup import NamedAccount
from paraph_desktop.models.workspace import Workspace
from paraph_desktop.screens.accounts.details import AccountDetails
from paraph_desktop.screens.accounts.editor import MandateEditor
from paraph_desktop.screens.frame import Header, lay_out
from paraph_desktop.widgets.dialogs import choose_file
from paraph_desktop.widgets.parts import button, card, entry, follow, listen, row, shortcut
from paraph_desktop.widgets.status import Blank, Working
from paraph_desktop.widgets.table import Column, RecordTable


class AccountsScreen(QWidget):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace, self._book, self._wants_first = workspace, workspace.accounts, False
        book = self._book
        box = entry("Search", "Account, or a signatory’s name or number", text=book.search.text)
        box.addAction(icons.icon("search"), QLineEdit.ActionPosition.LeadingPosition)
        box.textEdited.connect(book.search.find)
        box.returnPressed.connect(self._enter)
        self._found: RecordTable[NamedAccount] = RecordTable(
            "Accounts found",
            [Column("", lambda one: one.account.number, 124), Column("", lambda one: one.holders)],
            Blank("accounts", "No account matches", "A supervisor opens one here, or it comes with an enrolment."),
            key=lambda one: one.account.id,
        )
        for signal in (self._found.selected, self._found.opened):
            signal.connect(lambda one: book.show(one.account.number))
        self._pages = QStackedWidget()
        self._pages.addWidget(
            Blank("search", "Choose an account", "Its mandate and documents appear here.", look="card")
        )
        self._pages.addWidget(AccountDetails(workspace, lambda: self._edit(book.account)))
        changes = (
            [
                button("Load a list…", lambda: choose_file(self, "Load mandates", book.load, "CSV (*.csv)"), "folder"),
                button("New account…", lambda: self._edit(None), "plus", keys="Ctrl+N"),
            ]
            if workspace.shift.is_supervisor
            else []
        )
        lay_out(
            self,
            Header("Accounts", "Who may sign, and for how much", *changes),
            Working(book.loading),
            (row(card(box, (self._found, 1), width=340), (self._pages, 1), gap=WIDE), 1),
        )
        self.setFocusProxy(box)
        shortcut(self, "Ctrl+F", box.setFocus)
        follow(self, self._show, book, book.search.activity)

    def showEvent(self, event: QShowEvent) -> None:
        self._book.refresh()

    def _enter(self) -> None:
        self._wants_first = True
        self._show()

    def _edit(self, account: Account | None) -> None:
        draft = MandateDraft(self._workspace.shift, account, self._book.writers)
        editor = MandateEditor(self, draft, self._workspace.search)
        listen(editor, draft.saved, lambda saved: self._book.show(saved.number))
        editor.finished.connect(lambda _: self._book.refresh())

    def _show(self) -> None:
        book, search = self._book, self._book.search
        self._found.fill(search.found)
        if self._wants_first and not search.activity.running:  # Enter must never open what the last search found
            self._wants_first = False
            if search.found:
                book.show(search.found[0].account.number)
        if not book.opening.running:
            self._found.mark(lambda one: book.account is not None and one.account.id == book.account.id)
        self._pages.setCurrentIndex(book.account is not None)
