"""A mandate while a supervisor types it."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from datetime import date

from psygnal import Signal

from paraph.errors import ParaphError
from paraph.reading.lists.dates import read_date
from paraph.rules.mandates import require_sound
from paraph.vault import Account, LockedError, Mandate, MandateChange, Signatory, Writer, read_rule
from paraph_desktop.models.accounts.lookup import find_account
from paraph_desktop.models.shift import Shift, Tone
from paraph_desktop.models.tasks import Activity, Lane, explain
from paraph_desktop.models.view_model import ViewModel
from paraph_desktop.models.wording import ERASED_SIGNATORY, listed_name


@dataclass(eq=False)
class TypedSignatory:
    """An erased one has no `writer`."""

    writer: str
    name: str
    group: str = ""
    start: str = ""
    end: str = ""

    def read(self) -> Signatory:
        start, end = (read_date(day) if day.strip() else None for day in (self.start, self.end))
        return Signatory(self.writer, self.group.strip(), start, end)


@dataclass(eq=False)
class TypedRule:
    text: str = ""

    @property
    def in_words(self) -> tuple[str, Tone]:
        try:
            return read_rule(self.text).in_words if self.text.strip() else "", Tone.PLAIN
        except ParaphError as error:
            return str(error), Tone.BAD


class MandateDraft(ViewModel):
    """Change its parts, and then call `review`. That sets `words` if the mandate is sound, and else `problem`."""

    saved = Signal(Account)

    def __init__(self, shift: Shift, account: Account | None, writers: Mapping[str, Writer]) -> None:
        self._shift, mandate = shift, account.mandate if account else Mandate()
        self.reviewing, self.saving = Activity(shift.tasks, Lane.COUNTER), Activity(shift.tasks, Lane.COUNTER)
        self.number, self.version = (account.number, account.version) if account else ("", 0)
        self.signatories = [
            TypedSignatory(
                one.writer,
                listed_name(writers[one.writer]) if one.writer in writers else ERASED_SIGNATORY,
                one.group,
                str(one.start or ""),
                str(one.end or ""),
            )
            for one in mandate.signatories
        ]
        self.rules = [*(TypedRule(str(rule)) for rule in mandate.rules), TypedRule()]
        self.instructions, self.always_refer = mandate.instructions, mandate.always_refer
        self.words: list[str] = []
        self.problem = ""
        self.review()

    @property
    def is_ready(self) -> bool:
        is_whole = bool(self.number.strip() and self.words)
        return is_whole and not (self.reviewing.running or self.saving.running)

    def add(self, writer: Writer) -> None:
        if all(one.writer != writer.number for one in self.signatories):
            self.signatories.append(TypedSignatory(writer.number, listed_name(writer)))
            self.review()

    def remove(self, signatory: TypedSignatory) -> None:
        self.signatories.remove(signatory)
        self.review()

    def review(self) -> None:
        """There is always an empty rule at the end, for the next."""
        if self.rules[-1].text:
            self.rules.append(TypedRule())
        number, is_new = self.number, not self.version
        typed = [replace(one) for one in self.signatories], [rule.text for rule in self.rules]
        rest = self.instructions, self.always_refer

        def read() -> list[str]:
            if is_new and find_account(self._shift.vault, number):
                raise ParaphError("There is an account with this number already. Find it, and edit its mandate.")
            mandate = _mandate(*typed, *rest)
            require_sound(mandate, date.today())
            return mandate.in_words if mandate.signatories or not is_new else []

        def show(words: list[str]) -> None:
            self.words, self.problem = words, ""
            self.changed.emit()

        self.reviewing.start("Reading", lambda _: read(), show, self._refuse)
        self.changed.emit()

    def save(self) -> None:
        def saved(account: Account) -> None:
            self._shift.confirm(f"The mandate of {account.number} is saved as version {account.version}.")
            self.saved.emit(account)
            self._shift.recorded.emit()

        if self.is_ready:
            made = _mandate(self.signatories, [rule.text for rule in self.rules], self.instructions, self.always_refer)
            change = MandateChange(self.number, made.signatories, made.rules, made.instructions, made.always_refer)
            accounts, version = self._shift.vault.accounts, self.version
            self.saving.start("Saving", lambda _: accounts.change(change, version=version), saved, self._refuse)

    def _refuse(self, error: Exception) -> None:
        if isinstance(error, LockedError):
            self._shift.tasks.failed(error)
            return
        self.words, self.problem = [], explain(error)
        self.changed.emit()


def _mandate(signatories: list[TypedSignatory], rules: list[str], instructions: str, always_refer: bool) -> Mandate:
    read = tuple(read_rule(text) for text in rules if text.strip())
    return Mandate(tuple(one.read() for one in signatories), read, instructions, always_refer)
