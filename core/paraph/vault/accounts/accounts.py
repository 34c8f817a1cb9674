"""Looking at accounts, and changing their mandates."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from itertools import islice

from paraph.errors import ParaphError
from paraph.progress import Progress, silent, track
from paraph.rules.mandates import Signatory, account_key
from paraph.rules.signing_rules import MandateError, Rule, read_rule
from paraph.vault.access.session import Session
from paraph.vault.accounts.mandates import set_mandate
from paraph.vault.accounts.stored import Account, all_accounts, find_account
from paraph.vault.errors import FATAL, NotFoundError, VaultError
from paraph.vault.storage.transaction import Transaction
from paraph.vault.writers.search import SearchIndex
from paraph.vault.writers.stored import read_writers

DEED = "change an account's mandate"


@dataclass(frozen=True)
class MandateChange:
    """The parts of an account's mandate to replace. Those left as None stay as they are."""

    account: str
    signatories: Iterable[Signatory | str] | None = None
    rules: Iterable[Rule | str] | None = None
    instructions: str | None = None
    always_refer: bool | None = None


class Accounts:
    def __init__(self, session: Session) -> None:
        self._session = session

    def get(self, number: str) -> Account:
        with self._session.reading() as tx:
            account = find_account(tx, number)
        if account is None:
            raise NotFoundError("There is no account with that number.")
        return account

    def search(self, text: str = "", limit: int = 50) -> list[Account]:
        """By the start of the number, or of a signatory's number or name. No text gives the oldest."""
        ids = self._session.index(SearchIndex).search(self._session, text, limit) if text.strip() else []
        with self._session.reading() as tx:
            if not text.strip():
                return list(islice((account for account in all_accounts(tx) if account.number), limit))
            writers = read_writers(tx, ids).values()
            numbers = {account_key(one): one for stored in writers for one in stored.writer.accounts}
            own = account_key(text)
            keys = sorted({own, *numbers}, key=lambda key: (not key.startswith(own), key))
            return list(islice(filter(None, (find_account(tx, key) for key in keys)), limit))

    def change(self, change: MandateChange, *, version: int | None = None) -> Account:
        """For supervisors. It makes the account if there is none. With `version`, that must still be the latest."""
        with self._session.writing() as tx:
            tx.require_supervisor(DEED)
            before = find_account(tx, change.account)
            if version is not None and version != (before.version if before else 0):
                raise VaultError("Someone else has just changed this account; look at it and try again.")
            return _apply(tx, change)

    def change_all(self, changes: Iterable[MandateChange], progress: Progress = silent) -> list[Account]:
        """All of them, or none."""
        accounts = []
        with self._session.writing() as tx:
            tx.require_supervisor(DEED)
            for change in track(list(changes), "Setting mandates", progress):
                try:
                    accounts.append(_apply(tx, change))
                except FATAL:
                    raise
                except ParaphError as error:
                    raise MandateError(f"Account {change.account}: {error} No account was changed.") from error
        return accounts


def _apply(tx: Transaction, change: MandateChange) -> Account:
    mandate = (find_account(tx, change.account) or Account(0, "")).mandate
    if change.signatories is not None:
        signatories = tuple(Signatory(one) if isinstance(one, str) else one for one in change.signatories)
        mandate = replace(mandate, signatories=signatories)
    if change.rules is not None:
        mandate = replace(
            mandate,
            rules=tuple(dict.fromkeys(one if isinstance(one, Rule) else read_rule(one) for one in change.rules)),
        )
    if change.instructions is not None:
        mandate = replace(mandate, instructions=change.instructions)
    if change.always_refer is not None:
        mandate = replace(mandate, always_refer=change.always_refer)
    return set_mandate(tx, change.account, mandate)
