"""Changing mandates. A writer's list of accounts follows them, and they follow it."""

import re
from collections.abc import Iterable
from dataclasses import replace

from paraph.rules.clearing import UNREAD
from paraph.rules.mandates import Mandate, Signatory, account_key, require_sound
from paraph.rules.signing_rules import MandateError
from paraph.vault.accounts.stored import Account, MandateVersion, find_account, record_change
from paraph.vault.records import LONGEST_NOTE, Action, Role, checked
from paraph.vault.storage.transaction import Transaction
from paraph.vault.writers.stored import StoredWriter, all_writers, find_writer, require_writer, save_writer

NEEDS_SUPERVISOR = "Account {} has signing rules, so only a supervisor can add this writer to it."
# Rounded, written as a quantity, an error, or a filler.
SPOILT = re.compile(r"\d([.,]\d+)?e\+\d+|\d+[.,]0|\d{1,3}(,\d{3})+|#.*|0+|n/?a|nan|none|null", re.IGNORECASE)


def checked_account(number: str) -> str:
    number = checked(number, "account", required=True)
    if not _may_have_mandate(number):
        raise MandateError(f"“{number}” cannot be the number of an account.")
    return number


def listed_account(number: str) -> str:
    """From a spreadsheet, which may have given many accounts one cell and so would make strangers joint holders."""
    if SPOILT.fullmatch(number):
        raise MandateError(f"“{number}” is no account number; a spreadsheet keeps one whole only in a column of text.")
    return checked_account(number)


def set_mandate(tx: Transaction, number: str, mandate: Mandate) -> Account:
    """A new version, unless nothing would change."""
    account = find_account(tx, number) or Account(tx.new_id(), checked_account(number))
    signatories = tuple(_enrolled(tx, one) for one in mandate.signatories)
    instructions = checked(mandate.instructions, "text of the instructions", longest=LONGEST_NOTE)
    mandate = replace(mandate, signatories=signatories, instructions=instructions)
    if not signatories and not account.versions:
        raise MandateError("A new account needs at least one signatory.")
    if mandate == account.mandate:
        return account
    require_sound(mandate, tx.today)
    before, after = ({one.writer for one in each.signatories} - {""} for each in (account.mandate, mandate))
    for writer in sorted(before ^ after):
        stored = require_writer(tx, writer)
        others = tuple(one for one in stored.writer.accounts if account_key(one) != account_key(number))
        stored.writer = replace(stored.writer, accounts=others + (account.number,) * (writer in after))
        stored.mandates.add(account.id)
        save_writer(tx, stored, tx.record(Action.EDIT_WRITER, stored.id, fields="accounts"))
    return _add_version(tx, account, mandate)


def join_accounts(tx: Transaction, stored: StoredWriter, accounts: Iterable[tuple[str, str]]) -> list[str]:
    """Make the writer a signatory of each account, in its group. This changes `stored`, which the caller saves.

    Gives a warning for each that a clerk may not join: under a rule such as `any 1`, it would let anyone in.
    """
    warnings = []
    for number, group in accounts:
        if any(account_key(number) == account_key(own) for own in stored.writer.accounts):
            continue
        if not _may_have_mandate(number):
            stored.writer = replace(stored.writer, accounts=(*stored.writer.accounts, number))
            continue
        account = find_account(tx, number) or Account(tx.new_id(), number)
        is_empty_shell = account.versions and not account.mandate.signatories
        if (account.mandate.rules or is_empty_shell) and tx.member.role is not Role.SUPERVISOR:
            warnings.append(NEEDS_SUPERVISOR.format(account.number))
            continue
        mandate = _with(account.mandate, Signatory(stored.writer.number, group))
        require_sound(replace(mandate, rules=()), tx.today)
        _add_version(tx, account, mandate)
        stored.writer = replace(stored.writer, accounts=(*stored.writer.accounts, number))
        stored.mandates.add(account.id)
    return warnings


def leave_accounts(tx: Transaction, stored: StoredWriter, kept: Iterable[str]) -> None:
    """All but those `kept`. This changes `stored`, which the caller saves."""
    keys, writer = set(map(account_key, kept)), stored.writer
    for number in writer.accounts:
        if account_key(number) not in keys and (account := find_account(tx, number)):
            others = tuple(one for one in account.mandate.signatories if one.writer != writer.number)
            require_sound(mandate := replace(account.mandate, signatories=others), tx.today)
            _add_version(tx, account, mandate)
    stored.writer = replace(writer, accounts=tuple(one for one in writer.accounts if account_key(one) in keys))


def adopt_listed_accounts(tx: Transaction) -> None:
    """Version 0.1 listed accounts only under their writers. Each becomes a mandate of its holders, with no rule."""
    holders: dict[str, tuple[Account, dict[str, Signatory]]] = {}
    for stored in all_writers(tx):
        for number in filter(_may_have_mandate, stored.writer.accounts):
            if account_key(number) not in holders:
                holders[account_key(number)] = Account(tx.new_id(), number), {}
            account, signatories = holders[account_key(number)]
            signatories[stored.writer.number] = Signatory(stored.writer.number)
            stored.mandates.add(account.id)
        if stored.mandates:
            save_writer(tx, stored, stored.entry)
    for account, signatories in holders.values():
        _add_version(tx, account, Mandate(tuple(signatories.values())), migrated="yes")
    tx.state.has_mandates = True


def _may_have_mandate(number: str) -> bool:
    """A masked number, such as ****5520, is only a label. It would match a cheque whose digits could not be read."""
    return bool(account_key(number)) and UNREAD not in number


def _enrolled(tx: Transaction, signatory: Signatory) -> Signatory:
    if not signatory.writer:
        return signatory
    if not (stored := find_writer(tx, signatory.writer)):
        raise MandateError(f"No writer is enrolled under the customer number “{signatory.writer}”.")
    return replace(signatory, writer=stored.writer.number, group=" ".join(signatory.group.split()))


def _with(mandate: Mandate, signatory: Signatory) -> Mandate:
    return replace(mandate, signatories=(*mandate.signatories, signatory))


def _add_version(tx: Transaction, account: Account, mandate: Mandate, **details: str) -> Account:
    account = replace(account, versions=(*account.versions, MandateVersion(mandate, tx.member.name, tx.now)))
    return record_change(tx, account, version=str(account.version), **details)
