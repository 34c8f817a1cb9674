"""The engine, the policy and the limits, which hold for everyone who uses the vault."""

import os
from pathlib import Path
from typing import TYPE_CHECKING

from paraph.errors import ModelError
from paraph.reading.files import StrPath
from paraph.reading.lists.amounts import to_amount
from paraph.rules.clearing import Limits
from paraph.signatures import Kind
from paraph.vault.access.session import Session
from paraph.vault.errors import NotAllowedError, VaultError
from paraph.vault.records import Action
from paraph.vault.storage.transaction import Transaction
from paraph.verdicts.verdict import Policy

if TYPE_CHECKING:
    from paraph.verdicts.verifier import Verifier

MOST_PAGE_DAYS = 36_500


class Settings:
    """`device` belongs to this process, and `trial_engine` to a supervisor's session. Both may be assigned."""

    def __init__(self, session: Session, trial_engine: StrPath | None) -> None:
        self._session, self._vault, self.trial_engine = session, session.vault, trial_engine

    @property
    def device(self) -> str | None:
        return self._vault.device

    @device.setter
    def device(self, device: str | None) -> None:
        self._vault.device = device

    @property
    def policy(self) -> Policy:
        with self._session.reading() as tx:
            return tx.state.policy

    @property
    def engine(self) -> str:
        with self._session.reading() as tx:
            return self.engine_in(tx)

    def set_policy(self, policy: Policy) -> None:
        with self._session.writing() as tx:
            tx.require_supervisor("change the policy")
            before, tx.state.policy = tx.state.policy, Policy(policy)
            tx.record(Action.SET_POLICY, before=before)

    @property
    def limits(self) -> Limits:
        with self._session.reading() as tx:
            return tx.state.limits

    @property
    def page_days(self) -> int:
        with self._session.reading() as tx:
            return tx.state.page_days

    def set_limits(self, limits: Limits) -> None:
        limits = Limits(to_amount(limits.strict_above), to_amount(limits.second_person_above))
        with self._session.writing() as tx:
            tx.require_supervisor("change the limits")
            tx.state.limits = limits
            strict, second = map(str, (limits.strict_above, limits.second_person_above))
            tx.record(Action.SET_LIMITS, strict_above=strict, second_person_above=second)

    def set_page_days(self, days: int) -> None:
        """How long documents keep their pages. Older ones go at the next sign-in, unless they wait for a person."""
        if not 1 <= days <= MOST_PAGE_DAYS:
            raise VaultError(f"Pages are kept for 1 to {MOST_PAGE_DAYS:,} days.")
        with self._session.writing() as tx:
            tx.require_supervisor("change how long pages are kept")
            before, tx.state.page_days = tx.state.page_days, days
            tx.record(Action.SET_LIMITS, page_days=str(days), before=str(before))

    def set_engine(self, engine: StrPath) -> None:
        """A shipped engine's name or a model folder. Templates follow by themselves, from the specimens."""
        from paraph.verdicts.model import SHIPPED, find_model

        deed = "change the engine"
        with self._session.reading() as tx:
            tx.require_supervisor(deed)
        folders, errors = {}, []
        for kind in Kind:
            try:
                folders[kind] = find_model(engine, kind)
            except ModelError as error:
                errors.append(error)
        if not folders:
            raise errors[0]
        is_shipped = all(folder.parent == SHIPPED / str(engine) != Path(engine) for folder in folders.values())
        name = os.fspath(engine if is_shipped else Path(engine).resolve())
        self._vault.forget_engines()  # the folder may hold another model than when it was last loaded
        models = [self._vault.verifier(name).model(kind).engine.model for kind in folders]
        with self._session.writing() as tx:
            tx.require_supervisor(deed)
            before, tx.state.engine = tx.state.engine, name
            tx.record(Action.SET_ENGINE, engine=name, before=before, model=" ".join(models))

    def verifier(self) -> "Verifier":
        """The one that the vault's verdicts come from. The first call imports torch."""
        return self._vault.verifier(self.engine)

    def engine_in(self, tx: Transaction) -> str:
        if self.trial_engine in (None, tx.state.engine):
            return tx.state.engine
        tx.require_supervisor("use another engine than the vault's")
        return os.fspath(self.trial_engine or "")


def policy_in(tx: Transaction, wanted: Policy | None) -> Policy:
    policy = Policy(wanted or tx.state.policy)
    if policy.forgeries_accepted > tx.state.policy.forgeries_accepted:
        raise NotAllowedError(f"The vault's policy is {tx.state.policy}; one verification may only be stricter.")
    return policy
