import logging
import os
import shutil

import pytest
from PySide6.QtCore import Qt

from paraph.synthetic import SyntheticWriter
from paraph.vault import Role, Vault
from paraph_desktop.models.intake.signature_files import as_file

from ..capture.driver import tablet_app, x_display
from .branch import CLERK, PASSWORD, SUPERVISOR, WRITERS
from .clerk import Clerk

__all__ = ["tablet_app", "x_display"]

os.environ["QT_QPA_PLATFORM"] = "offscreen"


@pytest.fixture(autouse=True)
def private_desk(qapp, qtbot, tmp_path, monkeypatch, caplog):
    """Nothing reaches the user's folders, and an error that the app only apologises for still fails the test."""
    qapp.setAttribute(Qt.ApplicationAttribute.AA_DontUseNativeDialogs)
    for name in ("XDG_DATA_HOME", "XDG_CONFIG_HOME", "WIN_PD_OVERRIDE_LOCAL_APPDATA"):
        monkeypatch.setenv(name, str(tmp_path / name))
    for name in ("PARAPH_VAULT", "PARAPH_CHECKPOINTS"):
        monkeypatch.delenv(name, raising=False)
    yield
    assert [record.exc_text for record in caplog.get_records("call") if record.levelno >= logging.ERROR] == []


@pytest.fixture(scope="session")
def stocked_vault(tmp_path_factory):
    path = tmp_path_factory.mktemp("branch") / "vault.db"
    with Vault.create(path, SUPERVISOR, PASSWORD)[0] as vault:
        vault.operators.add(CLERK, PASSWORD, Role.CLERK)
        for number, (name, seed, kind) in WRITERS.items():
            sign = getattr(SyntheticWriter(seed), f"genuine_{kind}")
            vault.specimens.enrol(number, [as_file(sign(n), f"specimen-{n}") for n in range(5)], name=name)
    return path


@pytest.fixture
def vault_path(stocked_vault, tmp_path):
    return shutil.copyfile(stocked_vault, tmp_path / "vault.db")


def signed_in(name, vault_path, folder):
    with Clerk(folder, vault_path) as clerk:
        clerk.sign_in(name, PASSWORD)
        clerk.go("Verify")
        yield clerk


@pytest.fixture
def clerk(vault_path, tmp_path):
    yield from signed_in(CLERK, vault_path, tmp_path)


@pytest.fixture
def supervisor(vault_path, tmp_path):
    yield from signed_in(SUPERVISOR, vault_path, tmp_path)


@pytest.fixture
def file_of(save, tmp_path):
    return lambda signature: save(signature, tmp_path / "files" / signature.kind)
