"""One account: any version of its mandate, and its documents."""

from collections.abc import Callable
from dataclasses import dataclass

from PySide6.QtWidgets import QFrame

from paraph.vault import Document, Signatory, Writer
from paraph_desktop.look.theme import GAP, WIDE
from paraph_desktop.models.wording import (
    ERASED_SIGNATORY,
    TONES,
    few_specimens_tone,
    last_word,
    listed_name,
    local_time,
    money,
)
from paraph_desktop.models.workspace import Workspace
from paraph_desktop.widgets.parts import Choice, Line, button, column, follow, label, row, scrolling
from paraph_desktop.widgets.status import Blank, Note
from paraph_desktop.widgets.table import Column, RecordTable


@dataclass(frozen=True)
class SignatoryRow:
    signatory: Signatory
    writer: Writer | None


class AccountDetails(QFrame):
    def __init__(self, workspace: Workspace, edit: Callable[[], object]) -> None:
        super().__init__()
        self.setProperty("look", "card")
        self._book = book = workspace.accounts
        self._shown = (0, 0)
        self._number, self._versions = Line(look="heading"), Choice("Version", chosen=lambda _: self._show_mandate())
        self._members: RecordTable[SignatoryRow] = RecordTable(
            "Signatories",
            [
                Column(
                    "Signatory",
                    lambda one: listed_name(one.writer) if one.writer else ERASED_SIGNATORY,
                    tone=lambda one: few_specimens_tone(one.writer) if one.writer else None,
                ),
                Column("Customer", lambda one: one.signatory.writer, 100),
                Column("Group", lambda one: one.signatory.group, 80),
                Column("From", lambda one: str(one.signatory.start or ""), 104),
                Column("Until", lambda one: str(one.signatory.end or ""), 104),
            ],
            Blank("writers", "No signatories", ""),
        )
        self._words, self._instructions, self._old = label(wrap=True), Note(), Note()
        self._documents: RecordTable[Document] = RecordTable(
            "Documents of the account",
            [
                Column("Presented", lambda one: local_time(one.time), 150),
                Column("Serial", lambda one: one.particulars.reference, 100),
                Column("Amount", lambda one: money(one.particulars.amount), 130, is_number=True),
                Column("Outcome", last_word, tone=lambda one: None if one.replaced_by else TONES[one.outcome]),
            ],
            Blank("documents", "No documents yet", ""),
            key=lambda one: one.id,
        )
        self._documents.opened.connect(lambda document: workspace.examine(document.id))
        self._documents.on_reaching_end(lambda: book.more() if book.has_more else None)
        present = button("Check a document", lambda: workspace.present(self._number.text()), "documents", "primary")
        edits = [button("Edit…", edit, "pen", keys="Ctrl+E")] if workspace.shift.is_supervisor else []
        terms = scrolling(column(self._old, self._words, self._instructions, None))
        self.setLayout(
            column(
                row((self._number, 1), *edits, present),
                self._versions,
                (self._members, 5),
                (terms, 3),
                (self._documents, 4),
                gap=GAP,
                margin=WIDE,
            )
        )
        follow(self, self._show, book)

    def _show(self) -> None:
        if not (account := self._book.account):
            return
        self._number.setText(account.number)
        if self._shown != (account.id, account.version):
            self._shown = (account.id, account.version)
            numbered = reversed(list(enumerate(account.versions, 1)))
            self._versions.offer([(f"Version {n}, by {v.operator}, {local_time(v.time)}", n) for n, v in numbered])
        self._documents.fill(self._book.documents)
        self._show_mandate()

    def _show_mandate(self) -> None:
        account, version = self._book.account, self._versions.value
        assert account
        mandate = account.versions[version - 1].mandate
        self._members.fill([SignatoryRow(one, self._book.writers.get(one.writer)) for one in mandate.signatories])
        self._words.setText("\n".join(mandate.in_words))
        self._instructions.say(mandate.instructions)
        self._old.say("" if version == account.version else f"No longer in force: see version {account.version}.")
