import shutil

import pytest

from paraph.vault import MandateChange, Vault
from paraph_desktop.models.intake.signature_files import as_file

from ..branch import JOINT, NEWCOMER, PASSWORD, SUPERVISOR


@pytest.fixture(scope="session")
def stocked_bank(stocked_vault, tmp_path_factory):
    """The branch, with a joint account of two writers who sign on a screen."""
    path = shutil.copyfile(stocked_vault, tmp_path_factory.mktemp("bank") / "vault.db")
    with Vault(path) as vault:
        vault.sign_in(SUPERVISOR, PASSWORD)
        specimens = [as_file(NEWCOMER.genuine_trace(n), f"specimen-{n}") for n in range(5)]
        vault.specimens.enrol("T-2", specimens, name="Una <i>Second</i>")
        vault.accounts.change(MandateChange(JOINT, ["T-1", "T-2"], ["any 1 up to 5000", "all"], "Ring <b>first</b>"))
    return path


@pytest.fixture
def vault_path(stocked_bank, tmp_path):
    return shutil.copyfile(stocked_bank, tmp_path / "vault.db")


@pytest.fixture
def other_desk(vault_path):
    with Vault(vault_path) as vault:
        vault.sign_in(SUPERVISOR, PASSWORD)
        yield vault


@pytest.fixture
def quick_glance(monkeypatch):
    monkeypatch.setattr("paraph_desktop.widgets.verifying.decision.glance_milliseconds", lambda: 1)
