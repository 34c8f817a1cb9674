"""What can go wrong in a vault. No message holds a writer's name or number, so messages are safe to log."""

from collections.abc import Sequence

from paraph.errors import ParaphError


class VaultError(ParaphError):
    """The vault cannot do what was asked."""


class DatabaseError(VaultError):
    """The database failed: a full disk, a server that is down, a damaged file."""


class SignInError(VaultError):
    """A wrong name, password or recovery key, or too many of them."""


class LockedError(VaultError):
    """Nobody is signed in, or their access has been withdrawn."""


class TokenError(LockedError):
    """A caller's token is not, or no longer, on the roster."""

    def __init__(self, message: str = "The token is missing, wrong or revoked.") -> None:
        super().__init__(message)


class NotAllowedError(VaultError):
    """The operator's role does not allow it."""


class NotFoundError(VaultError):
    """No such writer, specimen, verification or operator."""


class ErasedError(NotFoundError):
    """It was there, and went with its writer."""


class ConflictError(VaultError):
    """A customer number or an idempotency key is already in use."""


class TamperedError(VaultError):
    """Something in the database is not as Paraph wrote it. The argument says what."""

    def __str__(self) -> str:
        return f"The vault has been altered or damaged ({self.args[0]}); tell a supervisor."


class DamagedVaultError(VaultError):
    """A backup was written with every sound record. `problems` lists the others, and may hold customer numbers."""

    def __init__(self, backup: str, problems: Sequence[str]) -> None:
        super().__init__(
            f"The vault has been altered or damaged; {backup} has every sound record, but keep your older backups."
        )
        self.problems = tuple(problems)


FATAL = (DatabaseError, LockedError, NotAllowedError)  # in a list, every other row would fail too
