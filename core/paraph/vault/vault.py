"""The vault, as the command line, the desktop app and Python programs use it."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from datetime import date
from pathlib import Path
from typing import TYPE_CHECKING, Self

from paraph.progress import Progress, silent
from paraph.reading.files import StrPath
from paraph.reading.signature_file import SignatureFile
from paraph.rules.signings import read_signing
from paraph.rules.text import folded
from paraph.signatures import Kind
from paraph.vault.access.callers import Callers, find_caller
from paraph.vault.access.open_vault import OpenVault
from paraph.vault.access.operators import Operators, appoint, issue_recovery_key, require_credentials
from paraph.vault.access.session import Session, forgive_failures
from paraph.vault.access.settings import Settings
from paraph.vault.accounts.accounts import Accounts
from paraph.vault.accounts.mandates import adopt_listed_accounts
from paraph.vault.audit.checkpoints import shelve_checkpoints
from paraph.vault.audit.trail import Audit
from paraph.vault.documents.documents import Documents
from paraph.vault.documents.stored import drop_old_pages
from paraph.vault.errors import SignInError, VaultError
from paraph.vault.operations.batches import Batches
from paraph.vault.operations.changes import Changes, changes_since
from paraph.vault.operations.clearing import BatchResult
from paraph.vault.operations.lists import BatchRow
from paraph.vault.operations.outcomes import outcomes_of
from paraph.vault.operations.overview import Overview, overview
from paraph.vault.operations.queue import Queue
from paraph.vault.records import Action, Operator, Role, Writer
from paraph.vault.results import OUTCOMES, write_outcomes
from paraph.vault.storage import schema
from paraph.vault.storage.backups import restore_backup, write_backup
from paraph.vault.storage.database import Database
from paraph.vault.storage.inbox import Inbox
from paraph.vault.storage.keys import Identity, Key, new_secret, recovery_password
from paraph.vault.storage.requests import Repeat, Result, record_once
from paraph.vault.storage.rotation import rotate
from paraph.vault.storage.transaction import RECOVERY, State, Transaction
from paraph.vault.verifying.accepted import accepted_signatures
from paraph.vault.verifying.verifications import Verifications
from paraph.vault.writers.identification import Candidate, Identifier
from paraph.vault.writers.importing import Customer, Imported, import_customers
from paraph.vault.writers.register import Writers
from paraph.vault.writers.specimens import Specimens
from paraph.verdicts.verdict import Policy

if TYPE_CHECKING:
    from paraph.verdicts.forecast import Forecast

SHORTLIST, MOST_CANDIDATES = 5, 100
INDEXED_AT_ONCE = 500  # customers of an import


class Vault:
    """One operator's session. It opens locked, and threads may share it.

    `location` is a file or a PostgreSQL URL, by default that of `default_location`. A process that serves many
    operators gives each session the same `OpenVault` instead, which stays open when they close.
    `engine` lets a supervisor try another than the vault's own.
    `losses` lists the damaged records that `restore`, or the latest `rotate_key`, could not save.
    """

    def __init__(
        self, location: StrPath | OpenVault | None = None, *, engine: StrPath | None = None, device: str | None = None
    ) -> None:
        opened = location if isinstance(location, OpenVault) else OpenVault(location, device=device)
        self._is_owner = opened is not location
        self.name = opened.database.name
        self.losses: tuple[str, ...] = ()
        self._session = session = Session(opened)
        self._identifier = Identifier(session)
        self.settings = Settings(session, engine)
        self.operators = Operators(session)
        self.callers = Callers(session)
        self.writers = Writers(session)
        self.specimens = Specimens(session, self.settings, self._identifier)
        self.verifications = Verifications(session, self.settings)
        self.accounts = Accounts(session)
        self.documents = Documents(session, self.settings)
        self.batches = Batches(session, self.settings)
        self.queue = Queue(session, self.verifications, self.documents)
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
            shelve_checkpoints(database)
            tx = Transaction(connection, Key(), State(has_mandates=True), RECOVERY, generation=1, salt=new_secret())
            recovery_key = issue_recovery_key(tx)
            identity = appoint(tx, operator, password, Role.SUPERVISOR)
            tx.operator = identity.operator
            tx.begin_epoch(0)
            tx.record(Action.CREATE)
            connection.execute(schema.state.insert(), tx.sealed_state())
        vault = cls(location)
        vault._session.admit(identity)
        vault._session.witness.note(tx.state)
        return vault, recovery_key

    @classmethod
    def restore(
        cls, backup: StrPath, location: StrPath | None, operator: str, password: str, progress: Progress = silent
    ) -> Self:
        """Copy a backup's sound records to a place that has no vault. It takes one of the backup's supervisors."""
        with closing(Database(location)) as target:
            identity, losses = restore_backup(Path(backup), target, operator, password, progress)
        vault = cls(location)
        vault.losses = losses
        vault._admit(identity)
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
        return self._session.witness.path

    def sign_in(self, operator: str, password: str) -> Operator:
        if not folded(operator):
            raise SignInError("The operator's name is empty.")
        return self._admit(self._session.authenticate(operator, password))

    def recover(self, recovery_key: str, operator: str, password: str) -> Operator:
        """Make this operator, new or serving, a supervisor with this password, and sign them in."""
        require_credentials(operator, password)
        with self._session.writing(self._session.authenticate("", recovery_password(recovery_key))) as tx:
            appoint(tx, operator, password, Role.SUPERVISOR)
            tx.record(Action.RECOVER, name=operator.strip())
        return self.sign_in(operator, password)

    def for_caller(self, token: str) -> "Vault":
        """A session for the work of this token's caller. It lasts while both the token and this sign-in would."""
        theirs = Vault(self._session.vault)
        with self._session.reading() as tx:
            theirs._session.admit(self._session.identity, find_caller(tx, token))
        return theirs

    def once(self, key: str, action: Action, asked: object, do: Callable[[], Result]) -> Result | Repeat:
        """Call `do`, which records one `action`, unless this operator or caller has had it recorded under this key.

        `asked` is all that the request said, as plain values. With anything else, the key gives a `ConflictError`.
        """
        return record_once(self._session, key, action, asked, do)

    def lock(self) -> None:
        """Forget the keys and all that was read with them. The engine stays loaded."""
        self._session.lock()

    def close(self) -> None:
        self.lock()
        if self._is_owner:
            self._session.vault.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def batch(
        self,
        rows: Sequence[BatchRow],
        policy: Policy | None = None,
        progress: Progress = silent,
        cluster: str | None = None,
    ) -> Iterator[BatchResult]:
        """A result for each row, in order, each stored before it is given. `cluster` is a Dask scheduler's address.

        To cancel, stop iterating. Rows are stored in groups, so a few more may be done; the next run reports them.
        """
        return self.batches.run(rows, policy, progress, cluster)

    def import_customers(self, customers: Sequence[Customer], progress: Progress = silent) -> Iterator[Imported]:
        """For supervisors: a result for each, in order, each stored before it is given. One specimen is enough."""
        kinds: set[Kind] = set()
        for count, imported in enumerate(import_customers(self._session, self.settings, customers, progress), 1):
            kinds.update(imported.result.kinds if isinstance(imported.result, Writer) else ())
            if count == len(customers) or not count % INDEXED_AT_ONCE:
                self._identifier.keep_up(self.settings.verifier().model(kind).engine for kind in kinds)
            yield imported

    def changes(self, cursor: str = "", limit: int = 100) -> Changes:
        """The documents and verifications that were recorded or decided since the cursor, as they stand now."""
        with self._session.reading() as tx:
            return changes_since(tx, cursor, limit)

    def overview(self, since: date | None = None) -> Overview:
        """From this local day on, by default for the last 30 days."""
        with self._session.reading() as tx:
            return overview(tx, since)

    def export_outcomes(self, path: StrPath, day: date | None = None) -> Counter[str]:
        """Write CSV of all that was presented or decided on this local day, by default today. Gives the totals."""
        OUTCOMES.check(path)
        with self._session.writing() as tx:
            day = day or tx.today
            tx.record(Action.EXPORT_OUTCOMES, day=day.isoformat())
        with self._session.reading() as tx:
            return write_outcomes(path, outcomes_of(tx, day))

    def identify(self, file: SignatureFile, limit: int = SHORTLIST, progress: Progress = silent) -> list[Candidate]:
        """The enrolled writers whom a signature fits best. After a change of model, all are indexed first."""
        if not 1 <= limit <= MOST_CANDIDATES:
            raise VaultError(f"Ask for 1 to {MOST_CANDIDATES} writers.")
        verifier, signing = self.settings.verifier(), read_signing(file)
        model = verifier.model(signing.kind)
        described = model.engine.describe([signing.form.signature])
        self._identifier.catch_up(model.engine, progress)
        candidates = self._identifier.rank(model, described, max(limit, SHORTLIST))[:limit]
        with self._session.writing() as tx:
            tx.record(Action.IDENTIFY, model=model.engine.model)
        return candidates

    def forecast(self, progress: Progress = silent) -> list["Forecast"]:
        """For supervisors: what each policy would do, under today's engine, to the signatures accepted lately."""
        from paraph.verdicts.forecast import forecast

        return forecast(accepted_signatures(self._session, self.settings.verifier(), progress))

    def backup(self, path: StrPath, progress: Progress = silent) -> None:
        """One encrypted file, made while others go on working.

        If the vault is damaged, the file is written with every sound record, and `DamagedVaultError` lists the others.
        """
        write_backup(self._session, path, progress)

    def rotate_key(self, progress: Progress = silent) -> str:
        """Encrypt everything under new keys, and give the new recovery key. Passwords stay as they are."""
        with self._session.writing() as tx:
            tx.require_supervisor("rotate the key")
            recovery_key, losses = rotate(tx, progress)
        self.losses = losses
        return recovery_key

    def _admit(self, identity: Identity) -> Operator:
        with self._session.writing(identity) as tx:
            forgive_failures(tx, identity.operator)
            tx.record(Action.SIGN_IN)
            if not tx.state.has_mandates:  # a migration of the tables has no key to do this with
                adopt_listed_accounts(tx)
            drop_old_pages(tx)
        self._session.admit(identity)
        return Operator(tx.member.name, tx.member.role)
