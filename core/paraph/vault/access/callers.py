"""The programs that use a vault through the service, and their tokens.

A token proves who is calling and opens nothing: the roster has only a public key made from it, and no grant.
"""

import hashlib
import secrets

from paraph.vault.access.operators import require_free_name
from paraph.vault.access.session import Session
from paraph.vault.errors import NotFoundError, TokenError, VaultError
from paraph.vault.records import CALLER_ROLES, Action, Operator, Role, checked
from paraph.vault.storage.keys import KEY_BYTES, Identity
from paraph.vault.storage.transaction import Member, Transaction

PREFIX = "paraph_"  # by which a scanner of secrets can know one


class Callers:
    def __init__(self, session: Session) -> None:
        self._session = session

    def all(self) -> list[Operator]:
        with self._session.reading() as tx:
            tx.require_supervisor("list the callers")
            return [Operator(member.name, member.role) for member in _serving(tx).values()]

    def issue(self, name: str, role: Role = Role.PAYMENTS) -> str:
        """A new caller's token, which is not shown again."""
        name, token = checked(name, "caller's name", required=True), PREFIX + secrets.token_urlsafe(KEY_BYTES)
        if role not in CALLER_ROLES:
            raise VaultError(f"A caller's role is one of {', '.join(CALLER_ROLES)}.")
        with self._session.writing() as tx:
            tx.require_supervisor("issue a token")
            require_free_name(tx, name)
            tx.state.roster[tx.new_id()] = Member(name, Role(role), _identity(0, token).public)
            tx.record(Action.ISSUE_TOKEN, name=name, role=role)
        return token

    def revoke(self, name: str) -> None:
        """At once, also for a request that is under way."""
        with self._session.writing() as tx:
            tx.require_supervisor("revoke a token")
            serving = _serving(tx)
            member = next((serving[id_] for id_ in tx.state.named(name) if id_ in serving), None)
            if member is None:
                raise NotFoundError("There is no caller of that name.")
            member.public = None
            tx.record(Action.REVOKE_TOKEN, name=member.name)


def find_caller(tx: Transaction, token: str) -> Identity:
    public = _identity(0, token).public
    for id_, member in _serving(tx).items():
        if member.public == public:
            return _identity(id_, token)
    raise TokenError


def _identity(caller: int, token: str) -> Identity:
    """A token is 256 random bits, so a quick hash is enough."""
    return Identity(caller, b"", hashlib.sha256(token.encode(errors="replace")).digest())


def _serving(tx: Transaction) -> dict[int, Member]:
    return {id_: member for id_, member in tx.state.roster.items() if member.public and member.role in CALLER_ROLES}
