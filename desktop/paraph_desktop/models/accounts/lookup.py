"""Finding accounts, and looking at one."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import date
from pathlib import Path

from paraph.progress import Progress
from paraph.rules.mandates import account_key
from paraph.vault import Account, Document, NotFoundError, Vault, Writer, read_mandates
from paraph_desktop.models.shift import Shift
from paraph_desktop.models.tasks import Activity, Lane
from paraph_desktop.models.view_model import ViewModel
from paraph_desktop.models.warming import import_engine
from paraph_desktop.models.wording import counted
from paraph_desktop.models.writers.lookup import MOST_FOUND, find_writer

PAGE = 100  # documents


def find_account(vault: Vault, number: str) -> Account | None:
    try:
        return vault.accounts.get(number)
    except NotFoundError:
        return None


@dataclass(frozen=True)
class NamedAccount:
    """`holders` are the names of those who may sign today, on one line."""

    account: Account
    holders: str


class AccountSearch(ViewModel):
    def __init__(self, shift: Shift) -> None:
        self._vault = shift.vault
        self.activity = Activity(shift.tasks, Lane.SEARCH)
        self.text = ""
        self.found: list[NamedAccount] = []

    @property
    def exact(self) -> NamedAccount | None:
        return next((one for one in self.found if account_key(one.account.number) == account_key(self.text)), None)

    def find(self, text: str) -> None:
        def show(found: list[NamedAccount]) -> None:
            self.found = found
            self.changed.emit()

        self.text = text
        self.activity.start("Searching", lambda _: self._read(text), show)

    def refresh(self) -> None:
        self.find(self.text)

    def _read(self, text: str) -> list[NamedAccount]:
        accounts = self._vault.accounts.search(text, MOST_FOUND)
        signing = [[one.writer for one in account.mandate.current(date.today()) if one.writer] for account in accounts]
        names = self._vault.writers.names({number for numbers in signing for number in numbers})
        return [
            NamedAccount(account, ", ".join(names.get(number) or number for number in numbers))
            for account, numbers in zip(accounts, signing, strict=True)
        ]


Statement = tuple[Account | None, Mapping[str, Writer], list[Document]]


class AccountBook(ViewModel):
    """The `account` on show, its `documents`, and the `writers` of every version of its mandate."""

    def __init__(self, shift: Shift) -> None:
        self._shift, self._vault = shift, shift.vault
        self.search = AccountSearch(shift)
        self.opening, self.loading = Activity(shift.tasks, Lane.RECORDS), Activity(shift.tasks)
        self.account: Account | None = None
        self.writers: Mapping[str, Writer] = {}
        self.documents: list[Document] = []
        self._number, self._wanted = "", PAGE

    @property
    def has_more(self) -> bool:
        return len(self.documents) == self._wanted

    def show(self, number: str) -> None:
        self._number, self._wanted = number, PAGE
        self._open()

    def more(self) -> None:
        self._wanted += PAGE
        self._open()

    def refresh(self) -> None:
        self.search.refresh()
        self._open()

    def load(self, path: Path) -> None:
        """The mandates of a list: all of them, or none."""

        def change(progress: Progress) -> int:
            import_engine()
            return len(self._vault.accounts.change_all(read_mandates(path), progress))

        def loaded(count: int) -> None:
            self._shift.confirm(f"The mandates of {counted(count, 'account')} are set.")
            self._shift.recorded.emit()
            self.refresh()

        self.loading.start("Reading the list", change, loaded)

    def _open(self) -> None:
        number, wanted = self._number, self._wanted

        def read() -> Statement:
            if not (account := find_account(self._vault, number)):
                return None, {}, []
            numbers = {one.writer for version in account.versions for one in version.mandate.signatories} - {""}
            writers = {each: writer for each in numbers if (writer := find_writer(self._vault, each))}
            return account, writers, self._vault.documents.history(number, wanted)

        def show(statement: Statement) -> None:
            self.account, self.writers, self.documents = statement
            self.changed.emit()

        if number:
            self.opening.start("Opening", lambda _: read(), show)
