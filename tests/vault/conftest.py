import itertools
import os
import shutil
import socket
import subprocess
import tempfile
from contextlib import ExitStack, closing
from datetime import datetime, timedelta
from functools import cache
from pathlib import Path

import psycopg
import pytest
import sqlalchemy

from paraph.reading.images.raster import encode_png
from paraph.reading.traces.trace_file import encode_trace_file
from paraph.synthetic import SyntheticWriter
from paraph.vault import SignatureFile, Vault
from paraph.vault.storage import keys, transaction
from paraph.vault.storage.database import Database
from paraph.verdicts.model import SHIPPED

PASSWORD = "correct horse"


@pytest.fixture(autouse=True)
def _apart_from_the_user(monkeypatch, tmp_path):
    for name in ("VAULT", "OPERATOR", "PASSWORD", "NEW_PASSWORD", "RECOVERY_KEY", "CHECKPOINTS"):
        monkeypatch.delenv(f"PARAPH_{name}", raising=False)
    monkeypatch.setattr("platformdirs.user_data_path", lambda *_, **__: tmp_path / "user data")


@pytest.fixture(autouse=True)
def _quick_passwords(request, monkeypatch):
    """Hundreds of sign-ins would be most of the suite's time. Tests that ask for `real_passwords` pay in full."""
    if "real_passwords" not in request.fixturenames:
        stretch = keys._stretch
        monkeypatch.setattr(keys, "_stretch", lambda text, salt, *_: stretch(text, salt, 32, 1))


@pytest.fixture
def real_passwords():
    pass


@pytest.fixture(autouse=True)
def _models_load_once(monkeypatch, verifier):
    real = type(verifier)
    shared = lambda engine, device: verifier if engine == "default" else real(engine, device)  # noqa: E731
    monkeypatch.setattr("paraph.verdicts.verifier.Verifier", shared)


class Cluster:
    """A PostgreSQL server of the tests' own, on loopback."""

    def __init__(self, folder, port):
        self.folder, self._server, self._numbers = folder, f"postgresql://postgres@127.0.0.1:{port}", itertools.count()

    def new_database(self):
        name = f"vault{next(self._numbers)}"
        self.run(f"CREATE DATABASE {name}")
        return f"{self._server}/{name}"

    def run(self, statement):
        with psycopg.connect(f"{self._server}/postgres", autocommit=True) as connection:
            connection.execute(statement)


@pytest.fixture(scope="session")
def cluster(require):
    if port := os.environ.get("PARAPH_TEST_PGPORT"):  # .ci/wine has started one
        with psycopg.connect(host="127.0.0.1", port=port, user="postgres") as connection:
            folder = connection.execute("SHOW data_directory").fetchone()[0]
        yield Cluster(Path(folder), port)
        return
    programs = sorted(Path("/usr/lib/postgresql").glob("*/bin/pg_ctl")) or [shutil.which("pg_ctl")]
    require(programs[-1], "PostgreSQL's server is not installed")
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    with tempfile.TemporaryDirectory() as folder:
        is_root = os.name == "posix" and os.geteuid() == 0
        owner = {"user": "postgres", "group": "postgres"} if is_root else {}  # it will not run as root
        if owner:
            shutil.chown(folder, **owner)

        def control(*arguments):
            subprocess.run([programs[-1], "-s", "-D", "data", *arguments], check=True, cwd=folder, **owner)

        control("init", "-o", "--username=postgres --auth=trust --encoding=UTF8 --no-locale --no-sync")
        control("start", "-l", "log", "-o", f"-h 127.0.0.1 -p {port} -k '' -c fsync=off")
        yield Cluster(Path(folder, "data"), port)
        control("stop", "-m", "immediate")


@pytest.fixture(params=["sqlite", "postgresql"])
def location(request, tmp_path):
    if request.param == "sqlite":
        return str(tmp_path / "vault" / "vault.db")
    return request.getfixturevalue("cluster").new_database()


@pytest.fixture
def vault(location):
    """An empty vault, with the supervisor `ada` signed in."""
    vault, vault_recovery_key = Vault.create(location, "ada", PASSWORD)
    vault.recovery_key = vault_recovery_key
    with vault:
        yield vault


@pytest.fixture
def colleague(vault, location):
    """Appoint an operator, and sign them in on a connection of their own."""
    with ExitStack() as stack:

        def appoint(name, role="clerk"):
            vault.operators.add(name, PASSWORD, role)
            theirs = stack.enter_context(Vault(location))
            theirs.sign_in(name, PASSWORD)
            return theirs

        yield appoint


@pytest.fixture
def clerk(colleague):
    return colleague("bo")


@pytest.fixture
def sql(location):
    """Change the database as someone without a key could."""

    def run(statement, **parameters):
        with closing(Database(location)) as database, database.writing() as connection:
            result = connection.execute(sqlalchemy.text(statement), parameters)
            return result.all() if result.returns_rows else None

    return run


@pytest.fixture
def wait(monkeypatch):
    """Move the vault's clock on."""

    def advance(**span):
        before = transaction.now
        monkeypatch.setattr(transaction, "now", lambda: before() + timedelta(**span))

    return advance


class Hand:
    """Files by a synthetic writer. Traces are the default because they are quick."""

    def __init__(self, seed, kind="trace"):
        self.seed, self.kind = seed, kind

    def genuine(self, number):
        return _signed(self.seed, f"genuine_{self.kind}", number)

    def forged(self, number):
        return _signed(self.seed, f"forged_{self.kind}", number)

    def specimens(self, count=5):
        return [self.genuine(number) for number in range(count)]

    @staticmethod
    def file(signature):
        if signature.kind == "scan":
            return SignatureFile(f"{signature.name}.png", encode_png(signature))
        return SignatureFile(f"{signature.name}.txt", encode_trace_file(signature, datetime(2027, 1, 2, 9)))


@cache
def _signed(seed, how, number):
    return Hand.file(getattr(SyntheticWriter(seed), how)(number))


@pytest.fixture(scope="session")
def hand():
    return Hand


@pytest.fixture(scope="session")
def sure(verifier):
    """Fresh signatures of writer 1 that the engine accepts, and forgeries that it rejects, whatever the model."""

    @cache
    def choose(outcome, kind="trace"):
        writer, best_first = Hand(1, kind), outcome == "accept"
        template = verifier.build_template([file.decode() for file in writer.specimens()])
        files = [writer.genuine(5 + n) if best_first else writer.forged(n) for n in range(10 if kind == "trace" else 4)]
        verdicts = {file: verifier.verify(template, file.decode()) for file in files}
        chosen = [file for file in files if verdicts[file].outcome == outcome]
        return sorted(chosen, key=lambda file: verdicts[file].score, reverse=best_first)

    return choose


@pytest.fixture
def enrolled(vault):
    """The vault, with writer 1's traces under the number C-1."""
    vault.specimens.enrol("C-1", Hand(1).specimens(), name="Niamh Quillfeather")
    return vault


@pytest.fixture(scope="session")
def other_model(tmp_path_factory):
    """The shipped model under another hash."""
    folder = shutil.copytree(SHIPPED / "default", tmp_path_factory.mktemp("model") / "next")
    for kind in ("scan", "trace"):
        with (folder / kind / "calibration.json").open("a") as file:
            file.write("\n")
    return folder
