"""The people who use a vault, and their passwords."""

from paraph.rules.text import folded
from paraph.vault.access.session import Session, forgive_failures
from paraph.vault.errors import NotFoundError, VaultError
from paraph.vault.records import OPERATOR_ROLES, Action, Operator, Role, checked
from paraph.vault.storage import schema
from paraph.vault.storage.keys import Identity, make_grant, name_lookup, new_recovery_key, protect, recovery_password
from paraph.vault.storage.transaction import RECOVERY, Member, Transaction

SHORTEST_PASSWORD = 8


class Operators:
    def __init__(self, session: Session) -> None:
        self._session = session

    def all(self) -> list[Operator]:
        with self._session.reading() as tx:
            return [Operator(member.name, member.role) for member in _serving(tx).values()]

    def add(self, name: str, password: str, role: Role = Role.CLERK) -> None:
        with self._session.writing() as tx:
            tx.require_supervisor("add an operator")
            require_free_name(tx, name)
            appoint(tx, name, password, _checked_role(role))
            tx.record(Action.ADD_OPERATOR, name=name.strip(), role=role)

    def remove(self, name: str) -> None:
        """Their access ends at once, also where they are signed in. Rotate the key next."""
        with self._session.writing() as tx:
            tx.require_supervisor("remove an operator")
            operator = _require_operator(tx, name)
            tx.state.roster[operator].public = None
            _require_a_supervisor(tx)
            tx.connection.execute(schema.credentials.delete().where(schema.credentials.c.operator == operator))
            tx.record(Action.REMOVE_OPERATOR, name=tx.state.roster[operator].name)

    def set_role(self, name: str, role: Role) -> None:
        with self._session.writing() as tx:
            tx.require_supervisor("change a role")
            member = tx.state.roster[_require_operator(tx, name)]
            member.role = _checked_role(role)
            _require_a_supervisor(tx)
            tx.record(Action.SET_ROLE, name=member.name, role=role)

    def reset_password(self, name: str, password: str) -> None:
        self._set_password(name, password, is_proven=False)

    def change_password(self, old: str, new: str) -> None:
        """One's own."""
        with self._session.reading() as tx:
            name = tx.member.name
        self._session.authenticate(name, old)
        self._set_password(name, new, is_proven=True)

    def _set_password(self, name: str, password: str, is_proven: bool) -> None:
        with self._session.writing() as tx:
            if not is_proven:
                tx.require_supervisor("reset a password")
            member = tx.state.roster[_require_operator(tx, name)]
            identity = appoint(tx, member.name, password, member.role)
            tx.record(Action.SET_PASSWORD, name=member.name)
        if identity.operator == tx.operator and self._session.identity:
            self._session.identity = identity


def find_operator(tx: Transaction, name: str) -> int | None:
    return next((id_ for id_ in tx.state.named(name) if id_ in _serving(tx)), None)


def require_free_name(tx: Transaction, name: str) -> None:
    """Operators and callers share their names, because the audit trail shows both alike."""
    for member in (tx.state.roster[id_] for id_ in tx.state.named(name)):
        if member.public:
            who = "an operator" if member.role in OPERATOR_ROLES else "a caller"
            raise VaultError(f"There is already {who} of that name.")


def require_credentials(name: str, password: str) -> None:
    checked(name, "operator's name", required=True)
    if len(password) < SHORTEST_PASSWORD:
        raise VaultError(f"A password needs at least {SHORTEST_PASSWORD} characters.")


def appoint(tx: Transaction, name: str, password: str, role: Role) -> Identity:
    """Give a new or serving operator fresh credentials, which ends any sign-in with their old ones."""
    require_credentials(name, password)
    if not (operator := find_operator(tx, name)):
        require_free_name(tx, name)
    return _issue(tx, operator or tx.new_id(), Member(name.strip(), role, None), name, password)


def issue_recovery_key(tx: Transaction) -> str:
    recovery_key = new_recovery_key()
    _issue(tx, RECOVERY, Member("(recovery key)", Role.SUPERVISOR, None), "", recovery_password(recovery_key))
    return recovery_key


def _issue(tx: Transaction, operator: int, member: Member, sign_in_name: str, password: str) -> Identity:
    identity, lookup = Identity(operator, tx.state.anchor), name_lookup(folded(sign_in_name), tx.salt)
    member.public = identity.public
    tx.state.roster[operator] = member
    tx.connection.execute(schema.credentials.delete().where(schema.credentials.c.operator == operator))
    row = {"operator": operator, "lookup": lookup, "identity": protect(identity, password, lookup)}
    row["vault_key"] = make_grant(tx.key, identity.public, tx.state.anchor)
    tx.connection.execute(schema.credentials.insert(), row)
    forgive_failures(tx, operator)
    return identity


def _serving(tx: Transaction) -> dict[int, Member]:
    people = {id_: member for id_, member in tx.state.roster.items() if member.role in OPERATOR_ROLES}
    return {id_: member for id_, member in people.items() if id_ != RECOVERY and member.public}


def _checked_role(role: Role) -> Role:
    if Role(role) not in OPERATOR_ROLES:
        raise VaultError("An operator is a clerk or a supervisor.")
    return Role(role)


def _require_operator(tx: Transaction, name: str) -> int:
    operator = find_operator(tx, name)
    if operator is None:
        raise NotFoundError("There is no operator of that name.")
    return operator


def _require_a_supervisor(tx: Transaction) -> None:
    if not any(member.role is Role.SUPERVISOR for member in _serving(tx).values()):
        raise VaultError("A vault needs a supervisor; appoint another first.")
