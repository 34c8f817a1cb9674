"""The engine and the policy, which hold for everyone who uses the vault."""

import os
from pathlib import Path
from typing import TYPE_CHECKING

from paraph.errors import ModelError
from paraph.reading.files import StrPath
from paraph.signatures import Kind
from paraph.vault.access.session import Session
from paraph.vault.errors import NotAllowedError
from paraph.vault.records import Action
from paraph.vault.storage.transaction import Transaction
from paraph.verdicts.verdict import Policy

if TYPE_CHECKING:
    from paraph.verdicts.verifier import Verifier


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
