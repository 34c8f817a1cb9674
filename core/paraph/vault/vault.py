"""The vault, as the command line, the desktop app and Python programs use it."""

import shutil
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Self

from paraph.progress import Progress, silent
from paraph.reading.files import StrPath
from paraph.vault import schema
from paraph.vault.audit import Audit
from paraph.vault.backups import copy_vault, write_backup
from paraph.vault.batch import BatchResult, run_batch
from paraph.vault.checkpoints import append_checkpoint, checkpoint_file, read_checkpoints, shelve_checkpoints
from paraph.vault.database import FILE_NAME, Database
from paraph.vault.errors import SignInError, VaultError
from paraph.vault.identification import Candidate, Identifier
from paraph.vault.inbox import Inbox
from paraph.vault.integrity import examine
from paraph.vault.keys import Key, new_secret, recovery_password
from paraph.vault.operators import Operators, appoint, issue_recovery_key, require_credentials
from paraph.vault.records import Action, Operator, Role, SignatureFile, folded
from paraph.vault.rotation import rotate
from paraph.vault.session import Session, forgive_failures
from paraph.vault.settings import Settings
from paraph.vault.signings import read_signing
from paraph.vault.specimens import Specimens
from paraph.vault.spreadsheets import BatchRow
from paraph.vault.transaction import RECOVERY, State, Transaction
from paraph.vault.verifications import Verifications
from paraph.vault.writers import Writers, require_new_file
from paraph.verdicts.verdict import Policy

SHORTLIST, MOST_CANDIDATES = 5, 100


