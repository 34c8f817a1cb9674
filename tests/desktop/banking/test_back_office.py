import csv
from decimal import Decimal

from PySide6.QtCore import Qt

from paraph.reading.images.raster import encode_png
from paraph.signatures import Kind
from paraph.synthetic import SyntheticWriter
from paraph.synthetic.cheques import SyntheticCheque, encode_cash_letter
from paraph_desktop.models.exploring.demo import Demo, synthetic_corpus
from paraph_desktop.models.exploring.demo_bank import SAMPLES
from paraph_desktop.models.intake.signature_files import as_file
from paraph_desktop.widgets.bars import Bars

from ..branch import CLERK, JOINT, TABLET, typical

UNSIGNED = SyntheticCheque("5520", "105", Decimal("86.50"))


def read_csv(path):
    return list(csv.DictReader(path.read_text("utf-8-sig").splitlines()))


def test_a_days_batches_reach_the_history_the_outcomes_and_the_overview(clerk, file_of, tmp_path, quick_glance):
    (tmp_path / "day.x937").write_bytes(encode_cash_letter([UNSIGNED]))
    (tmp_path / "list.csv").write_text(f"account,amount,file\n{JOINT},1200,{file_of(typical('trace', TABLET))}\n")
    clerk.go("Batch")
    for name, tally in (("list.csv", "Accepted: 1"), ("day.x937", "Needs review: 1")):
        clerk.press("Open a list")
        clerk.name_file(tmp_path / name)
        clerk.see(tally)
        clerk.wait_for_work()
    clerk.tab("History")
    clerk.click_row("Items of the batch", "No signature was found", then=Qt.Key.Key_Return)
    clerk.press("Reject")
    clerk.wait_for_work()

    clerk.go("Batch")
    clerk.until(
        lambda: [row[4:] for row in clerk.rows("Batches")] == [[a, "All decided"] for a in ("86.50", "1,200.00")]
    )
    clerk.press("Export the day’s outcomes")
    clerk.press("Export")
    clerk.name_file(tmp_path / "outcomes.csv")
    clerk.see("1 accepted, 1 rejected, 0 still waiting")
    assert [row["amount"] for row in read_csv(tmp_path / "outcomes.csv")] == ["1200.00", "86.50"]
    clerk.go("Overview")
    clerk.see("50%")
    assert clerk.find(Bars, "Decisions by operator").accessibleDescription() == f"{CLERK}: 0 Accepted, 1 Rejected"
    assert "1 Accepted, 1 Needs review" in clerk.find(Bars, "Volumes by day").accessibleDescription()


def test_a_feeders_sheets_without_an_account_wait_in_the_queue(clerk, monkeypatch):
    asked = []

    class Feeder:
        def scan(self, device, options, progress):
            asked.append(options)
            return encode_png(SyntheticWriter(2).genuine_scan(0))

    monkeypatch.setattr("paraph.reading.scanners.for_this_system", Feeder)
    clerk.go("Batch")
    clerk.press("Scan a stack")
    clerk.press("Scan")
    clerk.see("Finished")
    clerk.go("Queue")
    clerk.click_row("Queue", "No account was given")
    assert ["--source" in options for options in asked] == [True]


def test_an_import_lists_its_refusals_and_accepted_signatures_become_specimens(supervisor, file_of, tmp_path):
    writer, vault = SyntheticWriter(6), supervisor.station.vault
    rows = ["writer,name,file", f"N-1,New One,{file_of(writer.genuine_trace(0))}", "N-2,New Two,missing.png"]
    (tmp_path / "customers.csv").write_text("\n".join(rows))
    supervisor.go("Batch")
    supervisor.tab("Import customers")
    for totals in ("Enrolled: 1. By an earlier run: 0.", "Enrolled: 0. By an earlier run: 1."):
        supervisor.press("Open a list")
        supervisor.name_file(tmp_path / "customers.csv")
        supervisor.see(f"Finished. {totals} Refused: 1. With only one or two specimens: 1.")
    [(line, number, why)] = supervisor.rows("Refused rows")
    assert (line, number, "missing.png" in why) == ("3", "N-2", True)
    supervisor.press("Save the result")
    supervisor.name_file(tmp_path / "imported.csv")
    supervisor.see("saved as imported.csv")
    assert [row["specimens"] for row in read_csv(tmp_path / "imported.csv")] == ["1", ""]
    supervisor.go("Writers")
    supervisor.until(lambda: ["New One (few specimens)", "N-1"] in supervisor.rows("Writers found"))

    for rank in (0, 1):
        checked = vault.verifications.verify("N-1", as_file(typical("trace", writer, rank), "slip")).verification
        vault.verifications.override(checked.id, "accept", "Known to the branch")
    supervisor.go("Batch")
    supervisor.tab("Specimens to keep")
    supervisor.press("Tick all")
    supervisor.press("Keep the ticked as specimens")
    supervisor.see("Kept 2 specimens.")
    assert not vault.writers.get("N-1").has_few_specimens


def test_the_demos_cheques_are_drawn_on_its_accounts(other_desk, tmp_path):
    demo = Demo(tmp_path, [synthetic_corpus(Kind.SCAN, writers=7)])
    for place in range(6):
        other_desk.specimens.enrol(
            f"C-{1001 + place}", [as_file(SyntheticWriter(place).genuine_trace(n), "specimen") for n in range(10, 13)]
        )
    demo.bank.open_accounts(other_desk, other_desk.writers.names(f"C-{1001 + place}" for place in range(6)))

    given, file = demo.bank.cheque(SAMPLES["Genuine, company account"])
    document = other_desk.documents.clear(given.account, file, amount=given.amount)

    assert (document.mandate, len(document.signatures)) == (1, 2)
    assert Demo(tmp_path, [synthetic_corpus(Kind.SCAN, writers=3)]).bank is None
