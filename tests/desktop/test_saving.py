import sqlite3
import sys
from contextlib import closing

import pytest
from PySide6.QtWidgets import QFileDialog, QLineEdit

from .branch import TABLET, typical
from .test_settings import renew_key
from .test_verifying import pdf_text


@pytest.fixture
def verified(clerk, file_of):
    clerk.serve("T-1")
    clerk.drop(file_of(typical("trace", TABLET)))
    clerk.verdict()
    return clerk


def save_report(clerk, path):
    clerk.press("Save report")
    clerk.until(lambda: isinstance(clerk.top, QFileDialog), "a file dialog")
    clerk.top.setOption(QFileDialog.Option.DontConfirmOverwrite)
    clerk.name_file(path)
    clerk.wait_for_work()


def test_a_reports_text_keeps_its_hyphens_colons_and_minus_signs(verified, tmp_path):
    save_report(verified, tmp_path / "report.pdf")
    [record] = verified.station.vault.verifications.history("T-1", 1)
    text = pdf_text(tmp_path / "report.pdf")
    for said in ("T-1", f"{record.time.astimezone():%Y-%m-%d %H:%M:%S}", f"Score {record.verdict.score:.3f}"):
        assert said in text
    assert text.isprintable()


def test_a_report_replaces_an_earlier_report_and_no_other_pdf(verified, tmp_path, monkeypatch):
    save_report(verified, tmp_path / "report.pdf")
    earlier = (tmp_path / "report.pdf").stat().st_ino
    save_report(verified, tmp_path / "report.pdf")
    assert (tmp_path / "report.pdf").stat().st_ino != earlier

    (tmp_path / "mandate.pdf").write_bytes(b"%PDF-1.4 a signed mandate")
    save_report(verified, tmp_path / "mandate.pdf")
    verified.see("mandate.pdf: this already exists and is not a report")
    assert (tmp_path / "mandate.pdf").read_bytes() == b"%PDF-1.4 a signed mandate"


@pytest.mark.skipif(sys.platform == "win32", reason="the print dialog is Windows's own, which Qt cannot work")
def test_printing_to_a_file_replaces_no_other_file(verified, tmp_path):
    verified.press("Print")
    verified.top.findChild(QLineEdit, "filename").setText(f"{verified.station.vault.name}-journal")
    verified.top.accept()
    verified.see("a vault keeps its own files under such names")


def test_damage_is_listed_by_a_backup_and_mended_by_a_new_key(supervisor, tmp_path):
    specimen = supervisor.station.vault.writers.get("T-1").specimens[0].id
    with closing(sqlite3.connect(supervisor.station.vault.name)) as connection, connection:
        connection.execute("UPDATE signatures SET sealed = zeroblob(99) WHERE id = ?", [specimen])
    supervisor.go("Settings")
    supervisor.tab("Vault")
    supervisor.press("Back up")
    supervisor.name_file(tmp_path / "safe.backup")
    supervisor.see(f"Renewing the key mends it. T-1: Specimen {specimen} is missing.")

    renew_key(supervisor)
    supervisor.press("I have put it somewhere safe")
    supervisor.press("Continue")
    supervisor.see(f"The audit trail lists them. T-1: Specimen {specimen} is missing.")
    supervisor.go("Audit trail")
    supervisor.press("Check the trail")
    supervisor.see(f"records the loss of: specimen {specimen}.")