class Vault:
    """A vault opens locked. `location` is a file or a PostgreSQL URL, by default that of `default_location`.

    Threads may share one. `engine` lets a supervisor try another than the vault's own.
    """

    def __init__(
        self, location: StrPath | None = None, *, engine: StrPath | None = None, device: str | None = None
    ) -> None:
        database = Database(location)
        with ExitStack() as on_failure:
            on_failure.callback(database.close)
            database.require_vault()
            on_failure.pop_all()
        self.name = database.name
        self._session = session = Session(database)
        self._identifier = Identifier(session)
        self.settings = Settings(session, engine, device)
        self.operators = Operators(session)
        self.writers = Writers(session)
        self.specimens = Specimens(session, self.settings, self._identifier)
        self.verifications = Verifications(session, self.settings)
        self.audit = Audit(session)
        self.inbox = Inbox(session)

    @staticmethod
    def exists(location: StrPath | None = None) -> bool:
        with closing(Database(location)) as database:
            return database.revision() is not None

    @classmethod
    def create(cls, location: StrPath | None, operator: str, password: str) -> tuple[Self, str]:
        """A new vault with its first supervisor signed in, and the recovery key, which is not shown again."""
        require_credentials(operator, password)
        with closing(Database(location)) as database, database.creating() as connection:
            shelve_checkpoints(checkpoint_file(database))
            tx = Transaction(connection, Key(), State(), RECOVERY, generation=1, salt=new_secret())
            recovery_key = issue_recovery_key(tx)
            identity = appoint(tx, operator, password, Role.SUPERVISOR)
            tx.operator = identity.operator
            tx.record(Action.CREATE)
            connection.execute(schema.state.insert(), tx.sealed_state())
        vault = cls(location)
        vault._session.identity = identity
        append_checkpoint(vault.checkpoints, tx.state.entries, tx.state.head)
        return vault, recovery_key

    @classmethod
    def restore(
        cls, backup: StrPath, location: StrPath | None, operator: str, password: str, progress: Progress = silent
    ) -> Self:
        """Check a backup and copy it to a place that has no vault. It takes one of the backup's supervisors."""
        journal = Path(f"{backup}-wal")
        if journal.exists() and journal.stat().st_size:  # the file alone lacks the latest changes
            raise VaultError(f"{backup}: this is a vault in use; make a backup of it, and restore that.")
        with closing(Database(location)) as target:
            checkpoints = checkpoint_file(target)
            checkpoints.parent.mkdir(0o700, parents=True, exist_ok=True)
            with TemporaryDirectory(prefix=".restoring.", dir=checkpoints.parent) as folder:
                copy = shutil.copyfile(backup, Path(folder, FILE_NAME))  # signing in would change the backup
                try:
                    source = cls(copy)
                except VaultError as error:
                    raise VaultError(f"{backup}: this is no backup that this version of Paraph can read.") from error
                with source:
                    source._session.checkpoints = Path(folder, "checkpoints")
                    source._prepare_restore(operator, password, checkpoints, progress)
                    copy_vault(source._session.database, target, progress)
        shelve_checkpoints(checkpoints)
        vault = cls(location)
        vault.sign_in(operator, password)
        return vault

    @property
    def operator(self) -> Operator | None:
        """Who is signed in, with their role as it is now."""
        if self._session.identity is None:
            return None
        with self._session.reading() as tx:
            return Operator(tx.member.name, tx.member.role)

    @property
    def is_locked(self) -> bool:
        return self._session.identity is None

    @property
    def checkpoints(self) -> Path:
        """The file in which this machine notes the chain's head."""
        return self._session.checkpoints

    def sign_in(self, operator: str, password: str) -> Operator:
        if not folded(operator):
            raise SignInError("The operator's name is empty.")
        identity = self._session.authenticate(operator, password)
        with self._session.writing(identity) as tx:
            forgive_failures(tx, identity.operator)
            tx.record(Action.SIGN_IN)
        self._session.identity = identity
        return Operator(tx.member.name, tx.member.role)

    def recover(self, recovery_key: str, operator: str, password: str) -> Operator:
        """Make this operator, new or serving, a supervisor with this password, and sign them in."""
        require_credentials(operator, password)
        with self._session.writing(self._session.authenticate("", recovery_password(recovery_key))) as tx:
            appoint(tx, operator, password, Role.SUPERVISOR)
            tx.record(Action.RECOVER, name=operator.strip())
        return self.sign_in(operator, password)

    def lock(self) -> None:
        """Forget the keys and all that was read with them. The engine stays loaded."""
        self._session.lock()

    def close(self) -> None:
        self.lock()
        self._session.database.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def batch(
        self, rows: Sequence[BatchRow], policy: Policy | None = None, progress: Progress = silent
    ) -> Iterator[BatchResult]:
        """A result for each row, in order, each stored before it is given.

        To cancel, stop iterating. Rows are stored in groups, so a few more may be done; the next run reports them.
        """
        return run_batch(self._session, self.settings, rows, policy, progress)

    def identify(self, file: SignatureFile, limit: int = SHORTLIST, progress: Progress = silent) -> list[Candidate]:
        """The enrolled writers whom a signature fits best. After a change of model, all are indexed first."""
        if not 1 <= limit <= MOST_CANDIDATES:
            raise VaultError(f"Ask for 1 to {MOST_CANDIDATES} writers.")
        verifier = self.settings.verifier()
        signing = read_signing(verifier, file)
        model = verifier.model(signing.kind)
        self._identifier.catch_up(model.engine, progress)
        candidates = self._identifier.rank(model, [signing.description], max(limit, SHORTLIST))[:limit]
        with self._session.writing() as tx:
            tx.record(Action.IDENTIFY, model=model.engine.model)
        return candidates

    def backup(self, path: StrPath, progress: Progress = silent) -> None:
        """One encrypted file, made while others go on working."""
        require_new_file(path)
        with self._session.writing() as tx:
            tx.require_supervisor("make a backup")
            tx.record(Action.BACKUP)
        write_backup(self._session.database, Path(path), progress)

    def rotate_key(self, progress: Progress = silent) -> str:
        """Encrypt everything under new keys, and give the new recovery key. Passwords stay as they are."""
        with self._session.writing() as tx:
            tx.require_supervisor("rotate the key")
            return rotate(tx, progress)

    def _prepare_restore(self, operator: str, password: str, checkpoints: Path, progress: Progress) -> None:
        with self._session.writing(identity := self._session.authenticate(operator, password)) as tx:
            tx.require_supervisor("restore a backup")
            details = {"entries": str(tx.state.entries)}
            if checkpoints.exists():  # so the trail says how much of the vault that stood here was lost
                details["last_checkpoint"] = str(
                    max((number for number, _ in read_checkpoints(checkpoints)), default=0)
                )
            tx.record_for(tx.operator, Action.RESTORE, None, None, details)
        self._session.identity = identity
        if problems := examine(self._session, [], progress).problems:
            raise VaultError(f"The backup has been altered or damaged. {problems[0]}")
