from decimal import Decimal

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLineEdit

from paraph.vault import Action, AuditFilter
from paraph.verdicts.measured import MeasuredRates
from paraph_desktop.models.intake.intake import Arrival
from paraph_desktop.models.intake.signature_files import as_file
from paraph_desktop.models.intake.tablets import TabletSignature

from ..branch import JOINT, NEWCOMER, TABLET, typical
from ..test_verifying import pdf_text

ENTER = Qt.Key.Key_Return


def present(clerk, amount, *paths, account=JOINT):
    clerk.go("Documents")
    clerk.type("Account", account, ENTER)
    clerk.wait_for_work()
    clerk.type("Amount", amount)
    clerk.type("Serial", "000317")
    if paths:
        clerk.drop(*paths)


def test_two_signatures_make_one_document_which_the_report_and_the_histories_show(
    clerk, file_of, tmp_path, monkeypatch
):
    present(clerk, "1.000", file_of(typical("trace", TABLET)), account="tariq")
    clerk.see("could be 1 or 1000")
    clerk.wait_for_work()
    assert not clerk.can_press("Check the document")
    clerk.type("Amount", "7500")
    clerk.see("Read as 7,500.00")
    clerk.press("Sign here")
    clerk.see(f"Account {JOINT}, amount 7,500.00, serial 000317")
    clerk.sign(typical("trace", NEWCOMER))
    clerk.press("Done")
    clerk.see("so it cannot be changed")
    assert clerk.find(QLineEdit, "Amount").isReadOnly()
    clerk.press("Check the document")

    assert clerk.verdict() == "Accepted"
    clerk.see("The rule “all” is met.")
    clerk.see("Instructions: Ring <b>first</b>")
    clerk.click_row("Signatures", "2 · Una <i>Second</i> · Accepted")
    clerk.see("Signature 2 against Una <i>Second</i>")

    measured = [MeasuredRates("a made-up corpus", 0.25, 0.5, 12.5)]
    monkeypatch.setattr("paraph_desktop.models.verifying.method.measured_rates", lambda kind, model: measured)
    clerk.press("Save report")
    clerk.name_file(tmp_path / "report")
    clerk.see("saved as report.pdf")
    text, vault = pdf_text(tmp_path / "report.pdf"), clerk.station.vault
    added = f"added {vault.writers.get('T-1').specimens[0].added.astimezone():%Y-%m-%d}"
    for said in ("7,500.00", "Version 1", "Page 2", "Una <i>Second</i>", added, "a made-up corpus, it accepted 0.25%"):
        assert said in text
    reported = vault.audit.entries(AuditFilter([Action.EXPORT_REPORT]))
    assert {(entry.account, entry.writer) for entry in reported} == {(JOINT, ""), ("", "T-1"), ("", "T-2")}

    clerk.go("Writers")
    clerk.click_row("Writers found", "T-2")
    clerk.click_row("History", "Document", then=ENTER)
    clerk.see(f"{JOINT}  ·  7,500.00")
    clerk.go("Audit trail")
    clerk.type("Account", "5520")
    clerk.type("Reference", "317")
    clerk.wait_for_work()
    clerk.click_row("Audit entries", "Cleared a document", then=ENTER)
    clerk.see("The rule “all” is met.")


def test_above_the_limit_that_a_supervisor_sets_nobody_accepts_their_own_work(supervisor, file_of):
    supervisor.go("Settings")
    supervisor.tab("Documents")
    for name, field, typed, shown in (
        ("second person", "Amount", "1,000", "Above 1,000.00"),
        ("strict policy", "Amount", "9000", "Above 9,000.00"),
        ("keep pages", "Days", "45", "For 45 days"),
    ):
        supervisor.press(f"Change {name}")
        supervisor.type(field, typed, ENTER)
        supervisor.see(shown)
    assert supervisor.station.vault.settings.limits.second_person_above == Decimal(1000)

    present(supervisor, "1200", file_of(typical("trace", TABLET)))
    supervisor.press("Check the document")

    supervisor.see("someone else must accept it")
    assert (supervisor.can_press("Accept"), supervisor.can_press("Reject")) == (False, True)


def test_a_tablets_signature_is_kept_until_its_document_is_on_record_and_serves_no_other(clerk):
    present(clerk, "40")
    errand, trace, released = clerk.workspace.presenting.errand, typical("trace", TABLET), []
    signed = TabletSignature(errand, Arrival(as_file(trace, "tablet"), trace, kept=lambda: released.append(True)))
    clerk.workspace.use(signed)
    clerk.press("Next document")
    present(clerk, "4000")
    clerk.workspace.use(signed)
    clerk.wait_for_work()
    assert released == []

    clerk.press("Check the document")
    clerk.verdict()

    [document] = clerk.station.vault.documents.history(JOINT)
    assert (document.particulars.amount, released) == (Decimal(40), [True])
